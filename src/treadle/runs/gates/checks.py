"""Run checks on a commit, and record their verdicts, their reports and any flakes.

A tree that has passed is not checked again, and one that fails gets a second try.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace

from treadle.board.model import Board
from treadle.runs.evidence import comparison, flakes, reports
from treadle.runs.evidence.suite_change import Change
from treadle.runs.execution import provisioning, sandboxing
from treadle.runs.execution.command_runner import CommandRunner, Measuring
from treadle.runs.gates import verdicts
from treadle.runs.gates.required import gates_for_checks
from treadle.runs.gates.verdicts import BLOCK, PASS, REVISE, UNAVAILABLE, Gate, Verdict
from treadle.runs.model import Run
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
        verdicts.latest(board, gate, run.head)
        for gate in gates_for_checks(run.plan.all_check_settings())
    )
    return any(event and DEPENDENCIES_UNVERIFIED in event.data for event in latest)


def _worst_verdict(results: Iterable[Verdict]) -> Verdict:
    ordered = sorted(results, key=lambda v: (v.outcome == PASS, v.outcome == UNAVAILABLE))
    findings = dict.fromkeys(text for verdict in ordered for text in verdict.findings)
    return replace(ordered[0], findings=list(findings)) if ordered else Verdict(PASS)


def _list_failed(by_gate: Mapping[Gate, Verdict]) -> list[Gate]:
    """Return the project's checks that failed. A task's own are meant to fail on the target."""
    return [g for g, verdict in by_gate.items() if verdict.outcome == REVISE and not g.is_tasks_own]


@dataclass(frozen=True)
class Subject:
    """A commit to check. With no more than that, it is the target's own."""

    commit: str
    base: str | None = None
    """The target's commit that it changes."""
    task: int | None = None
    record: RecordVerdict | None = None
    is_operators_retry: bool = True
    """Whether the operator is behind a further try, and so may have repaired what checks need."""


@dataclass(frozen=True)
class Checker:
    """Runs checks with one runner. `place` follows a check's name in reports of progress."""

    board: Board
    runner: CommandRunner
    notify: Callable[[str], None]
    place: str = ""

    def at(self, place: str) -> "Checker":
        return replace(self, place=f" {place}")

    def run(
        self,
        commit: str,
        base: str,
        gates: list[Gate],
        measuring: Measuring | None = None,
        *,
        may_overlay: bool = True,
    ) -> dict[Gate, Verdict]:
        """Run checks once in a disposable checkout, and return each gate's verdict.

        A pass has a finding only if the dependencies are not the commit's.
        """
        runner, by_gate = self.runner, {}
        with provisioning.disposable_checkout(runner, commit) as (checkout, worktree):
            changed = [] if base == commit else runner.repository.changed_paths(base, commit)
            provisioning.populate(runner, checkout, worktree, changed, may_overlay=may_overlay)
            provisioning.rewrite_script_paths(runner, checkout, worktree)
            warnings = [*map(runner.sanitize, filter(None, [checkout.environment.unverified]))]
            verdict = setup = runner.run_setup(checkout)
            for gate in gates:
                assert gate.check is not None
                self.notify(f"checking {gate.check}{self.place}")
                if setup.outcome == PASS:
                    verdict = runner.run_check(gate.check, checkout, measuring)
                by_gate[gate] = replace(verdict, findings=[*verdict.findings, *warnings])
        output = "\n".join(text for verdict in by_gate.values() for text in verdict.findings)
        if checkout.environment.overlays and re.search(_OVERLAY_ERRORS, output):
            # An overlay's own folder cannot be removed, nor a folder in it renamed.
            return self.run(commit, base, gates, measuring, may_overlay=False)
        return by_gate

    def _store(
        self, subject: Subject, gate: Gate, verdict: Verdict, facts: dict[str, object]
    ) -> None:
        if subject.record:
            subject.record(gate, verdict, facts)
        elif "tree" in facts:
            with self.board.db.write(self.board.project):
                verdicts.record(self.board, None, gate, verdict, subject.commit, **facts)

    def _record(self, subject: Subject, tree: str, gate: Gate, verdict: Verdict) -> None:
        """Record a verdict with its report, and a flake if it is a pass after a failure."""
        board, sandbox = self.board, self.runner.sandbox and self.runner.sandbox.name
        facts: dict[str, object] = {"tree": tree, _SANDBOX_FACT: sandbox}
        if verdict.outcome == PASS:
            facts |= {DEPENDENCIES_UNVERIFIED: True} if verdict.findings else {}
            failures = flakes.list_last_failures(board, gate, tree)
            failures = [event for event in failures if event.data[_SANDBOX_FACT] == sandbox]
            is_repaired = len(failures) > 1 and subject.is_operators_retry
            if failures and not is_repaired:
                flakes.record(board, gate, tree, subject.task, flakes.list_failed_tests(failures))
        elif verdict.has_run:
            facts[flakes.HAS_RUN] = True
            tests = flakes.name_failed_tests(gate, verdict.report, self.runner.sanitize)
            verdict = replace(verdict, texts=flakes.to_texts(tests))
        if verdict.has_run:
            result = reports.CheckResult.of(verdict, has_passed=verdict.outcome == PASS)
            reports.save(board, gate, tree, result)
        self._store(subject, gate, verdict, facts)

    def _has_second_try(self, subject: Subject, gate: Gate, verdict: Verdict) -> bool:
        """Return whether a check runs once more. A test that the change added gets no retry."""
        if verdict.outcome != REVISE:
            return verdict.outcome == UNAVAILABLE
        if subject.base is None:
            return verdict.has_run and not gate.is_tasks_own
        failed = reports.list_failed(verdict.report)
        if not failed:
            return verdict.has_run
        change = Change(self.runner.repository, subject.base, subject.commit)
        return all(comparison.is_written_on_base(change, result) for result in failed)

    def judge(
        self, subject: Subject, gates: list[Gate], *, may_reuse: bool = True
    ) -> dict[Gate, Verdict]:
        """Run and record the checks that this tree has not passed, and return their verdicts.

        All of them run, so that an agent learns of every failure at once.
        """
        tree, pending = self.runner.repository.tree(subject.commit), []
        for gate in gates:
            if earlier := may_reuse and find_reusable_pass(self.board, gate, tree):
                self._store(subject, gate, Verdict(PASS), {"same_tree_as": earlier.data["commit"]})
            else:
                pending.append(gate)
        by_gate: dict[Gate, Verdict] = {}
        for checker in (self, replace(self, place=f"{self.place} once more")):
            if pending:
                by_gate |= checker.run(subject.commit, subject.base or subject.commit, pending)
            for gate in pending:
                self._record(subject, tree, gate, by_gate[gate])
            if checker is self:
                pending = [g for g in pending if self._has_second_try(subject, g, by_gate[g])]
        return by_gate

    def _diagnose_sandbox(self, target: str, by_gate: Mapping[Gate, Verdict]) -> Verdict | None:
        """Return a verdict with advice if the sandbox is why the target fails these gates."""
        runner, inside = self.runner, _worst_verdict(by_gate.values())
        if runner.sandbox is None or inside.outcome != REVISE:
            return None
        output = "\n".join(inside.findings)
        if path := sandboxing.find_protected_write(output, runner.repository.root):
            cause = f"The target's checks write to your own {path}, which no run may change."
            return Verdict(BLOCK, [f"{cause}\n{inside.findings[0]}"], inside.reason)
        advice = sandboxing.suggest_setting(output, runner.base_policy.paths("hidden"))
        if runner.settings.sandbox == "required":  # so nothing may run outside it
            return replace(inside, findings=[*inside.findings, f"If the sandbox is why: {advice}"])
        outside = replace(self, runner=runner.without_sandbox(), place=f"{self.place}, unsandboxed")
        if (
            _worst_verdict(outside.run(target, target, _list_failed(by_gate)).values()).outcome
            != PASS
        ):
            return None
        cause = f"The target passes its checks outside the sandbox, and fails them inside. {advice}"
        findings = [f"{cause}\n{inside.findings[0]}", *inside.findings[1:]]
        return Verdict(BLOCK, findings, inside.reason)

    def conclude_on_target(self, target: str, by_gate: Mapping[Gate, Verdict]) -> Verdict:
        """Return the worst of the target's verdicts, with advice if the sandbox is its cause."""
        return self._diagnose_sandbox(target, by_gate) or _worst_verdict(by_gate.values())

    def diagnose_failure(self, base: str, gates: list[Gate]) -> Verdict | None:
        """Return a verdict if the sandbox, and not the change, made these gates fail."""
        runner = self.runner
        if not gates or runner.sandbox is None or runner.settings.sandbox == "required":
            return None
        tree = runner.repository.tree(base)
        passes = (find_reusable_pass(self.board, gate, tree) for gate in gates)
        gates = [g for g, e in zip(gates, passes, strict=True) if not (e and e.data[_SANDBOX_FACT])]
        on_base = self.at("on the base")
        return on_base._diagnose_sandbox(base, on_base.judge(Subject(base), gates, may_reuse=False))

    def check_change(self, subject: Subject, gates: list[Gate]) -> Verdict:
        """Judge a change to the target, and return the worst verdict."""
        assert subject.base is not None
        by_gate = self.judge(subject, gates)
        diagnosis = self.diagnose_failure(subject.base, _list_failed(by_gate))
        return diagnosis or _worst_verdict(by_gate.values())
