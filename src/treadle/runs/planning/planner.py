"""Draft a run's plan from its task, its options and the repository's state.

This reads memory, so call it outside any transaction.
"""

from dataclasses import dataclass

from treadle.agents.actors import OPERATOR
from treadle.board import allowed_secrets
from treadle.board.model import Board, Task, task_id
from treadle.claims import touches as typed_paths
from treadle.errors import BadInput
from treadle.hosts.headless import LANES
from treadle.privacy import credentials
from treadle.remote import checkouts
from treadle.runs import model
from treadle.runs.execution import workspaces
from treadle.runs.model import Run
from treadle.runs.planning import prompts
from treadle.runs.planning.plan import Plan
from treadle.runs.planning.repo_state import RepoState, RepoStateRequest, read_state
from treadle.runs.planning.target import Target, require_clone
from treadle.runs.settings import Lane, Settings
from treadle.util.text import normalize_newlines

_LANE_LABEL, _RESERVE_LABEL, _READ_ONLY_LABEL = "lane:", "reserve:", "read-only"
"""Task labels that set options for the runs that `work` starts."""


@dataclass(frozen=True)
class RunOptions:
    """A run's own options, which override its task's labels and the settings."""

    lane: str | None = None
    branch: str | None = None
    pr: int | None = None
    touches: tuple[str, ...] = ()
    exclusive: bool = False
    read_only: bool = False
    gates_only: bool = False


def _label_values(task: Task, prefix: str) -> list[str]:
    return [label.removeprefix(prefix) for label in task.labels if label.startswith(prefix)]


def is_read_only(task: Task) -> bool:
    return _READ_ONLY_LABEL in task.labels


def choose_lane(task: Task, settings: Settings, name: str | None = None) -> Lane:
    """Return the named lane, else the one that the task's label names, else the default."""
    return settings.lane(name or next(iter(_label_values(task, _LANE_LABEL)), None))


def lanes_for_labels(labels: list[str], settings: Settings) -> list[Lane]:
    """Return the lanes that tasks with these labels could use, including the default."""
    names = [
        settings.default_lane(),
        *(label.removeprefix(_LANE_LABEL) for label in labels if label.startswith(_LANE_LABEL)),
    ]
    defined = [name for name in names if name in settings.lanes or name in LANES]
    return [settings.lane(name) for name in dict.fromkeys(defined or [None])]


def choose_paths(board: Board, task: Task, options: RunOptions) -> tuple[tuple[str, ...], bool]:
    """Return the paths that the run declares, and whether they are exclusive.

    If the caller holds the task, the paths of that claim are kept.
    """
    if options.touches:
        return options.touches, options.exclusive
    if task.touches and task.is_held_by(board.actor):
        return tuple(task.touches), task.exclusive or options.exclusive
    if reserved := _label_values(task, _RESERVE_LABEL):
        checkout = require_clone(board.location).checkout
        root = checkouts.strip_prefix(checkout.root)
        return tuple(typed_paths.resolve_globs(board.context, reserved, checkout, root)), True
    if options.exclusive:
        raise BadInput(
            "invalid_argument",
            "An exclusive run needs paths to reserve.",
            "Add --touch GLOB.",
            "Add touches.",
        )
    return (), False


def _inherited_paths(board: Board, task: Task, branch: str | None) -> tuple[str, ...]:
    """Return the exclusive paths of the branch's last run, if it had any.

    The branch stays limited to them until the operator gives it others.
    """
    earlier = [
        run
        for run in model.list_for_task(board, task.num)
        if run.fired_at and branch and branch in (run.branch, run.plan.branch)
    ]
    return earlier[-1].plan.touches if earlier and earlier[-1].plan.exclusive else ()


def _is_in_callers_clone(board: Board, run: Run) -> bool:
    is_same_path = run.clone == require_clone(board.location).checkout.common_dir
    return is_same_path and (
        checkouts.is_remote_path(run.clone) or workspaces.is_on_this_machine(board.home, run)
    )


def build_state_request(board: Board, task: Task, options: RunOptions) -> RepoStateRequest:
    """Validate the options, and build the request for the repository's state."""
    if options.pr and options.branch:
        raise BadInput(
            "invalid_argument", "A run continues a branch or a pull request.", "Give only one."
        )
    if options.gates_only and not (options.pr or options.branch):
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
            None if _is_in_callers_clone(board, run) else checkouts.strip_prefix(run.clone),
        )
        for num in task.after
        for run in model.list_for_task(board, num)
        if run.merged and run.repository == board.location.repository
    ]
    return {
        "task": task.id,
        "branch": options.branch,
        "pr": options.pr,
        "merges": merges,
        "is_operator": board.actor.kind == OPERATOR,
    }


def choose_merge_mode(settings: Settings, *, is_operator: bool) -> str:
    """Return the merge mode. An agent's run without checks is always merged manually."""
    return settings.run.merge if is_operator or settings.checks else "manual"


def _mask_credentials(board: Board, text: str) -> str:
    return credentials.mask(normalize_newlines(text), lambda: allowed_secrets.load(board.db))


def draft_plan(board: Board, state: RepoState, task: Task, options: RunOptions) -> Plan:
    """Draft the plan for a run of this task."""
    settings, branch, is_operator = state.settings, state.branch, board.actor.kind == OPERATOR
    read_only = options.read_only or is_read_only(task)
    is_finished = (
        board.workflow.is_submitted(task.status) and task.holder is None and not options.lane
    )
    gates_only = options.gates_only or bool(branch and is_finished and not read_only)
    if gates_only and read_only:
        raise BadInput(
            "invalid_argument",
            "A read-only run has no gates to go through.",
            "Choose one of the two.",
        )
    # Finished work that fails a gate goes back to its author, unless a lane was named.
    lane = None if gates_only and not options.lane else choose_lane(task, settings, options.lane)
    touches, exclusive = choose_paths(board, task, options)
    inherited = _inherited_paths(board, task, branch)
    if inherited and not (is_operator and options.touches):
        touches, exclusive = inherited, True
    body = board.body(task)
    return Plan(
        task=task.num,
        title=_mask_credentials(board, task.title),
        body=_mask_credentials(board, body),
        context=prompts.build_context(board, task, body) if lane else "",
        lane=lane,
        reviewers=() if read_only else tuple(settings.reviewers()),
        check_settings=settings.check_settings(),
        target=state.target,
        deliver=state.deliver,
        merge=choose_merge_mode(settings, is_operator=is_operator),
        rounds=settings.run.rounds,
        ci_grace=settings.ci_grace(),
        review_bytes=settings.run.review_bytes,
        jobs=settings.run.jobs,
        attempts=settings.run.attempts,
        base=state.base,
        head=state.head,
        tree=state.tree,
        branch=branch,
        pr=options.pr,
        touches=touches,
        exclusive=exclusive,
        read_only=read_only,
        gates_only=gates_only,
        needs_plan=settings.plan_gate.required,
        shared=state.shared,
    )


def draft_local_plan(
    board: Board, target: Target, task: Task, options: RunOptions
) -> tuple[Plan, RepoState]:
    """Read the state of a local target and draft a plan from it, as a worker does."""
    state = read_state(target, build_state_request(board, task, options))
    return draft_plan(board, state, task, options), state
