"""The virtual environments that the setup and the checks name, by a path or by a linked program."""

import os
import re
from pathlib import Path

from treadle.environments import commands, folders, paths, shell
from treadle.environments.paths import PathMap
from treadle.environments.preparation import Preparation
from treadle.environments.python import manifests, members
from treadle.environments.python.installations import BIN_DIR, Installation, is_venv


def _enclosing_venv(path: str) -> str | None:
    """Return the virtual environment that contains a path, or else its symlink's target."""
    variants = (Path(path), Path(os.path.realpath(path)))
    return next((str(f) for p in variants for f in (p, *p.parents) if is_venv(str(f))), None)


def _imports_user_checkout(prep: Preparation, venv: Installation) -> bool:
    origins = [dist.origin for dist in venv.distributions.values() if dist.origin]
    listed = (
        entry.path for entry in folders.list_dir(venv.site_dirs[0]) if entry.name.endswith(".pth")
    )
    texts = [*origins, *map(folders.read_text, listed)]
    return any(prep.path_map.rewrite_text(text) != text for text in texts)


def is_for_project(prep: Preparation, prefix: str) -> bool:
    """Whether an environment has the repository's code or a dependency, not just a tool."""
    venv = Installation(prefix)
    if _imports_user_checkout(prep, venv):
        return True
    for folder in {"", *prep.folders_with(*manifests.MANIFESTS, "requirements.txt")}:
        project = members.load_project(prep, folder)
        if not venv.distributions.keys().isdisjoint({project.name, *project.required_names}):
            return True
    return False


def _command_programs(prep: Preparation) -> dict[str, str]:
    """Return the real paths, by name, of programs on the PATH that the commands may start."""
    names = {
        name for command in prep.request.commands for name in shell.find_program_names(command)
    }
    if prep.request.commands:
        names.add("pytest")  # which a Makefile or a script may start
    return {name: os.path.realpath(path) for name in sorted(names) if (path := prep.which(name))}


def _find_named_venvs(prep: Preparation) -> list[str]:
    """Find the environments that the commands name and that the run needs its own copy of.

    One that only holds a tool is used where it is.
    """
    may_install = any(re.search(r"install\b|\bsync\b", line) for line in prep.request.commands)
    found = [
        venv
        for venv in filter(None, map(_enclosing_venv, commands.named_paths(prep)))
        if may_install
        or paths.relative_to(venv, prep.request.user_checkout)
        or is_for_project(prep, venv)
    ]
    for name, program in _command_programs(prep).items():
        if is_venv(venv := os.path.dirname(os.path.dirname(program))) and (
            re.fullmatch(r"pip[\d.]*", name)
            or (name == "pytest" and is_for_project(prep, venv))
            or _imports_user_checkout(prep, Installation(venv))
        ):
            found.append(venv)
    return found


def relink_programs(prep: Preparation) -> None:
    """Put the run's copy first on the PATH for each program from a user's environment."""
    folder, path_map = (
        os.path.join(prep.request.scratch, "linked", BIN_DIR),
        PathMap(prep.venv_paths),
    )
    for name, program in _command_programs(prep).items():
        if (moved := path_map.rewrite_text(program)) != program:
            os.makedirs(folder, exist_ok=True)
            folders.link(moved, os.path.join(folder, name))
            prep.prepend_path("PATH", folder)
