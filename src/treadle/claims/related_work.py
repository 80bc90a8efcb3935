"""Warnings, given with a claim, of other agents' work that is related to it."""

from collections.abc import Iterator

from treadle.agents.actors import Actor
from treadle.board import alerts
from treadle.board.model import Board, Task
from treadle.claims import footprints, globs
from treadle.claims.footprints import Footprint
from treadle.util.text import abbreviate_list


class RelatedWork:
    """Another agent's claim or edits, and the `kind` of their relation to a claim."""

    def __init__(
        self, kind: str, agent: Actor, task: Task | None, paths: list[str], what: str
    ) -> None:
        self.kind = kind
        self.agent = agent
        self.task = task
        self.paths = paths
        self.message = agent.handle + (f" holds {task.id}, {what}." if task else f" {what}.")


def overlapping_globs(task: Task, other: Task) -> list[str]:
    """Return the other claim's globs that overlap this one's."""
    if task.repository != other.repository:
        return []
    return [
        theirs for theirs in other.touches if any(globs.overlap(g, theirs) for g in task.touches)
    ]


def footprints_under(board: Board, touches: list[str]) -> list[Footprint]:
    """Return other agents' footprints that match any of these globs."""
    others = footprints.list_others(board.db, board.location, board.actor) if touches else []
    return [f for f in others if any(globs.matches(glob, f.path) for glob in touches)]


def _describe_link(task: Task, other: Task) -> str | None:
    if other.num in task.after:
        return f"which {task.id} comes after"
    if task.num in other.after:
        return f"which comes after {task.id}"
    if other.num == task.parent:
        return f"the parent of {task.id}"
    return f"a child of {task.id}" if task.num == other.parent else None


def _candidates(board: Board, task: Task) -> list[Task]:
    # One query for each relation: with OR, no index is used and every held task is read.
    alike = {"repository": task.repository, "source": task.source, "parent": task.num}
    keys = [parameter for value in alike.values() for parameter in (board.project, value)]
    sql = " UNION ALL ".join(f"SELECT num FROM tasks WHERE project = ? AND {c} = ?" for c in alike)
    sql += " UNION ALL SELECT task FROM dependencies WHERE project = ? AND blocker = ?"
    sql += " UNION ALL SELECT blocker FROM dependencies WHERE project = ? AND task = ?"
    sql += " UNION ALL SELECT CAST(? AS BIGINT)"
    return board.held_tasks_among(sql, *keys, *(board.project, task.num) * 2, task.parent)


def find(board: Board, task: Task) -> Iterator[RelatedWork]:
    """Yield others' work that shares paths, a backlog row or a link with the task."""
    for other in _candidates(board, task):
        if (holder := other.other_holder(board.actor)) is None:
            continue
        if paths := overlapping_globs(task, other):
            verb = "reserves" if other.exclusive else "also touches"
            yield RelatedWork(
                "paths", holder, other, paths, f"which {verb} {abbreviate_list(paths)}"
            )
        if task.source and task.source == other.source:
            description = f"which comes from the same backlog row, {task.source}"
            yield RelatedWork("source", holder, other, [], description)
        if link := _describe_link(task, other):
            yield RelatedWork("linked", holder, other, [], link)
    edited: dict[str, list[Footprint]] = {}
    for footprint in footprints_under(board, task.touches):
        edited.setdefault(footprint.actor.id, []).append(footprint)
    for theirs in edited.values():
        paths = [footprint.path for footprint in theirs]
        description = f"has uncommitted edits in {abbreviate_list(paths)}"
        yield RelatedWork("edits", theirs[0].actor, None, paths[:20], description)


def alert_related(board: Board, task: Task, seq: int, related: list[RelatedWork]) -> None:
    """Alert agents with related work of a claim, and have each side watch the other's claim."""
    watchers = alerts.watchers(board, task)
    reasons: dict[str | None, str] = {}
    for work in related:
        if work.agent.id not in watchers:
            reasons.setdefault(work.agent.id, "paths" if work.kind == "edits" else work.kind)
        their_task = work.task.num if work.task else 0
        alerts.watch(board.db, board.project, task.num, work.agent.id, their_task)
        if their_task:
            alerts.watch(board.db, board.project, their_task, board.actor.id, task.num)
    alerts.post(board, task, seq, reasons)
