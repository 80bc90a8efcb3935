"""The distributions in an environment that are the repository's own projects."""

import posixpath
from dataclasses import dataclass

from treadle.environments import paths
from treadle.environments.paths import PathMap
from treadle.environments.preparation import Preparation, is_auxiliary
from treadle.environments.python import manifests
from treadle.environments.python.distributions import Distribution
from treadle.environments.python.installations import Installation
from treadle.environments.python.manifests import MANIFESTS, Project


@dataclass(frozen=True)
class Member:
    dist: Distribution
    project: Project
    """As the commit has it."""


def project_at(work: Preparation, folder: str) -> Project:
    return Project(folder, manifests.manifests_in(work, folder), work.read)


def import_root(work: Preparation, folder: str, module: str) -> str | None:
    """The folder of a project from which a file such as `shop/cart.py` would be imported."""
    for root in (posixpath.join(folder, "src"), folder):
        if posixpath.join(root, module) in work.files:
            return root
    found = [p for p in work.files if p.endswith(f"/{module}") and paths.is_under(p, folder)]
    roots = [path.removesuffix(f"/{module}") for path in found]
    roots = [r for r in roots if not is_auxiliary(r) and f"{r}/__init__.py" not in work.files]
    return min(roots, key=len, default=None)


def find(
    work: Preparation, folder: str, installation: Installation, moves: PathMap
) -> tuple[list[Member], PathMap]:
    """The members of a project's environment, and `moves` with what they add to it.

    One counts if it was installed from a worktree, or has the name of a project under `folder`.
    """
    found: dict[str, Member] = {}
    for dist in installation.distributions.values():
        inside = dist.origin and paths.relative(moves.path(dist.origin), work.request.checkout)
        if dist.origin is None or inside is None:
            continue
        if work.is_tracked(inside) or not work.repository.ignored(work.request.source, [inside]):
            found[dist.name] = Member(dist, project_at(work, inside))
        elif paths.relative(dist.origin, installation.prefix) is None:
            moves = moves.plus({dist.origin: dist.origin})  # a clone that git ignores
    taken = {member.project.folder for member in found.values()}
    for each in work.holding(*MANIFESTS):
        if each in taken or not paths.is_under(each, folder) or is_auxiliary(each[len(folder) :]):
            continue
        project = project_at(work, each)
        named = installation.distributions.get(project.name)
        # A subproject may be a vendored copy of what was rightly installed from an index.
        if named and named.name not in found and (each == folder or named.direct_url):
            found[named.name] = Member(named, project)
            if named.origin:
                moves = moves.plus({named.origin: work.request.in_checkout(each)})
    return list(found.values()), moves
