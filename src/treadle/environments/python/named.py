"""The virtual environments that the setup and the checks name, by a path or by a linked program."""

import os
import re
from pathlib import Path

from treadle.environments import commands, folders, paths, shell
from treadle.environments.paths import PathMap
from treadle.environments.preparation import Preparation
from treadle.environments.python import manifests, members
from treadle.environments.python.installations import BIN, Installation, is_venv


def _venv_of(path: str) -> str | None:
    """The one that holds a path, or else the place that the path links to."""
    spellings = (Path(path), Path(os.path.realpath(path)))
    return next((str(f) for p in spellings for f in (p, *p.parents) if is_venv(str(f))), None)


def _imports_users_code(work: Preparation, venv: Installation) -> bool:
    origins = [dist.origin for dist in venv.distributions.values() if dist.origin]
    listed = (entry.path for entry in folders.entries(venv.sites[0]) if entry.name.endswith(".pth"))
    texts = [*origins, *map(folders.read, listed)]
    return any(work.moves.text(text) != text for text in texts)


def is_for_project(work: Preparation, prefix: str) -> bool:
    """Whether an environment has the repository's code or a dependency, and not just a tool."""
    venv = Installation(prefix)
    if _imports_users_code(work, venv):
        return True
    for folder in {"", *work.holding(*manifests.MANIFESTS, "requirements.txt")}:
        project = members.project_at(work, folder)
        if not venv.distributions.keys().isdisjoint({project.name, *project.required_names}):
            return True
    return False


def _programs(work: Preparation) -> dict[str, str]:
    """The real paths of the programs on the PATH that the commands may start, by name."""
    names = {name for command in work.request.commands for name in shell.names_in(command)}
    if work.request.commands:
        names.add("pytest")  # which a Makefile or a script may start
    return {name: os.path.realpath(path) for name in sorted(names) if (path := work.which(name))}


def venvs(work: Preparation) -> list[str]:
    """Those that the run needs its own of. One that only holds a tool is used where it is."""
    may_install = any(re.search(r"install\b|\bsync\b", line) for line in work.request.commands)
    found = [
        venv
        for venv in filter(None, map(_venv_of, commands.named_paths(work)))
        if may_install or paths.relative(venv, work.request.source) or is_for_project(work, venv)
    ]
    for name, program in _programs(work).items():
        if is_venv(venv := os.path.dirname(os.path.dirname(program))) and (
            re.fullmatch(r"pip[\d.]*", name)
            or (name == "pytest" and is_for_project(work, venv))
            or _imports_users_code(work, Installation(venv))
        ):
            found.append(venv)
    return found


def relink_programs(work: Preparation) -> None:
    """Put the run's own first on the PATH, for each program that is in one of the user's."""
    folder, moves = os.path.join(work.request.scratch, "linked", BIN), PathMap(work.environments)
    for name, program in _programs(work).items():
        if (moved := moves.text(program)) != program:
            os.makedirs(folder, exist_ok=True)
            folders.link(moved, os.path.join(folder, name))
            work.prepend("PATH", folder)
