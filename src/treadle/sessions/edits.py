"""The edit guard: what is said before an agent changes files, and what is noted after."""

from __future__ import annotations

import os
from contextlib import suppress

from treadle.agents.actors import LAPSED, Actor
from treadle.board.model import Board, Task
from treadle.claims import footprints, guard
from treadle.claims.footprints import Footprint
from treadle.errors import Unavailable
from treadle.git import layout
from treadle.projects import nesting, resolve
from treadle.projects.resolve import Place
from treadle.request.context import RequestContext
from treadle.sessions.reply import AT_TOOL, Listener, Reply
from treadle.store.database import BRIEFLY, Database
from treadle.text import Line, age, some

Targets = list[tuple[Place, list[str]]]
"""Files by the checkout they are in, which need not be the one that the agent is in."""


def unchecked(reply: Reply, cause: str) -> None:
    line = Line(
        "This goes ahead, but could not be checked against other agents' claims ({}). "
        "Tell the user to run `treadle doctor`.",
        cause,
    )
    reply.say([line], AT_TOOL)


def locate(db: Database, home: str, here: Place | None, files: list[str]) -> Targets:
    """A repository in no project belongs to the one around it, and so does any submodule."""
    places: dict[str, Place | None] = {here.checkout.root: here} if here and here.checkout else {}
    paths: dict[str, list[str]] = {}
    for group in guard.by_folder(files):
        for checkout in layout.enclosing(group[0], home):
            root = checkout.root
            if root not in places:
                places[root] = resolve.find(db, checkout, None, forgiving=True)
            if places[root]:
                paths.setdefault(root, []).extend(filter(None, map(checkout.relative, group)))
                if nesting.project_around(checkout, home) is None:
                    break
    return [(place, paths[root]) for root in paths if (place := places[root])]


def _refusals(reserved: list[tuple[str, Task]]) -> list[Line]:
    lines = []
    for task in {task.num: task for _, task in reserved}.values():
        assert task.holder is not None
        lines.append(
            Line(
                "Edit refused: «{}» is reserved by {} (idle for {}) for {} «{}». Do not change it "
                'another way. Work on other files, or ask with claim(task="{}", ask=true).',
                some([path for path, owner in reserved if owner is task]),
                task.holder.handle,
                age(task.holder.idle()),
                task.id,
                task.title,
                task.id,
            )
        )
    return lines


def _overlap(path: str, task: Task) -> Line:
    assert task.holder is not None
    template = "«{}» is among the paths that {} declared for {} «{}». Keep your change small there."
    return Line(template, path, task.holder.handle, task.id, task.title)


def _uncommitted(place: Place, footprint: Footprint) -> Line:
    gone = " (gone now)" if footprint.actor.life() == LAPSED else ""
    line = Line(
        f"«{{}}» holds uncommitted edits by {{}}{gone}", footprint.path, footprint.actor.handle
    )
    if place.checkout and footprint.worktree == place.checkout.root:
        return line + Line(
            " in this same checkout. Keep them: check with git diff that they survive."
        )
    return line + Line(
        " in «{}», so your changes may conflict.", os.path.basename(footprint.worktree)
    )


def _topic(footprint: Footprint) -> str:
    return f"edits {footprint.actor.id} {footprint.since} {footprint.path}"


def _watch(db: Database, place: Place, actor: Actor, tasks: set[int]) -> None:
    """Whoever was refused hears when the reservation ends."""
    if tasks and actor.session:
        from treadle.board import alerts

        with suppress(Unavailable), db.write(place.project, durable=False, patience=BRIEFLY):
            for task in tasks:
                alerts.watch(db, place.project, task, actor.id)


def check(
    db: Database, context: RequestContext, actor: Actor, targets: Targets, reply: Reply
) -> list[list[Task]]:
    """Refuse an edit to reserved files. Returns the claims that name paths, for each target."""
    claims = [guard.declared_by_others(Board(db, context, place, actor)) for place, _ in targets]
    reserved = [
        guard.reservations(tasks, paths) for (_, paths), tasks in zip(targets, claims, strict=True)
    ]
    if any(reserved):
        from treadle.agents import neighbours

        if neighbours.bury(db, context):
            return check(db, context, actor, targets, reply)
        reply.say(_refusals([each for there in reserved for each in there]), AT_TOOL, deny=True)
        for (place, _), there in zip(targets, reserved, strict=True):
            _watch(db, place, actor, {task.num for _, task in there})
    return claims


def warn(
    db: Database,
    context: RequestContext,
    actor: Actor,
    listener: Listener,
    targets: Targets,
    claims: list[list[Task]],
    reply: Reply,
) -> None:
    """Warn once of each overlap with others' declared paths and uncommitted edits."""
    news: dict[str, Line] = {}
    for (place, paths), tasks in zip(targets, claims, strict=True):
        seen = footprints.of_others(db, place, actor, paths)
        seen = [footprint for footprint in seen if not listener.has_heard(_topic(footprint))]
        for footprint in footprints.confirmed(db, context, place.project, seen):
            news[_topic(footprint)] = _uncommitted(place, footprint)
        for path in paths:
            for task in guard.covering(tasks, path):
                topic = f"claim {place.project} {task.num} {task.claimed_at}"
                if not listener.has_heard(topic):
                    news.setdefault(topic, _overlap(path, task))
    if said := reply.say(list(news.values()), AT_TOOL):
        listener.heard(list(news)[:said])


def record(db: Database, context: RequestContext, actor: Actor, targets: Targets) -> None:
    for place, paths in targets:
        with db.write(place.project, durable=False):
            footprints.record(db, context, place, actor, paths)
