"""A task's past as the kanban tool would have written it, for its folders and for its tools."""

from collections.abc import Container, Iterator

from treadle.board.history import Step
from treadle.privacy import credentials
from treadle.text import timestamp

Item = dict[str, object]


def _actions(step: Step, active: Container[str]) -> Iterator[Item]:
    holder, former = step.assignee, step.former
    is_taken = step.forced or bool(step.why and former not in (None, step.by))
    if step.action == "unassign":
        holder, former = None, former or holder
    if step.action == "create":
        yield {"action": "create", "to": step.after}
    elif step.after:
        if is_taken and former and (step.before in active or step.after in active):
            yield {"action": "force-assign", "assignee": step.by, "forced": True}
            holder, former = (None if holder == step.by else holder), (None if holder else step.by)
        is_taken = False
        yield {"action": "move", "from": step.before, "to": step.after}
    if step.action == "force-assign" or (holder and (is_taken or (step.why and holder != step.by))):
        yield {"action": "force-assign", "assignee": holder, "forced": True}
    elif holder:
        yield {"action": "assign", "assignee": holder}
    elif former or step.action == "unassign":
        yield {"action": "unassign", "assignee": former, "forced": is_taken}


def items(step: Step, active: Container[str]) -> list[Item]:
    """One revision of ours is up to three there. `active` are the statuses with that flag."""
    start = {"at": step.at and timestamp(step.at), "action": None, "by": step.by}
    found = [start | action for action in _actions(step, active)]
    if found:
        found[0]["reason"] = step.why and credentials.mask(step.why)
    return [{key: value for key, value in item.items() if value} for item in found]
