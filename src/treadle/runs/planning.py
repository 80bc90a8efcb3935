"""From a request to a plan. It reads git and memory, so it happens outside any transaction."""

from dataclasses import dataclass

from treadle.agents.actors import OPERATOR
from treadle.board.model import Board, Task, task_id
from treadle.claims import touches as typed_paths
from treadle.errors import BadInput, NotFound, Refused
from treadle.git.forge import Forge
from treadle.home import Home
from treadle.hosts.headless import LANES
from treadle.privacy import credentials
from treadle.runs import context, model
from treadle.runs.plan import Plan
from treadle.runs.settings import Lane, Settings
from treadle.runs.target import Target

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


def paths_of(
    board: Board, task: Task, wishes: Wishes, target: Target
) -> tuple[tuple[str, ...], bool]:
    """The paths to declare, and whether they are exclusive. The caller's own claim goes along."""
    if wishes.touches:
        return wishes.touches, wishes.exclusive
    if task.touches and task.is_held_by(board.actor):
        return tuple(task.touches), task.exclusive or wishes.exclusive
    if reserved := _labelled(task, _RESERVE):
        checkout = target.clone.checkout
        return tuple(typed_paths.normalise(reserved, checkout, checkout.root)), True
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
        run for run in model.of_task(board, task.num) if run.fired_at and run.branch == branch
    ]
    return earlier[-1].plan.touches if earlier and earlier[-1].plan.exclusive else ()


def _require_predecessors(board: Board, target: Target, task: Task) -> None:
    """A merge in another clone frees the task, but its commit may not have come here yet."""
    here = target.clone.checkout.common
    for run in (run for num in task.after for run in model.of_task(board, num)):
        if run.merged and run.clone != here and run.repository == board.place.repository:
            known = target.repository.resolve(f"{run.merged}^{{commit}}")
            if not (known and target.repository.contains(target.commit, known)):
                raise Refused(
                    "base_behind",
                    f"{task.id} comes after {task_id(run.task)}, which was merged in the clone at "
                    f"{run.clone}, and {target.name} here lacks it.",
                    f"Bring the commit {run.merged[:10]} into {target.name}, "
                    "or work in that clone.",
                )


def _of_pull_request(target: Target, number: int) -> tuple[str, str]:
    pull = Forge(target.repository.root).view(number)
    faults = {
        f"is {pull.state}": pull.state != "open",
        "comes from a fork, which Treadle cannot push to": pull.is_from_fork,
        f"is against {pull.base}, not {target.name}": pull.base != target.name,
        'cannot be continued while `deliver` is "local"': target.deliver != "pr",
    }
    for fault in (fault for fault, is_so in faults.items() if is_so):
        raise Refused(
            "pr_unusable",
            f"Pull request #{number} {fault}.",
            "Name another, or a branch with --branch.",
        )
    repository = target.repository
    head, local = repository.fetch(pull.branch), repository.tip(pull.branch)
    return pull.branch, local if local and repository.contains(local, head) else head


def _start(target: Target, wishes: Wishes) -> tuple[str | None, str, str]:
    """The branch to continue, if any, then the base and the commit to start from."""
    if wishes.pr and wishes.branch:
        raise BadInput(
            "invalid_argument", "A run continues a branch or a pull request.", "Give only one."
        )
    if not (wishes.pr or wishes.branch):
        if wishes.gates_only:
            raise BadInput(
                "invalid_argument",
                "There is no work to put through the gates.",
                "Add --branch B or --pr N.",
                "Add branch.",
            )
        return None, target.commit, target.commit
    branch = (wishes.branch or "").removeprefix("refs/heads/")
    branch, head = (
        _of_pull_request(target, wishes.pr)
        if wishes.pr
        else (branch, target.repository.tip(branch))
    )
    if head is None:
        raise NotFound(
            "no_such_branch", f"There is no branch {branch!r} in this clone.", "See `git branch`."
        )
    base = target.repository.fork_point(target.commit, head)
    if branch == target.name or base is None:
        fault = "is the target itself" if base else f"shares no history with {target.name}"
        raise BadInput(
            "invalid_branch",
            f"{branch} {fault}.",
            f"Name a branch that was made from {target.name}.",
        )
    return branch, base, head


def draft(board: Board, home: Home, target: Target, task: Task, wishes: Wishes) -> Plan:
    settings = target.settings
    is_operator = board.actor.kind == OPERATOR
    if not is_operator:
        target.require_undisputed()
    _require_predecessors(board, target, task)
    branch, base, head = _start(target, wishes)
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
    touches, exclusive = paths_of(board, task, wishes, target)
    if (so_far := _paths_so_far(board, task, branch)) and not (is_operator and wishes.touches):
        touches, exclusive = so_far, True
    body = board.body(task)
    return Plan(
        task=task.num,
        title=credentials.mask(task.title),
        body=credentials.mask(body),
        context=context.gather(board, home, task, body) if lane else "",
        lane=lane,
        reviewers=() if read_only else tuple(settings.reviewers()),
        bench=settings.bench(),
        target=target.name,
        deliver=target.deliver,
        merge=settings.run.merge if is_operator or settings.checks else "manual",
        rounds=settings.run.rounds,
        review_bytes=settings.run.review_bytes,
        jobs=settings.run.jobs,
        attempts=settings.run.attempts,
        base=base,
        head=head,
        tree=target.repository.tree(head),
        branch=branch,
        pr=wishes.pr,
        touches=touches,
        exclusive=exclusive,
        read_only=read_only,
        gates_only=gates_only,
        needs_plan=settings.plan_gate.required,
    )
