"""The git-ignored files that building a project leaves among its code, and what they come from."""

import filecmp
import os
import posixpath
import shutil
from collections.abc import Iterator, Mapping

from treadle.environments import folders
from treadle.environments.paths import is_under, relative
from treadle.environments.preparation import Preparation, is_auxiliary
from treadle.environments.python import members
from treadle.environments.python.manifests import LOCKS, MANIFESTS, Project
from treadle.environments.python.members import Member

_COMPILED = (".so", ".pyd", ".dylib", ".dll")
_NATIVE_SOURCES = (".c", ".cc", ".cpp", ".cxx", ".pyx", ".rs", ".f", ".f90", ".cu", ".zig")
_BUILD_SCRIPTS = ("build.py", "hatch_build.py", "pdm_build.py")
_NOT_INPUTS = (".py", ".pyi", ".md", ".rst", ".txt", ".ini", *MANIFESTS, *LOCKS)
_VERSION_FILES = ("_version.py", "version.py", "__version__.py", "_version.pyi")
_VERSION_SETTINGS = (
    *("tool.setuptools_scm.write_to", "tool.setuptools_scm.version_file"),
    *("tool.hatch.build.hooks.vcs.version-file", "tool.hatch.build.hooks.version.path"),
    "tool.versioningit.write.file",
)


def _folders(work: Preparation, project: Project) -> Iterator[str]:
    for folder in work.by_folder:
        if is_under(folder, project.folder) and not is_auxiliary(folder[len(project.folder) :]):
            yield folder


def _has_hook(work: Preparation, project: Project) -> bool:
    """Whether its build runs code of its own, which may generate anything."""
    scripts = set(_BUILD_SCRIPTS) & set(work.by_folder.get(project.folder, ()))
    keys = ("tool.hatch.build.hooks", "tool.hatch.build.targets.wheel.hooks")
    hooks = {name for key in keys for name in project.setting(key) or ()} - {"vcs", "version"}
    commands = "cmdclass" in project.setup_py or project.setting("tool.setuptools.cmdclass")
    return bool(scripts or hooks or commands)


def inputs(work: Preparation, project: Project) -> list[str]:
    """The tracked files that a build may read, if it compiles or generates anything."""
    files = [posixpath.join(f, name) for f in _folders(work, project) for name in work.by_folder[f]]
    is_native = any(path.endswith(_NATIVE_SOURCES) for path in files)
    requires = str(project.setting("build-system.requires")).lower() + project.setup_py.lower()
    compiles_python = "mypyc" in requires or ("cython" in requires and not is_native)
    if not (is_native or compiles_python or _has_hook(work, project)):
        return []
    return [
        path
        for path in files
        if (not path.endswith(_NOT_INPUTS) and not posixpath.basename(path).startswith("."))
        or path.endswith((*_BUILD_SCRIPTS, "CMakeLists.txt"))
        or (compiles_python and path.endswith(".py"))
    ]


def _is_version_file(project: Project, path: str) -> bool:
    declared = (posixpath.join(project.folder, str(project.setting(k))) for k in _VERSION_SETTINGS)
    return posixpath.basename(path) in _VERSION_FILES or path in map(posixpath.normpath, declared)


def find(work: Preparation, project: Project, worktree: str) -> list[str]:
    """The project's build products in a worktree, which may include whole folders."""
    has_hook, found = _has_hook(work, project), []
    for folder in _folders(work, project):
        is_package = "__init__.py" in work.by_folder[folder]
        for entry in folders.entries(os.path.join(worktree, folder)):
            path = posixpath.join(folder, entry.name)
            if work.is_tracked(path) or entry.name.startswith((".", "__pycache__", "node_modules")):
                continue
            is_generated = has_hook and is_package and not path.endswith(".pyc")
            if is_generated or path.endswith(_COMPILED) or _is_version_file(project, path):
                found.append(path)
    return work.repository.ignored(worktree, found)


def shadows_source(work: Preparation, project: Project, products: list[str]) -> bool:
    """Whether a product is compiled from a module that `inputs` leaves out."""
    modules = {f"{posixpath.join(posixpath.dirname(p), posixpath.basename(p).partition('.')[0])}.py"
        for p in products if p.endswith(_COMPILED)}  # fmt: skip
    return bool((modules & work.files).difference(inputs(work, project)))


def needs_build_folder(member: Member) -> bool:
    """meson-python's editable install imports from a build folder, which cannot be moved."""
    return any(path.endswith("_editable_loader.py") for path in member.dist.code)


def of_user(work: Preparation, member: Member) -> tuple[dict[str, str], bool]:
    """The user's products that are right for this commit, by path, and whether that is all."""
    dist, project, source = member.dist, member.project, work.request.source
    if dist.is_editable:
        found = {path: os.path.join(source, path) for path in find(work, project, source)}
    else:
        found = in_site(work, member)
    versions = {path: place for path, place in found.items() if _is_version_file(project, path)}
    built = {path: place for path, place in found.items() if path not in versions}
    if versions and project.version and project.version != dist.version:
        return {}, False
    if dist.entry.endswith(".egg-link"):
        inside = os.path.relpath(work.moves.path(dist.info), work.request.checkout)
        versions[inside.replace(os.sep, "/")] = dist.info
    times = [folders.modified(place) for place in built.values()]
    times += [dist.installed_at for path in dist.code if path.endswith(_COMPILED)]
    sources = inputs(work, project)
    # What a hook generated cannot be told from the user's own files, so only a build is trusted.
    is_current = all(path.endswith(_COMPILED) for path in built) and not (
        needs_build_folder(member)
        or shadows_source(work, project, list(built))
        or (times and not all(_is_built_from(work, path, min(times)) for path in sources))
        or (times and any(p.endswith(_NATIVE_SOURCES) for p in work.changed - work.files))
    )
    return (versions | built, True) if is_current else (versions, False)


def _is_built_from(work: Preparation, path: str, built_at: float) -> bool:
    users, ours = work.request.in_source(path), work.request.in_checkout(path)
    if not os.path.isfile(ours):
        return path not in work.changed  # a submodule
    return 0 < folders.modified(users) <= built_at and filecmp.cmp(users, ours, shallow=False)


def in_site(work: Preparation, member: Member) -> dict[str, str]:
    """The compiled and version files of a plain install, by where they belong in the commit."""
    found = {}
    for path in member.dist.code:
        if path.endswith(_COMPILED) or posixpath.basename(path) in _VERSION_FILES:
            package = posixpath.join(posixpath.dirname(path), "__init__.py")
            root = members.import_root(work, member.project.folder, package)
            if root is not None:
                found[posixpath.join(root, path)] = os.path.join(member.dist.site, path)
    untracked = [path for path in found if path not in work.files]
    return {p: found[p] for p in work.repository.ignored(work.request.checkout, untracked)}


def bring(work: Preparation, products: Mapping[str, str]) -> None:
    """Copy products into the checkout, each into a folder that the commit has."""
    for path, original in products.items():
        target = work.request.in_checkout(path)
        if posixpath.dirname(path) not in work.by_folder or os.path.lexists(target):
            continue
        if os.path.isdir(original) and not os.path.islink(original):
            shutil.copytree(original, target, symlinks=True)
        else:
            shutil.copy(original, target, follow_symlinks=False)
        work.made(target)


def leftovers(work: Preparation, project: Project) -> list[str]:
    """The folders that setuptools leaves in a project that it has built."""
    root = work.request.in_checkout(project.folder)
    entries = [*folders.entries(root), *folders.entries(os.path.join(root, "src"))]
    return [
        entry.path
        for entry in entries
        if entry.name.endswith(".egg-info") or entry.name == "build"
        if not work.is_tracked(relative(entry.path, work.request.checkout) or "")
    ]
