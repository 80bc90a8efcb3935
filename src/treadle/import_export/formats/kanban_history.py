"""A task's history as the kanban tool would write it, for exports and for its toolset."""

from collections.abc import Container, Iterator

from treadle.board.history import TaskHistoryEntry
from treadle.privacy import credentials
from treadle.util.text import iso_timestamp

KanbanHistoryItem = dict[str, object]


def _actions(step: TaskHistoryEntry, active: Container[str]) -> Iterator[KanbanHistoryItem]:
    holder, former = step.assignee, step.former
    is_forced = step.forced or bool(step.why and former not in (None, step.by))
    if step.action == "unassign":
        holder, former = None, former or holder
    if step.action == "create":
        yield {"action": "create", "to": step.after}
    elif step.after:
        if is_forced and former and (step.before in active or step.after in active):
            yield {"action": "force-assign", "assignee": step.by, "forced": True}
            holder, former = (None if holder == step.by else holder), (None if holder else step.by)
        is_forced = False
        yield {"action": "move", "from": step.before, "to": step.after}
    is_takeover = holder and (is_forced or (step.why and holder != step.by))
    if step.action == "force-assign" or is_takeover:
        yield {"action": "force-assign", "assignee": holder, "forced": True}
    elif holder:
        yield {"action": "assign", "assignee": holder}
    elif former or step.action == "unassign":
        yield {"action": "unassign", "assignee": former, "forced": is_forced}


def to_entries(step: TaskHistoryEntry, active: Container[str]) -> list[KanbanHistoryItem]:
    """Convert one step of ours to that tool's history entries, of which it makes up to three.

    `active` are the statuses with that flag.
    """
    start = {"at": step.at and iso_timestamp(step.at), "action": None, "by": step.by}
    found = [start | action for action in _actions(step, active)]
    if found:
        found[0]["reason"] = step.why and credentials.mask(step.why)
    return [{key: value for key, value in item.items() if value} for item in found]
