"""The files beyond a project's own manifests that its environment was installed from."""

import posixpath
import re
from collections.abc import Iterable

from treadle.environments.paths import is_under
from treadle.environments.preparation import Preparation
from treadle.environments.python import discovery, manifests
from treadle.environments.python.distributions import applies
from treadle.environments.python.installations import Installation
from treadle.environments.python.manifests import FOR_TESTS, Project

_ARCHIVES = (".whl", ".tar.gz", ".tgz", ".tar.bz2", ".zip")
_FIND_LINKS = re.compile(r"(?:-f|--find-links)[ =]*(\S+)")


def _is_installed(project: Project, users: Installation) -> bool:
    groups = project.groups.values()
    names = {r.name for group in groups for r in group if applies(r, users.markers)}
    return bool(names) and names <= users.distributions.keys()


def nested(work: Preparation, root: Project, users: Installation) -> list[str]:
    """The requirements files in subfolders that the user has installed, and new ones for tests."""
    named = {
        posixpath.join(folder, name)
        for folder, names in work.by_folder.items()
        for name in names
        if name.endswith(".txt")
    }
    candidates = [
        path
        for path in sorted((named | work.changed).difference(root.paths))
        if is_under(path, root.folder) and manifests.is_requirements_file(path)
        if not discovery.venvs_in(work, posixpath.dirname(path))
    ]
    since = min((dist.installed_at for dist in users.distributions.values()), default=0)
    earlier = [revision.read for revision in work.repository.revisions(candidates, since)]

    def is_used(path: str) -> bool:
        folder = posixpath.dirname(path)[len(root.folder) :].strip("/")
        if path in work.changed and FOR_TESTS.fullmatch(folder):
            return True
        states = (Project(root.folder, [path], r) for r in (work.read, work.read_users, *earlier))
        return any(_is_installed(state, users) for state in states)

    return [*filter(is_used, candidates)]


def archives(work: Preparation, projects: Iterable[Project], lock: str) -> list[str]:
    """The commit's wheels and source archives that are named, or are in a `find-links` folder."""
    found = sorted(path for path in work.files | work.changed if path.endswith(_ARCHIVES))
    texts, links = [lock], list[str]()
    for project in projects if found else ():
        texts.append(str(project.dependency_settings))
        named = [m[1] for line in project.requirement_lines if (m := _FIND_LINKS.match(line))]
        links += [posixpath.basename(posixpath.normpath(f)) for f in named + project.uv_find_links]
    return [
        path
        for path in found
        if any(posixpath.basename(path) in text for text in texts)
        or (posixpath.basename(posixpath.dirname(path)) or ".") in links
    ]
