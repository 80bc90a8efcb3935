"""Compare a track's declared status with the one derived from its deliverables."""

from dataclasses import dataclass

from treadle.board.model import Board, Task, task_id
from treadle.horizon import reconciling
from treadle.horizon.deliverables import BLOCKED, DONE, IN_PROGRESS, has_started
from treadle.horizon.merge_check import MERGED, OPEN, REVERTED
from treadle.horizon.reconciling import REOPENED, Evidence, ReconcileFinding
from treadle.horizon.track_tree import Forest, is_merged_or_closed
from treadle.util.text import abbreviate_list

QUEUED = "queued"


@dataclass(frozen=True)
class Drift:
    """A track whose declared status differs from its derived one."""

    track: Task
    declared: str
    derived: str
    detail: str


def _declared_status(board: Board, track: Task) -> str:
    if is_merged_or_closed(board, track):
        return DONE
    return QUEUED if board.workflow.is_unstarted(track.status) else IN_PROGRESS


def _derived_status(
    forest: Forest, track: Task, findings: dict[int, ReconcileFinding]
) -> tuple[str, str]:
    """Return the status that the deliverables and git imply, and an explanation."""
    board, deliverables = forest.board, forest.deliverables(track)
    outcome = findings[track.num].outcome if findings else None
    unfinished = [task.id for task in deliverables if not is_merged_or_closed(board, task)]
    if outcome == MERGED and not (is_merged_or_closed(board, track) and unfinished):
        return DONE, f"It is merged: `treadle horizon reconcile {track.id} --apply` closes it."
    if outcome in (reconciling.BLOCKED, reconciling.HELD, reconciling.GATE_OWED):
        return BLOCKED if track.is_blocked() else IN_PROGRESS, findings[track.num].detail
    for finding in reversed(findings.values()):
        is_unmerged = finding.outcome in (OPEN, REVERTED) and is_merged_or_closed(
            board, finding.task
        )
        if is_unmerged or finding.outcome == REVERTED:
            return IN_PROGRESS, f"{finding.task.id} is {finding.task.status}. {finding.detail}"
    if (
        not unfinished
        and outcome not in (OPEN, REOPENED)
        and (deliverables or is_merged_or_closed(board, track))
    ):
        return DONE, f"All is done, though not proven merged: `treadle horizon close {track.id}`."
    if track.is_blocked():
        blockers = [*map(task_id, track.blockers), *track.questions]
        return BLOCKED, f"It waits for {abbreviate_list(blockers)}."
    started = [
        p.id
        for p in deliverables
        if has_started(board, p) or (p.num in findings and findings[p.num].merges)
    ]
    if started or track.holder or track.pr or track.branch:
        rest = f" Not done: {abbreviate_list(unfinished)}." if unfinished else ""
        return IN_PROGRESS, f"Work has begun on {abbreviate_list(started or [track.id])}.{rest}"
    return QUEUED, f"Nobody has begun {abbreviate_list(unfinished or [track.id])}."


def find_drifted(board: Board, tracks: list[Task], *, check_closed: bool) -> list[Drift]:
    """Return the tracks that have drifted.

    Git and the forge are asked about open tracks, and about closed ones only with `check_closed`.
    """
    forest, drifted = Forest(board, tracks), []
    tracks = [track for track in tracks if not forest.is_cancelled(track)]
    checked = [track for track in tracks if check_closed or not board.is_closed(track)]
    evidence = Evidence(board, checked)
    for track in tracks:
        findings = reconciling.evaluate_track(forest, track, evidence) if track in checked else {}
        reconciling.mark_blocked_findings(forest, findings)
        declared = _declared_status(board, track)
        (derived, detail) = _derived_status(forest, track, findings)
        if derived != declared and (declared, derived) != (QUEUED, BLOCKED):
            drifted.append(Drift(track, declared, derived, detail))
    return drifted
