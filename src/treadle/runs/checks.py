"""Running the configured checks on a commit. A tree that has passed is not checked again."""

from collections.abc import Callable

from treadle.board.model import Board
from treadle.runs import verdicts
from treadle.runs.bench import Workbench
from treadle.runs.obligations import CHECK
from treadle.runs.verdicts import PASS, UNAVAILABLE, Gate, Verdict

Record = Callable[[Gate, Verdict, dict[str, object]], None]
"""Stores a verdict on the commit, with further facts."""


def run(
    board: Board,
    bench: Workbench,
    commit: str,
    gates: list[Gate],
    record: Record,
    tell: Callable[[str], None],
) -> Verdict:
    """All of them, so that an agent hears of every failure at once. Returns the worst."""
    tree, pending = bench.repository.tree(commit), []
    for gate in gates:
        if earlier := verdicts.passed(board, gate, tree):
            record(gate, Verdict(PASS), {"same_tree_as": earlier.data["commit"]})
        else:
            pending.append(gate)
    found: dict[str, Verdict] = {}
    for _ in range(2):  # one retry for what gave no answer
        if not pending:
            break
        with bench.disposable(commit) as checkout:
            bench.bring_copies(checkout.root)
            prepared = bench.set_up(checkout.root)
            for gate in pending:
                name = gate.name.removeprefix(CHECK)
                tell(f"checking {name}")
                verdict = bench.check(name, checkout.root) if prepared.outcome == PASS else prepared
                found[gate.name] = verdict
                record(gate, verdict, {"tree": tree})
        pending = [gate for gate in pending if found[gate.name].outcome == UNAVAILABLE]
    failed = sorted(
        (v for v in found.values() if v.outcome != PASS), key=lambda v: v.outcome == UNAVAILABLE
    )
    if not failed:
        return Verdict(PASS)
    findings = dict.fromkeys(text for verdict in failed for text in verdict.findings)
    return Verdict(failed[0].outcome, list(findings), failed[0].reason)
