"""Python: environments of pip, uv and Poetry, and Pythons that have none."""

import os
import posixpath
from dataclasses import replace

from treadle.environments import caches
from treadle.environments.preparation import Preparation
from treadle.environments.python import discovery, installations, members, named, poetry
from treadle.environments.python.discovery import Place
from treadle.environments.python.installations import Installation
from treadle.environments.python.provision import Provision


def _redirect_caches(work: Preparation) -> None:
    caches.use(work, "PIP_CACHE_DIR", "pip")
    caches.use(work, "UV_CACHE_DIR", "uv")
    caches.use(work, "POETRY_CACHE_DIR", "poetry")
    work.set("POETRY_VIRTUALENVS_PATH", poetry.runs_folder(work))
    work.set("UV_LINK_MODE", "copy")  # through a hard link, a run could edit the shared cache
    for name in ("HATCH_DATA_DIR", "WORKON_HOME"):  # where Hatch and Pipenv make environments
        work.set(name, os.path.join(work.request.scratch, name.lower()))
    if "PIP_REQUIRE_VIRTUALENV" not in work.request.variables:
        work.set("PIP_REQUIRE_VIRTUALENV", "1")


def _users(work: Preparation, place: Place, *, is_needed: bool) -> Installation | None:
    """The user's environment. One that is hardly needed is inherited from, which is quicker."""
    if place.venv is None:
        return None
    found = Installation(place.venv)
    if is_needed and found.config.get("include-system-site-packages") != "true":
        return found
    return installations.probe(work, installations.python_in(place.venv))


def _provide_global(work: Preparation, place: Place, *, may_install: bool) -> bool:
    """Stand a virtual environment in for the Python on the PATH, so that pip leaves that alone."""
    users = installations.probe(work, work.python) if work.python else None
    place = replace(place, venv=None, is_shared=place.is_shared or not may_install)
    return users is not None and Provision(work, place, users).provide()


def _guard_outer_pytest(work: Preparation, place: Place, users: Installation) -> None:
    """A pytest from further down the PATH may have the user's checkout installed beside it."""
    if "pytest" in users.distributions or not work.which("pytest"):
        return
    if members.project_at(work, place.folder).is_package:
        layout = "src" if posixpath.join(place.folder, "src") in work.by_folder else ""
        work.prepend("PYTHONPATH", work.request.in_checkout(place.folder, layout))


def prepare(work: Preparation) -> None:
    _redirect_caches(work)
    is_python = discovery.is_python_project(work)
    for place in discovery.find(work):
        is_inside = place.target.startswith(work.request.checkout + os.sep)
        is_needed = is_python or is_inside or place.is_extra
        users = _users(work, place, is_needed=is_needed)
        tool = discovery.tool_of(work, place.folder)
        is_own = users is not None or (tool in ("uv", "poetry") and bool(work.which(tool)))
        is_there = is_own and Provision(work, place, users).provide()
        if place.is_active:
            named.relink_programs(work)
        if is_there and place.venv:
            spellings = (place.venv, os.path.realpath(place.venv))
            work.environments |= dict.fromkeys(spellings, place.target)
        if place.is_active and not is_there:
            is_wanted = is_python or work.request.has_setup or "CONDA_PREFIX" in work.variables
            is_there = is_wanted and _provide_global(work, place, may_install=not is_own)
        if place.is_active and is_there:
            discovery.activate(work, place)
            if users:
                _guard_outer_pytest(work, place, users)
        discovery.name_for_uv(work, place)
