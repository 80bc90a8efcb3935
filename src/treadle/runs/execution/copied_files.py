"""Copy the untracked files that the `copy` setting names into a checkout."""

import glob
import os
import shutil
from collections.abc import Collection, Iterable, Iterator, Sequence

from treadle.git.layout import is_under
from treadle.git.repository import Repository


def _expand_pattern(root: str, pattern: str) -> list[str]:
    """Return the paths that match a pattern. A name that exists is taken literally."""
    pattern = pattern.replace("\\", "/")
    matches = [pattern]
    if not os.path.lexists(os.path.join(root, pattern)):
        matches = glob.glob(pattern, root_dir=root, recursive=True, include_hidden=True)
    paths = (os.path.normpath(path).replace(os.sep, "/") for path in matches)
    return sorted(path for path in paths if path != "." and ".git" not in path.split("/"))


def _walk(root: str, path: str, skipped: Collection[str]) -> Iterator[str]:
    full = os.path.join(root, path)
    if any(is_under(path, folder) for folder in skipped):
        return
    if os.path.isdir(full) and not os.path.islink(full):
        for name in sorted(set(os.listdir(full)) - {".git"}):
            yield from _walk(root, f"{path}/{name}", skipped)
    elif os.path.islink(full) or os.path.isfile(full):
        yield path


def list_files(root: str, copy: Iterable[str], skipped: Collection[str] = ()) -> Iterator[str]:
    """Yield the files and links that `copy` names in the main checkout, as git paths."""
    for path in dict.fromkeys(path for pattern in copy for path in _expand_pattern(root, pattern)):
        yield from _walk(root, path, skipped)


def list_top_level(root: str, copy: Iterable[str]) -> list[str]:
    """Return the files that `copy` names in the repository's root folder."""
    paths = (path for pattern in copy for path in _expand_pattern(root, pattern) if "/" not in path)
    return [path for path in paths if os.path.isfile(os.path.join(root, path))]


def list_missing(root: str, copy: Iterable[str]) -> list[str]:
    """Return the entries of `copy` that match nothing."""
    return [pattern for pattern in copy if not _expand_pattern(root, pattern)]


def _link_target_inside(root: str, link: str) -> str | None:
    """Return a link's target as a git path, if it is inside the repository."""
    path = os.path.relpath(os.path.realpath(os.path.join(root, link)), root).replace(os.sep, "/")
    return None if path.split("/")[0] in ("..", ".git") else path


def _relink(root: str, checkout: str, path: str) -> None:
    """Point a copied link into the checkout. A link to a file elsewhere becomes a copy."""
    link, real_target = os.path.join(checkout, path), os.path.realpath(os.path.join(root, path))
    if os.path.exists(link) and _link_target_inside(checkout, path):
        return
    os.remove(link)
    if inside := _link_target_inside(root, path):
        os.symlink(os.path.relpath(os.path.join(checkout, inside), os.path.dirname(link)), link)
    elif os.path.isfile(real_target):
        shutil.copy2(real_target, link)
    else:
        os.symlink(real_target, link)


def copy_into(
    clone: Repository, copy: Sequence[str], checkout: str, skipped: Collection[str]
) -> list[str]:
    """Copy the files, and the targets of their links in the repository. Returns the paths.

    No tracked file is copied, no file of the commit is overwritten, and no link is written through.
    """
    root, checkout = os.path.realpath(clone.root), os.path.realpath(checkout)
    tracked, copied = set(clone.tracked_files() if copy else ()), list[str]()

    def copy_paths(paths: Iterable[str]) -> None:
        for path in (path for path in paths if path not in tracked):
            destination = os.path.normpath(os.path.join(checkout, path))
            if not os.path.lexists(destination) and os.path.realpath(destination) == destination:
                os.makedirs(os.path.dirname(destination), exist_ok=True)
                shutil.copy2(os.path.join(root, path), destination, follow_symlinks=False)
                copied.append(path)

    copy_paths(list_files(root, copy, skipped))
    for path in copied:  # the list grows during the loop
        if os.path.islink(os.path.join(checkout, path)):
            link_target = _link_target_inside(root, path)
            if link_target and not os.path.lexists(os.path.join(checkout, link_target)):
                copy_paths(_walk(root, link_target, skipped))
            _relink(root, checkout, path)
    return copied
