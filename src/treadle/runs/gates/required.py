"""The gates that a run must pass, and which of them a commit still owes."""

import msgspec

from treadle.board.model import Board
from treadle.runs import model
from treadle.runs.evidence import model as evidence
from treadle.runs.gates import verdicts
from treadle.runs.gates.verdicts import PASS, Gate
from treadle.runs.model import OVERRIDE_KIND, Run
from treadle.runs.planning.plan import Plan
from treadle.runs.settings import HIDDEN_CHECK, TASK_CHECK, CheckSettings

CREDENTIALS, DIFF, SETTINGS = "credentials", "diff", "settings"
CHECK_PREFIX, REVIEW_PREFIX = "check:", "review:"
NO_CI = "no-ci"
"""The waiver that lets a pull request merge although no CI reports on it."""
RESERVATIONS = "reservations"
"""The waiver that lets a run merge despite a reservation. Every override has it."""
OWED, OVERRIDDEN = "owed", "overridden"
SATISFIED = (PASS, OVERRIDDEN)


def gates_for_checks(settings: CheckSettings) -> list[Gate]:
    """Return a gate for each configured check."""
    shared = settings.setup, settings.copy, settings.env
    return [
        Gate(
            CHECK_PREFIX + name,
            [command, *shared],
            check=name,
            is_tasks_own=name.startswith((TASK_CHECK, HIDDEN_CHECK)),
            is_hidden=name.startswith(HIDDEN_CHECK),
        )
        for name, command in settings.checks.items()
    ]


def gates_for_run(plan: Plan, base: str) -> list[Gate]:
    """Return all the gates of a run with this plan, in the order in which they are tried."""
    if plan.read_only:
        return []
    task = plan.task, plan.title, plan.body
    return [
        Gate(CREDENTIALS, [base, plan.check_settings.copy]),
        Gate(DIFF, [base, plan.exclusive and plan.touches]),
        *gates_for_checks(plan.all_check_settings()),
        Gate(SETTINGS, [base, plan.reviewers_arguments()]),
        *(
            Gate(
                REVIEW_PREFIX + lane.name,
                [base, *task, msgspec.to_builtins(lane), *filter(None, [plan.criteria])],
                reviewer=lane.name,
            )
            for lane in plan.reviewers
        ),
    ]


def waived_gates(board: Board, run: Run, head: str) -> set[str]:
    """Return the names that overrides have waived for this commit."""
    overrides = (e for e in model.list_events(board, run) if e.kind == OVERRIDE_KIND)
    return {name for e in overrides if e.data["commit"] == head for name in e.data["gates"]}


def gate_outcomes(board: Board, run: Run, head: str) -> dict[str, str]:
    """Return each gate's latest outcome on this commit, or `owed` or `overridden`."""
    waived, outcomes = waived_gates(board, run, head), {}
    for gate in gates_for_run(run.plan, run.base):
        event = verdicts.latest(board, gate, head)
        outcome = event.data["outcome"] if event else OWED
        outcomes[gate.name] = OVERRIDDEN if gate.name in waived and outcome != PASS else outcome
    return outcomes


def owed_gates(board: Board, run: Run, head: str) -> list[Gate]:
    """Return the gates that this commit has neither passed nor had overridden."""
    outcomes = gate_outcomes(board, run, head)
    return [
        gate for gate in gates_for_run(run.plan, run.base) if outcomes[gate.name] not in SATISFIED
    ]


def is_merge_requested(board: Board, run: Run) -> bool:
    """Return whether the settings or the operator want this head merged, whatever was found."""
    is_wanted = run.plan.merge == "auto" or run.approved == run.head
    return is_wanted and not evidence.list_holding(board, run)


def override(board: Board, run: Run, why: str) -> None:
    """Waive the gates that the head has failed or still owes.

    A check that has not failed must still pass, and so must the gate for credentials.
    """
    last = {
        e.data["gate"]: e.data["outcome"]
        for e in model.list_events(board, run)
        if e.kind == verdicts.VERDICT_KIND and e.data["round"] == run.round
    }
    names = [
        name for name, outcome in last.items() if name.startswith(CHECK_PREFIX) and outcome != PASS
    ]
    owed = owed_gates(board, run, run.head)
    names += [gate.name for gate in owed if gate.name != CREDENTIALS and not gate.check]
    names += [RESERVATIONS, NO_CI] if run.plan.deliver == "pr" else [RESERVATIONS]
    model.record_event(
        board, run, OVERRIDE_KIND, {"commit": run.head, "gates": names}, {"why": why}
    )
