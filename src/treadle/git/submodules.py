"""A commit's submodules, the user's checkouts of them, and whether others can fetch them."""

import os
import re
from collections.abc import Iterator

from treadle import files
from treadle.errors import Unavailable
from treadle.git import layout
from treadle.git.program import fields
from treadle.git.reading import SUBMODULE
from treadle.git.repository import Repository

_FILE = ".gitmodules"


def checked_out(repository: Repository) -> dict[str, Repository]:
    """The user's own repositories of them, by path."""
    if not os.path.isfile(os.path.join(repository.root, _FILE)):
        return {}
    found, root = {}, os.path.realpath(repository.root)
    for _, path in repository.settings(r"^submodule\..*\.path$", "--file", _FILE):
        folder = os.path.normpath(os.path.join(root, path))
        checkout = layout.locate(folder, "") if folder.startswith(root + os.sep) else None
        if checkout and checkout.root == folder and os.path.isdir(checkout.common):
            found[path] = Repository(folder)
    return found


def nested(repository: Repository, path: str) -> Repository | None:
    """As `checked_out`, for one that may lie inside another."""
    checkout = layout.locate(folder := os.path.realpath(os.path.join(repository.root, path)), "")
    return Repository(folder) if checkout and checkout.root == folder else None


def of_commit(repository: Repository, commit: str) -> dict[str, str]:
    """The commit that each is at, by path."""
    entries = (
        line.partition("\t") for line in fields(repository.output("ls-tree", "-rdz", commit))
    )
    return {path: facts.split()[2] for facts, _, path in entries if facts.startswith(SUBMODULE)}


def _declared(repository: Repository, commit: str) -> dict[str, tuple[str, str]]:
    """The name and URL of each, by path."""
    said = dict(repository.settings(r"^submodule\.", "--blob", f"{commit}:{_FILE}"))
    names = {path: key.removesuffix(".path") for key, path in said.items() if key.endswith(".path")}
    return {path: (name, said.get(f"{name}.url", "")) for path, name in names.items()}


def _absolute(repository: Repository, url: str) -> str:
    """A relative URL starts from origin's, or else from the clone."""
    if not url.startswith(("./", "../")):
        return url
    start = dict(repository.settings(r"^remote\.origin\.url$")).get("remote.origin.url")
    start = start or repository.root
    if os.path.exists(local := os.path.join(repository.root, start)):
        return os.path.normpath(os.path.join(local, url))
    start = start.rstrip("/") + "/"
    while url.startswith(("./", "../")):
        step, _, url = url.partition("/")
        start = re.sub(r"[^/:]*/$", "", start) if step == ".." else start
    return start + url


def urls(repository: Repository, commit: str) -> list[tuple[str, str]]:
    """The settings that give each its URL. A relative one would lead elsewhere from a checkout."""
    declared = _declared(repository, commit).values()
    return [(f"{name}.url", _absolute(repository, url)) for name, url in declared if url[:1] == "."]


def _refusal(url: str, commit: str, *, is_users: bool) -> str | None:
    """Why a new clone could not fetch the commit, if it could not."""
    with files.temporary_folder() as folder:
        empty, kind = Repository(folder), "sha1" if len(commit) == 40 else "sha256"
        try:
            empty.output("init", "--quiet", "--bare", "--template=", f"--object-format={kind}")
            options = ("--quiet", "--depth=1", "--no-tags", "--end-of-options", url, commit)
            variables = {"GIT_DIR": folder, "GIT_PROTOCOL_FROM_USER": str(int(is_users))}
            empty.output("fetch", *options, variables=variables, timeout=300)
        except Unavailable as error:
            return str(error.details["cause"])
    return None


def unpublished(repository: Repository, old: str, new: str, private: str) -> Iterator[str]:
    """A sentence for each submodule that the change points at a commit that nobody can fetch.

    A repository below the folder `private` is no place to fetch from.
    """
    changes = repository.changes(old, new)
    moved = {change.path for change in changes if change.mode == SUBMODULE}
    if not (moved or any(change.path == _FILE for change in changes)):
        return
    before, after = _declared(repository, old), _declared(repository, new)
    configured = dict(repository.settings(r"^submodule\..*\.url$"))
    for path, commit in of_commit(repository, new).items():
        is_as_before = before.get(path) == after.get(path)
        if is_as_before and path not in moved:
            continue
        module = nested(repository, path) if is_as_before else None
        if module and module.is_on_a_ref(commit, "refs/remotes"):
            continue
        name, url = after.get(path, ("", ""))
        url = (is_as_before and configured.get(f"{name}.url")) or _absolute(repository, url)
        if not url or os.path.realpath(url.removeprefix("file://")).startswith(private + os.sep):
            yield f"The submodule {path} has no URL in {_FILE} that others could fetch from."
        elif refusal := _refusal(url, commit, is_users=is_as_before):
            yield f"The submodule {path} is at {commit[:10]}, which its remote lacks ({refusal})."
