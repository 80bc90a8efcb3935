"""The briefing that an agent gets at the start of a new or compacted context window."""

from __future__ import annotations

import os

from treadle.agents import presence
from treadle.agents.actors import LAPSED
from treadle.agents.presence import Presence
from treadle.board import alerts
from treadle.board.model import Board, Task, task_id
from treadle.claims import footprints
from treadle.errors import Refused
from treadle.hooks import notifications
from treadle.hooks.reply import MAX_START_BYTES, Reply, SeenTracker
from treadle.util.text import TemplateLine, abbreviate_list, format_duration, plural

_OWN_CLAIMS_FIRST = 3
_NO_ACCESS_TOPIC = "kept out"


def _describe_claim(task: Task) -> TemplateLine:
    line = TemplateLine("{} «{}»", task.id, task.title)
    if not task.touches:
        return line
    return line + TemplateLine(
        f", {'reserving' if task.exclusive else 'touching'} «{{}}»", abbreviate_list(task.touches)
    )


def _describe_agent(
    board: Board, other: Presence, nums: list[int], first: Task | None, files: list[str]
) -> TemplateLine:
    """Describe another agent. Of its tasks `nums`, only the `first` is given in full."""
    checkout = board.location.checkout
    line = TemplateLine("{}", other.actor.handle)
    if checkout and other.worktree == checkout.root:
        line += TemplateLine(" is in this same checkout")
    elif other.worktree:
        line += TemplateLine(" is in «{}»", os.path.basename(other.worktree))
    elif other.actor.liveness() == LAPSED:  # a plain handle, whose claims have no lease
        line += TemplateLine(" was last seen {} ago", format_duration(other.actor.idle_time()))
    else:
        line += TemplateLine(" is here")
    if first:
        line += TemplateLine("; holds ") + _describe_claim(first)
    if nums[1:]:
        line += TemplateLine(" and {}", abbreviate_list([task_id(num) for num in nums[1:]]))
    if files:
        line += TemplateLine("; edited «{}»", abbreviate_list(files))
    return line + TemplateLine(".")


def _edits_in_checkout(board: Board) -> list[footprints.Footprint]:
    root = board.location.checkout and board.location.checkout.root  # there is time for git in one
    edits = footprints.list_others(board.db, board.location, board.actor)
    return [footprint for footprint in edits if footprint.worktree == root]


def confirm_edits(board: Board) -> None:
    """Forget others' edits in this checkout that git no longer shows.

    Call it before `write_briefing`, which a hub could not repeat after a client call.
    """
    footprints.confirm(board.db, board.context, board.project, _edits_in_checkout(board))


def _describe_other_agents(board: Board) -> list[TemplateLine]:
    """Describe each other agent: first those with reservations, then those with claims."""
    from treadle.board import readiness_index  # a prompt's hook loads this module too

    agents = {p.actor.id: p for p in presence.list_active(board.db, board.project)}
    sql = "SELECT num FROM tasks WHERE project = ? AND repository IS NOT NULL AND is_exclusive = 1"
    reserving = set(board.db.column(sql, board.project))
    holders = {
        num: actor
        for num, (actor, liveness) in readiness_index.holders_by_task(board).items()
        if liveness != LAPSED
    }
    held: dict[str, list[int]] = {}
    for num in sorted(holders, key=lambda num: num not in reserving):
        held.setdefault(holders[num].id, []).append(num)
    for actor, nums in held.items():
        agents.setdefault(actor, Presence(holders[nums[0]], None))
    firsts = {t.holder and t.holder.id: t for t in board.get_many([n[0] for n in held.values()])}
    files: dict[str, list[str]] = {}
    for footprint in _edits_in_checkout(board):
        files.setdefault(footprint.actor.id, []).append(footprint.path)
    order = dict.fromkeys([*held, *agents])
    return [
        _describe_agent(
            board, agents[actor], held.get(actor, []), firsts.get(actor), files.get(actor, [])
        )
        for actor in order
        if actor != board.actor.id
    ]


def write_briefing(
    board: Board, lost: list[Task], reply: Reply, first: TemplateLine | None = None
) -> int:
    """Put the briefing in the reply, and mark the notifications that fit as sent.

    `lost` are the tasks that a resumed session, or a successor, could not take back. The result
    is the number of lines at its start that later text must not displace.
    """
    from treadle.board.listing import TaskFilter  # a prompt's hook loads this module too

    db, own_tasks, others = board.db, board.own_tasks(), _describe_other_agents(board)
    waiting = notifications.for_mail(db, board.project, board.actor, include_notified=True)
    waiting += notifications.for_alerts(db, board.actor, alerts.list_pending(board))
    opening = TemplateLine("You are {} in the project {}.", board.actor.handle, board.project)
    if not own_tasks and (ready := TaskFilter(board).count_ready()):
        opening += TemplateLine(
            f" {plural(ready, 'task')} ready: claim one before you start on it."
        )
    if others:
        opening += TemplateLine(
            " Others work here too: claim(touches=[...]) tells them which files you need, and"
            " notice_post tells them of a change that affects their work."
        )
    claims = [
        TemplateLine("You hold ") + _describe_claim(task) + TemplateLine(".") for task in own_tasks
    ]
    lines = [*filter(None, [first]), opening, *claims[:_OWN_CLAIMS_FIRST]]
    if lost:
        ids = abbreviate_list([task.id for task in lost], 10)
        lines.append(TemplateLine("No longer yours, since you left: {}.", ids))
    shown = reply.set_lines(
        [*lines, *(item.line for item in waiting), *others, *claims[_OWN_CLAIMS_FIRST:]],
        MAX_START_BYTES,
    )
    if sent := waiting[: max(shown - len(lines), 0)]:
        with db.write(board.project, durable=False):
            for item in sent:
                item.mark_notified()
    return min(shown, len(lines) + len(waiting))


def report_no_access(
    refusal: Refused, tracker: SeenTracker, reply: Reply, *, is_new_context: bool
) -> None:
    """Report to a session why it has no access, revealing nothing about the project.

    The report is made once in each context window.
    """
    if is_new_context or not tracker.has_seen(refusal.code):
        reply.set_lines([TemplateLine(str(refusal))], MAX_START_BYTES)
        tracker.mark_seen([refusal.code, _NO_ACCESS_TOPIC])


def clear_no_access(tracker: SeenTracker) -> bool:
    """Forget that the session had no access, and return whether that was recorded.

    If so, the session has since been given access, and still needs its briefing.
    """
    if not tracker.has_seen(_NO_ACCESS_TOPIC):
        return False
    tracker.forget([_NO_ACCESS_TOPIC, "access_pending", "access_denied"])
    return True
