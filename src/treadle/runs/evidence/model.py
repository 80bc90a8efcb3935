"""A run's stored evidence, and which of its findings still hold the merge."""

import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field

from treadle.agents.actors import OPERATOR
from treadle.board.model import Board
from treadle.runs import model
from treadle.runs.model import Run
from treadle.store import journal
from treadle.store.journal import Event
from treadle.util.text import truncate

EVIDENCE_KIND = "run.evidence"
TESTS_CHANGED, FLAKY = "tests_changed", "flaky"
"""The reasons for which a run that has passed is held. `FLAKY` is a kind of finding too."""
REMOVED, SKIPPED, FAILS = "removed", "skipped", "fails"
"""The other kinds of finding. `FAILS` means that the base's tests fail on the new code."""
ACCEPTED_FINDINGS = "accepts"
"""The key under which an approval lists the findings that the operator had before them."""
_MAX_EDIT_LINES, _MAX_EDIT_CHARS = 10, 160


@dataclass(frozen=True)
class Finding:
    """A reason why a check's pass may not mean that the change works."""

    kind: str
    check: str
    text: str
    key: str
    """A digest of what was found, which is the same on a later commit."""
    is_from_queue: bool = False

    @property
    def headline(self) -> str:
        return self.text.partition("\n")[0]


def build_finding(kind: str, check: str, tests: Sequence[str], text: str) -> Finding:
    return Finding(
        kind, check, text, journal.digest(f"{kind} {check}", "\n".join(sorted(tests)))[:16]
    )


@dataclass(frozen=True)
class Counts:
    """The numbers of tests, which are None where no report gives them, and the cost."""

    added: int | None = None
    removed: int | None = None
    skipped: int | None = None
    failing_on_base: int | None = None
    """How many of the added tests fail on the base's code."""
    is_untested: bool = False
    """Whether it changes code and brings no test."""
    check_runs: int = 0
    base_runs: int = 0


@dataclass(frozen=True)
class Evidence:
    """What was measured about one commit."""

    counts: Counts
    summary: list[str]
    findings: list[Finding] = field(default_factory=list)
    edits: str = ""
    """The start of a diff of the test files that the findings concern."""

    def abridge_edits(self) -> str:
        """Return the first changed lines of `edits`, under their files' names."""
        changed = r'^diff --git .*? "?b/(.*)(\ndeleted file)?|^((?!--- |\+\+\+ )[-+].*\S.*)'
        shown = [
            truncate(f"{path} is deleted" if is_deleted else path or line, _MAX_EDIT_CHARS)
            for path, is_deleted, line in re.findall(changed, self.edits, re.MULTILINE)
        ]
        return "\n".join(shown[:_MAX_EDIT_LINES] + ["..."] * (len(shown) > _MAX_EDIT_LINES))


def record(board: Board, run: Run, evidence: Evidence) -> None:
    """Record the evidence on the run's head, in place of any earlier."""
    findings = [asdict(finding) for finding in evidence.findings]
    texts = {"summary": "\n".join(evidence.summary)}
    texts |= {f"held{number}": each.pop("text") for number, each in enumerate(findings)}
    data = {"commit": run.head, "base": run.base, **asdict(evidence.counts), "findings": findings}
    model.record_event(
        board,
        run,
        EVIDENCE_KIND,
        data,
        texts | ({"edits": evidence.edits} if evidence.edits else {}),
    )


def _find_event(run: Run, events: Sequence[Event]) -> Event | None:
    event = next((event for event in reversed(events) if event.kind == EVIDENCE_KIND), None)
    return event if event and event.data["commit"] == run.head else None


def is_due(board: Board, run: Run) -> bool:
    """Return whether the head is to be measured. Only the operator's recheck repeats that."""
    events = model.list_events(board, run)
    if (event := _find_event(run, events)) is None or event.data["base"] != run.base:
        return True
    return any(
        e.kind == model.RECHECK_KIND and e.actor == OPERATOR and e.seq > event.seq for e in events
    )


def load(board: Board, run: Run) -> Evidence | None:
    """Return the evidence on the run's head, if that has been measured."""
    return from_events(run, model.list_events(board, run))


def from_events(run: Run, events: Sequence[Event]) -> Evidence | None:
    """Do as `load` does, from the run's events."""
    if (event := _find_event(run, events)) is None:
        return None
    data, texts = event.data, event.texts
    findings = [
        Finding(**each, text=texts.get(f"held{number}", "Its text was redacted."))
        for number, each in enumerate(data["findings"])
    ]
    counts = Counts(**{name: data[name] for name in Counts.__dataclass_fields__})
    return Evidence(counts, texts.get("summary", "").splitlines(), findings, texts.get("edits", ""))


def list_keys(board: Board, run: Run) -> list[str]:
    """Return the keys of the findings on the run's head."""
    evidence = load(board, run)
    return [finding.key for finding in evidence.findings] if evidence else []


def list_holding(board: Board, run: Run) -> list[Finding]:
    """Return the findings on a passed head that nobody who may has passed.

    An approval passes only those that were known when it was given, unless it overrides the gates.
    """
    evidence, plan = load(board, run), run.plan
    if not (evidence and evidence.findings):
        return []
    accepted = set()
    if run.approved == run.head:
        for event in model.list_events(board, run):
            accepted.update(event.data.get(ACCEPTED_FINDINGS, ()))
            if event.kind == model.OVERRIDE_KIND and event.data["commit"] == run.head:
                return []
    is_reviewed = plan.test_changes == "reviewer" and plan.reviewers
    return [
        finding
        for finding in evidence.findings
        if finding.key not in accepted
        if not is_reviewed or finding.kind == FLAKY or finding.is_from_queue
    ]


def name_reason(findings: Sequence[Finding]) -> str | None:
    """Return the reason of a run that these findings hold, if there are any."""
    kinds = {finding.kind for finding in findings}
    return TESTS_CHANGED if kinds - {FLAKY} else next(iter(kinds), None)
