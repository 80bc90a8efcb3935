"""Finding the user's Python environments, and choosing where each goes for the run."""

import os
import posixpath
from dataclasses import dataclass, replace

from treadle.environments import folders, paths
from treadle.environments.preparation import Preparation
from treadle.environments.python import manifests, named, poetry
from treadle.environments.python.installations import BIN, is_venv
from treadle.environments.python.manifests import LOCKS, MANIFESTS

_USUAL_NAMES = (".venv", "venv", "env", ".env")


@dataclass(frozen=True)
class Place:
    """One environment of the run."""

    folder: str
    """Its project, in the commit."""
    target: str
    """Where the run has it."""
    venv: str | None = None
    """The user's virtual environment, if there is one."""
    is_active: bool = False
    """Whether its programs go first on the PATH."""
    is_shared: bool = False
    """Whether the project has another environment that is more its own."""
    is_extra: bool = False
    """Whether it is used only by its path: it is neither active nor where tools look for one."""


def lock_of(work: Preparation, folder: str) -> str | None:
    found = (posixpath.join(folder, name) for name in LOCKS)
    return next((path for path in found if path in work.files), None)


def tool_of(work: Preparation, folder: str) -> str:
    """The program that installs a project's dependencies."""
    if lock := lock_of(work, folder):
        return LOCKS[posixpath.basename(lock)]
    return "poetry" if poetry.is_used(work, folder) else "pip"


def _active(work: Preparation) -> str | None:
    python = work.python or ""
    found = (work.request.variables.get("VIRTUAL_ENV"), os.path.dirname(os.path.dirname(python)))
    return next((f for f in found if f and os.path.isabs(f) and is_venv(f)), None)


def _outside(work: Preparation, name: str) -> str:
    """Linters would walk into an environment that the user's checkout does not have."""
    return os.path.join(work.request.scratch, "python", name)


def _target(work: Preparation, venv: str, name: str) -> str:
    """The same place in the checkout as in the user's worktree, if that is free."""
    target = work.moves.path(venv)
    inside = paths.relative(target, work.request.checkout)
    if not inside or work.is_tracked(inside):
        return _outside(work, name)
    parts = inside.split("/")
    is_blocked = any("/".join(parts[:depth]) in work.files for depth in range(len(parts)))
    return _outside(work, name) if is_blocked else target


def _own(work: Preparation, folder: str, name: str) -> Place | None:
    """The environment that belongs to a project, or is to be installed from its lock file."""
    request, tool = work.request, tool_of(work, folder)
    chosen = request.variables.get("UV_PROJECT_ENVIRONMENT") if tool == "uv" else None
    for each in (chosen, *_USUAL_NAMES) if chosen else _USUAL_NAMES:
        if is_venv(venv := request.in_source(folder, each)):
            return Place(folder, _target(work, venv, name), venv)
    if tool == "poetry" and (cached := poetry.users_venv(work, folder)):
        return Place(folder, poetry.place_venv(work, folder, cached), cached)
    if tool in ("uv", "poetry") and work.which(tool) and work.is_primary(folder):
        if tool == "poetry":
            return Place(folder, poetry.place_venv(work, folder, None))
        return Place(folder, _target(work, request.in_source(folder, chosen or ".venv"), name))
    return None


def _project_of(work: Preparation, projects: list[str], target: str) -> str:
    inside = paths.relative(target, work.request.checkout) or ""
    return max((folder for folder in projects if paths.is_under(inside, folder)), key=len)


def venvs_in(work: Preparation, folder: str) -> list[str]:
    """The user's virtual environments at the top of one of the commit's folders."""
    return [
        entry.path
        for entry in folders.entries(work.request.in_source(folder))
        if not work.is_tracked(posixpath.join(folder, entry.name)) and is_venv(entry.path)
    ]


def _usual(work: Preparation, projects: list[str]) -> list[Place]:
    """Each project's own environment, and last the active one."""
    found = [p for n, folder in enumerate(projects) if (p := _own(work, folder, f"venv-{n}"))]
    root = next((place for place in found if not place.folder), None)
    if active := _active(work):
        target = _target(work, active, "active")
        real = os.path.realpath(active)
        same = [p for p in found if p.target == target or os.path.realpath(p.venv or "") == real]
        if same:
            first = replace(same[0], venv=active)
        else:
            folder = _project_of(work, projects, target)
            first = Place(folder, target, active, is_shared=any(p.folder == folder for p in found))
        return [*(place for place in found if place not in same), replace(first, is_active=True)]
    first = root or Place("", _outside(work, "venv"))
    return [*(place for place in found if place != root), replace(first, is_active=True)]


def find(work: Preparation) -> list[Place]:
    """Every environment, the active one last. It has no `venv` if the user's Python is global."""
    projects = sorted(
        {"", *work.holding(*MANIFESTS, *LOCKS, "requirements.txt")}
        | {entry.name for entry in folders.entries(work.request.source) if _has_venv(work, entry)}
    )
    *found, active = _usual(work, projects)
    in_use = named.venvs(work)
    for venv in [*(venv for folder in projects for venv in venvs_in(work, folder)), *in_use]:
        known = (os.path.realpath(place.venv) for place in (*found, active) if place.venv)
        if os.path.realpath(venv) in known:
            continue
        target = _target(work, venv, f"extra-{len(found)}")
        folder = _project_of(work, projects, target)
        is_own = named.is_for_project(work, venv)
        found.append(Place(folder, target, venv, is_shared=not is_own, is_extra=True))
        if is_own and venv in in_use and not folder and active.venv is None:
            active = replace(active, is_shared=True)
    return [*found, active]


def _has_venv(work: Preparation, entry: os.DirEntry[str]) -> bool:
    return entry.name in work.by_folder and is_venv(os.path.join(entry, ".venv"))


def is_python_project(work: Preparation) -> bool:
    return bool(manifests.manifests_in(work, "")) or any(p.endswith(".py") for p in work.files)


def activate(work: Preparation, place: Place) -> None:
    """Put an environment first on the PATH, and let no variable name the user's instead."""
    given = work.request.variables
    if place.venv:
        users = os.path.realpath(os.path.join(place.venv, BIN))
        path = work.variables.get("PATH", "").split(os.pathsep)
        work.set("PATH", os.pathsep.join(f for f in path if os.path.realpath(f) != users))
    work.prepend("PATH", os.path.join(place.target, BIN))
    # Otherwise it stays unset, or Poetry would use this environment for every subproject.
    if "VIRTUAL_ENV" in given or "CONDA_PREFIX" in given:
        work.set("VIRTUAL_ENV", place.target)


def name_for_uv(work: Preparation, place: Place) -> None:
    """Replace a UV_PROJECT_ENVIRONMENT that leads out of the checkout, where the user's lies."""
    chosen = work.variables.get("UV_PROJECT_ENVIRONMENT")
    if not chosen or place.is_extra:
        return
    path, request = work.request.in_checkout(place.folder, chosen), work.request
    is_ours = any(paths.relative(path, ours) for ours in (request.checkout, request.scratch))
    if not is_ours and (place.is_active or tool_of(work, place.folder) == "uv"):
        work.set("UV_PROJECT_ENVIRONMENT", place.target)
