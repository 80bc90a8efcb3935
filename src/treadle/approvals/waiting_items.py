"""Everything in a project that waits for the operator, gathered in one list."""

from collections.abc import Iterator, Sequence

from treadle.agents import rotations
from treadle.approvals import access, operator_requests, questions
from treadle.board.listing import TaskFilter
from treadle.board.model import Board
from treadle.mail import messages
from treadle.memory.indexing.index import Index
from treadle.platform.system import shell_command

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
    ) -> None:
        self.kind, self.id, self.at, self.by, self.text = kind, id, at, by, text
        self.command, self.options, self.blocks = command, list(options), list(blocks)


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


def _reviews(board: Board, limit: int) -> tuple[list[WaitingItem], int]:
    status = board.workflow.on_done
    if status in board.workflow.terminal:
        return [], 0
    submitted = TaskFilter(board).where("status = ? AND assignee IS NULL", status)
    items = [
        WaitingItem(
            "review", task.id, task.updated_at, None, task.title, f"treadle task show {task.id}"
        )
        for task in submitted.first(limit, 0)
    ]
    return items, submitted.count()


def memory_proposals(index: Index) -> list[WaitingItem]:
    """Return agents' proposed revisions of the operator's entries in memory."""
    from treadle.memory import pending

    items = []
    for row, old in pending.find_proposals(index):
        for _, entry in index.read_entries([row]):
            text = f"To replace {old['ref']} with: {entry.summary}"
            command = f"treadle memory close {shell_command([entry.ref])} --accept"
            items.append(
                WaitingItem(pending.PROPOSAL, entry.ref, entry.at, entry.agent, text, command)
            )
    return items


def list_items(board: Board, limit: int, runs: list[WaitingItem]) -> tuple[list[WaitingItem], int]:
    """Return the first `limit` items, and how many there are in all."""
    items = [*blocking_items(board), *runs]
    total = len(items)
    for load in (_mail, _reviews):
        more, count = load(board, max(limit - len(items), 0))
        items, total = items + more, total + count
    return items[:limit], total
