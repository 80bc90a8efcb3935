"""Adding, finding and changing tasks."""

from typing import Annotated, Literal

from treadle.agents.actors import OPERATOR, RUN
from treadle.board import (
    aliases,
    changes,
    editing,
    fields,
    hand_ins,
    handoffs,
    ownership,
    relations,
)
from treadle.board.editing import TaskEdit
from treadle.board.listing import TaskFilter
from treadle.board.model import Board
from treadle.errors import Refused
from treadle.operations.approvals import request_responses
from treadle.operations.core import arguments as a
from treadle.operations.core import responses
from treadle.operations.core.declare import Arguments, operation
from treadle.operations.tasks import hand_in_responses
from treadle.operations.tasks.reservations import refresh_reservation_cache
from treadle.projects import backlog_links
from treadle.store import journal
from treadle.util.text import normalize_newlines


class TaskDetail(responses.TaskResponse):
    """The result of `task_show`: a task with its body, relations and history."""

    aliases: list[str]
    body: str
    next_statuses: list[str]
    children: list[str]
    dependents: list[str]
    handoffs: list[responses.HandoffResponse]
    questions: list[request_responses.OperatorRequestResponse]
    notes: list[responses.NoteResponse]
    history: list[responses.ChangeResponse]
    hand_in: hand_in_responses.HandInResponse | None


def resolve_source(board: Board, folder: str, arguments: Arguments) -> Arguments:
    """Return the `source` argument in its resolved form."""
    source = arguments["source"]
    return {
        "source": source and backlog_links.resolve(board.db, board.context, board.location, source)
    }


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
    criteria: a.Criteria = (),
    checks: a.Checks = (),
    hidden_checks: a.HiddenChecks = (),
    key: a.Key = None,
) -> responses.TaskResponse:
    """Add a task to the shared board."""
    edit = TaskEdit(
        body=body,
        after=after,
        parent=parent,
        priority=priority,
        labels=labels,
        source=source,
        criteria=criteria,
        checks=checks,
        hidden_checks=hidden_checks,
    )
    return responses.task_response(board, editing.add(board, title, edit))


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
) -> responses.Page[responses.TaskResponse]:
    """List or search open tasks."""
    task_filter = TaskFilter(board)
    for narrow, value in (
        (task_filter.status, status),
        (task_filter.assignee, assignee),
        (task_filter.label, label),
        (task_filter.matching, search),
    ):
        if value is not None:
            narrow(value)
    if ready:
        tasks, total = task_filter.ready(limit, offset), task_filter.count_ready()
    else:
        tasks, total = task_filter.page(limit, offset, closed=all or status is not None)
    return {"items": responses.task_responses(board, tasks), "total": total}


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

    target = board.get(task)
    events = journal.task_events(board.db, board.project, target.num)
    entries, hand_in = history.from_events(events), hand_ins.find(events, board.workflow)

    def window(name: str) -> slice:
        return slice(None) if part is None else slice(offset, None if part == name else 0)

    latest_handoffs = handoffs.latest(board, [*target.after, target.num])
    return {
        **responses.task_response(board, target),
        "aliases": aliases.for_task(board.db, board.project, target.num),
        "body": responses.mask(board.body(target))[window("body")],
        "next_statuses": board.workflow.next_statuses(target.status),
        "children": responses.task_ids(relations.children(board, target)),
        "dependents": responses.task_ids(relations.dependents(board, target)),
        "handoffs": [
            responses.handoff_response(entry) for entry in latest_handoffs[window("handoffs")]
        ],
        "questions": request_responses.task_questions(board, target) if part is None else [],
        "notes": [
            responses.note_response(entry) for entry in history.notes(entries)[window("notes")]
        ],
        "history": [responses.change_response(entry) for entry in entries[window("history")]],
        "hand_in": hand_in_responses.build(hand_in, target) if part is None else None,
    }


def _keep_masked_original(name: str, text: str, stored: str) -> str:
    """Return the text to store, so that a mask never overwrites the value that it hides.

    Text that is sent back exactly as it was shown leaves the stored text as it is.
    """
    from treadle.privacy.findings import MARKER  # most task commands edit no text

    if MARKER not in text or (shown := responses.mask(stored)) == stored:
        return text
    if normalize_newlines(text).strip() == normalize_newlines(shown).strip():
        return stored
    raise Refused(
        "withheld_text",
        f"The {name} holds {MARKER}, which would be saved over the value that it stands for.",
        "To drop the value, write something else there, such as <key>. To keep it, add a note.",
    )


def _prepare_update(board: Board, folder: str, arguments: Arguments) -> Arguments:
    if arguments["status"]:
        from treadle.operations.tasks import work_lookup

        task = board.get(arguments["task"])
        work_lookup.before_move(board, task, arguments["status"], arguments["branch"])
    return resolve_source(board, folder, arguments)


@operation("write", "treadle", prepare=_prepare_update, after=refresh_reservation_cache)
def task_update(
    board: Board,
    task: a.TaskId,
    *,
    status: Annotated[str | None, a.NAME] = None,
    assignee: Annotated[str | None, a.NAME_OR_BLANK] = None,
    title: Annotated[str | None, a.TITLE] = None,
    body: Annotated[str | None, a.BODY] = None,
    priority: a.Priority = None,
    parent: Annotated[str | None, a.NAME_OR_BLANK] = None,
    labels: a.Labels = (),
    remove_labels: a.ExistingLabels = (),
    after: a.TaskIds = (),
    remove_after: a.TaskIds = (),
    source: a.Source = None,
    pr: Annotated[int | None, a.Between(0, 2**31)] = None,
    branch: a.Branch = None,
    criteria: a.Criteria = (),
    checks: a.Checks = (),
    hidden_checks: a.HiddenChecks = (),
    expected_rev: a.Revision = None,
    force: bool = False,
    reason: a.Reason = None,
    key: a.Key = None,
) -> responses.TaskResponse:
    """Move, assign, edit or link a task. labels and after are added; "" clears a field."""
    why = ownership.force_reason(force, reason)
    target = board.get(task)
    changes.check_revision(target, expected_rev)
    edit = TaskEdit(
        status=status,
        assignee=assignee,
        title=title and _keep_masked_original("title", title, target.title),
        body=body and _keep_masked_original("body", body, board.body(target)),
        priority=priority,
        parent=parent,
        labels=labels,
        remove_labels=remove_labels,
        after=after,
        remove_after=remove_after,
        source=source,
        pr=pr,
        branch=branch,
        criteria=criteria,
        checks=checks,
        hidden_checks=hidden_checks,
    )
    was_held = target.is_held_by(board.actor)
    editing.update(board, target, edit, why)
    warnings = [*map(responses.mask, board.work_warnings)]
    is_taken = status and assignee is None and target.is_held_by(board.actor) and not was_held
    if is_taken and board.actor.id == OPERATOR:
        release = f"`treadle release {target.id} --let-go`"
        warnings.append(f"You now hold it, so no agent can take it. To free it, run {release}.")
    response = responses.task_response(board, target)
    return {**response, "warnings": warnings} if warnings else response


@operation("write", "treadle", adds_only=True)
def task_note(
    board: Board,
    task: a.TaskId,
    text: Annotated[str, a.NOTE],
    *,
    handoff: Annotated[
        str | None, a.SharedText(fields.MAX_HANDOFF_NAME), "a name: pass the text on to later tasks"
    ] = None,
    expected_rev: a.Revision = None,
    key: a.Key = None,
) -> responses.TaskResponse:
    """Leave a note on any task."""
    target = board.get(task)
    changes.check_revision(target, expected_rev)
    editing.add_note(board, target, text, handoff)
    response = responses.task_response(board, target)
    if board.actor.id == OPERATOR and target.holder and target.holder.kind == RUN and not handoff:
        from treadle.runs import model  # most notes concern no run

        for run in model.list_open(board, "task = ?", target.num):
            if run.plan.lane is None or (run.state == model.PASSED and run.step is None):
                hint = f"To reach one, run `treadle task revise {target.id} TEXT`."
                response["warnings"] = [f"No agent is at work in {run.id}. {hint}"]
    return response
