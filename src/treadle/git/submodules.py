"""A commit's submodules, the user's checkouts of them, and whether they are fetchable."""

import os
import re
from collections.abc import Iterator

from treadle.errors import Unavailable
from treadle.git import layout
from treadle.git.read_only import SUBMODULE_MODE
from treadle.git.repository import Repository
from treadle.git.runner import split_nul
from treadle.util import files

_GITMODULES = ".gitmodules"


def checked_out(repository: Repository) -> dict[str, Repository]:
    """Return the repositories of the submodules that the user has checked out, by path."""
    if not os.path.isfile(os.path.join(repository.root, _GITMODULES)):
        return {}
    by_path, root = {}, os.path.realpath(repository.root)
    for _, path in repository.config_entries(r"^submodule\..*\.path$", "--file", _GITMODULES):
        folder = os.path.normpath(os.path.join(root, path))
        checkout = layout.find_checkout(folder, "") if folder.startswith(root + os.sep) else None
        if checkout and checkout.root == folder and os.path.isdir(checkout.common_dir):
            by_path[path] = Repository(folder)
    return by_path


def find_checked_out(repository: Repository, path: str) -> Repository | None:
    """Return the user's repository of one submodule, which may be inside another."""
    folder = os.path.realpath(os.path.join(repository.root, path))
    checkout = layout.find_checkout(folder, "")
    return Repository(folder) if checkout and checkout.root == folder else None


def pinned_commits(repository: Repository, commit: str) -> dict[str, str]:
    """Return the commit that each submodule points at, by path."""
    listed = split_nul(repository.run("ls-tree", "-rdz", commit))
    entries = (line.partition("\t") for line in listed)
    return {path: info.split()[2] for info, _, path in entries if info.startswith(SUBMODULE_MODE)}


def _read_gitmodules(repository: Repository, commit: str) -> dict[str, tuple[str, str]]:
    """Return the name and URL of each submodule, by path."""
    config = dict(repository.config_entries(r"^submodule\.", "--blob", f"{commit}:{_GITMODULES}"))
    names = {
        path: key.removesuffix(".path") for key, path in config.items() if key.endswith(".path")
    }
    return {path: (name, config.get(f"{name}.url", "")) for path, name in names.items()}


def _resolve_url(repository: Repository, url: str) -> str:
    """Resolve a relative URL against origin's URL, or else against the clone."""
    if not url.startswith(("./", "../")):
        return url
    base = dict(repository.config_entries(r"^remote\.origin\.url$")).get("remote.origin.url")
    base = base or repository.root
    if os.path.exists(local := os.path.join(repository.root, base)):
        return os.path.normpath(os.path.join(local, url))
    base = base.rstrip("/") + "/"
    while url.startswith(("./", "../")):
        segment, _, url = url.partition("/")
        base = re.sub(r"[^/:]*/$", "", base) if segment == ".." else base
    return base + url


def url_settings(repository: Repository, commit: str) -> list[tuple[str, str]]:
    """Return config entries that replace relative submodule URLs with absolute ones.

    A relative URL would resolve differently from a run's checkout.
    """
    declared = _read_gitmodules(repository, commit).values()
    return [
        (f"{name}.url", _resolve_url(repository, url)) for name, url in declared if url[:1] == "."
    ]


def _fetch_failure(url: str, commit: str, *, is_user_url: bool) -> str | None:
    """Return why a new clone could not fetch the commit; None if it could."""
    with files.temporary_folder() as folder:
        empty, kind = Repository(folder), "sha1" if len(commit) == 40 else "sha256"
        try:
            empty.run("init", "--quiet", "--bare", "--template=", f"--object-format={kind}")
            options = ("--quiet", "--depth=1", "--no-tags", "--end-of-options", url, commit)
            variables = {"GIT_DIR": folder, "GIT_PROTOCOL_FROM_USER": str(int(is_user_url))}
            empty.run("fetch", *options, variables=variables, timeout=300)
        except Unavailable as error:
            return str(error.details["cause"])
    return None


def find_unfetchable(repository: Repository, old: str, new: str, private_dir: str) -> Iterator[str]:
    """Yield a message for each submodule that the change points at an unfetchable commit.

    A repository below `private_dir` does not count as a place to fetch from.
    """
    changes = repository.diff_tree(old, new)
    moved = {change.path for change in changes if change.mode == SUBMODULE_MODE}
    if not (moved or any(change.path == _GITMODULES for change in changes)):
        return
    before, after = _read_gitmodules(repository, old), _read_gitmodules(repository, new)
    configured = dict(repository.config_entries(r"^submodule\..*\.url$"))
    for path, commit in pinned_commits(repository, new).items():
        is_unchanged = before.get(path) == after.get(path)
        if is_unchanged and path not in moved:
            continue
        module = find_checked_out(repository, path) if is_unchanged else None
        if module and module.is_on_a_ref(commit, "refs/remotes"):
            continue
        name, url = after.get(path, ("", ""))
        url = (is_unchanged and configured.get(f"{name}.url")) or _resolve_url(repository, url)
        local = url.removeprefix("file://")
        if not url or os.path.realpath(local).startswith(private_dir + os.sep):
            yield f"The submodule {path} has no URL in {_GITMODULES} that others could fetch from."
        elif failure := _fetch_failure(url, commit, is_user_url=is_unchanged):
            yield f"The submodule {path} is at {commit[:10]}, which its remote lacks ({failure})."
