"""Adding and changing tasks. A request is one revision, however many fields it changes."""

from collections.abc import Sequence

from treadle.board import changes, fields, limits, ownership, relations
from treadle.board.model import Board, Task
from treadle.errors import BadInput


class Edit:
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


def _set_fields(task: Task, edit: Edit, *, links: bool) -> None:
    """Set the edit's optional fields: either the links, or the others."""
    for field, value in edit.values.items():
        if field.is_link == links:
            setattr(task, field.name, field.normalize(value))


def _describe(board: Board, task: Task, edit: Edit) -> None:
    task.title = edit.title or task.title
    if edit.priority is not None:
        task.priority = edit.priority
    if edit.parent is not None:
        relations.set_parent(board, task, edit.parent)
    _set_fields(task, edit, links=False)
    task.labels = sorted({*task.labels, *edit.labels} - {*edit.remove_labels})
    if len(task.labels) > limits.LABELS:
        raise BadInput("too_many", f"A task can have at most {limits.LABELS} labels.", "Use fewer.")


def _link(board: Board, task: Task, edit: Edit) -> None:
    for reference in edit.remove_after:
        relations.remove_dependency(board, task, reference)
    for reference in edit.after:
        relations.add_dependency(board, task, reference)
    _set_fields(task, edit, links=True)


def add(board: Board, title: str, edit: Edit) -> Task:
    task = changes.create(board, title)
    _describe(board, task, edit)
    _link(board, task, edit)
    if task.status in board.workflow.active:
        ownership.give(board, task, board.actor)
    changes.save(board, task, "create", body=edit.body)
    return task


def update(board: Board, task: Task, edit: Edit, why: str | None) -> None:
    """Anyone may add links. While a task is worked on, its wording is its holder's."""
    if edit.is_empty():
        raise BadInput(
            "invalid_argument",
            "Nothing to change was given.",
            "Name a change; `treadle task --help` lists them.",
            "Give status, assignee, title or another field to change.",
        )
    _describe(board, task, edit)
    edited = task.state() != task.stored or edit.body is not None
    if edited and board.workflow.is_in_hand(task.status):
        ownership.require_consent(board, task, why)
    _link(board, task, edit)
    if edit.status is not None:
        ownership.move(board, task, edit.status, why)
    if edit.assignee is not None:
        ownership.assign(board, task, edit.assignee or None, why)

    if edit.status is not None:
        action = "move"
    elif task.holder is not task.stored_holder:
        action = "assign" if task.holder else "unassign"
    else:
        action = "edit" if edited else "link"
    changes.save(board, task, action, body=edit.body, why=why)


def note(board: Board, task: Task, text: str, handoff: str | None) -> None:
    """Anyone may leave a note. A handoff replaces its namesake, so the holder writes it."""
    if handoff is not None:
        ownership.require_consent(board, task, None)
    changes.save(board, task, "handoff" if handoff else "note", note=text, handoff=handoff)
