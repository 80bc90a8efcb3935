"""A task that was reopened is closed again only by a merge that is news since then."""

from treadle.board.model import Board, Task
from treadle.horizon.evidence import Proof
from treadle.store import journal
from treadle.store.journal import Event


def _links(events: list[Event]) -> set[object]:
    return {event.data["set"].get(name) for event in events for name in ("pr", "branch")}


def rests_on_old_evidence(board: Board, task: Task, merges: list[tuple[Task, Proof]]) -> bool:
    """`merges` are its own and its deliverables'."""
    events, workflow = journal.about(board.db, board.project, task.num), board.workflow
    ends = [*workflow.terminal, workflow.on_merge]
    reopening = next((event for event in events[::-1] if event.data.get("from") in ends), None)
    if reopening is None:
        return False
    used = {commit for event in events for commit in event.data.get("evidence", [])}

    def is_new(merged: Task, proof: Proof) -> bool:
        # Git counts whole seconds. Within the same one, only a recorded closing tells old from new.
        if proof.authored + bool(used) > reopening.at // 1000:
            return True
        earlier = journal.select(
            board.db, board.project, "task = ? AND seq < ?", merged.num, reopening.seq
        )
        return bool({merged.pr, merged.branch} - {None} - _links(earlier))

    return not any(is_new(merged, proof) for merged, proof in merges if proof.commit not in used)
