"""Let a new virtual environment import another Python's packages, without copying them.

Installers leave alone what lies outside the environment, so the other Python is never changed.
`--system-site-packages` is not used, since it would run that Python's editable installs as well.
"""

import os
import shutil
import sys
import tempfile
from collections.abc import Collection, Iterator

from treadle.environments import filesystem
from treadle.environments.layers import Layer
from treadle.environments.path_mapping import PathMap
from treadle.environments.preparation import Preparation
from treadle.environments.python import relocation, venv_scripts
from treadle.environments.python.distributions import Distribution, script_entry_points
from treadle.environments.python.installations import BIN_DIR, Installation, is_venv
from treadle.environments.python.local_projects import LocalProject

_PREFIX_BOUND_PROGRAMS = ("conda", "mamba")


def _link_all_but(site_dir: str, view: str, hidden: Collection[str], folder: str = "") -> None:
    for entry in filesystem.list_dir(os.path.join(site_dir, folder)):
        path = folder + entry.name
        if path in hidden:
            continue
        if entry.is_dir() and any(other.startswith(f"{path}/") for other in hidden):
            _link_all_but(site_dir, view, hidden, f"{path}/")
        else:
            os.makedirs(os.path.join(view, folder), exist_ok=True)
            filesystem.link(entry.path, os.path.join(view, path))


def _filtered_view(prep: Preparation, site_dir: str, hidden: Collection[str]) -> str:
    """Build a folder of links to all of `site_dir` except the hidden paths.

    Returns `site_dir` itself if nothing is hidden or links are refused.
    """
    if not hidden:
        return site_dir
    view = tempfile.mkdtemp(prefix="inherited-", dir=prep.request.scratch)
    try:
        _link_all_but(site_dir, view, hidden)
    except OSError:
        return site_dir
    return view


def _outer_programs(prep: Preparation, outer: Installation) -> Iterator[str]:
    """Yield the scripts that run in the outer Python, unless the PATH prefers another."""
    python = prep.python or ""
    outer_dirs = {os.path.realpath(f) for f in (*outer.script_dirs, os.path.dirname(python))}
    names = None
    for folder in outer.script_dirs:
        if is_venv(os.path.dirname(folder)):
            yield from (
                e.path for e in filesystem.list_dir(folder) if "activate" not in e.name.lower()
            )
            continue
        if names is None:
            names = {"pip", "pip3", f"pip{outer.markers['python_version']}"}
            names.update(
                *(script_entry_points(d.entry_points) for d in outer.distributions.values())
            )
        for name in names.difference(_PREFIX_BOUND_PROGRAMS):
            if os.path.isfile(path := os.path.join(folder, name)):
                found = prep.which(name) or path
                if name.startswith("pip") or os.path.realpath(os.path.dirname(found)) in outer_dirs:
                    yield path


def _inherit_programs(prep: Preparation, layer: Layer, outer: Installation, skip: set[str]) -> None:
    for path in _outer_programs(prep, outer):
        name = os.path.basename(path)
        if name in skip:
            continue
        skip.add(name)
        if text := venv_scripts.rewrite_shebang(venv_scripts.read_script(path), layer.target):
            layer.write(f"{BIN_DIR}/{name}", text, is_executable=True)
        elif sys.platform != "win32":
            layer.link(f"{BIN_DIR}/{name}", path)


def inherit(
    prep: Preparation,
    layer: Layer,
    site_dir: str,
    outer: Installation,
    hidden: Collection[Distribution],
    path_map: PathMap,
) -> None:
    """Edit a layer so that its `site_dir` imports all of `outer` except `hidden`."""
    existing_names = {entry.name for entry in layer.list_dir(site_dir)}
    views = []
    for folder in outer.site_dirs:
        paths = {p for d in hidden if d.site_dir == folder for p in (d.metadata_name, *d.packages)}
        views.append(_filtered_view(prep, folder, paths))
        for entry in filesystem.list_dir(folder):
            if entry.name.endswith(".pth") and entry.name not in paths | existing_names:
                text = relocation.relocate_pth(
                    prep, filesystem.read_text(entry.path), folder, path_map
                )
                lines = (_absolute_pth_line(line, views[-1]) for line in text.splitlines())
                earlier = layer.read(f"{site_dir}/{entry.name}")
                layer.write(f"{site_dir}/{entry.name}", earlier + "\n".join(lines) + "\n")
    layer.write(f"{site_dir}/00-inherited.pth", "".join(f"{view}\n" for view in views))
    skip = {entry.name for entry in layer.list_dir(BIN_DIR)}.union(
        *(dist.scripts for dist in hidden)
    )
    _inherit_programs(prep, layer, outer, skip)
    # Otherwise imports would write beside the user's packages.
    prep.set_variable("PYTHONDONTWRITEBYTECODE", "1")


def _absolute_pth_line(line: str, site_dir: str) -> str:
    is_path = line.strip() and not line.startswith(("#", "import ", "import\t"))
    return os.path.join(site_dir, line) if is_path else line


def populate_probe_venv(
    prep: Preparation, outer: Installation, local_projects: list[LocalProject], path_map: PathMap
) -> None:
    """Fill the empty environment of a probed Python, so that it can replace that Python."""
    layer, site_dir = Layer(outer.prefix, outer.prefix), outer.site_packages
    copies = [local.dist for local in local_projects if not local.dist.is_editable]
    inherit(prep, layer, site_dir, outer, copies, path_map)
    for dist in (local.dist for local in local_projects):
        for name, entry_point in script_entry_points(dist.entry_points).items():
            venv_scripts.write_console_script(layer, name, entry_point)
    layer.copy()
    # The projects' own records and import hooks are copied, to be relocated like a venv's.
    for dist in (local.dist for local in local_projects):
        hooks = {p.partition("/")[0] for p in dist.code_files if not p.endswith(".pth")}
        for name in {dist.metadata_name, *(hooks if dist.is_editable else ())}:
            original = os.path.join(dist.site_dir, name)
            copy = os.path.join(outer.prefix, site_dir, name)
            if os.path.isdir(original) and not os.path.islink(original):
                shutil.copytree(original, copy, symlinks=True, dirs_exist_ok=True)
            elif os.path.lexists(original):
                shutil.copy2(original, copy, follow_symlinks=False)


def prepend_pythonpath(
    prep: Preparation, layer: Layer, site_dir: str, local_projects: list[LocalProject]
) -> None:
    """Put the projects on PYTHONPATH, for a check that starts the outer Python by its path."""
    names = {entry.name for entry in layer.list_dir(site_dir) if entry.name.endswith(".pth")}
    names |= {relocation.pth_name(local) for local in local_projects}
    lines = {line for name in names for line in layer.read(f"{site_dir}/{name}").splitlines()}
    for local in local_projects:
        folder = prep.request.checkout_path(local.project.folder)
        roots = [line for line in lines if os.path.dirname(line) == folder]
        for root in sorted(roots) or [folder]:
            prep.prepend_path("PYTHONPATH", root)
