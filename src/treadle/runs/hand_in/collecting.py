"""Ask the caller's git about a task's code, before the transaction that hands it in or closes it.

The answers go on the board, where the rules find them.
"""

from treadle.agents import presence
from treadle.agents.actors import OPERATOR, Actor
from treadle.board import hand_ins, review
from treadle.board.model import Board, Task
from treadle.board.work import Work
from treadle.claims import footprints
from treadle.platform import system
from treadle.remote import checkouts
from treadle.runs.hand_in import keeping, landing, reading
from treadle.runs.hand_in.own_files import Authorship
from treadle.runs.planning import repo_state
from treadle.util.text import abbreviate_list

_MAX_EARLIER_HAND_INS = 300
_MAX_FOOTPRINTS = 500


def has_repository(board: Board) -> bool:
    clone = board.location.clone
    return bool(clone and clone.checkout.has_git)


def _current_checkout(board: Board, author: Actor, task: Task) -> str | None:
    """Return the root of the checkout that the author is in.

    Where the operator sits says nothing about a task that the operator does not hold.
    """
    location = board.location
    if author.id != board.actor.id or location.uses_hubs_clone:
        return presence.get(board.db, board.project, author).worktree if task.holder else None
    is_unrelated = author.id == OPERATOR and task.holder is None
    return None if is_unrelated or not location.checkout else location.checkout.root


def _list_checkouts(
    board: Board, task: Task, author: Actor, current: str | None, since: int
) -> dict[str, Authorship]:
    """Return the caller's checkouts in which the author has been seen."""
    db, project = board.db, board.project
    sql = "SELECT MAX(at) FROM hand_ins WHERE project = ? AND actor = ? AND task != ?"
    last_hand_in = db.value(sql, project, author.id, task.num) or 0
    edits = footprints.select(db, project, "repository = ?", board.location.repository)
    own = [edit for edit in edits if edit.actor.id == author.id and edit.since > last_hand_in]
    sql = "SELECT worktree FROM workplaces WHERE project = ? AND actor = ?"
    roots = [current, *db.column(sql, project, author.id), *(edit.worktree for edit in own)]
    return {
        checkouts.strip_prefix(root): {
            "session": author.session,
            "edited": [edit.path for edit in own if edit.worktree == root][:_MAX_FOOTPRINTS],
            "edited_by_others": [
                edit.path for edit in edits if edit.worktree == root and edit.actor.id != author.id
            ][:_MAX_FOOTPRINTS],
            "touches": task.touches,
            "is_shared": presence.is_worktree_shared(db, project, author, root, since),
        }
        for root in dict.fromkeys(roots)
        if root and board.context.client.owns_path(root)
    }


def _build_request(board: Board, task: Task, branch: str | None, since: int) -> reading.WorkRequest:
    author, earlier = review.author_of(board, task), hand_ins.latest(board, task.num)
    is_reviewer = earlier and earlier.is_waiting(task) and earlier.author != author.id
    current = None if is_reviewer else _current_checkout(board, author, task)
    rows = board.db.query(
        "SELECT task, at, tip FROM hand_ins WHERE project = ? ORDER BY seq DESC LIMIT ?",
        *(board.project, _MAX_EARLIER_HAND_INS),
    )
    has_checkouts = not is_reviewer and (current or task.holder)
    return {
        "ref": f"{keeping.PREFIX}{board.db.id[:8]}-{board.location.row['number']}/{task.id}",
        "age": max(system.now() - since, 0),
        "checkouts": _list_checkouts(board, task, author, current, since) if has_checkouts else {},
        "current": current and checkouts.strip_prefix(current),
        "branch": branch or task.branch,
        "is_branch_given": bool(branch),
        "owners": {row["tip"]: row["task"] for row in rows},  # the oldest comes last, and stays
        "concurrent": [row["tip"] for row in rows if row["at"] > since],
    }


def _to_work(board: Board, found: reading.FoundWork, ref: str, since: int) -> Work:
    facts = {
        "repository": board.location.repository,
        "tip": found["tip"],
        "base": found["base"],
        "head": found["head"],
        "snapshot": found["snapshot"],
        "ref": ref if found["needs_merge"] else None,
        "since": since,
        **dict(zip(("files", "added", "removed"), found["size"], strict=True)),
        "includes": found["includes"],
    }
    texts = {"files": "\n".join(found["paths"]), "uncommitted": "\n".join(found["uncommitted"])}
    return Work(facts, texts | ({"branch": found["branch"]} if found["branch"] else {}))


def _describe_uncommitted(task: Task, found: reading.FoundWork) -> str:
    shown = abbreviate_list(found["uncommitted"], 10)
    if found["uncommitted_count"] > len(found["uncommitted"]):
        shown = f"{found['uncommitted_count']:,} files, such as {found['uncommitted'][0]}"
    if not found["needs_merge"]:
        return f"Left uncommitted: {shown}."
    return (
        f"Left uncommitted, and so out of the merge: {shown}. If that belongs to the work, "
        f"commit it, and release {task.id} as done again."
    )


def collect_work(board: Board, task: Task, branch: str | None = None) -> list[str]:
    """Find the code that a hand-in of this task would record. Returns warnings for its author."""
    if not has_repository(board):
        return []
    earlier = hand_ins.latest_open(board, task.num)
    before = earlier and earlier.work
    since = before.since if before else task.claimed_at or task.created_at
    request = _build_request(board, task, branch, since)
    if not (request["checkouts"] or request["branch"]):
        return []
    answer = board.context.client.call(
        reading.read_work, *repo_state.target_arguments(board), task.num, request=request
    )
    found, warnings = answer["work"], answer["warnings"]
    if found is None:
        if answer["is_branch_empty"]:
            board.found_work[task.num] = None
        return warnings
    if request["checkouts"] or not before or found["tip"] != before.tip:
        board.found_work[task.num] = _to_work(board, found, request["ref"], since)
    if board.workflow.on_done in board.workflow.terminal:
        collect_landing(board, task)
    return warnings + ([_describe_uncommitted(task, found)] if found["uncommitted"] else [])


def collect_landing(board: Board, task: Task) -> bool:
    """Find out whether the task's handed-in code has landed, and return whether it has."""
    work = review.work_to_record(board, task)
    if not (work and work.ref and has_repository(board)):
        return False
    arguments = *repo_state.target_arguments(board), work.base, work.commit, work.ref
    if has_landed := board.context.client.call(landing.has_landed, *arguments):
        board.landed_commits.add(work.commit)
    return has_landed
