"""Holding a plan that was staged through a hub against the worker's own fetch."""

from treadle.agents.actors import OPERATOR
from treadle.board.model import Board
from treadle.errors import Refused, TreadleError, Unavailable
from treadle.projects import homes
from treadle.remote import checkouts
from treadle.runs import grounds, planning
from treadle.runs.model import Run
from treadle.runs.plan import Plan
from treadle.runs.target import Target, clone_of
from treadle.text import some

UNVERIFIED = "plan_unverified"


def _differences(run: Run, target: Target) -> list[str]:
    """From the settings as they are now: an older commit's may be the ones without the gates."""
    plan, settings = run.plan, target.settings
    merge = planning.merge_of(settings, is_operator=run.owner == OPERATOR)
    pairs: dict[str, tuple[object, object]] = {
        "target": (plan.target, target.name),
        "deliver": ((plan.deliver, plan.shared), (target.deliver, target.is_shared)),
        **{
            name: (getattr(plan.bench, name), getattr(settings.bench(), name))
            for name in plan.bench.__struct_fields__
        },
        "lane": (plan.lane, plan.lane and settings.lane(plan.lane.name)),
        "reviewers": (list(plan.reviewers), [] if plan.read_only else settings.reviewers()),
        "merge": (plan.merge, merge),
        "ci_grace": (plan.ci_grace, settings.ci_grace()),
        **{
            name: (getattr(plan, name), getattr(settings.run, name))
            for name in ("rounds", "review_bytes", "attempts")
        },
        "plan_gate": (plan.needs_plan, settings.plan_gate.required),
    }
    if target.home.database_url is None:  # where the hub starts a worker for each run
        pairs["jobs"] = (plan.jobs, min(plan.jobs, settings.run.jobs))
    return [name for name, (said, found) in pairs.items() if said != found]


def _starts_as_said(plan: Plan, target: Target) -> bool:
    repository = target.repository
    if plan.pr and grounds.of_pull_request(target, plan.pr)[0] != plan.branch:
        return False
    tip: str | None = target.commit
    if plan.branch:
        tip = (
            grounds.tip_at_origin(target, plan.branch)
            if plan.shared
            else repository.tip(plan.branch)
        )
    if not repository.reaches(tip, plan.head):
        return False
    base = grounds.base_of(target, plan.branch, plan.head) if plan.branch else plan.head
    return (plan.base, plan.tree) == (base, repository.tree(plan.head))


def _fault(board: Board, run: Run) -> str | None:
    is_teams = checkouts.is_afar(run.clone) or (
        run.plan.shared and homes.is_teams(board.db, board.project, board.context)
    )
    target = Target(board.context, clone_of(board.place).checkout, is_teams)
    if names := _differences(run, target):
        return (
            f"It differs in {some(names, 12)} from the settings of {target.name} and this worker."
        )
    if not _starts_as_said(run.plan, target):
        return f"It starts from commits that are not those of {run.plan.branch or target.name}."
    return None


def require_true(board: Board, run: Run) -> None:
    """A refusal leaves the run to other workers, whose personal settings may be its stager's."""
    try:
        fault = _fault(board, run)
    except Unavailable as error:
        raise Refused(error.code, str(error), error.hint) from None
    except TreadleError as error:
        fault = error.message
    if fault:
        way = f"Cancel {run.id}, and start another."
        raise Refused(UNVERIFIED, f"A worker will not run this plan. {fault} {way}", way)
