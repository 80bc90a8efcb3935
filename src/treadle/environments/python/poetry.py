"""Locate Poetry's environment for a project, when that is outside the project."""

import base64
import hashlib
import os
import posixpath
import re
import sys
from pathlib import Path

from treadle.environments import cache_redirects, filesystem
from treadle.environments.preparation import Preparation
from treadle.environments.python.installations import is_venv
from treadle.environments.python.manifests import PythonProject
from treadle.util.parsing import get_table, parse_toml


def is_used(prep: Preparation, folder: str) -> bool:
    text = prep.read(posixpath.join(folder, "pyproject.toml"))
    return "[tool.poetry.dependencies]" in text or "[tool.poetry.group" in text


def run_venvs_folder(prep: Preparation) -> str:
    """Return Poetry's folder of environments for this checkout alone."""
    return os.path.join(prep.request.scratch, "poetry")


def _venv_name(project: PythonProject, path: str) -> str:
    """Compute Poetry's name for the environments of the project at a path."""
    name = re.sub(r'[ $`!*@"\\\r\n\t]', "_", project.name or "non-package-mode")[:42]
    digest = hashlib.sha256(os.fsencode(os.path.normcase(os.path.realpath(path)))).digest()
    return f"{name}-{base64.urlsafe_b64encode(digest).decode()[:8]}"


def _user_venvs_folder(prep: Preparation, folder: str) -> str:
    variables = prep.request.variables
    configs = cache_redirects.user_os_folder(
        prep, "XDG_CONFIG_HOME", "Application Support", ".config"
    )
    config = variables.get("POETRY_CONFIG_DIR") or os.path.join(configs, "pypoetry")
    files = (prep.request.user_path(folder, "poetry.toml"), os.path.join(config, "config.toml"))
    settings = [parse_toml(filesystem.read_text(path)) for path in files]

    def setting(variable: str, *key: str) -> str:
        values = (get_table(table, *key[:-1]).get(key[-1]) for table in settings)
        return variables.get(variable) or str(next(filter(None, values), ""))

    default = os.path.join(
        cache_redirects.user_os_folder(prep, "XDG_CACHE_HOME", "Caches", ".cache"), "pypoetry"
    )
    if sys.platform == "win32":
        default = os.path.join(default, "Cache")
    cache = setting("POETRY_CACHE_DIR", "cache-dir") or default
    path = setting("POETRY_VIRTUALENVS_PATH", "virtualenvs", "path") or "{cache-dir}/virtualenvs"
    return re.sub("^~", lambda _: prep.home, path.replace("{cache-dir}", cache))


def find_user_venv(prep: Preparation, folder: str) -> str | None:
    """Find the environment that `poetry env use` chose, or else the newest."""
    name = _venv_name(
        PythonProject(folder, (), prep.read_user_file), prep.request.user_path(folder)
    )
    parent = _user_venvs_folder(prep, folder)
    chosen = parse_toml(filesystem.read_text(os.path.join(parent, "envs.toml")))
    minor = get_table(chosen, name).get("minor")
    venvs = [e.path for e in filesystem.list_dir(parent) if e.name.startswith(f"{name}-py")]
    venvs.sort(key=lambda path: (path.endswith(f"-py{minor}"), filesystem.mtime(path)))
    return next(filter(is_venv, reversed(venvs)), None)


def register_run_venv(prep: Preparation, folder: str, user_venv: str | None) -> str:
    """Select the run's environment as `poetry env use` would, and return its path.

    Poetry only appends the recorded version to the name, so a new environment can use any version.
    """
    name = _venv_name(PythonProject(folder, (), prep.read), prep.request.checkout_path(folder))
    minor = user_venv.rpartition("-py")[2] if user_venv else "3"
    os.makedirs(run_venvs_folder(prep), exist_ok=True)
    with Path(run_venvs_folder(prep), "envs.toml").open("a", encoding="utf-8") as file:
        file.write(f'["{name}"]\nminor = "{minor}"\npatch = "{minor}"\n')
    return os.path.join(run_venvs_folder(prep), f"{name}-py{minor}")
