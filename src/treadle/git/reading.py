"""Questions to git that run none of the user's commands, fetch nothing and end on time."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Iterable, Mapping, Sequence

from treadle.git import program
from treadle.git.layout import Checkout
from treadle.git.program import fields

Entry = tuple[str, str]
"""A mode and an object id. Either is empty where only a worktree's file could tell."""

ABSENT: Entry = ("000000", "")
LINK, SUBMODULE = "120000", "160000"
UNTRACKED = "??"

# A partial clone would fetch what it lacks. Older git knows only the second variable.
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}


def entry(mode: str, oid: str) -> Entry:
    return ABSENT if mode == ABSENT[0] else (mode, oid)


def quoted(path: str) -> str:
    """In C style, which git takes wherever a line break or a colon would end the path."""
    escaped = re.sub(rb"[^\w/.-]", lambda byte: b"\\%03o" % byte[0][0], os.fsencode(path))
    return f'"{escaped.decode()}"'


class Status:
    """A worktree against its HEAD, as far as the pathspecs reach."""

    def __init__(self, lines: list[str]) -> None:
        self.head: str | None = None
        self.codes: dict[str, str] = {}
        """Git's two letters for each path: the index against HEAD, and the file against that."""
        self.changes: dict[str, tuple[Entry, Entry]] = {}
        """What HEAD has at each path, and what a commit of everything would have."""
        self.is_unmerged = False
        for line in lines:
            if line.startswith("# branch.oid ") and not line.endswith("(initial)"):
                self.head = line.split()[-1]
            elif line[0] == "1":
                _, code, _, old_mode, _, mode, old, staged, path = line.split(" ", 8)
                self.codes[path] = code
                now = entry(mode, staged if code[1] == "." else "")
                self.changes[path] = (entry(old_mode, old), now)
            elif line[0] == "u":
                self.codes[line.split(" ", 10)[-1]] = "UU"
                self.is_unmerged = True
            elif line[0] == "?" and not line.endswith("/"):  # that is a repository of its own
                path = line[2:]
                self.codes[path] = UNTRACKED
                before = self.changes.get(path, (ABSENT,))[0]  # after `git rm --cached`
                self.changes[path] = (before, ("", ""))


class Reader:
    """One worktree, until a `time.monotonic` deadline. Raises `Unavailable` where git fails."""

    def __init__(self, checkout: Checkout, deadline: float) -> None:
        self.checkout = checkout
        self.deadline = deadline
        self._options: list[str] = []
        wanted = r"^(filter\.|merge\.|diff\.rename|clean\.)"
        listed = self.fields("config", "-z", "--get-regexp", wanted, may_say_no=True)
        self.settings = {name: value for name, _, value in (s.partition("\n") for s in listed)}
        self.filters = self.drivers("filter", "clean") | self.drivers("filter", "process")
        for name in self.filters:  # even `git status` would run them
            for setting in ("clean=", "process=", "required=false"):
                self._options += ["-c", f"filter.{name}.{setting}"]

    def drivers(self, section: str, key: str) -> set[str]:
        """The NAME of each `section.NAME.key` that is set."""
        found = (re.fullmatch(rf"{section}\.(.+)\.{key}", name) for name in self.settings)
        return {match[1] for match in found if match}

    def left(self) -> float:
        return self.deadline - time.monotonic()

    def output(
        self,
        *arguments: str,
        lines: Iterable[str] = (),
        end: str = "\n",
        options: Sequence[str] = (),
        variables: Mapping[str, str] | None = None,
        until: float | None = None,
        may_say_no: bool = False,
    ) -> bytes:
        if arguments[0] not in ("status", "ls-files"):
            # The rest would read it for nothing, and write objects in expanding a sparse one.
            no_index = os.path.join(self.checkout.git_dir, "no-such-index")
            variables = {"GIT_INDEX_FILE": no_index, **(variables or {})}
        return program.output(
            self.checkout.root,
            *arguments,
            timeout=min(self.deadline, until or self.deadline) - time.monotonic(),
            options=[*self._options, *options],
            variables={**_OFFLINE, **(variables or {})},
            stdin=os.fsencode("".join(line + end for line in lines)),
            may_say_no=may_say_no,
        )

    def fields(self, *arguments: str, may_say_no: bool = False) -> list[str]:
        return fields(self.output(*arguments, may_say_no=may_say_no))

    def status(
        self, paths: Sequence[str] = (), options: Sequence[str] = (), until: float | None = None
    ) -> Status:
        form = ["--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames"]
        reach = ["--untracked-files=all", "--ignore-submodules=dirty", "--", *paths]
        listed = self.output("status", *form, *reach, options=options, until=until)
        return Status(fields(listed))
