"""The git commands in a shell line that may take uncommitted edits away, and where each runs."""

from __future__ import annotations

import os

from treadle.git import layout
from treadle.git.arguments import Invocation
from treadle.git.layout import Checkout
from treadle.home import Home
from treadle.hosts.base import HookEvent
from treadle.sessions import shell
from treadle.sessions.scenes import GitCommand


def discarding(event: HookEvent, home: Home) -> list[tuple[Checkout, list[GitCommand]]]:
    """With each checkout come all the commands that bear on what is lost, such as a commit."""
    found: dict[str, tuple[Checkout, list[GitCommand]]] = {}
    at_risk = set()
    for command in shell.commands(event.command, event.cwd):
        if command.program != "git" or not (git := Invocation(command.arguments)).matters():
            continue
        folder = command.folder
        for step in [*git.folders, command.variables.get("GIT_WORK_TREE", "")]:
            folder = shell.within(folder, step)
        is_known = folder != shell.UNKNOWN
        if is_known and not os.path.isdir(folder):  # the line makes it, so it holds nobody's edits
            continue
        if checkout := layout.locate(folder if is_known else event.cwd, home.folder):
            _, commands = found.setdefault(checkout.root, (checkout, []))
            commands.append((command.arguments, folder if is_known else None))
            at_risk |= {checkout.root} if git.may_discard() else set()
    return [there for root, there in found.items() if root in at_risk]
