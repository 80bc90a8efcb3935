"""Run the configured checks on a run's commit, or on the unchanged target.

A tree that has passed is not checked again. The target is checked before `treadle work` pays any
agent, and for `run init`.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

import msgspec

from treadle.board.model import Board
from treadle.errors import Refused
from treadle.processes import supervision
from treadle.runs.execution import provisioning, sandboxing
from treadle.runs.execution.command_runner import CommandRunner, find_free_port
from treadle.runs.execution.secrets import RunSecrets
from treadle.runs.execution.workspaces import Workspace
from treadle.runs.gates import verdicts
from treadle.runs.gates.required import gates_for_checks
from treadle.runs.gates.verdicts import BLOCK, PASS, REVISE, UNAVAILABLE, Gate, Verdict
from treadle.runs.model import Run
from treadle.runs.planning.target import Target
from treadle.runs.settings import HOW_TO_ADD_CHECKS, CheckSettings
from treadle.store.journal import Event

RecordVerdict = Callable[[Gate, Verdict, dict[str, object]], None]
"""A callback that stores a verdict on the commit, with further facts."""
DEPENDENCIES_UNVERIFIED = "dependencies_unverified"
"""A wait reason, and a verdict's key: the commit passed without its own dependencies."""
UNVERIFIED_MESSAGE = "It needs a fresh install of its dependencies, and was checked without one."
_SANDBOX_FACT = "sandbox"
"""A key in every verdict from an isolated checkout. No other verdict is reused."""
_OVERLAY_ERRORS = r"EBUSY|EXDEV|resource busy|cross-device link"


def find_reusable_pass(board: Board, gate: Gate, tree: str) -> Event | None:
    """Return an earlier pass of this gate on the same tree, if it can be relied on."""
    event = verdicts.latest_pass(board, gate, tree)
    facts = event.data if event else {}
    return event if _SANDBOX_FACT in facts and DEPENDENCIES_UNVERIFIED not in facts else None


def has_unverified_pass(board: Board, run: Run) -> bool:
    """Return whether a check passed the head with other dependencies than it declares."""
    latest = (
        verdicts.latest(board, gate, run.head) for gate in gates_for_checks(run.plan.check_settings)
    )
    return any(event and DEPENDENCIES_UNVERIFIED in event.data for event in latest)


def _run_in_checkout(
    runner: CommandRunner,
    commit: str,
    base: str,
    gates: list[Gate],
    notify: Callable[[str], None],
    *,
    may_overlay: bool = True,
) -> dict[str, Verdict]:
    """Run checks in a disposable checkout, and return each gate's verdict.

    A pass has a finding only if the dependencies are not the commit's.
    """
    by_gate = {}
    with provisioning.disposable_checkout(runner, commit) as (checkout, worktree):
        changed = [] if base == commit else runner.repository.changed_paths(base, commit)
        provisioning.populate(runner, checkout, worktree, changed, may_overlay=may_overlay)
        provisioning.rewrite_script_paths(runner, checkout, worktree)
        warnings = [*map(runner.sanitize, filter(None, [checkout.environment.unverified]))]
        setup = runner.run_setup(checkout)
        for gate in gates:
            assert gate.check is not None
            notify(f"checking {gate.check}")
            verdict = runner.run_check(gate.check, checkout) if setup.outcome == PASS else setup
            by_gate[gate.name] = replace(verdict, findings=[*verdict.findings, *warnings])
    output = "\n".join(text for verdict in by_gate.values() for text in verdict.findings)
    if checkout.environment.overlays and re.search(_OVERLAY_ERRORS, output):
        # An overlay's own folder cannot be removed, nor a folder in it renamed.
        return _run_in_checkout(runner, commit, base, gates, notify, may_overlay=False)
    return by_gate


def _worst_verdict(results: Iterable[Verdict]) -> Verdict:
    ordered = sorted(results, key=lambda v: (v.outcome == PASS, v.outcome == UNAVAILABLE))
    findings = dict.fromkeys(text for verdict in ordered for text in verdict.findings)
    return replace(ordered[0], findings=list(findings)) if ordered else Verdict(PASS)


def _diagnose_sandbox(
    runner: CommandRunner,
    target: str,
    gates: list[Gate],
    inside: Verdict,
    notify: Callable[[str], None],
) -> Verdict | None:
    """Return a verdict with advice if the sandbox makes the target fail these gates."""
    if runner.sandbox is None or inside.outcome != REVISE:
        return None
    if path := sandboxing.find_protected_write("\n".join(inside.findings), runner.repository.root):
        cause = f"The target's checks write to your own {path}, which no run may change."
        return Verdict(BLOCK, [f"{cause}\n{inside.findings[0]}"], inside.reason)
    advice = sandboxing.suggest_setting(
        "\n".join(inside.findings), runner.base_policy.paths("hidden")
    )
    if runner.settings.sandbox == "required":  # so nothing may run outside it
        return replace(inside, findings=[*inside.findings, f"If the sandbox is why: {advice}"])
    outside = _run_in_checkout(
        runner.without_sandbox(), target, target, gates, lambda text: notify(f"{text}, unsandboxed")
    )
    if _worst_verdict(outside.values()).outcome != PASS:
        return None
    cause = f"The target passes its checks outside the sandbox, and fails them inside. {advice}"
    return Verdict(BLOCK, [f"{cause}\n{inside.findings[0]}", *inside.findings[1:]], inside.reason)


def diagnose_failure(
    board: Board, runner: CommandRunner, base: str, gates: list[Gate], notify: Callable[[str], None]
) -> Verdict | None:
    """Return a verdict if the sandbox, and not the change, made these gates fail."""
    if not gates or runner.sandbox is None or runner.settings.sandbox == "required":
        return None
    tree = runner.repository.tree(base)
    passes = (find_reusable_pass(board, gate, tree) for gate in gates)
    gates = [g for g, e in zip(gates, passes, strict=True) if not (e and e.data[_SANDBOX_FACT])]
    if not gates:
        return None
    by_gate = _run_in_checkout(
        runner, base, base, gates, lambda text: notify(f"{text} on the base")
    )
    with board.db.write(board.project, durable=False):
        for gate in gates:
            facts = {"tree": tree, _SANDBOX_FACT: runner.sandbox.name}
            verdicts.record(board, None, gate, by_gate[gate.name], base, **facts)
    failed = [gate for gate in gates if by_gate[gate.name].outcome != PASS]
    return _diagnose_sandbox(runner, base, failed, _worst_verdict(by_gate.values()), notify)


def run_checks(
    board: Board,
    runner: CommandRunner,
    commit: str,
    gates: list[Gate],
    record: RecordVerdict,
    notify: Callable[[str], None],
    base: str | None = None,
) -> Verdict:
    """Run the checks, and return the worst verdict.

    All of them run, so that an agent learns of every failure at once. `base` is the target's commit
    that `commit` changes, or None if it is the target's own.
    """
    tree, pending = runner.repository.tree(commit), []
    for gate in gates:
        if earlier := find_reusable_pass(board, gate, tree):
            record(gate, Verdict(PASS), {"same_tree_as": earlier.data["commit"]})
        else:
            pending.append(gate)
    by_gate: dict[str, Verdict] = {}
    for _ in range(2):  # one retry for checks that gave no verdict
        if not pending:
            break
        by_gate |= _run_in_checkout(runner, commit, base or commit, pending, notify)
        for gate in pending:
            verdict = by_gate[gate.name]
            facts: dict[str, object] = {
                "tree": tree,
                _SANDBOX_FACT: runner.sandbox and runner.sandbox.name,
            }
            is_unverified = verdict.outcome == PASS and verdict.findings
            record(
                gate, verdict, facts | ({DEPENDENCIES_UNVERIFIED: True} if is_unverified else {})
            )
        pending = [gate for gate in pending if by_gate[gate.name].outcome == UNAVAILABLE]
    worst = _worst_verdict(by_gate.values())
    failed = [
        gate for gate in gates if gate.name in by_gate and by_gate[gate.name].outcome == REVISE
    ]
    if base is None:
        return _diagnose_sandbox(runner, commit, failed, worst, notify) or worst
    return diagnose_failure(board, runner, base, failed, notify) or worst


def require_configured(target: Target) -> None:
    """Refuse a target that has no checks."""
    if not target.settings.checks:
        message = f"{target.name} has no checks, so nothing could prove unattended work done."
        raise Refused("no_checks", message, HOW_TO_ADD_CHECKS)


@contextmanager
def _target_runner(
    board: Board, target: Target, settings: CheckSettings, should_stop: Callable[[], bool]
) -> Iterator[CommandRunner]:
    """Lock the project's one workspace for the target, and yield a runner with a new log."""
    workspace = Workspace(board, "base")
    target.home.create(workspace.folder)
    with workspace.locked(timeout=settings.deadline / 1000):
        supervision.terminate_leftovers(workspace.process_record)
        open(workspace.log, "w").close()
        variables = dict.fromkeys(("PORT", "TREADLE_PORT"), str(find_free_port(()) or ""))
        secrets = RunSecrets(target.repository.root, settings)
        yield CommandRunner(target.repository, workspace, settings, variables, secrets, should_stop)


def check_target(
    board: Board, target: Target, should_stop: Callable[[], bool], notify: Callable[[str], None]
) -> Verdict:
    """Run the target's checks on its tip, and record their verdicts."""
    settings = target.settings.check_settings()

    def record(gate: Gate, verdict: Verdict, facts: dict[str, object]) -> None:
        if "tree" in facts:
            with board.db.write(board.project):
                verdicts.record(board, None, gate, verdict, target.commit, **facts)

    def notify_on_target(text: str) -> None:
        notify(f"{text} on the untouched {target.name}")

    with _target_runner(board, target, settings, should_stop) as runner:
        gates = gates_for_checks(settings)
        return run_checks(board, runner, target.commit, gates, record, notify_on_target)


def try_check(
    board: Board, target: Target, settings: CheckSettings, name: str, command: str
) -> tuple[Verdict, str]:
    """Run one command as a check on the target's tip, unrecorded. Returns its log too."""
    settings = msgspec.structs.replace(settings, checks={name: command})
    gates = gates_for_checks(settings)
    with _target_runner(board, target, settings, lambda: False) as runner:
        verdict = run_checks(board, runner, target.commit, gates, lambda *_: None, lambda _: None)
        with open(runner.workspace.log, encoding="utf-8", errors="replace") as log:
            return verdict, log.read()
