"""Where Poetry keeps a project's environment when that is not in the project."""

import base64
import hashlib
import os
import posixpath
import re
import sys
from pathlib import Path

from treadle.environments import caches, folders
from treadle.environments.preparation import Preparation
from treadle.environments.python.installations import is_venv
from treadle.environments.python.manifests import Project
from treadle.parsing import parse_toml, table


def is_used(work: Preparation, folder: str) -> bool:
    text = work.read(posixpath.join(folder, "pyproject.toml"))
    return "[tool.poetry.dependencies]" in text or "[tool.poetry.group" in text


def runs_folder(work: Preparation) -> str:
    """Poetry's folder of environments for this checkout alone."""
    return os.path.join(work.request.scratch, "poetry")


def _name(project: Project, path: str) -> str:
    """Poetry's name for the environments of the project at a path."""
    name = re.sub(r'[ $`!*@"\\\r\n\t]', "_", project.name or "non-package-mode")[:42]
    digest = hashlib.sha256(os.fsencode(os.path.normcase(os.path.realpath(path)))).digest()
    return f"{name}-{base64.urlsafe_b64encode(digest).decode()[:8]}"


def _users_folder(work: Preparation, folder: str) -> str:
    given = work.request.variables
    configs = caches.system_folder(work, "XDG_CONFIG_HOME", "Application Support", ".config")
    config = given.get("POETRY_CONFIG_DIR") or os.path.join(configs, "pypoetry")
    files = (work.request.in_source(folder, "poetry.toml"), os.path.join(config, "config.toml"))
    settings = [parse_toml(folders.read(path)) for path in files]

    def setting(variable: str, *key: str) -> str:
        values = (table(each, *key[:-1]).get(key[-1]) for each in settings)
        return given.get(variable) or str(next(filter(None, values), ""))

    usual = os.path.join(
        caches.system_folder(work, "XDG_CACHE_HOME", "Caches", ".cache"), "pypoetry"
    )
    if sys.platform == "win32":
        usual = os.path.join(usual, "Cache")
    cache = setting("POETRY_CACHE_DIR", "cache-dir") or usual
    path = setting("POETRY_VIRTUALENVS_PATH", "virtualenvs", "path") or "{cache-dir}/virtualenvs"
    return re.sub("^~", lambda _: work.home, path.replace("{cache-dir}", cache))


def users_venv(work: Preparation, folder: str) -> str | None:
    """The one that `poetry env use` chose, or else the one made last."""
    name = _name(Project(folder, (), work.read_users), work.request.in_source(folder))
    parent = _users_folder(work, folder)
    minor = table(parse_toml(folders.read(os.path.join(parent, "envs.toml"))), name).get("minor")
    found = [e.path for e in folders.entries(parent) if e.name.startswith(f"{name}-py")]
    found.sort(key=lambda path: (path.endswith(f"-py{minor}"), folders.modified(path)))
    return next(filter(is_venv, reversed(found)), None)


def place_venv(work: Preparation, folder: str, users: str | None) -> str:
    """Choose the run's environment as `poetry env use` would, and return its path.

    Poetry only joins the recorded version to the name, so any will do for a new environment.
    """
    name = _name(Project(folder, (), work.read), work.request.in_checkout(folder))
    minor = users.rpartition("-py")[2] if users else "3"
    os.makedirs(runs_folder(work), exist_ok=True)
    with Path(runs_folder(work), "envs.toml").open("a", encoding="utf-8") as file:
        file.write(f'["{name}"]\nminor = "{minor}"\npatch = "{minor}"\n')
    return os.path.join(runs_folder(work), f"{name}-py{minor}")
