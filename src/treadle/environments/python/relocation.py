"""Making a virtual environment import the checkout's code, wherever it was made."""

import csv
import io
import json
import os
import posixpath
import re
import sys
from pathlib import Path

from treadle.environments import paths
from treadle.environments.layers import Layer
from treadle.environments.paths import PathMap
from treadle.environments.preparation import Preparation
from treadle.environments.python import finders, members, scripts, uv
from treadle.environments.python.distributions import Distribution, scripts_among
from treadle.environments.python.installations import BIN, Installation
from treadle.environments.python.members import Member

_LINK_TREE = re.compile(r"[/\\]build[/\\]__editable__\.[^/\\]+$")


def _in_python(moves: PathMap) -> PathMap:
    return moves.spelled(lambda path: path.replace("\\", "\\\\"))


def _roots(work: Preparation, folder: str, modules: list[str]) -> list[str]:
    """The checkout's folders that hold a project's modules, by one module of each package."""
    found: dict[str, str] = {}
    for module in sorted(modules, key=len):
        package = module.partition("/")[0]
        if package not in found and (root := members.import_root(work, folder, module)) is not None:
            found[package] = root
    return [work.request.in_checkout(root) for root in dict.fromkeys(found.values())]


def _link_tree_roots(work: Preparation, tree: str, moves: PathMap) -> list[str]:
    """A strict editable install links each file, and so would miss one that the commit adds."""
    project = os.path.dirname(os.path.dirname(tree))
    folder = paths.relative(moves.path(project), work.request.checkout)
    if folder is None:
        return [tree]
    modules = [path.relative_to(tree).as_posix() for path in Path(tree).rglob("*.py")]
    return _roots(work, folder, modules) or [work.request.in_checkout(folder, "src")]


def relocate_path_file(work: Preparation, text: str, site: str, moves: PathMap) -> str:
    """The text of a .pth file or egg-link that lay in `site`."""
    lines = []
    for line in text.splitlines():
        path = os.path.normpath(os.path.join(site, line.rstrip()))
        if line.startswith(("import ", "import\t")):
            lines.append(_in_python(moves).text(line))
        elif line.startswith("#") or paths.relative(path, site) is not None:
            lines.append(line)
        elif _LINK_TREE.search(path):
            lines += _link_tree_roots(work, path, moves)
        else:
            lines.append(moves.path(path))
    return text if lines == text.splitlines() else "\n".join(lines) + "\n"


def _relocate_site(
    work: Preparation, layer: Layer, site: str, own: set[str], moves: PathMap
) -> None:
    lower, hooks = os.path.join(layer.lower, site), set()
    for entry in layer.entries(site):
        name, path = entry.name, f"{site}/{entry.name}"
        if entry.is_symlink():
            layer.relink(path, moves)
        elif name.endswith(".pth"):
            layer.update(path, relocate_path_file(work, layer.read(path), lower, moves))
        elif name.endswith(".egg-link"):
            layer.update(path, moves.text(layer.read(path)))
        elif name.endswith(".py") and ("editable" in name or name in own):
            layer.update(path, _in_python(moves).text(layer.read(path)))
            hooks.add(name.removesuffix(".py"))
    for entry in layer.entries(f"{site}/__pycache__") if hooks else ():
        if entry.name.partition(".")[0] in hooks:
            layer.write(f"{site}/__pycache__/{entry.name}", "")  # Python compiles it again


def path_file_of(member: Member) -> str:
    """The name of the .pth file that stands for a plain install of a project."""
    return f"_{member.dist.name.replace('-', '_')}_checkout.pth"


def _write_record(layer: Layer, site: str, dist: Distribution, files: list[str]) -> None:
    """Poetry records absolute paths, by which an uninstall would delete the user's files."""
    inside = (p for p in files if not posixpath.normpath(f"{site}/{p}").startswith("../"))
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows((path, "", "") for path in inside)
    if dist.files:
        layer.write(f"{site}/{dist.entry}/RECORD", text.getvalue())


def roots_of_copy(work: Preparation, member: Member) -> list[str]:
    """The checkout's folders that hold what a plain install of a project copied."""
    modules = [path for path in member.dist.code if path.endswith(".py")]
    return _roots(work, member.project.folder, modules)


def _replace_copy(work: Preparation, layer: Layer, site: str, member: Member) -> None:
    """Turn a plain install of a project into an editable one."""
    dist = member.dist
    for package in dist.packages:
        layer.remove(f"{site}/{package}")
    name = path_file_of(member)
    layer.write(f"{site}/{name}", "".join(f"{root}\n" for root in roots_of_copy(work, member)))
    code = set(dist.code)
    _write_record(layer, site, dist, [name, *(path for path in dist.files if path not in code)])


def _refresh_metadata(layer: Layer, info: str, member: Member) -> None:
    """Apply the commit's version and entry points, which takes no build."""
    dist, project = member.dist, member.project
    if project.version and project.version != dist.version:
        text = layer.read(f"{info}/METADATA")
        line = f"Version: {project.version}"
        layer.update(f"{info}/METADATA", re.sub("(?m)^Version: .*", lambda _: line, text, count=1))
    wanted = project.entry_points
    if wanted is None or wanted == dist.entry_points:
        return
    sections = (
        f"[{group}]\n" + "".join(f"{name} = {value}\n" for name, value in points.items())
        for group, points in wanted.items()
    )
    layer.write(f"{info}/entry_points.txt", "\n".join(sections))
    for name in scripts_among(dist.entry_points):
        layer.remove(f"{BIN}/{os.path.basename(name)}")
    for name, entry_point in scripts_among(wanted).items():
        scripts.write(layer, name, entry_point)


def relocate(
    work: Preparation, layer: Layer, installation: Installation, own: list[Member], moves: PathMap
) -> None:
    """Edit a layer over a virtual environment, in which `own` are the repository's projects."""
    site = installation.site
    scripts.relocate(layer, moves)
    if sys.platform == "win32":  # its launchers are binaries that hold the path
        for dist in installation.distributions.values():
            for name, entry_point in scripts_among(dist.entry_points).items():
                scripts.write(layer, name, entry_point)
    editable = {path for member in own if member.dist.is_editable for path in member.dist.code}
    _relocate_site(work, layer, site, editable, moves)
    for dist in {m.dist for m in own} | {
        d for d in installation.distributions.values() if d.origin
    }:
        if os.path.isdir(os.path.join(layer.lower, site, dist.entry)):
            _write_record(layer, site, dist, dist.files)
    for member in own:
        if not member.dist.is_editable:
            _replace_copy(work, layer, site, member)
        finders.update(work, layer, site, member)
        if member.dist.entry.endswith(".dist-info"):
            info, folder = (
                f"{site}/{member.dist.entry}",
                work.request.in_checkout(member.project.folder),
            )
            origin = {"url": Path(folder).as_uri(), "dir_info": {"editable": True}}
            layer.write(f"{info}/direct_url.json", json.dumps(origin))
            _refresh_metadata(layer, info, member)
            uv.mark_fresh(layer, info, folder)
