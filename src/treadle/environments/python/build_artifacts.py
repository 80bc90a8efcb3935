"""Find and copy the git-ignored files that a build leaves among a project's code."""

import filecmp
import os
import posixpath
import shutil
from collections.abc import Iterator, Mapping

from treadle.environments import filesystem
from treadle.environments.path_mapping import relative_to
from treadle.environments.preparation import Preparation, is_auxiliary
from treadle.environments.python import local_projects
from treadle.environments.python.local_projects import LocalProject
from treadle.environments.python.manifests import MANIFESTS, TOOL_BY_LOCK_FILE, PythonProject
from treadle.git.layout import is_under

_COMPILED_SUFFIXES = (".so", ".pyd", ".dylib", ".dll")
_NATIVE_SOURCES = (".c", ".cc", ".cpp", ".cxx", ".pyx", ".rs", ".f", ".f90", ".cu", ".zig")
_BUILD_SCRIPTS = ("build.py", "hatch_build.py", "pdm_build.py")
_NOT_INPUTS = (".py", ".pyi", ".md", ".rst", ".txt", ".ini", *MANIFESTS, *TOOL_BY_LOCK_FILE)
_VERSION_FILES = ("_version.py", "version.py", "__version__.py", "_version.pyi")
_VERSION_SETTINGS = (
    *("tool.setuptools_scm.write_to", "tool.setuptools_scm.version_file"),
    *("tool.hatch.build.hooks.vcs.version-file", "tool.hatch.build.hooks.version.path"),
    "tool.versioningit.write.file",
)


def _source_folders(prep: Preparation, project: PythonProject) -> Iterator[str]:
    for folder in prep.files_by_folder:
        if is_under(folder, project.folder) and not is_auxiliary(folder[len(project.folder) :]):
            yield folder


def _has_build_hook(prep: Preparation, project: PythonProject) -> bool:
    """Return whether a project's build runs custom code, which may generate anything."""
    scripts = set(_BUILD_SCRIPTS) & set(prep.files_by_folder.get(project.folder, ()))
    keys = ("tool.hatch.build.hooks", "tool.hatch.build.targets.wheel.hooks")
    hooks = {name for key in keys for name in project.setting(key) or ()} - {"vcs", "version"}
    commands = "cmdclass" in project.setup_py or project.setting("tool.setuptools.cmdclass")
    return bool(scripts or hooks or commands)


def build_inputs(prep: Preparation, project: PythonProject) -> list[str]:
    """Return the tracked files that a build may read, if it compiles or generates anything."""
    files = [
        posixpath.join(f, name)
        for f in _source_folders(prep, project)
        for name in prep.files_by_folder[f]
    ]
    is_native = any(path.endswith(_NATIVE_SOURCES) for path in files)
    requires = str(project.setting("build-system.requires")).lower() + project.setup_py.lower()
    compiles_python = "mypyc" in requires or ("cython" in requires and not is_native)
    if not (is_native or compiles_python or _has_build_hook(prep, project)):
        return []
    return [
        path
        for path in files
        if (not path.endswith(_NOT_INPUTS) and not posixpath.basename(path).startswith("."))
        or path.endswith((*_BUILD_SCRIPTS, "CMakeLists.txt"))
        or (compiles_python and path.endswith(".py"))
    ]


def _is_version_file(project: PythonProject, path: str) -> bool:
    declared = (posixpath.join(project.folder, str(project.setting(k))) for k in _VERSION_SETTINGS)
    return posixpath.basename(path) in _VERSION_FILES or path in map(posixpath.normpath, declared)


def find_in_worktree(prep: Preparation, project: PythonProject, worktree: str) -> list[str]:
    """Return the project's build artifacts in a worktree, which may include whole folders."""
    has_hook, artifacts = _has_build_hook(prep, project), []
    for folder in _source_folders(prep, project):
        is_package = "__init__.py" in prep.files_by_folder[folder]
        for entry in filesystem.list_dir(os.path.join(worktree, folder)):
            path = posixpath.join(folder, entry.name)
            if prep.is_tracked(path) or entry.name.startswith((".", "__pycache__", "node_modules")):
                continue
            is_generated = has_hook and is_package and not path.endswith(".pyc")
            if is_generated or path.endswith(_COMPILED_SUFFIXES) or _is_version_file(project, path):
                artifacts.append(path)
    return prep.git.filter_ignored(worktree, artifacts)


def shadows_source(prep: Preparation, project: PythonProject, artifacts: list[str]) -> bool:
    """Return whether an artifact is compiled from a module that `build_inputs` leaves out."""
    modules = {f"{posixpath.join(posixpath.dirname(p), posixpath.basename(p).partition('.')[0])}.py"
        for p in artifacts if p.endswith(_COMPILED_SUFFIXES)}  # fmt: skip
    return bool((modules & prep.files).difference(build_inputs(prep, project)))


def needs_build_folder(local: LocalProject) -> bool:
    """Return whether a project imports from an unmovable build folder, as meson-python's do."""
    return any(path.endswith("_editable_loader.py") for path in local.dist.code_files)


def find_reusable(prep: Preparation, local: LocalProject) -> tuple[dict[str, str], bool]:
    """Return the user's artifacts that are valid for this commit, and whether all are."""
    dist, project, source = local.dist, local.project, prep.request.user_checkout
    if dist.is_editable:
        artifacts = {
            path: os.path.join(source, path) for path in find_in_worktree(prep, project, source)
        }
    else:
        artifacts = find_in_site_packages(prep, local)
    versions = {
        path: original for path, original in artifacts.items() if _is_version_file(project, path)
    }
    built = {path: original for path, original in artifacts.items() if path not in versions}
    if versions and project.version and project.version != dist.version:
        return {}, False
    if dist.metadata_name.endswith(".egg-link"):
        inside = os.path.relpath(
            prep.path_map.rewrite_path(dist.metadata_dir), prep.request.checkout
        )
        versions[inside.replace(os.sep, "/")] = dist.metadata_dir
    times = [filesystem.mtime(original) for original in built.values()]
    times += [dist.installed_at for path in dist.code_files if path.endswith(_COMPILED_SUFFIXES)]
    sources = build_inputs(prep, project)
    # A build hook's output looks like the user's own files, so only compiled files are reused.
    is_current = all(path.endswith(_COMPILED_SUFFIXES) for path in built) and not (
        needs_build_folder(local)
        or shadows_source(prep, project, list(built))
        or (times and not all(_is_built_from(prep, path, min(times)) for path in sources))
        or (times and any(p.endswith(_NATIVE_SOURCES) for p in prep.changed - prep.files))
    )
    return (versions | built, True) if is_current else (versions, False)


def _is_built_from(prep: Preparation, path: str, built_at: float) -> bool:
    user_file, commit_file = prep.request.user_path(path), prep.request.checkout_path(path)
    if not os.path.isfile(commit_file):
        return path not in prep.changed  # a submodule
    return 0 < filesystem.mtime(user_file) <= built_at and filecmp.cmp(
        user_file, commit_file, shallow=False
    )


def find_in_site_packages(prep: Preparation, local: LocalProject) -> dict[str, str]:
    """Return a non-editable install's compiled and version files, by their path in the commit."""
    artifacts = {}
    for path in local.dist.code_files:
        if path.endswith(_COMPILED_SUFFIXES) or posixpath.basename(path) in _VERSION_FILES:
            package = posixpath.join(posixpath.dirname(path), "__init__.py")
            root = local_projects.import_root(prep, local.project.folder, package)
            if root is not None:
                artifacts[posixpath.join(root, path)] = os.path.join(local.dist.site_dir, path)
    untracked = [path for path in artifacts if path not in prep.files]
    return {p: artifacts[p] for p in prep.git.filter_ignored(prep.request.checkout, untracked)}


def copy_into_checkout(prep: Preparation, artifacts: Mapping[str, str]) -> None:
    """Copy artifacts into the checkout, each into a folder that the commit has."""
    for path, original in artifacts.items():
        target = prep.request.checkout_path(path)
        if posixpath.dirname(path) not in prep.files_by_folder or os.path.lexists(target):
            continue
        if os.path.isdir(original) and not os.path.islink(original):
            shutil.copytree(original, target, symlinks=True)
        else:
            shutil.copy(original, target, follow_symlinks=False)
        prep.record_created(target)


def find_leftovers(prep: Preparation, project: PythonProject) -> list[str]:
    """Return the folders that setuptools leaves in a project that it has built."""
    root = prep.request.checkout_path(project.folder)
    entries = [*filesystem.list_dir(root), *filesystem.list_dir(os.path.join(root, "src"))]
    return [
        entry.path
        for entry in entries
        if entry.name.endswith(".egg-info") or entry.name == "build"
        if not prep.is_tracked(relative_to(entry.path, prep.request.checkout) or "")
    ]
