"""The untracked files that `copy` brings into a checkout."""

import glob
import os
import shutil
from collections.abc import Collection, Iterable, Iterator, Sequence


def _is_within(path: str, folders: Iterable[str]) -> bool:
    return any(path == folder or path.startswith(f"{folder}/") for folder in folders)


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
    if _is_within(path, skipped):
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


def missing(root: str, copy: Iterable[str]) -> list[str]:
    return [pattern for pattern in copy if not _matches(root, pattern)]


def _relink(root: str, checkout: str, path: str) -> None:
    """Make a copied link lead into the checkout. One to a file that is not there becomes a copy."""
    original, link = os.path.join(root, path), os.path.join(checkout, path)
    inside = os.path.join(checkout, "")
    if os.path.exists(link) and os.path.realpath(link).startswith(inside):
        return
    end = os.path.realpath(original)
    own = os.path.join(checkout, os.path.relpath(end, root))
    os.remove(link)
    if end.startswith(os.path.join(root, "")) and (os.path.exists(own) or not os.path.exists(end)):
        os.symlink(os.path.relpath(own, os.path.dirname(link)), link)
    elif os.path.isfile(end):
        shutil.copy2(end, link)
    else:
        os.symlink(end, link)


def bring(root: str, copy: Sequence[str], checkout: str, skipped: Collection[str]) -> list[str]:
    """Returns what it copied. No file of the commit is overwritten, nor a link written through."""
    root, checkout, brought = os.path.realpath(root), os.path.realpath(checkout), []
    for path in files(root, copy, skipped):
        wanted = os.path.normpath(os.path.join(checkout, path))
        if not os.path.lexists(wanted) and os.path.realpath(wanted) == wanted:
            os.makedirs(os.path.dirname(wanted), exist_ok=True)
            shutil.copy2(os.path.join(root, path), wanted, follow_symlinks=False)
            brought.append(path)
    for path in brought:
        if os.path.islink(os.path.join(checkout, path)):
            _relink(root, checkout, path)
    return brought
