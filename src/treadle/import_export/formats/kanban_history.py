"""A task's history as pi-minimal-kanban would write it, for exports and the kanban toolset."""

from collections.abc import Container, Iterator

from treadle.board.history import TaskHistoryEntry
from treadle.privacy import credentials
from treadle.util.text import iso_timestamp

KanbanHistoryItem = dict[str, object]


def _actions(entry: TaskHistoryEntry, active: Container[str]) -> Iterator[KanbanHistoryItem]:
    holder, former = entry.assignee, entry.former
    is_forced = entry.forced or bool(entry.why and former not in (None, entry.by))
    if entry.action == "unassign":
        holder, former = None, former or holder
    if entry.action == "create":
        yield {"action": "create", "to": entry.after}
    elif entry.after:
        if is_forced and former and (entry.before in active or entry.after in active):
            yield {"action": "force-assign", "assignee": entry.by, "forced": True}
            holder, former = (
                (None if holder == entry.by else holder),
                (None if holder else entry.by),
            )
        is_forced = False
        yield {"action": "move", "from": entry.before, "to": entry.after}
    is_takeover = holder and (is_forced or (entry.why and holder != entry.by))
    if entry.action == "force-assign" or is_takeover:
        yield {"action": "force-assign", "assignee": holder, "forced": True}
    elif holder:
        yield {"action": "assign", "assignee": holder}
    elif former or entry.action == "unassign":
        yield {"action": "unassign", "assignee": former, "forced": is_forced}


def to_history_items(entry: TaskHistoryEntry, active: Container[str]) -> list[KanbanHistoryItem]:
    """Convert one history entry to at most three of pi-minimal-kanban's history items.

    `active` holds the statuses that the workflow flags as active.
    """
    base = {"at": entry.at and iso_timestamp(entry.at), "action": None, "by": entry.by}
    items = [base | action for action in _actions(entry, active)]
    if items:
        items[0]["reason"] = entry.why and credentials.mask(entry.why)
    return [{key: value for key, value in item.items() if value} for item in items]
