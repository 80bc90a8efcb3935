"""Copy path dependencies beside the repository, such as `../lib`, next to the checkout."""

import os
import posixpath
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress

from treadle.environments import filesystem, path_mapping
from treadle.environments.preparation import ROOT_MANIFESTS, Preparation

_MANIFEST = re.compile(
    r"pyproject\.toml|Cargo\.toml|package\.json|go\.(mod|work)|.*requirements.*\.txt"
)
_PATH = re.compile(r"""(?<![^\s"':=])\.\./[^\s"'\[#;]+""")
_COPY_MARKER = ".treadle-copy"
"""A file in each copy, which distinguishes it from Treadle's own files beside the checkout."""


def _referenced_projects(folder: str, names: list[str]) -> Iterator[str]:
    """Yield the projects that a folder's manifests name by a path that starts with `..`."""
    for name in filter(_MANIFEST.fullmatch, names):
        for path in _PATH.findall(filesystem.read_text(os.path.join(folder, name))):
            project = os.path.normpath(os.path.join(folder, path))
            if any(os.path.isfile(os.path.join(project, manifest)) for manifest in ROOT_MANIFESTS):
                yield project


def _find_dependencies(prep: Preparation) -> list[str]:
    """Find the path dependencies in the user's manifests.

    The commit's are not used, so that a change cannot request a copy of any other folder.
    """
    source = prep.request.user_checkout
    queue = [
        project
        for folder, names in prep.files_by_folder.items()
        for project in _referenced_projects(prep.request.user_path(folder), names)
    ]
    dependencies = []
    for project in queue:
        is_outside = path_mapping.relative_to(project, source) is None
        if (
            is_outside
            and not path_mapping.relative_to(source, project)
            and project not in dependencies
        ):
            dependencies.append(project)
            names = [entry.name for entry in filesystem.list_dir(project)]
            queue += _referenced_projects(project, names)
    return sorted(dependencies)


def _excluded_names(folder: str, names: list[str]) -> list[str]:
    """Return the names not to copy: `.git`, virtual environments and caches like `target`."""
    markers = ("pyvenv.cfg", "CACHEDIR.TAG")
    return [
        name
        for name in names
        if name == ".git" or any(os.path.exists(os.path.join(folder, name, m)) for m in markers)
    ]


def copy_all(prep: Preparation) -> None:
    """Copy each path dependency, since building one writes in it.

    Those outside the repository's parent folder have no location in the run, and are skipped.
    """
    request, copies = prep.request, prep.result.siblings
    for project in _find_dependencies(prep):
        prep.has_outside_dependencies = True
        inside = path_mapping.relative_to(project, os.path.dirname(request.user_checkout))
        target = request.checkout_path(posixpath.join("..", inside or ""))
        if not inside or any(path_mapping.relative_to(target, copy) for copy in copies):
            continue
        if os.path.exists(os.path.join(target, _COPY_MARKER)):
            filesystem.remove(target)
        if not os.path.lexists(target):
            os.makedirs(target)
            open(os.path.join(target, _COPY_MARKER), "x").close()
            with suppress(shutil.Error):  # for a socket or an unreadable file; the rest is copied
                shutil.copytree(
                    project, target, symlinks=True, ignore=_excluded_names, dirs_exist_ok=True
                )
            copies.append(target)
            request.allow_writes(target)
