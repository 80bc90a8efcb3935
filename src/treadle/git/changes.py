"""What has changed in a worktree. Nothing here writes to the index or takes git's locks."""

import os
import subprocess
from collections.abc import Collection, Mapping, Sequence

from treadle.errors import Unavailable
from treadle.text import storable

_MAX_NEW_FILES_COUNTED = 200
_MAX_BYTES_COUNTED = 1_000_000
_MAX_PATHSPECS = 100


class TooSlow(Unavailable):
    """Git was stopped, and might have answered with more time."""


def output(
    root: str,
    *arguments: str,
    timeout: float = 30,
    own_index: bool = False,
    options: Sequence[str] = (),
    variables: Mapping[str, str] | None = None,
    stdin: bytes = b"",
    may_say_no: bool = False,
    shielded: bool = False,
) -> bytes:
    """Git's output. With `own_index`, keep the variables through which git directs its hooks.

    `options` are git's own, not the command's. With `may_say_no`, status 1 is an answer too.
    A `shielded` git has no terminal, so Ctrl-C cannot stop it half-way.
    """
    elsewhere = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
    environment = {k: v for k, v in os.environ.items() if own_index or k not in elsewhere}
    quiet = ["--no-optional-locks", "--literal-pathspecs", "-c", "core.fsmonitor=false"]
    kind = Unavailable
    try:
        if timeout <= 0:
            raise subprocess.TimeoutExpired("git", 0)
        done = subprocess.run(
            ["git", "-C", root, *quiet, *options, *arguments],
            input=stdin,
            capture_output=True,
            env={**environment, **(variables or {})},
            timeout=timeout,
            start_new_session=shielded,
        )
    except subprocess.TimeoutExpired:
        kind, cause = TooSlow, "it took too long"
    except OSError as error:
        cause = str(error)
    else:
        if done.returncode in (0, may_say_no):
            return done.stdout
        said = done.stderr.decode(errors="replace").strip().split("\n")
        cause = next(
            (line for line in said if line.startswith(("fatal:", "error:", " ! "))), said[0]
        )
    raise kind(
        "git_failed",
        f"`git {arguments[0]}` failed in {root}: {cause}.",
        "Check that git is installed and works in that folder.",
        cause=storable(f"git {arguments[0]} failed: {cause}"),
    )


def run(root: str, *arguments: str, timeout: float = 30, own_index: bool = False) -> str:
    return os.fsdecode(output(root, *arguments, timeout=timeout, own_index=own_index))


def _status(root: str, paths: list[str], timeout: float) -> list[str]:
    arguments = ["status", "--porcelain=v2", "--branch", "--no-ahead-behind", "--no-renames"]
    output = run(root, *arguments, "-z", "--untracked-files=all", "--", *paths, timeout=timeout)
    return output.split("\0")[:-1]


def _paths(status: list[str]) -> list[str]:
    fields_before_path = {"1": 8, "u": 10, "?": 1}
    return [line.split(" ", fields_before_path[line[0]])[-1] for line in status if line[0] != "#"]


def narrowed(paths: Collection[str]) -> list[str]:
    """Pathspecs that reach these paths: none, where so many would only slow git down."""
    return list(paths) if len(paths) <= _MAX_PATHSPECS else []


def uncommitted(root: str, paths: list[str], timeout: float) -> set[str]:
    """Those of `paths` that differ from HEAD or are new."""
    return set(_paths(_status(root, narrowed(paths), timeout))) & set(paths)


def committed_since(root: str, commit: str, timeout: float) -> set[str]:
    """The paths that differ between a commit and HEAD."""
    arguments = ["diff-tree", "-r", "--name-only", "-z", "--end-of-options", commit, "HEAD", "--"]
    return set(run(root, *arguments, timeout=timeout).split("\0")[:-1])


def _count_lines(path: str) -> int:
    if os.path.islink(path) or not os.path.isfile(path):
        return 0
    try:
        with open(path, "rb") as file:
            data = file.read(_MAX_BYTES_COUNTED)
    except OSError:
        return 0
    return 0 if b"\0" in data else len(data.splitlines())


class Summary:
    """A worktree against its HEAD: paths and counts, never content."""

    def __init__(self, root: str, timeout: float) -> None:
        status = _status(root, [], timeout)
        commit = next(line for line in status if line.startswith("# branch.oid ")).split()[-1]
        self.head = None if commit == "(initial)" else commit
        self.paths = _paths(status)
        new = _paths([line for line in status if line[0] == "?" or not self.head])
        self.added = sum(_count_lines(os.path.join(root, p)) for p in new[:_MAX_NEW_FILES_COUNTED])
        self.removed = 0
        if len(new) < len(self.paths):
            # `git diff` would refresh the user's index, even without optional locks.
            for line in run(root, "diff-index", "--numstat", "HEAD", timeout=timeout).split("\n"):
                added, _, rest = line.partition("\t")
                if added.isdigit():
                    self.added += int(added)
                    self.removed += int(rest.partition("\t")[0])


def staged(root: str, git_dir: str) -> list[str]:
    """The paths that a commit would change now. What a merge only brings along is left out."""

    def against(*commit: str) -> list[str]:
        arguments = ["diff", "--cached", "--name-only", "--no-renames", "-z", *commit, "--"]
        return run(root, *arguments, own_index=True).split("\0")[:-1]

    paths = against()
    if os.path.exists(os.path.join(git_dir, "MERGE_HEAD")):
        return sorted(set(paths) & set(against("MERGE_HEAD")))
    return paths
