"""Find the files, besides a project's manifests, that its environment was installed from."""

import posixpath
import re
from collections.abc import Iterable

from treadle.environments.preparation import Preparation
from treadle.environments.python import discovery, manifests
from treadle.environments.python.distributions import applies
from treadle.environments.python.installations import Installation
from treadle.environments.python.manifests import TEST_GROUP_PATTERN, PythonProject
from treadle.git.layout import is_under

_ARCHIVE_SUFFIXES = (".whl", ".tar.gz", ".tgz", ".tar.bz2", ".zip")
_FIND_LINKS = re.compile(r"(?:-f|--find-links)[ =]*(\S+)")


def _is_installed(project: PythonProject, user_env: Installation) -> bool:
    groups = project.groups.values()
    names = {r.name for group in groups for r in group if applies(r, user_env.markers)}
    return bool(names) and names <= user_env.distributions.keys()


def find_nested(prep: Preparation, root: PythonProject, user_env: Installation) -> list[str]:
    """Find requirements files in subfolders that the user installed, and new ones for tests."""
    text_files = {
        posixpath.join(folder, name)
        for folder, names in prep.files_by_folder.items()
        for name in names
        if name.endswith(".txt")
    }
    candidates = [
        path
        for path in sorted((text_files | prep.changed).difference(root.paths))
        if is_under(path, root.folder) and manifests.is_requirements_file(path)
        if not discovery.venvs_in(prep, posixpath.dirname(path))
    ]
    since = min((dist.installed_at for dist in user_env.distributions.values()), default=0)
    earlier = [revision.read for revision in prep.git.revisions(candidates, since)]

    def is_used(path: str) -> bool:
        folder = posixpath.dirname(path)[len(root.folder) :].strip("/")
        if path in prep.changed and TEST_GROUP_PATTERN.fullmatch(folder):
            return True
        states = (
            PythonProject(root.folder, [path], r)
            for r in (prep.read, prep.read_user_file, *earlier)
        )
        return any(_is_installed(state, user_env) for state in states)

    return [*filter(is_used, candidates)]


def find_archives(prep: Preparation, projects: Iterable[PythonProject], lock: str) -> list[str]:
    """Find the commit's wheels and source archives that are named or in `find-links` folders."""
    paths = sorted(path for path in prep.files | prep.changed if path.endswith(_ARCHIVE_SUFFIXES))
    texts, links = [lock], list[str]()
    for project in projects if paths else ():
        texts.append(str(project.dependency_settings))
        named = [m[1] for line in project.requirement_lines if (m := _FIND_LINKS.match(line))]
        links += [posixpath.basename(posixpath.normpath(f)) for f in named + project.uv_find_links]
    return [
        path
        for path in paths
        if any(posixpath.basename(path) in text for text in texts)
        or (posixpath.basename(posixpath.dirname(path)) or ".") in links
    ]
