"""Handoffs: the named results that tasks leave for those that depend on them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from treadle.board.model import Board
from treadle.store import journal
from treadle.store.database import placeholders

if TYPE_CHECKING:
    from treadle.board.history import TaskHistoryEntry


def latest(board: Board, nums: list[int]) -> list[TaskHistoryEntry]:
    """Return the latest handoff of each name on these tasks."""
    clause = f"task IN {placeholders(nums)} AND kind IN ('task.handoff', 'task.import')"
    events = journal.select(board.db, board.project, clause, *nums) if nums else []
    if not events:
        return []
    from treadle.board import history  # slow to load, and most claims need none of it

    events.sort(key=lambda event: event.seq)
    handoffs = [entry for entry in history.from_events(events) if entry.action == "handoff"]
    handoffs.sort(key=lambda entry: entry.at)
    return list({(entry.task, entry.handoff): entry for entry in handoffs}.values())
