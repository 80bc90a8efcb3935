"""Edit a virtual environment so that it works for the checkout, wherever it was created."""

import csv
import io
import json
import os
import posixpath
import re
import sys
from pathlib import Path

from treadle.environments import filesystem, path_mapping
from treadle.environments.layers import Layer
from treadle.environments.path_mapping import PathMap
from treadle.environments.preparation import Preparation
from treadle.environments.python import editable_finder, local_projects, uv, venv_scripts
from treadle.environments.python.distributions import Distribution, script_entry_points
from treadle.environments.python.installations import BIN_DIR, Installation
from treadle.environments.python.local_projects import LocalProject
from treadle.environments.python.manifests import PythonProject

_LINK_TREE = re.compile(r"[/\\]build[/\\]__editable__\.[^/\\]+$")


def _escape_for_python(path_map: PathMap) -> PathMap:
    return path_map.escaped(lambda path: path.replace("\\", "\\\\"))


def _import_roots(prep: Preparation, folder: str, modules: list[str]) -> list[str]:
    """Return a project's import roots in the checkout, judged by one module of each package."""
    root_by_package: dict[str, str] = {}
    for module in sorted(modules, key=len):
        package = module.partition("/")[0]
        if (
            package not in root_by_package
            and (root := local_projects.import_root(prep, folder, module)) is not None
        ):
            root_by_package[package] = root
    return [prep.request.checkout_path(root) for root in dict.fromkeys(root_by_package.values())]


def _link_tree_roots(prep: Preparation, tree: str, path_map: PathMap) -> list[str]:
    """Return the source folders that replace the link tree of a strict editable install.

    The tree links each file, and so would miss one that the commit adds.
    """
    project = os.path.dirname(os.path.dirname(tree))
    folder = path_mapping.relative_to(path_map.rewrite_path(project), prep.request.checkout)
    if folder is None:
        return [tree]
    modules = [path.relative_to(tree).as_posix() for path in Path(tree).rglob("*.py")]
    return _import_roots(prep, folder, modules) or [prep.request.checkout_path(folder, "src")]


def relocate_pth(prep: Preparation, text: str, site_dir: str, path_map: PathMap) -> str:
    """Rewrite the text of a .pth file or egg-link that was in `site_dir`."""
    lines = []
    for line in text.splitlines():
        path = os.path.normpath(os.path.join(site_dir, line.rstrip()))
        if line.startswith(("import ", "import\t")):
            lines.append(_escape_for_python(path_map).rewrite_text(line))
        elif line.startswith("#") or path_mapping.relative_to(path, site_dir) is not None:
            lines.append(line)
        elif _LINK_TREE.search(path):
            lines += _link_tree_roots(prep, path, path_map)
        else:
            lines.append(path_map.rewrite_path(path))
    return text if lines == text.splitlines() else "\n".join(lines) + "\n"


def _relocate_site_packages(
    prep: Preparation, layer: Layer, site_dir: str, editable_files: set[str], path_map: PathMap
) -> None:
    lower, hooks = os.path.join(layer.lower, site_dir), set()
    for entry in layer.list_dir(site_dir):
        name, path = entry.name, f"{site_dir}/{entry.name}"
        if entry.is_symlink():
            layer.relink(path, path_map)
        elif name.endswith(".pth"):
            layer.update(path, relocate_pth(prep, layer.read(path), lower, path_map))
        elif name.endswith(".egg-link"):
            layer.update(path, path_map.rewrite_text(layer.read(path)))
        elif name.endswith(".py") and ("editable" in name or name in editable_files):
            layer.update(path, _escape_for_python(path_map).rewrite_text(layer.read(path)))
            hooks.add(name.removesuffix(".py"))
    for entry in layer.list_dir(f"{site_dir}/__pycache__") if hooks else ():
        if entry.name.partition(".")[0] in hooks:
            layer.write(f"{site_dir}/__pycache__/{entry.name}", "")  # Python compiles it again


def pth_name(local: LocalProject) -> str:
    """Return the name of the .pth file that replaces a non-editable install of a project."""
    return f"_{local.dist.name.replace('-', '_')}_checkout.pth"


def _write_record(layer: Layer, site_dir: str, dist: Distribution, files: list[str]) -> None:
    """Rewrite RECORD with relative paths.

    Poetry records absolute paths, through which an uninstall would delete the user's files.
    """
    inside = (p for p in files if not posixpath.normpath(f"{site_dir}/{p}").startswith("../"))
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows((path, "", "") for path in inside)
    if dist.files:
        layer.write(f"{site_dir}/{dist.metadata_name}/RECORD", text.getvalue())


def source_roots(prep: Preparation, local: LocalProject) -> list[str]:
    """Return the checkout's folders that hold what a non-editable install copied."""
    modules = [path for path in local.dist.code_files if path.endswith(".py")]
    return _import_roots(prep, local.project.folder, modules)


def _make_editable(prep: Preparation, layer: Layer, site_dir: str, local: LocalProject) -> None:
    """Turn a non-editable install of a project into an editable one."""
    dist = local.dist
    for package in dist.packages:
        layer.remove(f"{site_dir}/{package}")
    name = pth_name(local)
    layer.write(f"{site_dir}/{name}", "".join(f"{root}\n" for root in source_roots(prep, local)))
    code = set(dist.code_files)
    _write_record(layer, site_dir, dist, [name, *(path for path in dist.files if path not in code)])


def _refresh_metadata(layer: Layer, info: str, local: LocalProject) -> None:
    """Apply the commit's version and entry points, without a build."""
    dist, project = local.dist, local.project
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
    for name in script_entry_points(dist.entry_points):
        layer.remove(f"{BIN_DIR}/{os.path.basename(name)}")
    for name, entry_point in script_entry_points(wanted).items():
        venv_scripts.write_console_script(layer, name, entry_point)


def relocate(
    prep: Preparation,
    layer: Layer,
    installation: Installation,
    installed_projects: list[LocalProject],
    path_map: PathMap,
) -> None:
    """Edit a layer over a virtual environment so that it imports the checkout's projects."""
    site_dir = installation.site_packages
    venv_scripts.relocate(layer, path_map)
    if sys.platform == "win32":  # its launchers are binaries that hold the path
        for dist in installation.distributions.values():
            for name, entry_point in script_entry_points(dist.entry_points).items():
                venv_scripts.write_console_script(layer, name, entry_point)
    editable = {
        path
        for local in installed_projects
        if local.dist.is_editable
        for path in local.dist.code_files
    }
    _relocate_site_packages(prep, layer, site_dir, editable, path_map)
    from_folders = {dist for dist in installation.distributions.values() if dist.origin}
    for dist in from_folders | {local.dist for local in installed_projects}:
        if os.path.isdir(os.path.join(layer.lower, site_dir, dist.metadata_name)):
            _write_record(layer, site_dir, dist, dist.files)
    for local in installed_projects:
        if not local.dist.is_editable:
            _make_editable(prep, layer, site_dir, local)
        editable_finder.update(prep, layer, site_dir, local)
        if local.dist.metadata_name.endswith(".dist-info"):
            info = f"{site_dir}/{local.dist.metadata_name}"
            folder = prep.request.checkout_path(local.project.folder)
            origin = {"url": Path(folder).as_uri(), "dir_info": {"editable": True}}
            layer.write(f"{info}/direct_url.json", json.dumps(origin))
            _refresh_metadata(layer, info, local)
            uv.mark_fresh(layer, info, folder)


def touch_stamp_files(prep: Preparation, layer: Layer, project: PythonProject) -> None:
    """Touch the stamp files, such as `.venv/.ok`, that are up to date in the user's checkout.

    A Makefile uses them to tell that an environment is installed. Those that are newer than the
    user's manifests are made newer than the checkout's too.
    """
    written = max((filesystem.mtime(prep.request.user_path(p)) for p in project.files), default=0)
    for entry in layer.list_dir():
        if entry.is_file(follow_symlinks=False) and entry.stat().st_mtime >= written:
            layer.touch(entry.name)
