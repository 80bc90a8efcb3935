"""Path dependencies beside the repository, such as `../lib`, copied to beside the checkout."""

import os
import posixpath
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress

from treadle.environments import folders, paths
from treadle.environments.preparation import ROOT_MANIFESTS, Preparation

_MANIFEST = re.compile(
    r"pyproject\.toml|Cargo\.toml|package\.json|go\.(mod|work)|.*requirements.*\.txt"
)
_PATH = re.compile(r"""(?<![^\s"':=])\.\./[^\s"'\[#;]+""")
_MARK = ".treadle-copy"
"""A file in each copy, which tells it from Treadle's own files beside the checkout."""


def _named_in(folder: str, names: list[str]) -> Iterator[str]:
    """The projects that a folder's manifests name by a path that starts with `..`."""
    for name in filter(_MANIFEST.fullmatch, names):
        for path in _PATH.findall(folders.read(os.path.join(folder, name))):
            project = os.path.normpath(os.path.join(folder, path))
            if any(os.path.isfile(os.path.join(project, each)) for each in ROOT_MANIFESTS):
                yield project


def _find(work: Preparation) -> list[str]:
    """By the user's manifests, so that a change cannot ask for a copy of any other folder."""
    source = work.request.source
    queue = [
        project
        for folder, names in work.by_folder.items()
        for project in _named_in(work.request.in_source(folder), names)
    ]
    found = []
    for project in queue:
        is_apart = paths.relative(project, source) is None and not paths.relative(source, project)
        if is_apart and project not in found:
            found.append(project)
            queue += _named_in(project, [entry.name for entry in folders.entries(project)])
    return sorted(found)


def _left_out(folder: str, names: list[str]) -> list[str]:
    """Git's files, virtual environments and caches, such as Cargo's `target`."""
    marks = ("pyvenv.cfg", "CACHEDIR.TAG")
    return [
        name
        for name in names
        if name == ".git" or any(os.path.exists(os.path.join(folder, name, m)) for m in marks)
    ]


def bring(work: Preparation) -> None:
    """Copy each, since building one writes in it. Those further up have no place in the run."""
    request, made = work.request, work.result.siblings
    for project in _find(work):
        work.has_outside_dependencies = True
        inside = paths.relative(project, os.path.dirname(request.source))
        target = request.in_checkout(posixpath.join("..", inside or ""))
        if not inside or any(paths.relative(target, copy) for copy in made):
            continue
        if os.path.exists(os.path.join(target, _MARK)):
            folders.remove(target)
        if not os.path.lexists(target):
            os.makedirs(target)
            open(os.path.join(target, _MARK), "x").close()
            with suppress(shutil.Error):  # for a socket or an unreadable file; the rest is copied
                shutil.copytree(
                    project, target, symlinks=True, ignore=_left_out, dirs_exist_ok=True
                )
            made.append(target)
            request.allow_writes(target)
