"""The read-only git queries that preparing an environment needs."""

import io
import posixpath
import shutil
import subprocess
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from treadle.environments import filesystem
from treadle.environments.model import EnvironmentRequest

_MAX_REVISIONS = 30


@dataclass(frozen=True)
class Revision:
    """The contents of some files just before a commit that changed one of them."""

    until: int
    """That commit's time, in whole seconds."""
    files: dict[str, str]

    def read(self, path: str) -> str:
        return self.files.get(path, "")


class GitQueries:
    """Queries about the checkout and the user's checkout."""

    def __init__(self, request: EnvironmentRequest) -> None:
        self._request = request

    def _run(self, folder: str, *arguments: str, stdin: str = "") -> bytes:
        """Run git plumbing without hooks or helpers.

        An install script may have edited the config.
        """
        variables = {**self._request.variables, "GIT_NO_LAZY_FETCH": "1"}
        git = shutil.which("git", path=variables.get("PATH")) or "git"
        command = [git, "-c", "core.fsmonitor=false", "-c", "protocol.allow=never", *arguments]
        return subprocess.run(
            command, cwd=folder, env=variables, input=filesystem.encode(stdin), capture_output=True
        ).stdout

    def _run_split(self, folder: str, *arguments: str, stdin: str = "") -> list[str]:
        output = self._run(folder, *arguments, stdin=stdin)
        return filesystem.decode(output).split("\0")[:-1]

    def revisions(self, paths: Collection[str], since: float) -> list[Revision]:
        """Return the earlier states of these files that commits have replaced since a time."""
        if not paths:
            return []
        checkout = self._request.checkout
        options = ["--timestamp", f"--max-count={_MAX_REVISIONS}", f"--max-age={int(since)}"]
        listed = self._run(
            checkout, "--literal-pathspecs", "rev-list", *options, "HEAD", "--", *paths
        )
        commits = [line.split() for line in listed.decode().splitlines()]
        if not commits:
            return []
        query = "".join(f"{commit}^:{path}\n" for _, commit in commits for path in paths)
        responses = io.BytesIO(self._run(checkout, "cat-file", "--batch", stdin=query))
        revisions = []
        for time, _ in commits:
            files = {}
            for path in paths:
                if (size := responses.readline().rpartition(b" ")[2].strip()).isdigit():
                    files[path] = filesystem.decode(responses.read(int(size) + 1)[:-1])
            if files:
                revisions.append(Revision(int(time), files))
        return revisions

    def blob_ids(self, paths: Collection[str], worktree: str | None = None) -> dict[str, str]:
        """Return the object ids of these files in the commit, or in another worktree's index."""
        if not paths:
            return {}
        wanted = set(paths)
        staged = self._run_split(worktree or self._request.checkout, "ls-files", "-z", "--stage")
        entries = (entry.partition("\t") for entry in staged)
        return {path: metadata for metadata, _, path in entries if path in wanted}

    def is_tracked_by_user(self, path: str) -> bool:
        """Return whether the user's checkout tracks this file, or a file in this folder."""
        source = self._request.user_checkout
        return bool(self._run_split(source, "--literal-pathspecs", "ls-files", "-z", "--", path))

    def filter_ignored(self, worktree: str, paths: Iterable[str]) -> list[str]:
        """Return those of these paths that git ignores in a worktree."""
        query = "".join(f"./{path}\0" for path in paths)
        if not query:
            return []
        found = self._run_split(worktree, "check-ignore", "-z", "--stdin", stdin=query)
        return [posixpath.normpath(path) for path in found]
