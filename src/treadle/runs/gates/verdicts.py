"""Gates and their verdicts, whoever gives them.

A verdict holds only for the commit, tree or plan that it is recorded on.
"""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from treadle.agents.actors import OPERATOR
from treadle.board.model import Board
from treadle.runs import model
from treadle.runs.model import Run
from treadle.store import journal
from treadle.store.journal import Event
from treadle.util.text import OperatorText

if TYPE_CHECKING:
    from treadle.test_runners.model import Report

PASS, REVISE, BLOCK, UNAVAILABLE = "pass", "revise", "block", "unavailable"
VERDICT_KIND = "gate.verdict"


@dataclass(frozen=True)
class Verdict:
    """A gate's outcome, with its findings."""

    outcome: str
    findings: Sequence[str] = ()
    reason: str | None = None
    """The failure reason of a run that ends on this verdict."""
    has_run: bool = False
    """For a check, whether its command ran, which it does not after a failed setup."""
    report: Report | None = None
    texts: Mapping[str, str] | None = None
    """Further texts to store with it."""
    seconds: float = 0
    """How long its command ran."""


@dataclass(frozen=True)
class Gate:
    """A named condition that a commit or a plan must pass."""

    name: str
    terms: Sequence[object] = field(default=(), hash=False)
    """Everything that decides its verdict, apart from the subject that it judges."""
    check: str | None = None
    """For a check, its name under `[checks]`."""
    reviewer: str | None = None
    """For a review, the name of its lane."""

    is_tasks_own: bool = False
    """Whether it is a check that belongs to the task, and not to the project."""
    is_hidden: bool = False

    @property
    def digest(self) -> str:
        """The digest of its name and terms, which the column `verdicts.recipe` holds."""
        return journal.digest(self.name, json.dumps(self.terms))[:32]


def findings_to_texts(findings: Sequence[str]) -> dict[str, str]:
    """Number findings as the texts of a journal event."""
    return {f"finding{number}": text for number, text in enumerate(findings, 1)}


def summarize(findings: Sequence[str]) -> str:
    """Join the first line of each finding."""
    return " ".join(finding.partition("\n")[0] for finding in findings)


def findings_of(event: Event) -> list[str]:
    """Return the findings among an event's texts."""
    return [text for name, text in event.texts.items() if name.startswith("finding")]


def list_findings(board: Board, run: Run) -> list[tuple[str, str]]:
    """Return the labelled findings of the gates and the operator on a run, newest first."""
    labels: dict[str, str] = {}
    for event in model.list_events(board, run)[::-1]:
        if event.data.get("outcome") != PASS:
            for text in findings_of(event):
                text = OperatorText(text) if event.actor == OPERATOR else text
                labels[text] = f"{run.id}, from {event.data.get('gate') or event.handle}"
    return [(label, text) for text, label in labels.items()]


def index(board: Board, gate: Gate, subject: object, seq: int) -> None:
    """Make an event of this gate findable by a subject."""
    board.db.insert("verdicts", project=board.project, subject=subject, recipe=gate.digest, seq=seq)


def record(
    board: Board, run: Run | None, gate: Gate, verdict: Verdict, commit: str, **facts: object
) -> None:
    """Record a verdict on a commit. A `tree` among the facts indexes it by that too."""
    texts = {**findings_to_texts(verdict.findings), **(verdict.texts or {})}
    data = {"gate": gate.name, "commit": commit, "outcome": verdict.outcome, **facts}
    if run:
        seq = model.record_event(board, run, VERDICT_KIND, {"round": run.round, **data}, texts)
    else:
        seq = journal.append(board.db, board.project, board.author, VERDICT_KIND, data, texts)
    for subject in filter(None, (commit, facts.get("tree"))):
        index(board, gate, subject, seq)


def record_on_plan(
    board: Board, gate: Gate, verdict: Verdict, digest: str, **facts: object
) -> Event:
    """Record a verdict on a track's plan, and return its event."""
    data = {"gate": gate.name, "plan": digest, "outcome": verdict.outcome, **facts}
    texts = findings_to_texts(verdict.findings)
    seq = journal.append(board.db, board.project, board.author, VERDICT_KIND, data, texts)
    index(board, gate, digest, seq)
    (event,) = journal.select(board.db, board.project, "seq = ?", seq)
    return event


def latest(board: Board, gate: Gate, subject: str) -> Event | None:
    """Return the gate's latest verdict on a commit, tree or plan digest."""
    sql = "SELECT MAX(seq) FROM verdicts WHERE project = ? AND subject = ? AND recipe = ?"
    return journal.get(
        board.db, board.project, board.db.value(sql, board.project, subject, gate.digest)
    )


def latest_pass(board: Board, gate: Gate, subject: str) -> Event | None:
    """Return the gate's latest verdict on a subject, if that is a pass."""
    event = latest(board, gate, subject)
    return event if event and event.data["outcome"] == PASS else None


def list_for_subject(board: Board, subject: str, gate: Gate | None = None) -> list[Event]:
    """Return one gate's verdicts on a subject, or every gate's, oldest first."""
    found = "SELECT seq FROM verdicts WHERE project = ? AND subject = ? AND recipe LIKE ?"
    parameters = board.project, subject, gate.digest if gate else "%"
    return journal.select(board.db, board.project, f"seq IN ({found}) ORDER BY seq", *parameters)
