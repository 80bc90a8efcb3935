"""From a request to a plan. It reads memory, so it happens outside any transaction."""

from dataclasses import dataclass

from treadle.agents.actors import OPERATOR
from treadle.board import false_alarms
from treadle.board.model import Board, Task, task_id
from treadle.claims import touches as typed_paths
from treadle.errors import BadInput
from treadle.hosts.headless import LANES
from treadle.privacy import credentials
from treadle.remote import checkouts
from treadle.runs import context, model, workspace
from treadle.runs.grounds import Grounds, Request, survey
from treadle.runs.model import Run
from treadle.runs.plan import Plan
from treadle.runs.settings import Lane, Settings
from treadle.runs.target import Target, clone_of
from treadle.text import with_lf

_LANE, _RESERVE, _READ_ONLY = "lane:", "reserve:", "read-only"
"""Labels by which a task chooses for the runs that `work` starts."""


@dataclass(frozen=True)
class Wishes:
    """A run's own choices, which beat its task's labels and the settings."""

    lane: str | None = None
    branch: str | None = None
    pr: int | None = None
    touches: tuple[str, ...] = ()
    exclusive: bool = False
    read_only: bool = False
    gates_only: bool = False


def _labelled(task: Task, prefix: str) -> list[str]:
    return [label.removeprefix(prefix) for label in task.labels if label.startswith(prefix)]


def is_read_only(task: Task) -> bool:
    return _READ_ONLY in task.labels


def lane_of(task: Task, settings: Settings, name: str | None = None) -> Lane:
    return settings.lane(name or next(iter(_labelled(task, _LANE)), None))


def lanes_for(labels: list[str], settings: Settings) -> list[Lane]:
    """All that tasks with these labels could use: the default, and those that they name."""
    names = [
        settings.default_lane(),
        *(label.removeprefix(_LANE) for label in labels if label.startswith(_LANE)),
    ]
    known = [name for name in names if name in settings.lanes or name in LANES]
    return [settings.lane(name) for name in dict.fromkeys(known or [None])]


def paths_of(board: Board, task: Task, wishes: Wishes) -> tuple[tuple[str, ...], bool]:
    """The paths to declare, and whether they are exclusive. The caller's own claim goes along."""
    if wishes.touches:
        return wishes.touches, wishes.exclusive
    if task.touches and task.is_held_by(board.actor):
        return tuple(task.touches), task.exclusive or wishes.exclusive
    if reserved := _labelled(task, _RESERVE):
        checkout = clone_of(board.place).checkout
        root = checkouts.plain(checkout.root)
        return tuple(typed_paths.normalise(board.context, reserved, checkout, root)), True
    if wishes.exclusive:
        raise BadInput(
            "invalid_argument",
            "An exclusive run needs paths to reserve.",
            "Add --touch GLOB.",
            "Add touches.",
        )
    return (), False


def _paths_so_far(board: Board, task: Task, branch: str | None) -> tuple[str, ...]:
    """A branch that was held to exclusive paths stays so, until the operator gives it others."""
    earlier = [
        run
        for run in model.of_task(board, task.num)
        if run.fired_at and branch and branch in (run.branch, run.plan.branch)
    ]
    return earlier[-1].plan.touches if earlier and earlier[-1].plan.exclusive else ()


def _is_of_callers_clone(board: Board, run: Run) -> bool:
    is_at_its_path = run.clone == clone_of(board.place).checkout.common
    return is_at_its_path and (
        checkouts.is_afar(run.clone) or workspace.is_of_machine(board.home, run)
    )


def request(board: Board, task: Task, wishes: Wishes) -> Request:
    if wishes.pr and wishes.branch:
        raise BadInput(
            "invalid_argument", "A run continues a branch or a pull request.", "Give only one."
        )
    if wishes.gates_only and not (wishes.pr or wishes.branch):
        raise BadInput(
            "invalid_argument",
            "There is no work to put through the gates.",
            "Add --branch B or --pr N.",
            "Add branch.",
        )
    merges = [
        (
            task_id(run.task),
            run.merged,
            None if _is_of_callers_clone(board, run) else checkouts.plain(run.clone),
        )
        for num in task.after
        for run in model.of_task(board, num)
        if run.merged and run.repository == board.place.repository
    ]
    return {
        "task": task.id,
        "branch": wishes.branch,
        "pr": wishes.pr,
        "merges": merges,
        "is_operator": board.actor.kind == OPERATOR,
    }


def merge_of(settings: Settings, *, is_operator: bool) -> str:
    return settings.run.merge if is_operator or settings.checks else "manual"


def _shown(board: Board, text: str) -> str:
    return credentials.mask(with_lf(text), lambda: false_alarms.allowed(board.db))


def draft(board: Board, grounds: Grounds, task: Task, wishes: Wishes) -> Plan:
    settings, branch, is_operator = grounds.settings, grounds.branch, board.actor.kind == OPERATOR
    read_only = wishes.read_only or is_read_only(task)
    is_finished = (
        board.workflow.is_handed_in(task.status) and task.holder is None and not wishes.lane
    )
    gates_only = wishes.gates_only or bool(branch and is_finished and not read_only)
    if gates_only and read_only:
        raise BadInput(
            "invalid_argument",
            "A read-only run has no gates to go through.",
            "Choose one of the two.",
        )
    # Finished work that comes back is its author's, unless a lane was asked for.
    lane = None if gates_only and not wishes.lane else lane_of(task, settings, wishes.lane)
    touches, exclusive = paths_of(board, task, wishes)
    if (so_far := _paths_so_far(board, task, branch)) and not (is_operator and wishes.touches):
        touches, exclusive = so_far, True
    body = board.body(task)
    return Plan(
        task=task.num,
        title=_shown(board, task.title),
        body=_shown(board, body),
        context=context.gather(board, task, body) if lane else "",
        lane=lane,
        reviewers=() if read_only else tuple(settings.reviewers()),
        bench=settings.bench(),
        target=grounds.target,
        deliver=grounds.deliver,
        merge=merge_of(settings, is_operator=is_operator),
        rounds=settings.run.rounds,
        ci_grace=settings.ci_grace(),
        review_bytes=settings.run.review_bytes,
        jobs=settings.run.jobs,
        attempts=settings.run.attempts,
        base=grounds.base,
        head=grounds.head,
        tree=grounds.tree,
        branch=branch,
        pr=wishes.pr,
        touches=touches,
        exclusive=exclusive,
        read_only=read_only,
        gates_only=gates_only,
        needs_plan=settings.plan_gate.required,
        shared=grounds.shared,
    )


def draft_here(board: Board, target: Target, task: Task, wishes: Wishes) -> tuple[Plan, Grounds]:
    """For a worker, which has the target at hand."""
    found = survey(target, request(board, task, wishes))
    return draft(board, found, task, wishes), found
