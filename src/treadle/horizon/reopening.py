"""A task that was reopened is closed again only by a merge that is news since then."""

from treadle.board.model import Board, Task
from treadle.horizon.evidence import MergeStatus
from treadle.store import journal
from treadle.store.journal import Event


def _links_set_by(events: list[Event]) -> set[object]:
    return {event.data["set"].get(name) for event in events for name in ("pr", "branch")}


def _has_only_old_merges(board: Board, task: Task, merges: list[tuple[Task, MergeStatus]]) -> bool:
    """Return whether a task was reopened, and none of its merges is new since then.

    Only a new merge closes it again. `merges` are its own and its deliverables'.
    """
    events, workflow = journal.task_events(board.db, board.project, task.num), board.workflow
    ends = [*workflow.terminal, workflow.on_merge]
    reopening = next((event for event in events[::-1] if event.data.get("from") in ends), None)
    if reopening is None:
        return False
    used = {commit for event in events for commit in event.data.get("evidence", [])}

    def is_new(merged: Task, status: MergeStatus) -> bool:
        # Git counts whole seconds. Within the same one, only a recorded closing tells old from new.
        if status.authored + bool(used) > reopening.at // 1000:
            return True
        earlier = journal.select(
            board.db, board.project, "task = ? AND seq < ?", merged.num, reopening.seq
        )
        return bool({merged.pr, merged.branch} - {None} - _links_set_by(earlier))

    return not any(is_new(merged, status) for merged, status in merges if status.commit not in used)
