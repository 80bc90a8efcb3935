"""Whether this machine's git can do what runs, merges and the radar ask of it."""

import os
import re
from functools import cache

from treadle.errors import Unavailable
from treadle.git import program

OLDEST = (2, 38)
"""The first with `merge-tree --write-tree`."""


@cache
def require_version() -> None:
    """Refuse a git that is missing or too old. Once one has passed, it starts no process."""
    said = program.output(os.path.abspath(os.sep), "version").decode(errors="replace")
    found = re.search(r"(\d+)\.(\d+)[.\d]*\b", said)
    if found and (int(found[1]), int(found[2])) < OLDEST:
        needed = ".".join(map(str, OLDEST))
        cause = f"git {found[0].rstrip('.')} is too old: runs and the radar need {needed} or later"
        raise Unavailable(
            "git_too_old",
            f"This machine's {cause}.",
            f"Put git {needed} or later first on the PATH (https://git-scm.com/downloads).",
            cause=cause,
        )


def require_trusted(root: str) -> None:
    """Refuse a repository that git will not use, as when another user owns it."""
    program.output(root, "rev-parse", "--git-dir")


def problem(root: str | None = None) -> Unavailable | None:
    """What is wrong with git, or keeps it from using the repository at `root`."""
    try:
        require_version()
        if root:
            require_trusted(root)
    except Unavailable as error:
        return error
    return None
