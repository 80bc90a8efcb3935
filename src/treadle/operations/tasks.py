"""Adding, finding and changing tasks."""

from typing import Annotated, Literal

from treadle.board import aliases, changes, editing, handoffs, limits, ownership, relations
from treadle.board.editing import Edit
from treadle.board.listing import Filter
from treadle.board.model import Board
from treadle.errors import Refused
from treadle.operations import arguments as a
from treadle.operations import petition_shapes, shapes
from treadle.operations.declare import Arguments, operation
from treadle.operations.reservations import after_claim
from treadle.projects import sources
from treadle.text import with_lf


class TaskDetail(shapes.Task):
    aliases: list[str]
    body: str
    next_statuses: list[str]
    children: list[str]
    dependents: list[str]
    handoffs: list[shapes.Handoff]
    questions: list[petition_shapes.Petition]
    notes: list[shapes.Note]
    history: list[shapes.Change]


def resolve_source(board: Board, folder: str, arguments: Arguments) -> Arguments:
    source = arguments["source"]
    return {"source": source and sources.resolve(board.db, board.context, board.place, source)}


@operation("write", "treadle", prepare=resolve_source, adds_only=True)
def task_add(
    board: Board,
    title: Annotated[str, a.TITLE],
    *,
    body: Annotated[str | None, a.BODY] = None,
    after: Annotated[a.TaskIds, "tasks that must be done first"] = (),
    parent: Annotated[str | None, a.NAME] = None,
    priority: a.Priority = None,
    labels: a.Labels = (),
    source: a.Source = None,
    key: a.Key = None,
) -> shapes.Task:
    """Add a task to the shared board."""
    edit = Edit(
        body=body, after=after, parent=parent, priority=priority, labels=labels, source=source
    )
    return shapes.task(board, editing.add(board, title, edit))


@operation("read", "treadle")
def task_list(
    board: Board,
    *,
    ready: Annotated[bool, "only those free to claim"] = False,
    status: Annotated[str | None, a.NAME] = None,
    assignee: Annotated[str | None, a.NAME] = None,
    label: Annotated[str | None, a.NAME] = None,
    search: Annotated[str | None, a.Text(200)] = None,
    all: Annotated[bool, "closed ones too"] = False,
    limit: a.Limit = 50,
    offset: a.Offset = 0,
) -> shapes.Page[shapes.Task]:
    """List or search open tasks."""
    wanted = Filter(board)
    for narrow, value in (
        (wanted.status, status),
        (wanted.assignee, assignee),
        (wanted.label, label),
        (wanted.words, search),
    ):
        if value is not None:
            narrow(value)
    if ready:
        found, total = wanted.ready(limit, offset), wanted.count_ready()
    else:
        found, total = wanted.page(limit, offset, closed=all or status is not None)
    return {"items": shapes.tasks(board, found), "total": total}


@operation("read", "treadle")
def task_show(
    board: Board,
    task: a.TaskId,
    *,
    part: Annotated[
        Literal["body", "handoffs", "notes", "history"] | None, "only this part, from offset"
    ] = None,
    offset: a.Offset = 0,
) -> TaskDetail:
    """Read a task: its body, notes and history, and the handoffs of the tasks before it."""
    from treadle.board import history  # slow to load

    found = board.get(task)
    past = history.past(board, found.num)

    def window(name: str) -> slice:
        return slice(None) if part is None else slice(offset, None if part == name else 0)

    handed_on = handoffs.latest(board, [*found.after, found.num])
    return {
        **shapes.task(board, found),
        "aliases": aliases.of(board.db, board.project, found.num),
        "body": shapes.masked(board.body(found))[window("body")],
        "next_statuses": board.workflow.exits(found.status),
        "children": shapes.ids(relations.children(board, found)),
        "dependents": shapes.ids(relations.dependents(board, found)),
        "handoffs": [shapes.handoff(step) for step in handed_on[window("handoffs")]],
        "questions": petition_shapes.about(board, found) if part is None else [],
        "notes": [shapes.note(step) for step in history.notes(past)[window("notes")]],
        "history": [shapes.change(step) for step in past[window("history")]],
    }


def _unless_withheld(name: str, text: str, stored: str) -> str:
    """The text to store. One that was sent back as it was shown leaves the stored one as it is."""
    from treadle.privacy.findings import MARKER

    if MARKER not in text or (shown := shapes.masked(stored)) == stored:
        return text
    if with_lf(text).strip() == with_lf(shown).strip():
        return stored
    raise Refused(
        "withheld_text",
        f"The {name} holds {MARKER}, which would be saved over the value that it stands for.",
        "To drop the value, write something else there, such as <key>. To keep it, add a note.",
    )


@operation("write", "treadle", prepare=resolve_source, after=after_claim)
def task_update(
    board: Board,
    task: a.TaskId,
    *,
    status: Annotated[str | None, a.NAME] = None,
    assignee: Annotated[str | None, a.NAME_OR_NONE] = None,
    title: Annotated[str | None, a.TITLE] = None,
    body: Annotated[str | None, a.BODY] = None,
    priority: a.Priority = None,
    parent: Annotated[str | None, a.NAME_OR_NONE] = None,
    labels: a.Labels = (),
    remove_labels: a.OldLabels = (),
    after: a.TaskIds = (),
    remove_after: a.TaskIds = (),
    source: a.Source = None,
    pr: Annotated[int | None, a.Between(0, 2**31)] = None,
    branch: Annotated[str | None, a.Shared(limits.BRANCH, blank=True)] = None,
    expected_rev: a.Revision = None,
    force: bool = False,
    reason: a.Reason = None,
    key: a.Key = None,
) -> shapes.Task:
    """Move, assign, edit or link a task. labels and after are added; "" clears a field."""
    why = ownership.override(force, reason)
    found = board.get(task)
    changes.check_revision(found, expected_rev)
    edit = Edit(
        status=status,
        assignee=assignee,
        title=title and _unless_withheld("title", title, found.title),
        body=body and _unless_withheld("body", body, board.body(found)),
        priority=priority,
        parent=parent,
        labels=labels,
        remove_labels=remove_labels,
        after=after,
        remove_after=remove_after,
        source=source,
        pr=pr,
        branch=branch,
    )
    editing.update(board, found, edit, why)
    return shapes.task(board, found)


@operation("write", "treadle", adds_only=True)
def task_note(
    board: Board,
    task: a.TaskId,
    text: Annotated[str, a.NOTE],
    *,
    handoff: Annotated[
        str | None, a.Shared(limits.HANDOFF_NAME), "a name: pass the text on to later tasks"
    ] = None,
    expected_rev: a.Revision = None,
    key: a.Key = None,
) -> shapes.Task:
    """Leave a note on any task."""
    found = board.get(task)
    changes.check_revision(found, expected_rev)
    editing.note(board, found, text, handoff)
    return shapes.task(board, found)
