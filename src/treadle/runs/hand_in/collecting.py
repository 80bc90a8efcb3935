"""Ask the caller's git about a task's code, before the transaction that hands it in or closes it.

The answers go on the board, where the rules find them.
"""

from treadle.agents import presence
from treadle.board import hand_ins, review
from treadle.board.model import Board, Task, task_id
from treadle.board.work import Work
from treadle.errors import Refused
from treadle.runs.hand_in import landing, reading, work_request
from treadle.runs.hand_in.describing import FoundWork
from treadle.runs.planning import repo_state
from treadle.util.text import abbreviate_list


def has_repository(board: Board) -> bool:
    clone = board.location.clone
    return bool(clone and clone.checkout.has_git)


def _to_work(board: Board, found: FoundWork, ref: str | None, since: int) -> Work:
    facts = {
        "repository": board.location.repository,
        "tip": found["tip"],
        "base": found["base"],
        "head": found["head"],
        "snapshot": found["snapshot"],
        "is_snapshot_whole": found["is_snapshot_whole"],
        "needs_merge": found["needs_merge"],
        "ref": ref if found["needs_merge"] else None,
        "since": since,
        **dict(zip(("files", "added", "removed"), found["size"], strict=True)),
        "includes": found["includes"],
        "held_with": [*map(task_id, found["held_with"])],
    }
    texts = {"files": "\n".join(found["paths"]), "uncommitted": "\n".join(found["uncommitted"])}
    texts |= {"branch": found["branch"]} if found["branch"] else {}
    return Work(facts, texts, found["commits"])


def _describe_uncommitted(task: Task, found: FoundWork) -> str:
    shown = abbreviate_list(found["uncommitted"], 10)
    if found["uncommitted_count"] > len(found["uncommitted"]):
        shown = f"{found['uncommitted_count']:,} files, such as {found['uncommitted'][0]}"
    if not found["needs_merge"]:
        return f"Left uncommitted: {shown}."
    return (
        f"Left uncommitted, and so out of the merge: {shown}. If that belongs to the work, "
        f"commit it, and release {task.id} as done again. If you cannot commit, as in a sandbox, "
        "leave it: the operator sees these files, and can merge them as they are."
    )


def _is_authors_checkout_elsewhere(board: Board, task: Task) -> bool:
    worktree = task.holder and presence.get(board.db, board.project, task.holder).worktree
    return bool(
        worktree and not (has_repository(board) and board.context.client.owns_path(worktree))
    )


def _work_gone_error(work: Work, target: str | None) -> Refused:
    return Refused(
        "work_gone",
        f"The work that was handed in before is no longer on {work.branch or 'HEAD'}.",
        f"To keep it, run `git branch NAME {work.commit[:12]}`, and release with `--branch NAME`. "
        f"To drop it, release with `--branch {target}`.",
    )


def collect_work(
    board: Board, task: Task, branch: str | None = None, *, keeps: bool = True
) -> list[str]:
    """Find the code that a hand-in of this task would record. Returns warnings for its author.

    With `keeps`, its commits are kept under a ref.
    """
    earlier, author = hand_ins.latest_open(board, task.num), review.author_of(board, task)
    before, warnings = earlier and earlier.work, []
    if (
        before
        and earlier
        and earlier.is_waiting(task)
        and earlier.author != author.id
        and not branch
    ):
        return []  # a reviewer has finished with it
    if _is_authors_checkout_elsewhere(board, task):
        board.unread_work.add(task.num)
        warnings.append(
            f"The checkout of {author.handle} is on another machine, so its work cannot be read "
            f"here. Have it release {task.id} as done."
        )
    request = has_repository(board) and work_request.build(
        board, task, earlier, branch, keeps=keeps
    )
    if not (request and (request["checkouts"] or request["branch"])):
        return warnings
    answer = board.context.client.call(
        reading.read_work, *repo_state.target_arguments(board), task.num, request=request
    )
    found, warnings = answer["work"], warnings + answer["warnings"]
    is_replaced = found and (found["needs_merge"] or request["is_new_author"])
    is_gone = before and before.needs_merge and not (branch or is_replaced)
    if before and is_gone and not collect_landing(board, task):
        was_dropped = answer["has_branch"] or found or not before.branch
        if was_dropped and author.id == board.actor.id and not request["is_new_author"]:
            raise _work_gone_error(before, answer["target"])
        return warnings
    if found is None:
        board.found_work[task.num] = None
        return warnings
    since = work_request.began_at(board, task, earlier)
    board.found_work[task.num] = work = _to_work(board, found, request["ref"], since)
    if before and earlier and before.snapshot == work.snapshot and not earlier.is_waiting(task):
        warnings.append("It has not changed since it was sent back.")
    if board.workflow.on_done in board.workflow.terminal:
        collect_landing(board, task)
    return warnings + ([_describe_uncommitted(task, found)] if found["uncommitted"] else [])


def collect_landing(board: Board, task: Task) -> bool:
    """Find out whether the task's code has landed, and return whether it has."""
    work = hand_ins.current_work(board, task.num)
    if not (work and work.needs_merge and has_repository(board)):
        return False
    arguments = *repo_state.target_arguments(board), work.base, work.commit, work.ref
    if has_landed := board.context.client.call(landing.has_landed, *arguments):
        board.landed_commits.add(work.commit)
    return has_landed
