"""The one kind of judgement, whoever gives it. It holds only for what it is bound to."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from treadle.board.model import Board
from treadle.runs import model
from treadle.runs.model import Run
from treadle.store import journal
from treadle.store.journal import Event

PASS, REVISE, BLOCK, UNAVAILABLE = "pass", "revise", "block", "unavailable"
KIND = "gate.verdict"


@dataclass(frozen=True)
class Verdict:
    outcome: str
    findings: Sequence[str] = ()
    reason: str | None = None
    """What a run that ends on it has failed for."""


@dataclass(frozen=True)
class Gate:
    name: str
    terms: Sequence[object] = ()
    """All that decides its answer, apart from what it judges."""

    @property
    def recipe(self) -> str:
        return journal.digest(self.name, json.dumps(self.terms))[:32]


def numbered(findings: Sequence[str]) -> dict[str, str]:
    """As an event's texts."""
    return {f"finding{place}": text for place, text in enumerate(findings, 1)}


def gist(findings: Sequence[str]) -> str:
    return " ".join(finding.partition("\n")[0] for finding in findings)


def findings(event: Event) -> list[str]:
    return [text for name, text in event.texts.items() if name.startswith("finding")]


def _index(board: Board, gate: Gate, subject: object, seq: int) -> None:
    board.db.insert("verdicts", project=board.project, subject=subject, recipe=gate.recipe, seq=seq)


def record(
    board: Board, run: Run | None, gate: Gate, verdict: Verdict, commit: str, **facts: object
) -> None:
    """With a `tree` among the facts, the verdict can be found by that too."""
    texts = numbered(verdict.findings)
    data = {"gate": gate.name, "commit": commit, "outcome": verdict.outcome, **facts}
    if run:
        seq = model.record(board, run, KIND, {"round": run.round, **data}, texts)
    else:
        seq = journal.append(board.db, board.project, board.author, KIND, data, texts)
    for subject in filter(None, (commit, facts.get("tree"))):
        _index(board, gate, subject, seq)


def record_on_plan(
    board: Board, gate: Gate, verdict: Verdict, digest: str, **facts: object
) -> Event:
    data = {"gate": gate.name, "plan": digest, "outcome": verdict.outcome, **facts}
    texts = numbered(verdict.findings)
    seq = journal.append(board.db, board.project, board.author, KIND, data, texts)
    _index(board, gate, digest, seq)
    (event,) = journal.select(board.db, board.project, "seq = ?", seq)
    return event


def latest(board: Board, gate: Gate, subject: str) -> Event | None:
    sql = "SELECT MAX(seq) FROM verdicts WHERE project = ? AND subject = ? AND recipe = ?"
    return journal.get(
        board.db, board.project, board.db.value(sql, board.project, subject, gate.recipe)
    )


def passed(board: Board, gate: Gate, subject: str) -> Event | None:
    event = latest(board, gate, subject)
    return event if event and event.data["outcome"] == PASS else None


def about(board: Board, subject: str) -> list[Event]:
    """Every gate's, oldest first."""
    clause = "seq IN (SELECT seq FROM verdicts WHERE project = ? AND subject = ?) ORDER BY seq"
    return journal.select(board.db, board.project, clause, board.project, subject)
