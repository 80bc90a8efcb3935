"""The untracked files that `copy` brings into a checkout."""

import glob
import os
import shutil
from collections.abc import Collection, Iterable, Iterator, Sequence

from treadle.environments.paths import is_under
from treadle.git.repository import Repository


def _matches(root: str, pattern: str) -> list[str]:
    """A name that exists is taken as it is, whatever a pattern would make of it."""
    pattern = pattern.replace("\\", "/")
    found = [pattern]
    if not os.path.lexists(os.path.join(root, pattern)):
        found = glob.glob(pattern, root_dir=root, recursive=True, include_hidden=True)
    paths = (os.path.normpath(path).replace(os.sep, "/") for path in found)
    return sorted(path for path in paths if path != "." and ".git" not in path.split("/"))


def _below(root: str, path: str, skipped: Collection[str]) -> Iterator[str]:
    full = os.path.join(root, path)
    if any(is_under(path, folder) for folder in skipped):
        return
    if os.path.isdir(full) and not os.path.islink(full):
        for name in sorted(set(os.listdir(full)) - {".git"}):
            yield from _below(root, f"{path}/{name}", skipped)
    elif os.path.islink(full) or os.path.isfile(full):
        yield path


def files(root: str, copy: Iterable[str], skipped: Collection[str] = ()) -> Iterator[str]:
    """The files and links that the setting names in the main checkout, as git spells paths."""
    for path in dict.fromkeys(path for pattern in copy for path in _matches(root, pattern)):
        yield from _below(root, path, skipped)


def at_the_top(root: str, copy: Iterable[str]) -> list[str]:
    """The files among them that are in no folder."""
    paths = (path for pattern in copy for path in _matches(root, pattern) if "/" not in path)
    return [path for path in paths if os.path.isfile(os.path.join(root, path))]


def missing(root: str, copy: Iterable[str]) -> list[str]:
    return [pattern for pattern in copy if not _matches(root, pattern)]


def _inside(root: str, link: str) -> str | None:
    """Where a link leads, as git spells paths, if that is in the repository."""
    path = os.path.relpath(os.path.realpath(os.path.join(root, link)), root).replace(os.sep, "/")
    return None if path.split("/")[0] in ("..", ".git") else path


def _relink(root: str, checkout: str, path: str) -> None:
    """Make a copied link lead into the checkout. One to a file elsewhere becomes a copy."""
    link, end = os.path.join(checkout, path), os.path.realpath(os.path.join(root, path))
    if os.path.exists(link) and _inside(checkout, path):
        return
    os.remove(link)
    if own := _inside(root, path):
        os.symlink(os.path.relpath(os.path.join(checkout, own), os.path.dirname(link)), link)
    elif os.path.isfile(end):
        shutil.copy2(end, link)
    else:
        os.symlink(end, link)


def bring(
    clone: Repository, copy: Sequence[str], checkout: str, skipped: Collection[str]
) -> list[str]:
    """Returns what it copied, with what its links lead to in the repository.

    No tracked file is copied, none of the commit is overwritten, and no link is written through.
    """
    root, checkout = os.path.realpath(clone.root), os.path.realpath(checkout)
    tracked, brought = set(clone.tracked() if copy else ()), list[str]()

    def take(paths: Iterable[str]) -> None:
        for path in (path for path in paths if path not in tracked):
            wanted = os.path.normpath(os.path.join(checkout, path))
            if not os.path.lexists(wanted) and os.path.realpath(wanted) == wanted:
                os.makedirs(os.path.dirname(wanted), exist_ok=True)
                shutil.copy2(os.path.join(root, path), wanted, follow_symlinks=False)
                brought.append(path)

    take(files(root, copy, skipped))
    for path in brought:  # which grows meanwhile
        if os.path.islink(os.path.join(checkout, path)):
            if (end := _inside(root, path)) and not os.path.lexists(os.path.join(checkout, end)):
                take(_below(root, end, skipped))
            _relink(root, checkout, path)
    return brought
