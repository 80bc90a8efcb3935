"""The edit guard: refuse or warn before an agent changes files, and record them after."""

from __future__ import annotations

import os
from contextlib import suppress

from treadle.agents.actors import LAPSED, Actor
from treadle.board.model import Task
from treadle.claims import footprints, path_claims
from treadle.claims.footprints import Footprint
from treadle.errors import Unavailable
from treadle.hooks.hook_context import HookContext
from treadle.hooks.reply import MAX_TOOL_BYTES, Reply, SeenTracker
from treadle.projects.resolve import ProjectLocation
from treadle.store.database import SHORT_TIMEOUT, Database
from treadle.util.text import TemplateLine, abbreviate_list, format_duration

EditTargets = list[tuple[ProjectLocation, list[str]]]
"""Edited files, grouped by their checkout, which need not be the one that the agent is in."""


def warn_unchecked(reply: Reply, cause: str) -> None:
    """Warn that a tool call goes ahead without a check against others' claims."""
    line = TemplateLine(
        "This goes ahead, but could not be checked against other agents' claims ({}). "
        "Tell the user to run `treadle doctor`.",
        cause,
    )
    reply.set_lines([line], MAX_TOOL_BYTES)


def _refusal_lines(reserved: list[tuple[str, Task]]) -> list[TemplateLine]:
    lines = []
    for task in {task.num: task for _, task in reserved}.values():
        assert task.holder is not None
        paths = [path for path, owner in reserved if owner is task]
        lines.append(
            TemplateLine(
                "Edit refused: «{}» is reserved by {} (idle for {}) for {} «{}». Do not change it "
                'another way. Work on other files, or ask for it with claim(task="{}", ask=true, '
                'touches=["{}"]).',
                abbreviate_list(paths),
                task.holder.handle,
                format_duration(task.holder.idle_time()),
                task.id,
                task.title,
                task.id,
                paths[0],
            )
        )
    return lines


def _declared_path_warning(path: str, task: Task) -> TemplateLine:
    assert task.holder is not None
    template = "«{}» is among the paths that {} declared for {} «{}». Keep your change small there."
    return TemplateLine(template, path, task.holder.handle, task.id, task.title)


def _uncommitted_edit_warning(location: ProjectLocation, footprint: Footprint) -> TemplateLine:
    gone = " (gone now)" if footprint.actor.liveness() == LAPSED else ""
    line = TemplateLine(
        f"«{{}}» holds uncommitted edits by {{}}{gone}", footprint.path, footprint.actor.handle
    )
    if location.checkout and footprint.worktree == location.checkout.root:
        return line + TemplateLine(
            " in this same checkout. Keep them: check with git diff that they survive."
        )
    return line + TemplateLine(
        " in «{}», so your changes may conflict.", os.path.basename(footprint.worktree)
    )


def _topic(footprint: Footprint) -> str:
    return f"edits {footprint.actor.id} {footprint.since} {footprint.path}"


def _watch_reservations(db: Database, project: str, actor: Actor, tasks: set[int]) -> None:
    """Arrange to alert a refused agent when these tasks' reservations end."""
    if tasks and actor.session:
        from treadle.board import alerts

        with suppress(Unavailable), db.write(project, durable=False, timeout=SHORT_TIMEOUT):
            for task in tasks:
                alerts.watch(db, project, task, actor.id)


def refuse_reserved(
    hook: HookContext, actor: Actor, targets: EditTargets, reply: Reply
) -> list[list[Task]]:
    """Refuse an edit to reserved files. Return others' claims with paths, for each target."""
    claims = [
        path_claims.others_path_claims(hook.board_for(location, actor)) for location, _ in targets
    ]
    reserved = [
        path_claims.reserved_paths(tasks, paths)
        for (_, paths), tasks in zip(targets, claims, strict=True)
    ]
    if any(reserved):
        from treadle.agents import dead_sessions

        if dead_sessions.reap_dead_sessions(hook.db, hook.context):
            return refuse_reserved(hook, actor, targets, reply)
        lines = _refusal_lines([pair for pairs in reserved for pair in pairs])
        reply.set_lines(lines, MAX_TOOL_BYTES, deny=True)
        for (location, _), pairs in zip(targets, reserved, strict=True):
            _watch_reservations(hook.db, location.project, actor, {task.num for _, task in pairs})
    return claims


def warn_of_overlaps(
    hook: HookContext,
    actor: Actor,
    tracker: SeenTracker,
    targets: EditTargets,
    claims: list[list[Task]],
    reply: Reply,
) -> None:
    """Warn once of each overlap with others' declared paths and uncommitted edits."""
    warnings: dict[str, TemplateLine] = {}
    for (location, paths), tasks in zip(targets, claims, strict=True):
        others = footprints.list_others(hook.db, location, actor, paths)
        unseen = [footprint for footprint in others if not tracker.has_seen(_topic(footprint))]
        for footprint in footprints.confirm(hook.db, hook.context, location.project, unseen):
            warnings[_topic(footprint)] = _uncommitted_edit_warning(location, footprint)
        for path in paths:
            for task in path_claims.claims_on(tasks, path):
                topic = f"claim {location.project} {task.num} {task.claimed_at}"
                if not tracker.has_seen(topic):
                    warnings.setdefault(topic, _declared_path_warning(path, task))
    if shown := reply.set_lines(list(warnings.values()), MAX_TOOL_BYTES):
        tracker.mark_seen(list(warnings)[:shown])


def record(hook: HookContext, actor: Actor, targets: EditTargets) -> None:
    """Record the edited files as the actor's footprints."""
    for location, paths in targets:
        with hook.db.write(location.project, durable=False):
            footprints.record(hook.db, hook.context, location, actor, paths)
