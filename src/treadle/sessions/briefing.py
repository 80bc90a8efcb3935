"""What an agent is told when its context starts afresh."""

from __future__ import annotations

import os

from treadle.agents import presence
from treadle.agents.actors import LAPSED
from treadle.agents.presence import Presence
from treadle.board import alerts
from treadle.board.model import Board, Task, task_id
from treadle.claims import footprints
from treadle.errors import Refused
from treadle.sessions import news
from treadle.sessions.reply import AT_START, Listener, Reply
from treadle.text import Line, age, plural, some

_OWN_CLAIMS_FIRST = 3
_KEPT_OUT = "kept out"


def _claim(task: Task) -> Line:
    line = Line("{} «{}»", task.id, task.title)
    if not task.touches:
        return line
    return line + Line(
        f", {'reserving' if task.exclusive else 'touching'} «{{}}»", some(task.touches)
    )


def _other(
    board: Board, other: Presence, nums: list[int], first: Task | None, files: list[str]
) -> Line:
    """`nums` are the tasks that it holds, of which only the `first` is described."""
    checkout = board.place.checkout
    line = Line("{}", other.actor.handle)
    if checkout and other.worktree == checkout.root:
        line += Line(" is in this same checkout")
    elif other.worktree:
        line += Line(" is in «{}»", os.path.basename(other.worktree))
    elif other.actor.life() == LAPSED:  # a plain handle, whose claims have no lease
        line += Line(" was last seen {} ago", age(other.actor.idle()))
    else:
        line += Line(" is here")
    if first:
        line += Line("; holds ") + _claim(first)
    if nums[1:]:
        line += Line(" and {}", some([task_id(num) for num in nums[1:]]))
    if files:
        line += Line("; edited «{}»", some(files))
    return line + Line(".")


def _edits_here(board: Board) -> list[footprints.Footprint]:
    root = board.place.checkout and board.place.checkout.root  # there is time to ask git of one
    seen = footprints.of_others(board.db, board.place, board.actor)
    return [footprint for footprint in seen if footprint.worktree == root]


def confirm_edits(board: Board) -> None:
    """Forget others' edits in this checkout that git no longer shows. Call it before `brief`."""
    footprints.confirmed(board.db, board.context, board.project, _edits_here(board))


def _others(board: Board) -> list[Line]:
    """Those with reservations come first, then those with any claim."""
    from treadle.board import piles  # a prompt's hook loads this module too

    people = {p.actor.id: p for p in presence.everyone(board.db, board.project)}
    sql = "SELECT num FROM tasks WHERE project = ? AND repository IS NOT NULL AND is_exclusive = 1"
    reserving = set(board.db.column(sql, board.project))
    holders = {num: actor for num, (actor, life) in piles.claims(board).items() if life != LAPSED}
    held: dict[str, list[int]] = {}
    for num in sorted(holders, key=lambda num: num not in reserving):
        held.setdefault(holders[num].id, []).append(num)
    for actor, nums in held.items():
        people.setdefault(actor, Presence(holders[nums[0]], None))
    firsts = {t.holder and t.holder.id: t for t in board.numbered([n[0] for n in held.values()])}
    files: dict[str, list[str]] = {}
    for footprint in _edits_here(board):
        files.setdefault(footprint.actor.id, []).append(footprint.path)
    order = dict.fromkeys([*held, *people])
    return [
        _other(board, people[actor], held.get(actor, []), firsts.get(actor), files.get(actor, []))
        for actor in order
        if actor != board.actor.id
    ]


def brief(board: Board, lost: list[Task], reply: Reply, first: Line | None = None) -> None:
    """`lost` are the tasks that a resumed session, or a successor, could not take back."""
    from treadle.board.listing import Filter  # a prompt's hook loads this module too

    db, mine, others = board.db, board.mine(), _others(board)
    waiting = news.of_mail(db, board.project, board.actor, told_or_not=True)
    waiting += news.of_alerts(db, board.actor, alerts.waiting(board))
    opening = Line("You are {} in the project {}.", board.actor.handle, board.project)
    if not mine and (ready := Filter(board).count_ready()):
        opening += Line(f" {plural(ready, 'task')} ready: claim one before you start on it.")
    if others:
        opening += Line(
            " Others work here too: claim(touches=[...]) tells them which files you need, and"
            " notice_post tells them of a change that affects their work."
        )
    claims = [Line("You hold ") + _claim(task) + Line(".") for task in mine]
    lines = [*filter(None, [first]), opening, *claims[:_OWN_CLAIMS_FIRST]]
    if lost:
        lines.append(
            Line("No longer yours, since you left: {}.", some([task.id for task in lost], 10))
        )
    said = reply.say(
        [*lines, *(item.line for item in waiting), *others, *claims[_OWN_CLAIMS_FIRST:]],
        AT_START,
    )
    if told := waiting[: max(said - len(lines), 0)]:
        with db.write(board.project, durable=False):
            for item in told:
                item.mark_told()


def keep_out(obstacle: Refused, listener: Listener, reply: Reply, *, afresh: bool) -> None:
    """A session without access is told why, once to a context, and nothing of the project."""
    if afresh or not listener.has_heard(obstacle.code):
        reply.say([Line(str(obstacle))], AT_START)
        listener.heard([obstacle.code, _KEPT_OUT])


def was_kept_out(listener: Listener) -> bool:
    """Whether it has been let in since, and so is owed its briefing. True only once."""
    if not listener.has_heard(_KEPT_OUT):
        return False
    listener.forget([_KEPT_OUT, "access_pending", "access_denied"])
    return True
