"""A task's past, read from its journal events."""

from treadle.board.model import Board
from treadle.store import journal
from treadle.store.database import marks
from treadle.store.journal import Event


def notes(events: list[Event]) -> list[Event]:
    """Notes left on their own, or with a release or a request."""
    return [event for event in events if "note" in event.texts and "handoff" not in event.texts]


def handoffs(board: Board, nums: list[int]) -> list[Event]:
    """The latest handoff of each name on these tasks."""
    clause = f"task IN {marks(nums)} AND kind = 'task.handoff'"
    events = journal.select(board.db, board.project, clause, *nums) if nums else []
    events.sort(key=lambda event: event.seq)
    return list({(event.task, event.texts.get("handoff")): event for event in events}.values())


def status_changes(board: Board, since: int) -> list[Event]:
    """The latest change of status of each task that has had one since then, newest first."""
    latest: dict[int | None, Event] = {}
    before = 2**62
    while page := journal.select(
        board.db, board.project, "seq < ? ORDER BY seq DESC LIMIT 500", before
    ):
        for event in page:
            if event.at >= since and "from" in event.data:
                latest.setdefault(event.task, event)
        if page[-1].at < since:
            break
        before = page[-1].seq
    return list(latest.values())
