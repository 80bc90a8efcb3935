"""The response type for a run's evidence, and the function that builds it."""

from typing import TypedDict

from treadle.board.model import Board
from treadle.operations.core import responses
from treadle.runs.evidence import model as evidence
from treadle.runs.model import Run


class EvidenceFinding(TypedDict):
    """A reason to doubt a check's pass. `kind` is `removed`, `skipped`, `fails` or `flaky`."""

    kind: str
    check: str
    text: str


class EvidenceResponse(TypedDict):
    """What a change does to the tests. A number is None where no runner's report gives it."""

    summary: list[str]
    findings: list[EvidenceFinding]
    edits: str
    added: int | None
    removed: int | None
    skipped: int | None
    failing_on_base: int | None
    untested: bool
    check_runs: int
    base_runs: int


def build_evidence(board: Board, run: Run) -> EvidenceResponse | None:
    """Build the evidence on the run's head, if that has been measured."""
    if (measured := evidence.load(board, run)) is None:
        return None
    counts = measured.counts
    return {
        "summary": [*map(responses.mask, measured.summary)],
        "findings": [
            {"kind": each.kind, "check": each.check, "text": responses.mask(each.text)}
            for each in measured.findings
        ],
        "edits": responses.mask(measured.edits),
        "added": counts.added,
        "removed": counts.removed,
        "skipped": counts.skipped,
        "failing_on_base": counts.failing_on_base,
        "untested": counts.is_untested,
        "check_runs": counts.check_runs,
        "base_runs": counts.base_runs,
    }
