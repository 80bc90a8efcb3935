"""Everything in a project that needs a person, gathered in one list."""

from collections.abc import Iterator, Sequence

from treadle.agents import rotations
from treadle.board.listing import Filter
from treadle.board.model import Board
from treadle.mail import messages
from treadle.memory.index import Index
from treadle.oversight import access, petitions, questions
from treadle.system import shell_command

_TO_OPERATOR = (
    "FROM deliveries d JOIN messages m ON m.id = d.message"
    " WHERE d.project = ? AND d.actor = 'operator' AND is_read = 0 AND to_actor IS NOT NULL"
)


class Need:
    """`command` is the one that deals with it."""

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


def decisions(board: Board) -> Iterator[Need]:
    """What keeps an agent waiting."""
    for host, state, event in access.everything(board.db, board.project):
        if state == access.WAITING:
            text = f"Sessions of {host} want to work in {board.project}."
            yield Need("access", host, event.at, event.handle, text, f"treadle access allow {host}")
    for found in sorted(petitions.select(board, "state = 'open'"), key=lambda found: found.kind):
        event, texts = found.event, found.event.texts
        facts = found.kind, found.id, event.at, event.handle
        if found.kind == petitions.EFFECT:
            why = f"\nWhy: {texts['why']}" if "why" in texts else ""
            text = f"{event.data['effect']} {texts['target']}{why}"
            yield Need(*facts, text, f"treadle approve {found.id}")
        else:
            command, options = f"treadle answer {found.id} TEXT", questions.options(found)
            yield Need(*facts, texts["question"], command, options, event.data["blocks"])
    yield from _rotations(board)


def _rotations(board: Board) -> Iterator[Need]:
    clause = "r.project = ? AND state = ? ORDER BY num"
    for found in rotations.select(board.db, clause, board.project, rotations.WAITING):
        text = f"Its successor has not started. First step: {found.handoff.steps[0][:200]}"
        command = f"treadle rotation start {found.id}"
        yield Need("rotation", found.id, found.event.at, found.event.handle, text, command)


def _mail(board: Board, most: int) -> tuple[list[Need], int]:
    db = board.db
    ids = db.column(f"SELECT message {_TO_OPERATOR} ORDER BY number LIMIT ?", board.project, most)
    found = [
        Need("mail", m.id, m.event.at, m.event.handle, m.headline, f"treadle mail show {m.id}")
        for m in messages.by_ids(db, ids)
    ]
    return found, db.value(f"SELECT COUNT(*) {_TO_OPERATOR}", board.project)


def _reviews(board: Board, most: int) -> tuple[list[Need], int]:
    status = board.workflow.on_done
    if status in board.workflow.terminal:
        return [], 0
    handed_in = Filter(board).where("status = ? AND assignee IS NULL", status)
    found = [
        Need("review", task.id, task.updated_at, None, task.title, f"treadle task show {task.id}")
        for task in handed_in.first(most, 0)
    ]
    return found, handed_in.count()


def proposals(index: Index) -> list[Need]:
    """Agents' revisions of the operator's entries in memory."""
    from treadle.memory import pending

    found = []
    for row, old in pending.proposals(index):
        for _, entry in index.read([row]):
            text = f"To replace {old['ref']} with: {entry.summary}"
            command = f"treadle memory close {shell_command([entry.ref])} --accept"
            found.append(Need(pending.PROPOSAL, entry.ref, entry.at, entry.agent, text, command))
    return found


def find(board: Board, most: int, runs: list[Need]) -> tuple[list[Need], int]:
    """The first few, and how many there are."""
    found = [*decisions(board), *runs]
    total = len(found)
    for source in (_mail, _reviews):
        more, count = source(board, max(most - len(found), 0))
        found, total = found + more, total + count
    return found[:most], total
