"""Refusing, once, a git command that would take away another session's uncommitted edits."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from contextlib import suppress

from treadle.agents.actors import Actor
from treadle.claims import footprints
from treadle.claims.footprints import Footprint
from treadle.errors import Unavailable
from treadle.git import layout
from treadle.git.layout import Checkout
from treadle.home import Home
from treadle.hosts.base import HookEvent
from treadle.projects import resolve
from treadle.sessions.reply import AT_TOOL, Listener, Reply
from treadle.store.database import Database
from treadle.text import Line, some

TYPE_CHECKING = False
if TYPE_CHECKING:
    from treadle.git.arguments import Invocation

_VERBS = ("stash", "reset", "restore", "clean", "checkout", "switch")


class _Target:
    """A checkout that holds others' edits, with the git commands that a line runs in it."""

    def __init__(self, checkout: Checkout, project: str, edits: list[Footprint]) -> None:
        self.checkout = checkout
        self.project = project
        self.edits = edits
        self.commands: list[tuple[Invocation, str | None]] = []


class _Loss:
    def __init__(self, verb: str, edit: Footprint, is_certain: bool) -> None:
        self.verb = verb
        self.edit = edit
        self.is_certain = is_certain
        self.topic = f"{verb} {edit.actor.id} {edit.since} {edit.path}"


def _targets(db: Database, home: Home, actor: Actor, event: HookEvent) -> list[_Target]:
    """Each step costs more than the last, and most commands stop at the first."""
    if not any(verb in event.command for verb in _VERBS):
        return []
    if not db.one("SELECT 1 FROM footprints WHERE actor != ? LIMIT 1", actor.id):
        return []
    from treadle.git.arguments import Invocation
    from treadle.sessions import shell

    found: dict[str, _Target] = {}
    for command in shell.commands(event.command, event.cwd):
        if command.program != "git" or not (git := Invocation(command.arguments)).matters():
            continue
        folder = command.folder
        for step in [*git.folders, command.variables.get("GIT_WORK_TREE", "")]:
            folder = shell.within(folder, step)
        is_known = folder != shell.UNKNOWN
        if is_known and not os.path.isdir(folder):  # the line makes it, so it holds nobody's edits
            continue
        checkout = layout.locate(folder if is_known else event.cwd, home.folder)
        if checkout and (place := resolve.find(db, checkout, None, forgiving=True)):
            clause = "worktree = ? AND actor != ?"
            edits = footprints.select(db, place.project, clause, checkout.root, actor.id)
            target = found.setdefault(checkout.root, _Target(checkout, place.project, edits))
            target.commands.append((git, folder if is_known else None))
    return [t for t in found.values() if t.edits and any(g.may_discard() for g, _ in t.commands)]


def _losses(db: Database, target: _Target) -> Iterator[_Loss]:
    from treadle.git.effects import Rehearsal
    from treadle.git.reading import Reader

    lost: dict[str, tuple[str, bool]] = {}
    try:
        reader = Reader(target.checkout, time.monotonic() + db.patience)
        rehearsal = Rehearsal(reader, {edit.path for edit in target.edits})
        for git, folder in target.commands:
            paths, is_certain = rehearsal.lost_to(git, folder)
            lost |= dict.fromkeys(paths, (git.verb, is_certain))
    except Unavailable:  # "could not check" is not "harmless"
        verb = next(git.verb for git, _ in target.commands if git.may_discard())
        yield from (_Loss(verb, edit, is_certain=False) for edit in target.edits)
        return
    for edit in footprints.confirmed(
        db, target.project, [e for e in target.edits if e.path in lost]
    ):
        yield _Loss(lost[edit.path][0], edit, lost[edit.path][1])


def _line(losses: list[_Loss]) -> Line:
    verbs = " and ".join(dict.fromkeys(f"git {loss.verb}" for loss in losses))
    would = "would" if any(loss.is_certain for loss in losses) else "may"
    return Line(
        f"{verbs} {would} take away uncommitted edits by {{}} in this shared checkout: «{{}}».",
        some(sorted({loss.edit.actor.handle for loss in losses})),
        some(list(dict.fromkeys(loss.edit.path for loss in losses)), 5),
    )


def check(
    db: Database, home: Home, actor: Actor, listener: Listener, event: HookEvent, reply: Reply
) -> None:
    losses = [loss for target in _targets(db, home, actor, event) for loss in _losses(db, target)]
    if not (news := [loss for loss in losses if not listener.has_heard(loss.topic)]):
        return
    # A refusal that was not recorded would be made again and again, so until then it only warns.
    reply.say([_line(news) + Line(" It goes ahead: tell them what was lost.")], AT_TOOL)
    with suppress(Unavailable):
        listener.heard([loss.topic for loss in news])
        advice = Line(
            " Name only your own files, or ask them first. If you do mean it, repeat the command "
            "and it will go through."
        )
        reply.say([Line("Refused once: ") + _line(news) + advice], AT_TOOL, deny=True)


def settle(db: Database, home: Home, actor: Actor, event: HookEvent) -> None:
    """Forget the edits that a command did take away, so that new ones are defended afresh."""
    for target in _targets(db, home, actor, event):
        footprints.confirmed(db, target.project, target.edits)
