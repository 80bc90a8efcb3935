"""Everything in a project that waits for the operator, gathered in one list."""

from collections.abc import Iterator, Sequence

from treadle.agents import rotations
from treadle.approvals import access, operator_requests, questions
from treadle.board import hand_ins
from treadle.board.listing import TaskFilter
from treadle.board.model import Board, Task
from treadle.mail import messages
from treadle.util.text import abbreviate_list, truncate

_MAX_NOTE_CHARS = 600
_TO_OPERATOR = (
    "FROM deliveries d JOIN messages m ON m.id = d.message"
    " WHERE d.project = ? AND d.actor = 'operator' AND is_read = 0 AND to_actor IS NOT NULL"
)


class WaitingItem:
    """One thing that waits for the operator. Running `command` deals with it."""

    def __init__(
        self,
        kind: str,
        id: str,
        at: int,
        by: str | None,
        text: str,
        command: str,
        options: Sequence[str] = (),
        blocks: Sequence[int] = (),
        edits: str = "",
    ) -> None:
        self.kind, self.id, self.at, self.by, self.text = kind, id, at, by, text
        self.command, self.options, self.blocks = command, list(options), list(blocks)
        self.edits = edits


def blocking_items(board: Board) -> Iterator[WaitingItem]:
    """Yield what keeps an agent waiting: access, effects, questions and rotations."""
    for host, state, event in access.list_hosts(board.db, board.project):
        if state == access.WAITING:
            text = f"Sessions of {host} want to work in {board.project}."
            yield WaitingItem(
                "access", host, event.at, event.handle, text, f"treadle access allow {host}"
            )
    requests = operator_requests.select(board, "state = 'open'")
    for request in sorted(requests, key=lambda request: request.kind):
        event, texts = request.event, request.event.texts
        facts = request.kind, request.id, event.at, event.handle
        if request.kind == operator_requests.EFFECT:
            why = f"\nWhy: {texts['why']}" if "why" in texts else ""
            text = f"{event.data['effect']} {texts['target']}{why}"
            yield WaitingItem(*facts, text, f"treadle approve {request.id}")
        else:
            command, options = f"treadle answer {request.id} TEXT", questions.options(request)
            yield WaitingItem(*facts, texts["question"], command, options, event.data["blocks"])
    yield from _rotations(board)


def _rotations(board: Board) -> Iterator[WaitingItem]:
    clause = "r.project = ? AND state = ? ORDER BY num"
    for found in rotations.select(board.db, clause, board.project, rotations.WAITING):
        text = f"Its successor has not started. First step: {found.handoff.steps[0][:200]}"
        command = f"treadle rotation start {found.id}"
        yield WaitingItem("rotation", found.id, found.event.at, found.event.handle, text, command)


def _mail(board: Board, limit: int) -> tuple[list[WaitingItem], int]:
    db = board.db
    ids = db.column(f"SELECT message {_TO_OPERATOR} ORDER BY number LIMIT ?", board.project, limit)
    items = [
        WaitingItem(
            "mail", m.id, m.event.at, m.event.handle, m.headline, f"treadle mail show {m.id}"
        )
        for m in messages.by_ids(db, ids)
    ]
    return items, db.value(f"SELECT COUNT(*) {_TO_OPERATOR}", board.project)


def _review_item(board: Board, task: Task) -> WaitingItem:
    hand_in = hand_ins.latest_open(board, task.num)
    if hand_in is None:
        command = f"treadle task show {task.id}"
        return WaitingItem("review", task.id, task.updated_at, None, task.title, command)
    lines, command = [task.title], f"treadle task accept {task.id}"
    if work := hand_in.work:
        lines.append(work.describe())
        command = f"treadle task diff {task.id}"
        if work.has_commits and work.uncommitted:
            lines.append(f"Left uncommitted: {abbreviate_list(work.uncommitted)}")
    elif not hand_in.is_recorded:
        lines.append("Its code was not recorded.")
        command = f"treadle task {'diff' if task.branch else 'show'} {task.id}"
    lines += filter(None, [truncate(hand_in.note or "", _MAX_NOTE_CHARS), hand_in.last_attempt])
    return WaitingItem("review", task.id, hand_in.at, hand_in.handle, "\n".join(lines), command)


def _reviews(board: Board, limit: int) -> tuple[list[WaitingItem], int]:
    """List the tasks in review that nobody holds but their author."""

    def is_waiting(task: Task) -> bool:
        hand_in = hand_ins.latest(board, task.num)
        is_authors = hand_in and (task.holder is None or hand_in.is_held_by_author(task))
        return bool(hand_in and is_authors and hand_in.is_waiting(task))

    status = hand_ins.review_status(board.workflow)
    free = TaskFilter(board).where("status = ? AND assignee IS NULL", status)
    if status == board.workflow.on_done:
        held = [*filter(is_waiting, board.held_tasks("status = ?", status))]
        tasks, total = held + free.first(limit, 0), len(held) + free.count()
    else:  # a workflow without review, where only unmerged code waits
        tasks = [*filter(is_waiting, free.first(free.count(), 0))]
        total = len(tasks)
    return [_review_item(board, task) for task in tasks[:limit]], total


def list_items(board: Board, limit: int, runs: list[WaitingItem]) -> tuple[list[WaitingItem], int]:
    """Return the first `limit` items, and how many there are in all."""
    items = [*blocking_items(board), *runs]
    total = len(items)
    for load in (_mail, _reviews):
        more, count = load(board, max(limit - len(items), 0))
        items, total = items + more, total + count
    return items[:limit], total
