"""Adding and editing tasks. One request makes one revision, however much it changes."""

from collections.abc import Sequence

from treadle.agents.actors import OPERATOR
from treadle.board import changes, fields, hand_ins, ownership, relations, review
from treadle.board.model import Board, Task
from treadle.errors import BadInput, Refused


class TaskEdit:
    """The changes that one request makes to a task.

    `values` are those of `fields.FIELDS`, by name. None, or a list with no items, leaves a field
    as it is. An empty text (or 0 for a number) clears it.
    """

    def __init__(
        self,
        *,
        title: str | None = None,
        body: str | None = None,
        priority: int | None = None,
        parent: str | None = None,
        labels: Sequence[str] = (),
        remove_labels: Sequence[str] = (),
        after: Sequence[str] = (),
        remove_after: Sequence[str] = (),
        status: str | None = None,
        assignee: str | None = None,
        **values: str | int | Sequence[str] | None,
    ) -> None:
        self.title, self.body, self.priority, self.parent = title, body, priority, parent
        self.labels, self.remove_labels = labels, remove_labels
        self.after, self.remove_after = after, remove_after
        self.status, self.assignee = status, assignee
        by_field = {fields.BY_NAME[name]: value for name, value in values.items()}
        self.values = {field: value for field, value in by_field.items() if _is_given(value)}

    def is_empty(self) -> bool:
        """Return whether it asks for no change."""
        return not any(map(_is_given, vars(self).values()))


def _is_given(value: object) -> bool:
    return value not in (None, (), [], {})


def _set_fields(task: Task, edit: TaskEdit, *, links: bool) -> None:
    """Set the edit's optional fields: either the links, or the others."""
    for field, value in edit.values.items():
        if field.is_link == links:
            setattr(task, field.name, field.normalize(value))


def _apply_details(board: Board, task: Task, edit: TaskEdit) -> None:
    # Also if nothing would change, or the answer would confirm a guess at a hidden check.
    if board.actor.id != OPERATOR and any(field in edit.values for field in fields.COMMANDS):
        raise Refused(
            "operator_only",
            "Only the operator can set or clear a task's checks, which are run as commands.",
            "Leave them out, and propose the command in a note on the task.",
        )
    task.title = edit.title or task.title
    if edit.priority is not None:
        task.priority = edit.priority
    if edit.parent is not None:
        relations.set_parent(board, task, edit.parent)
    _set_fields(task, edit, links=False)
    task.labels = sorted({*task.labels, *edit.labels} - {*edit.remove_labels})
    if len(task.labels) > fields.MAX_LABELS:
        raise BadInput(
            "too_many", f"A task can have at most {fields.MAX_LABELS} labels.", "Use fewer."
        )


def _apply_links(board: Board, task: Task, edit: TaskEdit) -> None:
    for reference in edit.remove_after:
        relations.remove_dependency(board, task, reference)
    for reference in edit.after:
        relations.add_dependency(board, task, reference)
    _set_fields(task, edit, links=True)


def add(board: Board, title: str, edit: TaskEdit) -> Task:
    """Create and save a task. If it starts in an active status, the caller holds it."""
    task = changes.new_task(board, title)
    _apply_details(board, task, edit)
    _apply_links(board, task, edit)
    if task.status in board.workflow.active:
        ownership.set_holder(board, task, board.actor)
    changes.save(board, task, "create", body=edit.body)
    return task


def _move(board: Board, task: Task, status: str, why: str | None) -> None:
    """Move a task. When the operator moves one from review back to work, its author gets it."""
    is_return = board.actor.id == OPERATOR and board.workflow.is_in_progress(status)
    hand_in = hand_ins.latest(board, task.num) if is_return else None
    if not (hand_in and hand_in.is_waiting(task) and hand_in.author != OPERATOR):
        ownership.move(board, task, status, why)
        return
    ownership.check_move(board, task, status)
    review.require_not_claimed(board, task, hand_in, why)
    review.return_to_author(board, task, hand_in, status)


def update(board: Board, task: Task, edit: TaskEdit, why: str | None) -> None:
    """Apply an edit, and save it as one revision.

    Anyone may add links. While a task is worked on, only its holder may reword it without force.
    """
    if edit.is_empty():
        raise BadInput(
            "invalid_argument",
            "Nothing to change was given.",
            "Name a change; `treadle task --help` lists them.",
            "Give status, assignee, title or another field to change.",
        )
    _apply_details(board, task, edit)
    edited = task.state() != task.stored or edit.body is not None
    if edited and board.workflow.is_protected(task.status):
        ownership.require_no_other_holder(board, task, why)
    _apply_links(board, task, edit)
    if edit.status is not None:
        _move(board, task, edit.status, why)
    if edit.assignee is not None:
        ownership.assign(board, task, edit.assignee or None, why)

    if edit.status is not None:
        action = "move"
    elif task.holder is not task.stored_holder:
        action = "assign" if task.holder else "unassign"
    else:
        action = "edit" if edited else "link"
    if board.workflow.enters_review(str(task.stored["status"]), task.status):
        review.save_hand_in(board, task, action, body=edit.body, why=why)
    else:
        changes.save(board, task, action, body=edit.body, why=why)


def add_note(board: Board, task: Task, text: str, handoff: str | None) -> None:
    """Add a note or a handoff to a task.

    Anyone may add a note. A handoff replaces the one of the same name, so only the holder may.
    """
    if handoff is not None:
        ownership.require_no_other_holder(board, task, None)
    changes.save(board, task, "handoff" if handoff else "note", note=text, handoff=handoff)
