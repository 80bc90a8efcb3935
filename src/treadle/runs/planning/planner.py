"""Draft a run's plan from its task, its options and the repository's state.

This reads memory, so call it outside any transaction.
"""

from dataclasses import dataclass

from treadle.agents.actors import OPERATOR
from treadle.board import allowed_secrets, hand_ins
from treadle.board.hand_ins import HandIn
from treadle.board.model import Board, Task, task_id
from treadle.claims import touches as typed_paths
from treadle.errors import BadInput, Refused
from treadle.hosts.headless import LANES
from treadle.privacy import credentials
from treadle.remote import checkouts
from treadle.runs import model
from treadle.runs.account import TaskAccount
from treadle.runs.execution import workspaces
from treadle.runs.model import Run
from treadle.runs.planning import context
from treadle.runs.planning.plan import Plan
from treadle.runs.planning.repo_state import HandInStart, RepoState, RepoStateRequest, read_state
from treadle.runs.planning.target import Target, require_clone
from treadle.runs.settings import Lane, Settings
from treadle.store import journal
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
    uncommitted: bool = False
    """Whether a hand-in's uncommitted files count as its work."""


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


def _is_finished(board: Board, task: Task, hand_in: HandIn | None, options: RunOptions) -> bool:
    """Return whether the task's work is only to be judged, since it waits for its review."""
    is_waiting = hand_ins.is_in_review(board, task, hand_in) and bool(hand_in or not task.holder)
    return is_waiting and not (options.lane or options.read_only or is_read_only(task))


def _find_hand_in_start(
    board: Board, task: Task, hand_in: HandIn | None, options: RunOptions
) -> HandInStart | None:
    """Return the handed-in commits that a run starts from, so that no work is done twice."""
    work = hand_in and hand_in.work
    if not work or options.branch or options.pr or options.read_only or is_read_only(task):
        return None
    is_judged = options.gates_only or _is_finished(board, task, hand_in, options)
    if is_judged and not (work.has_commits or (work.needs_merge and options.uncommitted)):
        flag = " --uncommitted" if work.needs_merge else ""
        override = (
            flag
            and f" To close it without: `treadle task move {task.id} done --force --reason TEXT`."
        )
        raise Refused(
            "nothing_to_merge",
            f"{task.id} is handed in, with no commit to merge ({work.describe()}).",
            f"See `treadle task diff {task.id}`. Then run `treadle task accept {task.id}{flag}`, "
            f"or send it back with `treadle task revise {task.id} TEXT`.{override}",
        )
    if options.uncommitted and not work.is_snapshot_whole:
        raise Refused(
            "nothing_to_merge",
            f"Not all the uncommitted files of {task.id} could be recorded: some are too large, "
            "too many, or in a submodule.",
            f"Commit them in its worktree, and have {task.id} handed in again.",
        )
    if work.ref is None:
        return None
    if work.repository != board.location.repository:
        message = f"The work on {task.id} was handed in from the repository {work.repository}."
        raise Refused("wrong_clone", message, "Run this in a clone of that.")
    return {
        "ref": work.ref,
        "branch": work.branch,
        "tip": work.tip,
        "base": work.base,
        "head": work.select_commit(uncommitted=options.uncommitted),
    }


def build_state_request(board: Board, task: Task, options: RunOptions) -> RepoStateRequest:
    """Validate the options, and build the request for the repository's state."""
    hand_in, branch = hand_ins.latest_open(board, task.num), options.branch
    start = _find_hand_in_start(board, task, hand_in, options)
    if not (start or branch or options.pr) and _is_finished(board, task, hand_in, options):
        branch = task.branch
        if hand_in and not branch:
            raise Refused(
                "nothing_to_merge",
                f"{task.id} is handed in, and no code is recorded for it.",
                f"Close it with `treadle task accept {task.id}`, judge a branch with --branch B, "
                "or have it done again with --lane LANE.",
            )
    if options.pr and options.branch:
        raise BadInput(
            "invalid_argument", "A run continues a branch or a pull request.", "Give only one."
        )
    if options.gates_only and not (options.pr or branch or start):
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
    request: RepoStateRequest = {
        "task": task.id,
        "branch": branch,
        "pr": options.pr,
        "merges": merges,
        "is_operator": board.actor.kind == OPERATOR,
    }
    return {**request, "hand_in": start} if start else request


def choose_merge_mode(settings: Settings, *, is_operator: bool) -> str:
    """Return the merge mode. An agent's run without checks is always merged manually."""
    return settings.run.merge if is_operator or settings.checks else "manual"


def _mask_credentials(board: Board, text: str) -> str:
    return credentials.mask(normalize_newlines(text), lambda: allowed_secrets.load(board.db))


def _salt(board: Board, task: Task) -> str:
    """Return the salted digest of the task's first title, which is stable and never shown."""
    (first,) = journal.select(board.db, board.project, "task = ? ORDER BY seq LIMIT 1", task.num)
    return first.digests["title"]


def draft_plan(board: Board, state: RepoState, task: Task, options: RunOptions) -> Plan:
    """Draft the plan for a run of this task."""
    settings, branch, is_operator = state.settings, state.branch, board.actor.kind == OPERATOR
    read_only = options.read_only or is_read_only(task)
    known = TaskAccount(board, task)
    hand_in, start = known.hand_in, _find_hand_in_start(board, task, known.hand_in, options)
    if start and start["head"] != state.head:
        raise Refused("stale", f"{task.id} has just been handed in again.", "Try again.")
    is_finished = bool(branch or start) and _is_finished(board, task, hand_in, options)
    gates_only = options.gates_only or is_finished
    if gates_only and read_only:
        raise BadInput(
            "invalid_argument",
            "A read-only run has no gates to go through.",
            "Choose one of the two.",
        )
    if read_only and task.has_checks() and board.workflow.on_done in board.workflow.successes:
        raise Refused(
            "checks_owed",
            f"A read-only run would close {task.id}, and its checks would never run.",
            f"Start a run that may write. If it has the label {_READ_ONLY_LABEL}, remove that.",
        )
    # Finished work that fails a gate goes back to its author, unless a lane was named.
    lane = None if gates_only and not options.lane else choose_lane(task, settings, options.lane)
    touches, exclusive = choose_paths(board, task, options)
    inherited = _inherited_paths(board, task, branch)
    if inherited and not (is_operator and options.touches):
        touches, exclusive = inherited, True
    reviewers = () if read_only else tuple(settings.reviewers())
    return Plan(
        task=task.num,
        title=_mask_credentials(board, task.title),
        body=_mask_credentials(board, known.body),
        criteria=_mask_credentials(board, "\n".join(task.criteria)),
        task_checks=() if read_only else tuple(task.checks),
        hidden_checks=() if read_only else tuple(task.hidden_checks),
        salt=_salt(board, task) if task.hidden_checks else "",
        context=context.build(board, known) if lane or reviewers else "",
        rev=task.rev,
        hand_in=hand_in.seq if hand_in and not read_only else None,
        hand_in_ref=start["ref"] if start else None,
        lane=lane,
        reviewers=reviewers,
        check_settings=settings.check_settings(),
        target=state.target,
        deliver=state.deliver,
        merge=choose_merge_mode(settings, is_operator=is_operator),
        test_files=settings.run.test_files,
        test_changes=settings.run.test_changes,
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
