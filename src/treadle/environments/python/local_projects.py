"""Find the distributions in an environment that are the repository's own projects."""

import posixpath
from dataclasses import dataclass

from treadle.environments import path_mapping
from treadle.environments.path_mapping import PathMap
from treadle.environments.preparation import Preparation, is_auxiliary
from treadle.environments.python import manifests
from treadle.environments.python.distributions import Distribution
from treadle.environments.python.installations import Installation
from treadle.environments.python.manifests import MANIFESTS, PythonProject
from treadle.git.layout import is_under


@dataclass(frozen=True)
class LocalProject:
    """An installed distribution, and the project in the repository that it comes from."""

    dist: Distribution
    project: PythonProject
    """The project as the commit has it."""


def load_project(prep: Preparation, folder: str) -> PythonProject:
    return PythonProject(folder, manifests.manifests_in(prep, folder), prep.read)


def import_root(prep: Preparation, folder: str, module: str) -> str | None:
    """Return the project's folder from which a file such as `shop/cart.py` is imported."""
    for root in (posixpath.join(folder, "src"), folder):
        if posixpath.join(root, module) in prep.files:
            return root
    found = [p for p in prep.files if p.endswith(f"/{module}") and is_under(p, folder)]
    roots = [path.removesuffix(f"/{module}") for path in found]
    roots = [r for r in roots if not is_auxiliary(r) and f"{r}/__init__.py" not in prep.files]
    return min(roots, key=len, default=None)


def find_local_projects(
    prep: Preparation, folder: str, installation: Installation, path_map: PathMap
) -> tuple[list[LocalProject], PathMap]:
    """Return an environment's local projects, and `path_map` extended for them.

    A distribution counts if it was installed from a worktree, or has the name of a project under
    `folder`.
    """
    by_name: dict[str, LocalProject] = {}
    for dist in installation.distributions.values():
        if dist.origin is None:
            continue
        inside = path_mapping.relative_to(path_map.rewrite_path(dist.origin), prep.request.checkout)
        if inside is None:
            continue
        user_checkout = prep.request.user_checkout
        if prep.is_tracked(inside) or not prep.git.filter_ignored(user_checkout, [inside]):
            by_name[dist.name] = LocalProject(dist, load_project(prep, inside))
        elif path_mapping.relative_to(dist.origin, installation.prefix) is None:
            path_map = path_map.extended({dist.origin: dist.origin})  # a clone that git ignores
    matched = {local.project.folder for local in by_name.values()}
    for each in prep.folders_with(*MANIFESTS):
        if each in matched or not is_under(each, folder) or is_auxiliary(each[len(folder) :]):
            continue
        project = load_project(prep, each)
        namesake = installation.distributions.get(project.name)
        # A subproject may be a vendored copy of a package that should come from an index.
        if namesake and namesake.name not in by_name and (each == folder or namesake.direct_url):
            by_name[namesake.name] = LocalProject(namesake, project)
            if namesake.origin:
                path_map = path_map.extended({namesake.origin: prep.request.checkout_path(each)})
    return list(by_name.values()), path_map
