"""The operations that show, accept and send back a task's work, whoever wrote it."""

from collections.abc import Callable
from typing import Annotated, Any, TypedDict, cast

from treadle.board import changes, hand_ins, ownership, review
from treadle.board.hand_ins import HandIn
from treadle.board.model import Board, Task
from treadle.board.work import Work
from treadle.errors import NotFound
from treadle.operations.core import arguments as a
from treadle.operations.core import responses
from treadle.operations.core.declare import Arguments, Operation, operation
from treadle.operations.core.executor import Executor
from treadle.operations.runs import listing, queue_and_wait, run_responses, steer
from treadle.operations.tasks import hand_in_responses, tasks
from treadle.runs import model
from treadle.runs.execution import diffs
from treadle.runs.hand_in import accepting, collecting, showing
from treadle.runs.model import MERGED, Run
from treadle.runs.planning import planner, repo_state, submit
from treadle.runs.planning.planner import RunOptions
from treadle.runs.settings import HOW_TO_ADD_CHECKS
from treadle.util.text import abbreviate_list

_SENT_BACK = "Its work was sent back."
Uncommitted = Annotated[bool, "with the files that its author left uncommitted"]
Write = Callable[[], Run | None]
"""The work of a transaction. It returns the run that now has the task, if any."""


class TaskDiff(TypedDict):
    """The diff of a task's work: its hand-in's, or else its run's."""

    task: str
    run: str | None
    hand_in: hand_in_responses.HandInResponse | None
    base: str | None
    head: str | None
    files: list[str]
    diff: str
    cut: bool
    warnings: list[str]


class ReviewResult(TypedDict):
    """A task that was accepted or sent back, and the run that this started or reached."""

    task: responses.TaskResponse
    run: run_responses.RunResponse | None
    warnings: list[str]


def _find_work(board: Board, task: Task, hand_in: HandIn | None) -> Work | None:
    """Return the work that was handed in, or else what the task's linked branch holds."""
    if hand_in and hand_in.work:
        return hand_in.work
    if task.branch and hand_ins.is_in_review(board, task, hand_in):
        missing = NotFound(
            "work_elsewhere",
            f"{task.id} is linked to the branch {task.branch}, which cannot be found from here.",
            "Run this in a clone that has it. If it was merged and deleted, run "
            f"`treadle task move {task.id} {board.workflow.on_merge}`.",
        )
        if not collecting.has_repository(board):
            raise missing
        try:
            collecting.collect_work(board, task, task.branch, keeps=False)
        except NotFound:
            raise missing from None
    return board.found_work.get(task.num)


@operation("custom", "all")
def task_diff(
    executor: Executor,
    task: a.TaskId,
    *,
    stat: Annotated[bool, "only a summary"] = False,
    uncommitted: Uncommitted = False,
) -> TaskDiff:
    """Show the code that was handed in for a task, or that its run has, with credentials masked."""
    board = executor.board
    record = board.get(task)
    hand_in = hand_ins.latest(board, record.num)
    result: TaskDiff = {
        "task": record.id,
        "run": None,
        "hand_in": None,
        "base": None,
        "head": None,
        "files": [],
        "diff": "",
        "cut": False,
        "warnings": [],
    }
    run = accepting.find_run(board, record, hand_in)
    if run and not (run.plan.judges_hand_in() and run.head == run.plan.head):
        shown = listing.read_diff(board, run.num, stat=stat)
        return cast(TaskDiff, result | {k: v for k, v in shown.items() if k in result})
    result["hand_in"] = hand_in_responses.build(hand_in, record)
    if work := _find_work(board, record, hand_in):
        head = work.select_commit(uncommitted=uncommitted)
        result["base"], result["head"], client = work.base, head, board.context.client
        result["files"], result["diff"], result["cut"], result["warnings"] = client.call(
            showing.read_diff,
            *repo_state.target_arguments(board),
            work.base,
            head,
            ref=work.ref,
            branch=work.branch,
            tip=work.tip,
            stat=stat,
            max_bytes=int(min(diffs.MAX_BYTES, 2 * client.max_call_bytes)),
        )
    return result


def _judge(
    executor: Executor,
    this: Operation[..., ReviewResult],
    prepare: Callable[[Board, Task, Arguments, list[str]], Write],
) -> ReviewResult:
    """Make a verdict's write, here or through the hub, and then drive its run, if it has one."""
    arguments, warnings = executor.arguments, list[str]()
    detach = arguments["detach"]
    if executor.hub_client():
        queued = executor.forward(this, arguments | {"detach": True})
        if not queued["run"]:
            return queued
        queue_and_wait.report_warnings(executor, queued["warnings"])
        run = queue_and_wait.follow_from_hub(executor, queued["run"], detach=detach)
        shown: dict[str, Any] = {**executor.forward(tasks.task_show, {"task": run["task"]})}
        current = cast(responses.TaskResponse, {name: shown[name] for name in queued["task"]})
        return {**queued, "task": current, "run": run}
    board = executor.board
    task = board.get(arguments["task"])

    def begin(validated: Arguments) -> Callable[[], dict[str, int | None]]:
        write = prepare(board, task, validated, warnings)
        return lambda: {"num": started.num if (started := write()) else None}

    identity = {name: value for name, value in arguments.items() if name != "detach"}
    driven = None
    if num := executor.write(identity, begin)["num"]:
        queue_and_wait.report_warnings(executor, warnings)
        driven = queue_and_wait.drive_unless_told(
            executor, board, model.get(board, num), detach=detach
        )
    current = responses.task_response(board, board.get(task.num))
    return {"task": current, "run": driven, "warnings": warnings}


def _prepare_merge(
    executor: Executor, task: Task, work: Work, arguments: Arguments, warnings: list[str]
) -> Write:
    """Plan the run that takes handed-in commits through the gates and the merge queue."""
    board, why = executor.board, arguments["reason"]
    options = RunOptions(gates_only=True, uncommitted=arguments["uncommitted"])
    if why is None:
        accepting.require_separate(board, task, work)
    state = repo_state.load_for_caller(board, planner.build_state_request(board, task, options))
    plan = planner.draft_plan(board, state, task, options)
    if why is None and state.conflicts_without_base:
        accepting.require_base_merged(board, task, work)
    warnings += state.warnings
    if not (plan.check_settings.checks or task.has_checks()):
        untested = f"{state.target} has no checks, so only the built-in gates judge this work."
        warnings.append(f"{untested} {HOW_TO_ADD_CHECKS}")
    if work.uncommitted and not options.uncommitted:
        warnings.append(
            f"Left uncommitted, and so not merged: {abbreviate_list(work.uncommitted)}."
        )
    if why and (failed := accepting.find_failed_run(board, plan)):
        return steer.prepare_change(executor, failed.id, arguments, steer.approve)
    return lambda: accepting.start_run(board, plan, state, why)


def _unless_changed(board: Board, loaded: Task, hand_in: HandIn | None, write: Write) -> Write:
    """Make a write refuse if the task was handed in, sent back or claimed since it was read."""

    def checked() -> Run | None:
        task, now = board.get(loaded.num), hand_ins.latest(board, loaded.num)
        seen = [
            (t.status, t.stored["assignee"], h and h.seq)
            for t, h in ((loaded, hand_in), (task, now))
        ]
        if seen[0] != seen[1]:
            changes.check_revision(task, loaded.rev)
        return write()

    return checked


@operation("custom", who="operator", reach="both", writes=True, starts_agents=True)
def task_accept(
    executor: Executor,
    task: a.TaskId,
    *,
    head: steer.Head = None,
    uncommitted: Uncommitted = False,
    force: Annotated[bool, "override the gates that stand against it"] = False,
    reason: a.Reason = None,
    detach: a.Detach = False,
    key: a.Key = None,
) -> ReviewResult:
    """Take a task's work through the gates and the merge queue, and close the task."""
    ownership.force_reason(force, reason)

    def prepare(board: Board, record: Task, arguments: Arguments, warnings: list[str]) -> Write:
        hand_in, why = hand_ins.latest_open(board, record.num), arguments["reason"]
        ownership.require_open(board, record)
        run = accepting.find_run(board, record, hand_in)
        if run and accepting.has_change_to_merge(run):
            if run.plan.judges_hand_in() and run.approved == run.head and run.step and not why:
                return lambda: run  # accepted already, and still on its way
            return steer.prepare_change(executor, run.id, arguments, steer.approve)
        accepting.require_in_review(board, record, hand_in, why)
        work = _find_work(board, record, hand_in)
        if head:
            commit = work.select_commit(uncommitted=uncommitted) if work else None
            accepting.require_head(record, commit, head.lower())
        has_rest = uncommitted and work and work.snapshot != work.commit
        if (
            work
            and work.needs_merge
            and (has_rest or not collecting.collect_landing(board, record))
        ):
            write = _prepare_merge(executor, record, work, arguments, warnings)
            return _unless_changed(board, record, hand_in, write)
        if hand_in and not why:
            accepting.require_recorded(board, record, hand_in)
        if work and work.uncommitted:
            warnings.append(
                f"It was handed in with uncommitted {abbreviate_list(work.uncommitted)}."
            )
        return _unless_changed(
            board, record, hand_in, lambda: accepting.close(board, board.get(record.num), work, why)
        )

    return _judge(executor, task_accept, prepare)


@operation("custom", "all", reach="both", writes=True, starts_agents=True)
def task_revise(
    executor: Executor,
    task: a.TaskId,
    comment: Annotated[str, a.NOTE],
    *,
    detach: a.Detach = False,
    key: a.Key = None,
) -> ReviewResult:
    """Send a task's work back to its author or its run, with the reason."""

    def prepare(board: Board, record: Task, arguments: Arguments, warnings: list[str]) -> Write:
        submit.require_caller_not_run(board)
        ownership.require_open(board, record)
        hand_in = hand_ins.latest_open(board, record.num)
        run = accepting.find_run(board, record, hand_in)
        if run and run.plan.lane and run.state != MERGED and (run.is_open() or not record.holder):
            return steer.prepare_change(executor, run.id, arguments, steer.revise, steer.withdraw)
        cancel = steer.prepare_cancel(board, run.id, _SENT_BACK) if run and run.is_open() else None

        def write() -> None:
            if cancel:
                cancel()
            current = board.get(record.num)
            review.revise(board, current, arguments["comment"])
            if current.holder is None:
                warnings.append("No author holds it now. Whoever takes it gets the work and this.")

        return write

    return _judge(executor, task_revise, prepare)
