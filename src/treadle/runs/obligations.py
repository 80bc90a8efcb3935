"""The gates that a run must pass, and which of them a commit still owes."""

import msgspec

from treadle.board.model import Board
from treadle.runs import model, verdicts
from treadle.runs.model import Run
from treadle.runs.plan import Plan
from treadle.runs.settings import Bench
from treadle.runs.verdicts import PASS, Gate

CREDENTIALS, DIFF, SETTINGS = "credentials", "diff", "settings"
CHECK, REVIEW = "check:", "review:"
NO_CI = "no-ci"
"""What an override excuses a pull request for: that no CI reports on it at all."""
RESERVATIONS = "reservations"
"""What any override excuses: a reservation that would hold the merge."""
OWED, OVERRIDDEN = "owed", "overridden"
SETTLED = (PASS, OVERRIDDEN)
OVERRIDE = "run.override"


def of_checks(bench: Bench) -> list[Gate]:
    return [
        Gate(CHECK + name, [command, bench.setup, bench.copy, bench.env])
        for name, command in bench.checks.items()
    ]


def of_plan(plan: Plan, base: str) -> list[Gate]:
    """In the order in which they are tried."""
    if plan.read_only:
        return []
    return [
        Gate(CREDENTIALS, [base, plan.bench.copy]),
        Gate(DIFF, [base, plan.exclusive and plan.touches]),
        *of_checks(plan.bench),
        Gate(SETTINGS, [base, plan.reviewers_arguments()]),
        *(
            Gate(
                REVIEW + lane.name,
                [base, plan.task, plan.title, plan.body, msgspec.to_builtins(lane)],
            )
            for lane in plan.reviewers
        ),
    ]


def waived(board: Board, run: Run, head: str) -> set[str]:
    overrides = (e for e in model.events(board, run) if e.kind == OVERRIDE)
    return {name for e in overrides if e.data["commit"] == head for name in e.data["gates"]}


def standing(board: Board, run: Run, head: str) -> dict[str, str]:
    """By gate: its latest outcome on this commit, or that it is owed or was overridden."""
    excused, found = waived(board, run, head), {}
    for gate in of_plan(run.plan, run.base):
        event = verdicts.latest(board, gate, head)
        outcome = event.data["outcome"] if event else OWED
        found[gate.name] = OVERRIDDEN if gate.name in excused and outcome != PASS else outcome
    return found


def owed(board: Board, run: Run, head: str) -> list[Gate]:
    outcomes = standing(board, run, head)
    return [gate for gate in of_plan(run.plan, run.base) if outcomes[gate.name] not in SETTLED]


def is_asked_for(run: Run) -> bool:
    """Whether the settings or the operator want this very head merged."""
    return run.plan.merge == "auto" or run.approved == run.head


def override(board: Board, run: Run, why: str) -> None:
    """Excuse the head from what stands against it. A check that has not failed must still pass."""
    last = {
        e.data["gate"]: e.data["outcome"]
        for e in model.events(board, run)
        if e.kind == verdicts.KIND and e.data["round"] == run.round
    }
    names = [name for name, outcome in last.items() if name.startswith(CHECK) and outcome != PASS]
    names += [
        g.name
        for g in owed(board, run, run.head)
        if g.name != CREDENTIALS and not g.name.startswith(CHECK)
    ]
    names += [RESERVATIONS, NO_CI] if run.plan.deliver == "pr" else [RESERVATIONS]
    model.record(board, run, OVERRIDE, {"commit": run.head, "gates": names}, {"why": why})
