"""The operator's verdict on a task: which work it is about, and what accepting it takes."""

from treadle.board import changes, completion_rules, hand_ins, ownership, review
from treadle.board.hand_ins import HandIn
from treadle.board.model import Board, Task, task_id
from treadle.board.work import Work
from treadle.errors import Refused
from treadle.runs import model, steering
from treadle.runs.hand_in.own_commits import NO_TASK
from treadle.runs.model import COMPLETED, Run
from treadle.runs.planning import submit
from treadle.runs.planning.plan import Plan
from treadle.runs.planning.repo_state import RepoState
from treadle.util.text import abbreviate_list

_OVERRIDE_HINT = "--force --reason TEXT accepts it as it was, and overrides its gates."
_MERGE_BOTH_HINT = (
    "add --force --reason TEXT to merge both. Of the gates, its checks must still pass."
)


def find_run(board: Board, task: Task, hand_in: HandIn | None) -> Run | None:
    """Return the run that has the task's latest work, unless that is the hand-in's."""
    runs = [run for run in model.list_for_task(board, task.num) if run.fired_at]
    runs = [run for run in runs if not (run.plan.reverts or (hand_in and run.plan.read_only))]
    for run in [run for run in runs if run.is_open()] or runs[-1:]:
        is_newer = hand_in is None or (run.fired_at or 0) > hand_in.at
        if run.is_open() or (is_newer and not run.plan.judges_hand_in()):
            return run
    return None


def has_change_to_merge(run: Run) -> bool:
    """Return whether accepting the run's task means merging the run."""
    return run.is_open() or not (run.has_succeeded() or run.head == run.base)


def require_in_review(board: Board, task: Task, hand_in: HandIn | None, why: str | None) -> None:
    """Refuse a task that does not wait for a review. `why` overrides a send-back and a claim."""
    if not (hand_ins.is_in_review(board, task, hand_in) or (why and hand_in and hand_in.is_open)):
        was_returned = hand_in and hand_in.is_open
        raise Refused(
            "not_handed_in",
            f"{task.id} was sent back, and has not been handed in again."
            if was_returned
            else f"{task.id} is in {task.status}, and has not been handed in.",
            f"Tell its holder more with `treadle task note {task.id} TEXT`"
            + (f". {_OVERRIDE_HINT}" if was_returned else "."),
        )
    review.require_not_claimed(board, task, hand_in, why)


def require_head(task: Task, commit: str | None, expected: str) -> None:
    """Refuse unless the work that was handed in is the commit that the operator names."""
    if not (commit and commit.startswith(expected)):
        raise Refused(
            "head_moved",
            f"The work that was handed in for {task.id} is not {expected[:10]}.",
            f"Read `treadle task diff {task.id}`, and name that commit.",
        )


def require_recorded(board: Board, task: Task, hand_in: HandIn) -> None:
    """Refuse a task that may have code which nobody has looked for."""
    if not (hand_in.is_recorded or task.branch):
        raise Refused(
            "not_recorded",
            f"The code of {task.id} was not recorded, so accepting it would merge nothing.",
            f"Name its branch with `treadle task link {task.id} --branch B`. If it needs no merge, "
            f"run `treadle task move {task.id} {board.workflow.on_merge}`.",
        )


def require_separate(board: Board, task: Task, work: Work) -> None:
    """Refuse work that would bring in another task's, which is not accepted."""
    others = [t for t in board.get_many(work.includes) if t.status not in board.workflow.successes]
    if NO_TASK in work.includes:
        raise Refused(
            "builds_on_unmerged",
            f"The commits of {task.id} cannot be separated from others on {work.branch}.",
            "Merge those first, or merge all with --force --reason TEXT.",
        )
    if others:
        names = abbreviate_list([other.id for other in others])
        raise Refused(
            "builds_on_unmerged",
            f"The commits of {task.id} cannot be separated from those of {names}.",
            f"Accept {others[0].id} first. If that needs this one too, {_MERGE_BOTH_HINT}",
        )


def require_base_merged(board: Board, task: Task, work: Work) -> None:
    """Refuse work that needs the commits of an earlier task, which still waits for its review."""
    sql = "SELECT task FROM hand_ins WHERE project = ? AND ? IN (tip, snapshot) AND task != ?"
    for num in board.db.column(sql, board.project, work.base, task.num):
        earlier = hand_ins.latest(board, num)
        if earlier and earlier.is_waiting(board.get(num)):
            raise Refused(
                "builds_on_unmerged",
                f"{task.id} was done on top of {task_id(num)}, which waits for your review.",
                f"{task_id(num)} has the commits of both. Accept that, and {_MERGE_BOTH_HINT}"
                if earlier.work and task.num in earlier.work.includes
                else f"Accept or send back {task_id(num)} first.",
            )


def close(board: Board, task: Task, work: Work | None, why: str | None) -> None:
    """Close a task whose work needs no merge. That work replaces an earlier run's."""
    if work:
        completion_rules.clear_required_merge(board, task.num)
    ownership.set_holder(board, task, None)
    task.status = board.workflow.on_merge
    changes.save(board, task, "accept", why=why)


def start_run(board: Board, plan: Plan, state: RepoState, why: str | None) -> Run:
    """Stage and fire an approved run of a hand-in. `why` overrides its gates."""
    submit.require_fireable(board, plan)
    run = submit.stage(board, plan, state)
    steering.approve(board, run, why)
    submit.fire(board, run)
    return run


def find_failed_run(board: Board, plan: Plan) -> Run | None:
    """Return the run that last failed on these very commits, whose failures an override waives."""
    last = model.list_for_task(board, plan.task)[-1:]
    is_same = last and last[0].plan.hand_in == plan.hand_in and last[0].plan.head == plan.head
    return last[0] if is_same and last[0].ended_at and last[0].state != COMPLETED else None
