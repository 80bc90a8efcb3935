"""The untracked files that `copy` brings into a checkout."""

import os
import shutil
from collections.abc import Iterable, Iterator


def files(root: str, copy: Iterable[str]) -> Iterator[str]:
    """What the setting names in the main checkout, as git spells paths."""
    for named in (os.path.join(root, each.replace("\\", "/")) for each in copy):
        inside = (
            os.path.join(folder, name) for folder, _, names in os.walk(named) for name in names
        )
        for path in filter(os.path.isfile, [named, *inside]):
            yield os.path.relpath(path, root).replace(os.sep, "/")


def missing(root: str, copy: Iterable[str]) -> list[str]:
    return [path for path in copy if not os.path.exists(os.path.join(root, path))]


def bring(root: str, copy: Iterable[str], checkout: str) -> list[str]:
    """Returns what it copied. No file of the commit is overwritten, nor a link written through."""
    brought = []
    for path in files(root, copy):
        wanted = os.path.normpath(os.path.join(os.path.realpath(checkout), path))
        if os.path.realpath(wanted) == wanted and not os.path.lexists(wanted):
            os.makedirs(os.path.dirname(wanted), exist_ok=True)
            shutil.copy2(os.path.join(root, path), wanted)
            brought.append(path)
    return brought
