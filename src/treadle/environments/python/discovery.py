"""Find the user's Python environments, and choose where the run gets each.

These include the ones that the setup and the checks name, by a path or by a linked program.
"""

import os
import posixpath
from dataclasses import dataclass, replace

from treadle.environments import folders, paths
from treadle.environments.preparation import Preparation
from treadle.environments.python import manifests, named, poetry
from treadle.environments.python.installations import BIN_DIR, is_venv
from treadle.environments.python.manifests import MANIFESTS, TOOL_BY_LOCK_FILE

_COMMON_VENV_NAMES = (".venv", "venv", "env", ".env")


@dataclass(frozen=True)
class VenvLocation:
    """One Python environment of the run, and the user's environment that it comes from."""

    folder: str
    """The folder of its project in the commit."""
    target: str
    """Its path for the run."""
    venv: str | None = None
    """The user's virtual environment, if there is one."""
    is_active: bool = False
    """Whether its programs go first on the PATH."""
    is_shared: bool = False
    """Whether the project has another environment that belongs to it more closely."""
    is_extra: bool = False
    """Whether it is used only by its path: it is neither active nor where tools look for one."""


def find_lock_file(prep: Preparation, folder: str) -> str | None:
    found = (posixpath.join(folder, name) for name in TOOL_BY_LOCK_FILE)
    return next((path for path in found if path in prep.files), None)


def detect_installer(prep: Preparation, folder: str) -> str:
    """Return the name of the program that installs a project's dependencies."""
    if lock := find_lock_file(prep, folder):
        return TOOL_BY_LOCK_FILE[posixpath.basename(lock)]
    return "poetry" if poetry.is_used(prep, folder) else "pip"


def _find_active_venv(prep: Preparation) -> str | None:
    python = prep.python or ""
    found = (prep.request.variables.get("VIRTUAL_ENV"), os.path.dirname(os.path.dirname(python)))
    return next((f for f in found if f and os.path.isabs(f) and is_venv(f)), None)


def _scratch_target(prep: Preparation, name: str) -> str:
    """Return a path outside the checkout.

    Linters would walk into an environment that the user's checkout does not have.
    """
    return os.path.join(prep.request.scratch, "python", name)


def _choose_target(prep: Preparation, venv: str, name: str) -> str:
    """Choose the same path in the checkout as in the user's worktree, if that is free."""
    target = prep.path_map.rewrite_path(venv)
    inside = paths.relative_to(target, prep.request.checkout)
    if not inside or prep.is_tracked(inside):
        return _scratch_target(prep, name)
    parts = inside.split("/")
    is_blocked = any("/".join(parts[:depth]) in prep.files for depth in range(len(parts)))
    return _scratch_target(prep, name) if is_blocked else target


def _find_project_venv(prep: Preparation, folder: str, name: str) -> VenvLocation | None:
    """Find a project's own environment, or the one to install from its lock file."""
    request, tool = prep.request, detect_installer(prep, folder)
    chosen = request.variables.get("UV_PROJECT_ENVIRONMENT") if tool == "uv" else None
    for each in (chosen, *_COMMON_VENV_NAMES) if chosen else _COMMON_VENV_NAMES:
        if is_venv(venv := request.user_path(folder, each)):
            return VenvLocation(folder, _choose_target(prep, venv, name), venv)
    if tool == "poetry" and (cached := poetry.find_user_venv(prep, folder)):
        return VenvLocation(folder, poetry.register_run_venv(prep, folder, cached), cached)
    if tool in ("uv", "poetry") and prep.which(tool) and prep.is_primary(folder):
        if tool == "poetry":
            return VenvLocation(folder, poetry.register_run_venv(prep, folder, None))
        return VenvLocation(
            folder, _choose_target(prep, request.user_path(folder, chosen or ".venv"), name)
        )
    return None


def _enclosing_project(prep: Preparation, projects: list[str], target: str) -> str:
    inside = paths.relative_to(target, prep.request.checkout) or ""
    return max((folder for folder in projects if paths.is_under(inside, folder)), key=len)


def venvs_in(prep: Preparation, folder: str) -> list[str]:
    """Return the user's virtual environments directly in one of the commit's folders."""
    return [
        entry.path
        for entry in folders.list_dir(prep.request.user_path(folder))
        if not prep.is_tracked(posixpath.join(folder, entry.name)) and is_venv(entry.path)
    ]


def _find_default_venvs(prep: Preparation, projects: list[str]) -> list[VenvLocation]:
    """Return each project's own environment, with the active one last."""
    found = [
        p
        for n, folder in enumerate(projects)
        if (p := _find_project_venv(prep, folder, f"venv-{n}"))
    ]
    root = next((place for place in found if not place.folder), None)
    if active := _find_active_venv(prep):
        target = _choose_target(prep, active, "active")
        real = os.path.realpath(active)
        same = [p for p in found if p.target == target or os.path.realpath(p.venv or "") == real]
        if same:
            first = replace(same[0], venv=active)
        else:
            folder = _enclosing_project(prep, projects, target)
            first = VenvLocation(
                folder, target, active, is_shared=any(p.folder == folder for p in found)
            )
        return [*(place for place in found if place not in same), replace(first, is_active=True)]
    first = root or VenvLocation("", _scratch_target(prep, "venv"))
    return [*(place for place in found if place != root), replace(first, is_active=True)]


def find(prep: Preparation) -> list[VenvLocation]:
    """Find every environment, the active one last. For a global Python that has no `venv`."""
    projects = sorted(
        {"", *prep.folders_with(*MANIFESTS, *TOOL_BY_LOCK_FILE, "requirements.txt")}
        | {
            entry.name
            for entry in folders.list_dir(prep.request.user_checkout)
            if _has_venv(prep, entry)
        }
    )
    *found, active = _find_default_venvs(prep, projects)
    in_use = named._find_named_venvs(prep)
    for venv in [*(venv for folder in projects for venv in venvs_in(prep, folder)), *in_use]:
        known = (os.path.realpath(place.venv) for place in (*found, active) if place.venv)
        if os.path.realpath(venv) in known:
            continue
        target = _choose_target(prep, venv, f"extra-{len(found)}")
        folder = _enclosing_project(prep, projects, target)
        is_own = named.is_for_project(prep, venv)
        found.append(VenvLocation(folder, target, venv, is_shared=not is_own, is_extra=True))
        if is_own and venv in in_use and not folder and active.venv is None:
            active = replace(active, is_shared=True)
    return [*found, active]


def _has_venv(prep: Preparation, entry: os.DirEntry[str]) -> bool:
    return entry.name in prep.files_by_folder and is_venv(os.path.join(entry, ".venv"))


def is_python_project(prep: Preparation) -> bool:
    return bool(manifests.manifests_in(prep, "")) or any(p.endswith(".py") for p in prep.files)


def activate(prep: Preparation, place: VenvLocation) -> None:
    """Put an environment first on the PATH, and stop variables from naming the user's."""
    variables = prep.request.variables
    if place.venv:
        user_bin = os.path.realpath(os.path.join(place.venv, BIN_DIR))
        path = prep.variables.get("PATH", "").split(os.pathsep)
        prep.set_variable(
            "PATH", os.pathsep.join(f for f in path if os.path.realpath(f) != user_bin)
        )
    prep.prepend_path("PATH", os.path.join(place.target, BIN_DIR))
    # Otherwise it stays unset, or Poetry would use this environment for every subproject.
    if "VIRTUAL_ENV" in variables or "CONDA_PREFIX" in variables:
        prep.set_variable("VIRTUAL_ENV", place.target)


def override_uv_environment(prep: Preparation, place: VenvLocation) -> None:
    """Replace a UV_PROJECT_ENVIRONMENT that points outside the checkout, at the user's."""
    chosen = prep.variables.get("UV_PROJECT_ENVIRONMENT")
    if not chosen or place.is_extra:
        return
    path, request = prep.request.checkout_path(place.folder, chosen), prep.request
    is_ours = any(paths.relative_to(path, ours) for ours in (request.checkout, request.scratch))
    if not is_ours and (place.is_active or detect_installer(prep, place.folder) == "uv"):
        prep.set_variable("UV_PROJECT_ENVIRONMENT", place.target)
