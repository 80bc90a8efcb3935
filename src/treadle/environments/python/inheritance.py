"""Letting a new virtual environment import the packages of another Python, without copying them.

Installers leave alone what lies outside the environment, so the other Python is never changed.
`--system-site-packages` will not do, since it would run that Python's editable installs as well.
"""

import os
import shutil
import sys
import tempfile
from collections.abc import Collection, Iterator

from treadle.environments import folders
from treadle.environments.layers import Layer
from treadle.environments.paths import PathMap
from treadle.environments.preparation import Preparation
from treadle.environments.python import relocation, scripts
from treadle.environments.python.distributions import Distribution, scripts_among
from treadle.environments.python.installations import BIN, Installation, is_venv
from treadle.environments.python.members import Member

_TIED_TO_PREFIX = ("conda", "mamba")


def _link_all_but(site: str, view: str, hidden: Collection[str], folder: str = "") -> None:
    for entry in folders.entries(os.path.join(site, folder)):
        path = folder + entry.name
        if path in hidden:
            continue
        if entry.is_dir() and any(other.startswith(f"{path}/") for other in hidden):
            _link_all_but(site, view, hidden, f"{path}/")
        else:
            os.makedirs(os.path.join(view, folder), exist_ok=True)
            folders.link(entry.path, os.path.join(view, path))


def _view(work: Preparation, site: str, hidden: Collection[str]) -> str:
    """A folder with all of `site` but the hidden paths; `site` itself where links are refused."""
    if not hidden:
        return site
    view = tempfile.mkdtemp(prefix="inherited-", dir=work.request.scratch)
    try:
        _link_all_but(site, view, hidden)
    except OSError:
        return site
    return view


def _programs(work: Preparation, outer: Installation) -> Iterator[str]:
    """The paths of the scripts that run in that Python, unless the PATH prefers another."""
    python = work.python or ""
    usual = {os.path.realpath(f) for f in (*outer.scripts, os.path.dirname(python))}
    names = None
    for folder in outer.scripts:
        if is_venv(os.path.dirname(folder)):
            yield from (e.path for e in folders.entries(folder) if "activate" not in e.name.lower())
            continue
        if names is None:
            names = {"pip", "pip3", f"pip{outer.markers['python_version']}"}
            names.update(*(scripts_among(d.entry_points) for d in outer.distributions.values()))
        for name in names.difference(_TIED_TO_PREFIX):
            if os.path.isfile(path := os.path.join(folder, name)):
                found = work.which(name) or path
                if name.startswith("pip") or os.path.realpath(os.path.dirname(found)) in usual:
                    yield path


def _inherit_programs(work: Preparation, layer: Layer, outer: Installation, skip: set[str]) -> None:
    for path in _programs(work, outer):
        name = os.path.basename(path)
        if name in skip:
            continue
        skip.add(name)
        if text := scripts.for_environment(scripts.read(path), layer.target):
            layer.write(f"{BIN}/{name}", text, is_executable=True)
        elif sys.platform != "win32":
            layer.link(f"{BIN}/{name}", path)


def inherit(
    work: Preparation,
    layer: Layer,
    site: str,
    outer: Installation,
    hidden: Collection[Distribution],
    moves: PathMap,
) -> None:
    """Edit a layer, whose site-packages is `site`, to import all of `outer` but `hidden`."""
    own = {entry.name for entry in layer.entries(site)}
    views = []
    for folder in outer.sites:
        paths = {p for d in hidden if d.site == folder for p in (d.entry, *d.packages)}
        views.append(_view(work, folder, paths))
        for entry in folders.entries(folder):
            if entry.name.endswith(".pth") and entry.name not in paths and entry.name not in own:
                text = relocation.relocate_path_file(work, folders.read(entry.path), folder, moves)
                lines = (_anchored(line, views[-1]) for line in text.splitlines())
                earlier = layer.read(f"{site}/{entry.name}")
                layer.write(f"{site}/{entry.name}", earlier + "\n".join(lines) + "\n")
    layer.write(f"{site}/00-inherited.pth", "".join(f"{view}\n" for view in views))
    skip = {entry.name for entry in layer.entries(BIN)}.union(*(dist.scripts for dist in hidden))
    _inherit_programs(work, layer, outer, skip)
    work.set("PYTHONDONTWRITEBYTECODE", "1")  # or imports would write beside the user's packages


def _anchored(line: str, site: str) -> str:
    is_path = line.strip() and not line.startswith(("#", "import ", "import\t"))
    return os.path.join(site, line) if is_path else line


def derive(work: Preparation, outer: Installation, own: list[Member], moves: PathMap) -> None:
    """Fill the empty environment of a probed Python, so that it can stand for that Python."""
    layer, site = Layer(outer.prefix, outer.prefix), outer.site
    copies = [member.dist for member in own if not member.dist.is_editable]
    inherit(work, layer, site, outer, copies, moves)
    for dist in (member.dist for member in own):
        for name, entry_point in scripts_among(dist.entry_points).items():
            scripts.write(layer, name, entry_point)
    layer.copy()
    # The projects' own records and import hooks come along, to be re-pointed like a venv's.
    for dist in (member.dist for member in own):
        hooks = {p.partition("/")[0] for p in dist.code if not p.endswith(".pth")}
        for name in {dist.entry, *(hooks if dist.is_editable else ())}:
            original, copy = os.path.join(dist.site, name), os.path.join(outer.prefix, site, name)
            if os.path.isdir(original) and not os.path.islink(original):
                shutil.copytree(original, copy, symlinks=True, dirs_exist_ok=True)
            elif os.path.lexists(original):
                shutil.copy2(original, copy, follow_symlinks=False)


def put_first(work: Preparation, layer: Layer, site: str, own: list[Member]) -> None:
    """Put the projects on PYTHONPATH, for a check that starts the outer Python by its full path."""
    names = {entry.name for entry in layer.entries(site) if entry.name.endswith(".pth")}
    names |= {relocation.path_file_of(member) for member in own}
    lines = {line for name in names for line in layer.read(f"{site}/{name}").splitlines()}
    for member in own:
        folder = work.request.in_checkout(member.project.folder)
        roots = [line for line in lines if os.path.dirname(line) == folder]
        for root in sorted(roots) or [folder]:
            work.prepend("PYTHONPATH", root)
