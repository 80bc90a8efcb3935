"""Find the user's Python environments, and choose where the run gets each.

These include the ones that the setup and the checks name, by a path or by a linked program.
"""

import os
import posixpath
import re
from dataclasses import dataclass, replace
from pathlib import Path

from treadle.environments import command_paths, filesystem, path_mapping
from treadle.environments.path_mapping import PathMap
from treadle.environments.preparation import Preparation
from treadle.environments.python import local_projects, manifests, poetry
from treadle.environments.python.installations import BIN_DIR, Installation, is_venv
from treadle.environments.python.manifests import MANIFESTS, TOOL_BY_LOCK_FILE
from treadle.git.layout import is_under

_COMMON_VENV_NAMES = (".venv", "venv", "env", ".env")


@dataclass(frozen=True)
class VenvLocation:
    """One Python environment of the run, and the user's environment that it comes from."""

    folder: str
    """The folder of its project in the commit."""
    target: str
    """The environment's path in the run."""
    venv: str | None = None
    """The user's virtual environment, if there is one."""
    is_active: bool = False
    """Whether its programs go first on the PATH."""
    is_shared: bool = False
    """Whether the project's main environment is a different one."""
    is_extra: bool = False
    """Whether it is used only by its path: it is neither active nor where tools look for one."""


def _enclosing_venv(path: str) -> str | None:
    """Return the virtual environment that contains a path, or else its symlink's target."""
    variants = (Path(path), Path(os.path.realpath(path)))
    return next((str(f) for p in variants for f in (p, *p.parents) if is_venv(str(f))), None)


def _imports_user_checkout(prep: Preparation, venv: Installation) -> bool:
    origins = [dist.origin for dist in venv.distributions.values() if dist.origin]
    listed = (
        entry.path
        for entry in filesystem.list_dir(venv.site_dirs[0])
        if entry.name.endswith(".pth")
    )
    texts = [*origins, *map(filesystem.read_text, listed)]
    return any(prep.path_map.rewrite_text(text) != text for text in texts)


def is_for_project(prep: Preparation, prefix: str) -> bool:
    """Return whether a venv has the repository's code or a dependency, not just a tool."""
    venv = Installation(prefix)
    if _imports_user_checkout(prep, venv):
        return True
    for folder in {"", *prep.folders_with(*MANIFESTS, "requirements.txt")}:
        project = local_projects.load_project(prep, folder)
        if not venv.distributions.keys().isdisjoint({project.name, *project.required_names}):
            return True
    return False


def _command_programs(prep: Preparation) -> dict[str, str]:
    """Return the real paths, by name, of programs on the PATH that the commands may start."""
    names = {
        name
        for command in prep.request.commands
        for name in command_paths.find_program_names(command)
    }
    if prep.request.commands:
        names.add("pytest")  # which a Makefile or a script may start
    return {name: os.path.realpath(path) for name in sorted(names) if (path := prep.which(name))}


def _find_named_venvs(prep: Preparation) -> list[str]:
    """Find the environments that the commands name and that the run needs its own copy of.

    One that only holds a tool is used where it is.
    """
    may_install = any(re.search(r"install\b|\bsync\b", line) for line in prep.request.commands)
    venvs = [
        venv
        for venv in filter(None, map(_enclosing_venv, command_paths.named_paths(prep)))
        if may_install
        or path_mapping.relative_to(venv, prep.request.user_checkout)
        or is_for_project(prep, venv)
    ]
    for name, program in _command_programs(prep).items():
        if is_venv(venv := os.path.dirname(os.path.dirname(program))) and (
            re.fullmatch(r"pip[\d.]*", name)
            or (name == "pytest" and is_for_project(prep, venv))
            or _imports_user_checkout(prep, Installation(venv))
        ):
            venvs.append(venv)
    return venvs


def relink_programs(prep: Preparation) -> None:
    """Put the run's copy first on the PATH for each program from a user's environment."""
    folder = os.path.join(prep.request.scratch, "linked", BIN_DIR)
    path_map = PathMap(prep.venv_paths)
    for name, program in _command_programs(prep).items():
        if (moved := path_map.rewrite_text(program)) != program:
            os.makedirs(folder, exist_ok=True)
            filesystem.link(moved, os.path.join(folder, name))
            prep.prepend_path("PATH", folder)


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
    inside = path_mapping.relative_to(target, prep.request.checkout)
    if not inside or prep.is_tracked(inside):
        return _scratch_target(prep, name)
    parts = inside.split("/")
    is_blocked = any("/".join(parts[:depth]) in prep.files for depth in range(len(parts)))
    return _scratch_target(prep, name) if is_blocked else target


def _find_project_venv(prep: Preparation, folder: str, name: str) -> VenvLocation | None:
    """Find a project's own environment, or the one to install from its lock file."""
    request, tool = prep.request, detect_installer(prep, folder)
    chosen = request.variables.get("UV_PROJECT_ENVIRONMENT") if tool == "uv" else None
    for venv_name in (chosen, *_COMMON_VENV_NAMES) if chosen else _COMMON_VENV_NAMES:
        if is_venv(venv := request.user_path(folder, venv_name)):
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
    inside = path_mapping.relative_to(target, prep.request.checkout) or ""
    return max((folder for folder in projects if is_under(inside, folder)), key=len)


def venvs_in(prep: Preparation, folder: str) -> list[str]:
    """Return the user's virtual environments directly in one of the commit's folders."""
    return [
        entry.path
        for entry in filesystem.list_dir(prep.request.user_path(folder))
        if not prep.is_tracked(posixpath.join(folder, entry.name)) and is_venv(entry.path)
    ]


def _find_default_venvs(prep: Preparation, projects: list[str]) -> list[VenvLocation]:
    """Return each project's own environment, with the active one last."""
    searched = (_find_project_venv(prep, folder, f"venv-{n}") for n, folder in enumerate(projects))
    venvs = [*filter(None, searched)]
    root = next((location for location in venvs if not location.folder), None)
    if active := _find_active_venv(prep):
        target = _choose_target(prep, active, "active")
        real = os.path.realpath(active)
        same = [p for p in venvs if p.target == target or os.path.realpath(p.venv or "") == real]
        if same:
            chosen = replace(same[0], venv=active)
        else:
            folder = _enclosing_project(prep, projects, target)
            chosen = VenvLocation(
                folder, target, active, is_shared=any(p.folder == folder for p in venvs)
            )
        return [*(other for other in venvs if other not in same), replace(chosen, is_active=True)]
    chosen = root or VenvLocation("", _scratch_target(prep, "venv"))
    return [*(other for other in venvs if other != root), replace(chosen, is_active=True)]


def _has_venv(prep: Preparation, entry: os.DirEntry[str]) -> bool:
    return entry.name in prep.files_by_folder and is_venv(os.path.join(entry, ".venv"))


def find(prep: Preparation) -> list[VenvLocation]:
    """Find every environment, the active one last. Its `venv` is None for a global Python."""
    entries = filesystem.list_dir(prep.request.user_checkout)
    with_venv = [entry.name for entry in entries if _has_venv(prep, entry)]
    with_manifest = prep.folders_with(*MANIFESTS, *TOOL_BY_LOCK_FILE, "requirements.txt")
    projects = sorted({"", *with_manifest, *with_venv})
    *others, active = _find_default_venvs(prep, projects)
    in_use = _find_named_venvs(prep)
    for venv in [*(venv for folder in projects for venv in venvs_in(prep, folder)), *in_use]:
        seen = (os.path.realpath(location.venv) for location in (*others, active) if location.venv)
        if os.path.realpath(venv) in seen:
            continue
        target = _choose_target(prep, venv, f"extra-{len(others)}")
        folder = _enclosing_project(prep, projects, target)
        is_relevant = is_for_project(prep, venv)
        others.append(VenvLocation(folder, target, venv, is_shared=not is_relevant, is_extra=True))
        if is_relevant and venv in in_use and not folder and active.venv is None:
            active = replace(active, is_shared=True)
    return [*others, active]


def is_python_project(prep: Preparation) -> bool:
    return bool(manifests.manifests_in(prep, "")) or any(p.endswith(".py") for p in prep.files)


def activate(prep: Preparation, location: VenvLocation) -> None:
    """Put an environment first on the PATH, and stop variables from naming the user's."""
    variables = prep.request.variables
    if location.venv:
        user_bin = os.path.realpath(os.path.join(location.venv, BIN_DIR))
        path = prep.variables.get("PATH", "").split(os.pathsep)
        prep.set_variable(
            "PATH", os.pathsep.join(f for f in path if os.path.realpath(f) != user_bin)
        )
    prep.prepend_path("PATH", os.path.join(location.target, BIN_DIR))
    # Otherwise it stays unset, or Poetry would use this environment for every subproject.
    if "VIRTUAL_ENV" in variables or "CONDA_PREFIX" in variables:
        prep.set_variable("VIRTUAL_ENV", location.target)


def override_uv_environment(prep: Preparation, location: VenvLocation) -> None:
    """Replace a UV_PROJECT_ENVIRONMENT that points outside the run, at the user's venv."""
    chosen = prep.variables.get("UV_PROJECT_ENVIRONMENT")
    if not chosen or location.is_extra:
        return
    path, request = prep.request.checkout_path(location.folder, chosen), prep.request
    is_in_run = any(
        path_mapping.relative_to(path, root) for root in (request.checkout, request.scratch)
    )
    if not is_in_run and (location.is_active or detect_installer(prep, location.folder) == "uv"):
        prep.set_variable("UV_PROJECT_ENVIRONMENT", location.target)
