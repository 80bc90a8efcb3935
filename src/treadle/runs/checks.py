"""Running the configured checks on a commit. A tree that has passed is not checked again."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace

from treadle.board.model import Board
from treadle.runs import isolation, provisioning, scripts, verdicts
from treadle.runs.bench import Workbench
from treadle.runs.model import Run
from treadle.runs.obligations import CHECK, of_checks
from treadle.runs.verdicts import BLOCK, PASS, REVISE, UNAVAILABLE, Gate, Verdict
from treadle.store.journal import Event

Record = Callable[[Gate, Verdict, dict[str, object]], None]
"""Stores a verdict on the commit, with further facts."""
UNVERIFIED = "dependencies_unverified"
"""A run's reason to wait, and the fact on a pass that used other dependencies than its own."""
UNVERIFIED_WORDS = "It needs a fresh install of its dependencies, and was checked without one."
_SANDBOX = "sandbox"
"""A fact on every verdict from an isolated checkout. No other is relied on."""
_OVERLAY_FAULTS = r"EBUSY|EXDEV|resource busy|cross-device link"


def earlier_pass(board: Board, gate: Gate, tree: str) -> Event | None:
    event = verdicts.passed(board, gate, tree)
    return event if event and _SANDBOX in event.data and UNVERIFIED not in event.data else None


def is_unverified(board: Board, run: Run) -> bool:
    """Whether a check has passed its head with other dependencies than that asks for."""
    latest = (verdicts.latest(board, gate, run.head) for gate in of_checks(run.plan.bench))
    return any(event and UNVERIFIED in event.data for event in latest)


def _in_a_checkout(
    bench: Workbench,
    commit: str,
    base: str,
    gates: list[Gate],
    tell: Callable[[str], None],
    *,
    may_overlay: bool = True,
) -> dict[str, Verdict]:
    """Each gate's verdict. A pass has a finding only if the dependencies are not the commit's."""
    found = {}
    with provisioning.disposable(bench, commit) as (checkout, worktree):
        changed = [] if base == commit else bench.repository.changed(base, commit)
        provisioning.fill(bench, checkout, worktree, changed, may_overlay=may_overlay)
        scripts.repoint(bench, checkout, worktree)
        doubts = [*map(bench.quote, filter(None, [checkout.environment.unverified]))]
        prepared = bench.set_up(checkout)
        for gate in gates:
            name = gate.name.removeprefix(CHECK)
            tell(f"checking {name}")
            verdict = bench.check(name, checkout) if prepared.outcome == PASS else prepared
            found[gate.name] = replace(verdict, findings=[*verdict.findings, *doubts])
    said = "\n".join(text for verdict in found.values() for text in verdict.findings)
    if checkout.environment.overlays and re.search(_OVERLAY_FAULTS, said):
        # An overlay's own folder cannot be removed, nor a folder in it renamed.
        return _in_a_checkout(bench, commit, base, gates, tell, may_overlay=False)
    return found


def _worst(found: Iterable[Verdict]) -> Verdict:
    ordered = sorted(found, key=lambda v: (v.outcome == PASS, v.outcome == UNAVAILABLE))
    findings = dict.fromkeys(text for verdict in ordered for text in verdict.findings)
    return replace(ordered[0], findings=list(findings)) if ordered else Verdict(PASS)


def _blame_sandbox(
    bench: Workbench, target: str, gates: list[Gate], inside: Verdict, tell: Callable[[str], None]
) -> Verdict | None:
    """For gates that the target fails in the sandbox: what to do, if it passes them outside."""
    if bench.sandbox is None or inside.outcome != REVISE:
        return None
    if path := isolation.users_own("\n".join(inside.findings), bench.repository.root):
        cause = f"The target's checks write to your own {path}, which no run may change."
        return Verdict(BLOCK, [f"{cause}\n{inside.findings[0]}"], inside.reason)
    advice = isolation.advice("\n".join(inside.findings), bench.base_policy.paths("hidden"))
    if bench.bench.sandbox == "required":  # so nothing may run outside it
        return replace(inside, findings=[*inside.findings, f"If the sandbox is why: {advice}"])
    outside = _in_a_checkout(
        bench.without_sandbox(), target, target, gates, lambda text: tell(f"{text}, unsandboxed")
    )
    if _worst(outside.values()).outcome != PASS:
        return None
    cause = f"The target passes its checks outside the sandbox, and fails them inside. {advice}"
    return Verdict(BLOCK, [f"{cause}\n{inside.findings[0]}", *inside.findings[1:]], inside.reason)


def explain(
    board: Board, bench: Workbench, base: str, gates: list[Gate], tell: Callable[[str], None]
) -> Verdict | None:
    """For gates that a change has failed: a verdict, if the sandbox is to blame and not it."""
    if not gates or bench.sandbox is None or bench.bench.sandbox == "required":
        return None
    tree = bench.repository.tree(base)
    known = (earlier_pass(board, gate, tree) for gate in gates)
    gates = [g for g, e in zip(gates, known, strict=True) if not (e and e.data[_SANDBOX])]
    if not gates:
        return None
    found = _in_a_checkout(bench, base, base, gates, lambda text: tell(f"{text} on the base"))
    with board.db.write(board.project, durable=False):
        for gate in gates:
            facts = {"tree": tree, _SANDBOX: bench.sandbox.name}
            verdicts.record(board, None, gate, found[gate.name], base, **facts)
    failed = [gate for gate in gates if found[gate.name].outcome != PASS]
    return _blame_sandbox(bench, base, failed, _worst(found.values()), tell)


def run(
    board: Board,
    bench: Workbench,
    commit: str,
    gates: list[Gate],
    record: Record,
    tell: Callable[[str], None],
    base: str | None = None,
) -> Verdict:
    """All of them, so that an agent hears of every failure at once. Returns the worst.

    `base` is the target's commit that it changes, unless it is the target's own.
    """
    tree, pending = bench.repository.tree(commit), []
    for gate in gates:
        if earlier := earlier_pass(board, gate, tree):
            record(gate, Verdict(PASS), {"same_tree_as": earlier.data["commit"]})
        else:
            pending.append(gate)
    found: dict[str, Verdict] = {}
    for _ in range(2):  # one retry for what gave no answer
        if not pending:
            break
        found |= _in_a_checkout(bench, commit, base or commit, pending, tell)
        for gate in pending:
            verdict = found[gate.name]
            facts: dict[str, object] = {
                "tree": tree,
                _SANDBOX: bench.sandbox and bench.sandbox.name,
            }
            is_unverified = verdict.outcome == PASS and verdict.findings
            record(gate, verdict, facts | ({UNVERIFIED: True} if is_unverified else {}))
        pending = [gate for gate in pending if found[gate.name].outcome == UNAVAILABLE]
    worst = _worst(found.values())
    failed = [gate for gate in gates if gate.name in found and found[gate.name].outcome == REVISE]
    if base is None:
        return _blame_sandbox(bench, commit, failed, worst, tell) or worst
    return explain(board, bench, base, failed, tell) or worst
