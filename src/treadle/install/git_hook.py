"""The pre-commit guard, which catches the shell writes that pass no edit hook."""

import os
import re
import shlex

from treadle.errors import BadInput, Refused
from treadle.git import layout, program
from treadle.git.layout import Checkout
from treadle.home import Home
from treadle.hosts import launch
from treadle.install import change
from treadle.install.change import Change

_MARK = "# treadle guard"
_SHELL_SCRIPT = re.compile(rb"#![^\n]*[/ ](sh|bash|dash|zsh|ksh)\b[^\n]*\n")
_READS_ITS_NAME = re.compile(rb"basename|\$\{0[#%]|\$(0|\{0\})\"?\.d|argv\[0\]|PROGRAM_NAME")
_SHEBANG = b"#!/bin/sh\n"
_EARLIER = "pre-commit.before-treadle"
_RUN_EARLIER = f'exec "$(dirname "$0")/{_EARLIER}" "$@"\n'.encode()


def _line(home: Home) -> bytes:
    """Only a refusal (status 3) stops the commit: not a broken store, nor Treadle's absence."""
    command = shlex.join(launch.command(home, "guard", "--pre-commit"))
    return os.fsencode(f'{command} || [ "$?" -ne 3 ] || exit 1 {_MARK}\n')


def _without_ours(script: bytes) -> bytes:
    return re.sub(rb"(?m)^.*%s\n" % _MARK.encode(), b"", script)


class _Wrap(Change):
    """For a hook that we cannot add a line to: it steps aside, and ours runs it."""

    def outcome(self) -> str:
        return "Changed"

    def apply(self) -> None:
        earlier = os.path.join(os.path.dirname(self.path), _EARLIER)
        if self.after is None:
            os.replace(earlier, self.path)
        else:
            os.rename(self.path, earlier)
            Change(self.path, None, self.after, mode=self.mode).apply()
            self.backup = earlier


def _by_hand(cause: str, line: bytes) -> Refused:
    hint = f"Have your pre-commit hook run this line: {os.fsdecode(line).strip()}"
    return Refused("unfamiliar_file", cause, hint)


def _hook_path(home: Home, checkout: Checkout, *, remove: bool) -> str:
    named = program.output(checkout.root, "rev-parse", "--git-path", "hooks")
    folder = os.fsdecode(named).removesuffix("\n")
    folder = os.path.realpath(os.path.join(checkout.root, folder))
    inside_git = folder.startswith(os.path.join(checkout.common, ""))
    # It may be another checkout than ours: the main one, or a repository of dotfiles.
    if not remove and not inside_git and layout.locate(folder, home.folder):
        cause = f"This repository keeps its hooks in {folder}, and Treadle changes no tracked file."
        raise _by_hand(cause, _line(home))
    return os.path.join(folder, "pre-commit")


def plan(home: Home, checkout: Checkout | None, *, remove: bool) -> Change:
    if checkout is None or not checkout.has_git:
        raise BadInput("not_a_repository", "This is not a git repository.", "Run it inside one.")
    line = _line(home)
    path = _hook_path(home, checkout, remove=remove)
    before = change.read(path)
    foreign = _without_ours(before or b"")
    earlier = os.path.join(os.path.dirname(path), _EARLIER)
    shown = [f"{'-' if remove else '+'} {os.fsdecode(line).strip()}"]

    if remove:
        if before is None or foreign == before:
            return Change(path, before, before)
        if foreign == _SHEBANG + _RUN_EARLIER and os.path.lexists(earlier):
            return _Wrap(path, before, None, [*shown, f"~ {_EARLIER} becomes pre-commit again"])
        return Change(
            path, before, None if foreign == _SHEBANG else foreign, shown, needs_backup=False
        )
    if not os.path.lexists(path):
        return Change(path, None, _SHEBANG + line, shown, mode=0o755)
    if not os.access(path, os.X_OK):
        raise Refused(
            "unfamiliar_file",
            f"{path} exists but is not executable, so git does not run it.",
            "Make it executable or move it aside, then try again.",
        )
    # In place where we can: hook managers work out what to run from the file's own name.
    if (shebang := _SHELL_SCRIPT.match(foreign)) and not os.path.islink(path):
        return Change(path, before, shebang[0] + line + foreign[shebang.end() :], shown)
    if _READS_ITS_NAME.search(foreign):
        raise _by_hand(f"{path} looks at its own name, so it may not work under another.", line)
    if os.path.lexists(earlier):
        raise Refused(
            "unfamiliar_file", f"{earlier} is in the way.", "Move it aside, then try again."
        )
    shown.append(f"~ the present hook becomes {_EARLIER}, and still runs")
    return _Wrap(path, before, _SHEBANG + line + _RUN_EARLIER, shown, mode=0o755)
