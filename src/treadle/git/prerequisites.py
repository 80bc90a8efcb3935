"""Check that git is new enough for runs, merges and the radar, and trusts a repository."""

import os
import re
from functools import cache

from treadle.errors import Unavailable
from treadle.git import runner

MIN_VERSION = (2, 38)
"""The first version with `merge-tree --write-tree`."""


@cache
def require_version() -> None:
    """Raise if git is missing or too old. A success is cached."""
    version_text = runner.run_git(os.path.abspath(os.sep), "version").decode(errors="replace")
    match = re.search(r"(\d+)\.(\d+)[.\d]*\b", version_text)
    if match and (int(match[1]), int(match[2])) < MIN_VERSION:
        needed = ".".join(map(str, MIN_VERSION))
        cause = f"git {match[0].rstrip('.')} is too old: runs and the radar need {needed} or later"
        raise Unavailable(
            "git_too_old",
            f"This machine's {cause}.",
            f"Put git {needed} or later first on the PATH (https://git-scm.com/downloads).",
            cause=cause,
        )


def require_trusted(root: str) -> None:
    """Raise if git refuses to use the repository, as when another user owns it."""
    runner.run_git(root, "rev-parse", "--git-dir")


def find_problem(root: str | None = None) -> Unavailable | None:
    """Return the error that makes git unusable, in general or at `root`, if there is one."""
    try:
        require_version()
        if root:
            require_trusted(root)
    except Unavailable as error:
        return error
    return None
