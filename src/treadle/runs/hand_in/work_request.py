"""Gather from the store what the search for a task's work needs to know."""

from treadle.agents import actors, presence
from treadle.agents.actors import OPERATOR, RUN, Actor
from treadle.board import review
from treadle.board.hand_ins import HandIn
from treadle.board.model import Board, Task
from treadle.claims import footprints
from treadle.platform import system
from treadle.remote import checkouts
from treadle.runs.hand_in import claim_times, keeping
from treadle.runs.hand_in.own_commits import EarlierHandIn, UnmergedWork
from treadle.runs.hand_in.own_files import Authorship
from treadle.runs.hand_in.reading import WorkRequest
from treadle.runs.reverts import redoing
from treadle.store import journal
from treadle.store.database import placeholders

_MAX_EARLIER_HAND_INS, _MAX_EARLIER_COMMITS, _MAX_FOOTPRINTS, _MAX_PLACES = 100, 5_000, 500, 200
_HUB_DELAY = 2_000
"""The milliseconds that a request may take to reach the client's git."""


def _current_checkout(board: Board, author: Actor, task: Task) -> str | None:
    """Return the root of the checkout that the author is in.

    Where the operator sits says nothing about a task that the operator does not hold.
    """
    location = board.location
    if author.id != board.actor.id or location.uses_hubs_clone:
        return presence.get(board.db, board.project, author).worktree if task.holder else None
    is_unrelated = author.id == OPERATOR and task.holder is None
    return None if is_unrelated or not location.checkout else location.checkout.root


def _list_claims(board: Board, task: Task) -> list[tuple[int, str]]:
    """Return when each claim on the task began and who made it, since it last succeeded."""
    claims: list[tuple[int, str]] = []
    for event in journal.task_events(board.db, board.project, task.num):
        changed = event.data["set"]
        if changed.get("status") in board.workflow.successes:
            claims = []
        elif changed.get("assignee"):
            claims.append((event.at, changed["assignee"]))
    return claims


def _list_checkouts(
    board: Board, task: Task, author: Actor, current: str | None, since: int, holders: set[str]
) -> dict[str, Authorship]:
    """Return the caller's checkouts in which the author has been seen."""
    db, project = board.db, board.project
    sql = "SELECT MAX(at) FROM hand_ins WHERE project = ? AND actor = ? AND task != ?"
    last_hand_in = db.value(sql, project, author.id, task.num) or 0
    edits = footprints.select(db, project, "repository = ?", board.location.repository)
    own = [edit for edit in edits if edit.actor.id == author.id and edit.since > last_hand_in]
    others = [edit for edit in edits if edit.actor.id not in holders]
    sessions = [actor.session for actor in actors.by_ids(db, holders).values() if actor.session]
    sql = "SELECT worktree FROM workplaces WHERE project = ? AND actor = ?"
    roots = [current, *db.column(sql, project, author.id), *(edit.worktree for edit in own)]
    return {
        checkouts.strip_prefix(root): {
            "sessions": sessions,
            "edited": [edit.path for edit in own if edit.worktree == root][:_MAX_FOOTPRINTS],
            "edited_by_others": [e.path for e in others if e.worktree == root][:_MAX_FOOTPRINTS],
            "touches": task.touches,
            "is_shared": presence.is_worktree_shared(db, project, author, root, since),
        }
        for root in dict.fromkeys(roots)
        if root and board.context.client.owns_path(root)
    }


def _list_earlier(board: Board, task: Task, author: Actor, is_first: bool) -> list[EarlierHandIn]:
    """Return the latest hand-ins, oldest first. `is_first` is whether the task has had none."""
    rows = board.db.query(
        "SELECT h.*, t.branch FROM hand_ins h JOIN tasks t ON t.project = h.project AND"
        " t.num = h.task WHERE h.project = ? AND tip IS NOT NULL ORDER BY seq DESC LIMIT ?",
        *(board.project, _MAX_EARLIER_HAND_INS),
    )
    head, room = board.location.checkout and board.location.checkout.head(), _MAX_EARLIER_COMMITS
    earlier: list[EarlierHandIn] = []
    for row in rows:
        was_held_too = row["actor"] == author.id and row["at"] > (task.claimed_at or 2**62)
        earlier.append(
            {
                "task": row["task"],
                "branch": row["branch"],
                "tip": row["tip"],
                "snapshot": row["snapshot"],
                "commits": (commits := row["commits"].split()[:room]),
                "may_do_both": is_first and was_held_too and row["tip"] == head,
            }
        )
        room -= len(commits)
    return earlier[::-1]


def _list_unmerged(board: Board, task: Task) -> list[UnmergedWork]:
    """Return the latest code of the other tasks that have not succeeded."""
    successes = [*board.workflow.successes]
    seqs = board.db.column(
        "SELECT MAX(h.seq) FROM hand_ins h JOIN tasks t ON t.project = h.project AND t.num = h.task"
        f" WHERE h.project = ? AND h.task != ? AND t.status NOT IN {placeholders(successes)}"
        " GROUP BY h.task ORDER BY 1 DESC LIMIT ?",
        *(board.project, task.num, *successes, _MAX_EARLIER_HAND_INS),
    )
    clause = f"seq IN {placeholders(seqs)} ORDER BY seq"
    return [
        {"task": event.task, "base": work.base, "commit": work.commit, "paths": work.files[:5]}
        for event in (journal.select(board.db, board.project, clause, *seqs) if seqs else [])
        if event.task and (work := HandIn(event, [], board.workflow).work)
        if work.needs_merge and work.files
    ]


def began_at(board: Board, task: Task, earlier: HandIn | None) -> int:
    """Return when the author began: before its earlier hand-in, if it has made one."""
    if earlier and earlier.work and earlier.author == review.author_of(board, task).id:
        return earlier.work.since
    return task.claimed_at or task.created_at


def build(
    board: Board, task: Task, earlier: HandIn | None, branch: str | None, *, keeps: bool
) -> WorkRequest:
    """Build the request for a task's work. With `keeps`, it is to be handed in."""
    db, author, since = board.db, review.author_of(board, task), began_at(board, task, earlier)
    claims, current = _list_claims(board, task), _current_checkout(board, author, task)
    holders = {author.id, *(actor for _, actor in claims)}
    others = [p for p in presence.list_active(db, board.project) if p.actor.id != author.id]
    sql = "SELECT worktree FROM workplaces WHERE project = ? AND actor != ?"
    places = [*(p.branch for p in others), *db.column(sql, board.project, author.id)]
    before, now = earlier and earlier.work, system.now()
    spans = [] if branch else claim_times.list_spans(board, task, author, earlier, now)
    project = f"{db.id[:8]}-{board.location.row['number']}"
    return {
        "ref": f"{keeping.PREFIX}{project}/{task.id}" if keeps else None,
        "delay": _HUB_DELAY if board.context.client.is_remote else 0,
        "age": now - since,
        "task_age": now - min([since, *(at for at, _ in claims)]),
        "checkouts": _list_checkouts(board, task, author, current, since, holders)
        if current or task.holder
        else {},
        "current": current and checkouts.strip_prefix(current),
        "branch": branch or task.branch,
        "is_branch_given": bool(branch),
        "returned_tip": before.tip if before else None,
        "is_new_author": bool(earlier and earlier.author != author.id),
        "spans": spans,
        "reverted": redoing.list_reverted(board, task.num),
        "unmerged": [] if branch else _list_unmerged(board, task),
        "others_places": [checkouts.strip_prefix(p) for p in places if p][:_MAX_PLACES],
        "is_only_agent": all(p.actor.kind == RUN for p in others),
        "earlier": _list_earlier(board, task, author, earlier is None),
    }
