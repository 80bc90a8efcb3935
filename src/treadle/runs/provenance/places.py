"""Read a file and a line number as people, compilers and GitHub write them."""

import os
import re
from typing import NamedTuple

from treadle.errors import BadInput, NotFound
from treadle.git import layout
from treadle.git.layout import Checkout

_LINE = re.compile(
    r":([0-9]{1,9})(?=$|:|-[0-9]+$)"
    r"|#L([0-9]{1,9})(?=[-LC0-9]*$)"
    r"|\(([0-9]{1,9})(?=(?:,[0-9]+)?\)(?:$|:))"
)


class Place(NamedTuple):
    """A line of a file. `path` is relative to the checkout's `root`."""

    root: str
    path: str
    line: int


def split(typed: str) -> list[tuple[str, int]]:
    """Return each way to read the text as a path and a line, since a path may hold colons."""
    readings = [(typed[: m.start()], int(m[m.lastindex or 0])) for m in _LINE.finditer(typed, 1)]
    if not readings:
        message = f"{typed[:200]!r} does not name a file and a line."
        raise BadInput("invalid_argument", message, "Write FILE:LINE, as in src/app.py:12.")
    return readings


def _checkout_of(path: str, own: Checkout) -> Checkout | None:
    """Return the checkout that holds a real path, if that is `own`, in it or a worktree of it."""
    found = layout.find_checkout(os.path.dirname(path), "")
    is_near = found and (found.common_dir == own.common_dir or own.relative_path(found.root))
    return found if is_near else None


def resolve(typed: str, own: Checkout, cwd: str) -> Place:
    """Return the place that the text names, from the working directory or else from the root."""
    readings = split(typed)
    candidates = [
        (name, line, path, _checkout_of(path, own))
        for folder in (cwd, own.root)
        for name, line in readings[::-1]
        for path in [os.path.realpath(os.path.join(folder, os.path.expanduser(name)))]
    ]
    for name, line, path, checkout in candidates:
        if not (checkout and os.path.isfile(path)):
            continue
        if checkout.common_dir != own.common_dir:
            raise BadInput(
                "invalid_path",
                f"{name} is in a submodule or a nested repository, with a history of its own.",
                "Run this in that repository.",
            )
        if line == 0:
            raise BadInput("invalid_argument", "There is no line 0.", "Count lines from 1.")
        return Place(checkout.root, os.path.relpath(path, checkout.root).replace(os.sep, "/"), line)
    name, _, path, checkout = candidates[len(readings) - 1]
    if checkout is None and path != own.root:
        hint = "Run this in the repository that has it, or name that with -C DIR."
        raise BadInput("invalid_path", f"{name} is outside the repository.", hint)
    problem = "is a folder, not a file" if os.path.isdir(path) else "does not exist"
    raise NotFound("no_such_file", f"{name} {problem}.", "Name a file that `git ls-files` lists.")
