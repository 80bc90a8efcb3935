"""Verify a plan that was staged through a hub against the worker's own clone."""

from treadle.agents.actors import OPERATOR
from treadle.board import hand_ins
from treadle.board.model import Board
from treadle.errors import Refused, TreadleError, Unavailable
from treadle.projects import homes
from treadle.remote import checkouts
from treadle.runs.hand_in import keeping
from treadle.runs.model import Run
from treadle.runs.planning import planner, repo_state
from treadle.runs.planning.plan import Plan
from treadle.runs.planning.target import Target, require_clone
from treadle.util.text import abbreviate_list

PLAN_UNVERIFIED = "plan_unverified"


def _differing_settings(run: Run, target: Target) -> list[str]:
    """Return the names of the settings in which the plan differs from the target.

    The current settings count, since an older commit's may be the ones without the gates.
    """
    plan, settings = run.plan, target.settings
    merge = planner.choose_merge_mode(settings, is_operator=run.staged_by == OPERATOR)
    is_unreviewed = plan.read_only or (plan.reverts and run.staged_by == OPERATOR)
    pairs: dict[str, tuple[object, object]] = {
        "target": (plan.target, target.name),
        "deliver": ((plan.deliver, plan.shared), (target.deliver, target.is_shared)),
        **{
            name: (getattr(plan.check_settings, name), getattr(settings.check_settings(), name))
            for name in plan.check_settings.__struct_fields__
        },
        "lane": (plan.lane, plan.lane and settings.lane(plan.lane.name)),
        "reviewers": (list(plan.reviewers), [] if is_unreviewed else settings.reviewers()),
        "merge": (plan.merge, merge),
        "ci_grace": (plan.ci_grace, settings.ci_grace()),
        **{
            name: (getattr(plan, name), getattr(settings.run, name))
            for name in ("rounds", "review_bytes", "attempts", "test_files", "test_changes")
        },
        "plan_gate": (plan.needs_plan, settings.plan_gate.required),
    }
    if target.home.database_url is None:  # where the hub starts a worker for each run
        pairs["jobs"] = (plan.jobs, min(plan.jobs, settings.run.jobs))
    return [name for name, (planned, actual) in pairs.items() if planned != actual]


def _starts_from_hand_in(board: Board, plan: Plan, target: Target) -> bool:
    """Return whether the plan's base, head and tree are those that were handed in."""
    hand_in = hand_ins.latest(board, plan.task)
    work = hand_in.work if hand_in and hand_in.seq == plan.hand_in else None
    if (
        not work
        or plan.head not in (work.head, work.snapshot)
        or plan.branch not in (None, work.branch)
    ):
        return False
    keeping.require_commit(target.repository, plan.head, work.ref, work.branch)
    return (plan.base, plan.tree) == (work.base, target.repository.tree(plan.head))


def _has_valid_start(plan: Plan, target: Target) -> bool:
    """Return whether the plan's base, head and tree are those of its branch or target."""
    repository = target.repository
    if plan.pr and repo_state.resolve_pull_request(target, plan.pr)[0] != plan.branch:
        return False
    tip: str | None = target.commit
    if plan.branch:
        tip = (
            repo_state.fetch_origin_tip(target, plan.branch)
            if plan.shared
            else repository.tip(plan.branch)
        )
    if not repository.reaches(tip, plan.head):
        return False
    base = repo_state.find_base(target, plan.branch, plan.head) if plan.branch else plan.head
    return (plan.base, plan.tree) == (base, repository.tree(plan.head))


def _find_problem(board: Board, run: Run) -> str | None:
    is_team = checkouts.is_remote_path(run.clone) or (
        run.plan.shared and homes.spans_machines(board.db, board.project, board.context)
    )
    target = Target(board.context, require_clone(board.location).checkout, is_team)
    if names := _differing_settings(run, target):
        return (
            f"It differs in {abbreviate_list(names, 12)} from the settings of {target.name} and "
            "this worker."
        )
    if run.plan.hand_in_ref:
        is_valid = _starts_from_hand_in(board, run.plan, target)
        return None if is_valid else "It starts from commits that are not those handed in."
    if not _has_valid_start(run.plan, target):
        return f"It starts from commits that are not those of {run.plan.branch or target.name}."
    return None


def require_verified(board: Board, run: Run) -> None:
    """Refuse a plan that this worker's clone and settings do not confirm.

    The run is then left to other workers, whose personal settings may match the plan.
    """
    try:
        problem = _find_problem(board, run)
    except Unavailable as error:
        raise Refused(error.code, str(error), error.hint) from None
    except TreadleError as error:
        problem = error.message
    if problem:
        hint = f"Cancel {run.id}, and start another."
        raise Refused(PLAN_UNVERIFIED, f"A worker will not run this plan. {problem} {hint}", hint)
