"""The few read-only questions that preparing an environment puts to git."""

import io
import posixpath
import shutil
import subprocess
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from treadle.environments import folders
from treadle.environments.model import Request

_MOST_REVISIONS = 30


@dataclass(frozen=True)
class Revision:
    """Some files as they were until a commit changed one of them."""

    until: int
    """That commit's time, in whole seconds."""
    files: dict[str, str]

    def read(self, path: str) -> str:
        return self.files.get(path, "")


class Repository:
    def __init__(self, request: Request) -> None:
        self._request = request

    def _git(self, folder: str, *arguments: str, stdin: str = "") -> bytes:
        """Plumbing only, with no hook or helper: an install script may have edited the config."""
        variables = {**self._request.variables, "GIT_NO_LAZY_FETCH": "1"}
        git = shutil.which("git", path=variables.get("PATH")) or "git"
        command = [git, "-c", "core.fsmonitor=false", "-c", "protocol.allow=never", *arguments]
        return subprocess.run(
            command, cwd=folder, env=variables, input=folders.encode(stdin), capture_output=True
        ).stdout

    def _list(self, folder: str, *arguments: str, stdin: str = "") -> list[str]:
        output = self._git(folder, *arguments, stdin=stdin)
        return output.decode(errors="surrogateescape").split("\0")[:-1]

    def revisions(self, paths: Collection[str], since: float) -> list[Revision]:
        """The earlier states of these files that commits have replaced since a time."""
        if not paths:
            return []
        checkout = self._request.checkout
        options = ["--timestamp", f"--max-count={_MOST_REVISIONS}", f"--max-age={int(since)}"]
        listed = self._git(
            checkout, "--literal-pathspecs", "rev-list", *options, "HEAD", "--", *paths
        )
        commits = [line.split() for line in listed.decode().splitlines()]
        if not commits:
            return []
        asked = "".join(f"{commit}^:{path}\n" for _, commit in commits for path in paths)
        answers = io.BytesIO(self._git(checkout, "cat-file", "--batch", stdin=asked))
        found = []
        for time, _ in commits:
            files = {}
            for path in paths:
                if (size := answers.readline().rpartition(b" ")[2].strip()).isdigit():
                    files[path] = answers.read(int(size) + 1)[:-1].decode(errors="surrogateescape")
            if files:
                found.append(Revision(int(time), files))
        return found

    def blobs(self, paths: Collection[str], worktree: str | None = None) -> dict[str, str]:
        """The object ids of these files in the commit, or in another worktree's index."""
        if not paths:
            return {}
        wanted = set(paths)
        staged = self._list(worktree or self._request.checkout, "ls-files", "-z", "--stage")
        entries = (entry.partition("\t") for entry in staged)
        return {path: about for about, _, path in entries if path in wanted}

    def is_users_tracked(self, path: str) -> bool:
        """Whether the user's checkout tracks this file, or one in this folder."""
        source = self._request.source
        return bool(self._list(source, "--literal-pathspecs", "ls-files", "-z", "--", path))

    def ignored(self, worktree: str, paths: Iterable[str]) -> list[str]:
        """Those of these paths that git ignores in a worktree."""
        asked = "".join(f"./{path}\0" for path in paths)
        if not asked:
            return []
        found = self._list(worktree, "check-ignore", "-z", "--stdin", stdin=asked)
        return [posixpath.normpath(path) for path in found]
