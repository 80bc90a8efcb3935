"""Refusing, once, a git command that would take away another session's uncommitted edits."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import suppress

from treadle.agents.actors import Actor
from treadle.claims import footprints
from treadle.claims.footprints import Footprint
from treadle.errors import Unavailable
from treadle.git.layout import Checkout
from treadle.hosts.base import HookEvent
from treadle.projects.resolve import Place
from treadle.remote.asking import asked
from treadle.sessions.reply import AT_TOOL, Listener, Reply
from treadle.sessions.scenes import GitCommand, Scene
from treadle.store.database import Database
from treadle.text import Line, some

_VERBS = ("stash", "reset", "restore", "clean", "checkout", "switch")


class _Target:
    """A checkout that holds others' edits, with the git commands that a line runs in it."""

    def __init__(self, place: Place, commands: list[GitCommand], edits: list[Footprint]) -> None:
        self.place, self.commands, self.edits = place, commands, edits


class _Loss:
    def __init__(self, verb: str, edit: Footprint, is_certain: bool) -> None:
        self.verb = verb if verb in _VERBS else "checkout"  # it may come from another machine
        self.edit = edit
        self.is_certain = is_certain
        self.topic = f"{self.verb} {edit.actor.id} {edit.since} {edit.path}"


def may_concern(event: HookEvent) -> bool:
    return "git" in event.command and any(verb in event.command for verb in _VERBS)


def _targets(scene: Scene, actor: Actor, event: HookEvent) -> list[_Target]:
    """Each step costs more than the last, and most commands stop at the first."""
    sql = "SELECT 1 FROM footprints WHERE actor != ? LIMIT 1"
    if not (may_concern(event) and scene.db.one(sql, actor.id)):
        return []
    found = []
    for place, commands in scene.discarding(event):
        root, clause = place.checkout and place.checkout.root, "worktree = ? AND actor != ?"
        if edits := footprints.select(scene.db, place.project, clause, root, actor.id):
            found.append(_Target(place, commands, edits))
    return found


@asked
def lost_edits(
    checkout: Checkout | None, paths: list[str], commands: list[GitCommand], *, seconds: float
) -> dict[str, tuple[str, bool]]:
    """For each of the paths that would be lost: to which command, and whether that is certain."""
    from treadle.git.arguments import Invocation
    from treadle.git.effects import Rehearsal
    from treadle.git.reading import Reader

    if checkout is None:
        return {}
    lost: dict[str, tuple[str, bool]] = {}
    invocations = [(Invocation(arguments), folder) for arguments, folder in commands]
    try:
        rehearsal = Rehearsal(Reader(checkout, time.monotonic() + seconds), set(paths))
        for git, folder in invocations:
            gone, is_certain = rehearsal.lost_to(git, folder)
            lost |= dict.fromkeys(gone, (git.verb, is_certain))
    except Unavailable:  # "could not check" is not "harmless"
        verb = next(git.verb for git, _ in invocations if git.may_discard())
        return dict.fromkeys(paths, (verb, False))
    return lost


def _losses(db: Database, target: _Target) -> Iterator[_Loss]:
    place, paths = target.place, sorted({edit.path for edit in target.edits})
    lost = lost_edits(place.checkout, paths, target.commands, seconds=db.patience)
    at_risk = [edit for edit in target.edits if edit.path in lost]
    for edit in footprints.confirmed(db, place.project, at_risk):
        yield _Loss(lost[edit.path][0], edit, lost[edit.path][1])


def _line(losses: list[_Loss]) -> Line:
    verbs = " and ".join(dict.fromkeys(f"git {loss.verb}" for loss in losses))
    would = "would" if any(loss.is_certain for loss in losses) else "may"
    return Line(
        f"{verbs} {would} take away uncommitted edits by {{}} in this shared checkout: «{{}}».",
        some(sorted({loss.edit.actor.handle for loss in losses})),
        some(list(dict.fromkeys(loss.edit.path for loss in losses)), 5),
    )


def check(scene: Scene, actor: Actor, listener: Listener, event: HookEvent, reply: Reply) -> None:
    targets = _targets(scene, actor, event)
    losses = [loss for target in targets for loss in _losses(scene.db, target)]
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


def settle(scene: Scene, actor: Actor, event: HookEvent) -> None:
    """Forget the edits that a command did take away, so that new ones are defended afresh."""
    for target in _targets(scene, actor, event):
        footprints.confirmed(scene.db, target.place.project, target.edits)
