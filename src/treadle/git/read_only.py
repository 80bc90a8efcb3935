"""Git queries that run no user-configured command, fetch nothing and have a deadline."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Iterable, Mapping, Sequence

from treadle.git import runner
from treadle.git.layout import Checkout
from treadle.git.runner import split_nul

TreeEntry = tuple[str, str]
"""A file mode and an object id. Either is empty if only the worktree's file could tell."""

ABSENT: TreeEntry = ("000000", "")
SYMLINK_MODE, SUBMODULE_MODE = "120000", "160000"
UNTRACKED = "??"

# A partial clone would fetch what it lacks. Older git knows only the second variable.
_NO_FETCH_VARIABLES = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}


def make_entry(mode: str, oid: str) -> TreeEntry:
    return ABSENT if mode == ABSENT[0] else (mode, oid)


def c_quote(path: str) -> str:
    """Quote a path in C style, which git accepts where a newline or colon would end it."""
    escaped = re.sub(rb"[^\w/.-]", lambda byte: b"\\%03o" % byte[0][0], os.fsencode(path))
    return f'"{escaped.decode()}"'


class WorktreeStatus:
    """The parsed output of `git status`: a worktree against HEAD, within the pathspecs."""

    def __init__(self, lines: list[str]) -> None:
        self.head: str | None = None
        self.codes: dict[str, str] = {}
        """Git's two status letters by path: index against HEAD, and worktree against index."""
        self.changes: dict[str, tuple[TreeEntry, TreeEntry]] = {}
        """By path, the entry in HEAD and the entry that committing everything would give."""
        self.is_unmerged = False
        for line in lines:
            if line.startswith("# branch.oid ") and not line.endswith("(initial)"):
                self.head = line.split()[-1]
            elif line[0] == "1":
                _, code, _, old_mode, _, mode, old, staged, path = line.split(" ", 8)
                self.codes[path] = code
                current = make_entry(mode, staged if code[1] == "." else "")
                self.changes[path] = (make_entry(old_mode, old), current)
            elif line[0] == "u":
                self.codes[line.split(" ", 10)[-1]] = "UU"
                self.is_unmerged = True
            elif line[0] == "?" and not line.endswith("/"):  # a slash marks a nested repository
                path = line[2:]
                self.codes[path] = UNTRACKED
                before = self.changes.get(path, (ABSENT,))[0]  # after `git rm --cached`
                self.changes[path] = (before, ("", ""))


class ReadOnlyGit:
    """Read-only git commands in one worktree, limited by a `time.monotonic` deadline.

    Methods raise `Unavailable` if git fails.
    """

    def __init__(self, checkout: Checkout, deadline: float) -> None:
        self.checkout = checkout
        self.deadline = deadline
        self._options: list[str] = []
        wanted = r"^(filter\.|merge\.|diff\.rename|clean\.)"
        listed = self.run_split("config", "-z", "--get-regexp", wanted, allow_exit_1=True)
        self.settings = {name: value for name, _, value in (s.partition("\n") for s in listed)}
        self.filters = self.driver_names("filter", "clean") | self.driver_names("filter", "process")
        for name in self.filters:  # even `git status` would run them
            for setting in ("clean=", "process=", "required=false"):
                self._options += ["-c", f"filter.{name}.{setting}"]

    def driver_names(self, section: str, key: str) -> set[str]:
        """Return the NAME of each `section.NAME.key` that is set."""
        found = (re.fullmatch(rf"{section}\.(.+)\.{key}", name) for name in self.settings)
        return {match[1] for match in found if match}

    def seconds_left(self) -> float:
        return self.deadline - time.monotonic()

    def run(
        self,
        *arguments: str,
        lines: Iterable[str] = (),
        end: str = "\n",
        options: Sequence[str] = (),
        variables: Mapping[str, str] | None = None,
        until: float | None = None,
        allow_exit_1: bool = False,
    ) -> bytes:
        """Run a git command with `lines` as its input. `until` is an earlier deadline."""
        if arguments[0] not in ("status", "ls-files"):
            # Other commands do not need the index, and would write objects to expand a sparse one.
            no_index = os.path.join(self.checkout.git_dir, "no-such-index")
            variables = {"GIT_INDEX_FILE": no_index, **(variables or {})}
        return runner.run_git(
            self.checkout.root,
            *arguments,
            timeout=min(self.deadline, until or self.deadline) - time.monotonic(),
            options=[*self._options, *options],
            variables={**_NO_FETCH_VARIABLES, **(variables or {})},
            stdin=os.fsencode("".join(line + end for line in lines)),
            allow_exit_1=allow_exit_1,
        )

    def run_split(self, *arguments: str, allow_exit_1: bool = False) -> list[str]:
        """Run a git command that has `-z`, and split its output."""
        return split_nul(self.run(*arguments, allow_exit_1=allow_exit_1))

    def status(
        self, paths: Sequence[str] = (), options: Sequence[str] = (), until: float | None = None
    ) -> WorktreeStatus:
        format_options = ["--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames"]
        scope_options = ["--untracked-files=all", "--ignore-submodules=dirty", "--", *paths]
        listed = self.run("status", *format_options, *scope_options, options=options, until=until)
        return WorktreeStatus(split_nul(listed))
