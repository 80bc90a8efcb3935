"""The memory that goes with a task: the project's pinned entries, and those that match it."""

from __future__ import annotations

from contextlib import suppress

from treadle.board.model import Board
from treadle.errors import BadInput
from treadle.memory.scope import scope_of_board
from treadle.util.text import OperatorText

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Row

    from treadle.memory.entries import Entry
    from treadle.memory.indexing.index import Index

_LOCK_TIMEOUT = 60
_MAX_TEXT_LENGTH = 1_500
_FILTER_MARGIN = 2_000


class TaskMemory:
    """One entry, with credentials and absolute paths withheld and a long `text` cut.

    A pinned entry is the operator's rule, and any other is data. `is_stale` says whether its linked
    files have changed, and is None where that cannot be checked, as at a hub. `is_proposal` marks a
    revision of the operator's entry that they have not accepted.
    """

    def __init__(
        self,
        ref: str,
        type: str,
        summary: str,
        text: str,
        *,
        is_pinned: bool,
        is_stale: bool | None,
        is_proposal: bool,
    ) -> None:
        self.ref, self.type, self.summary, self.text = ref, type, summary, text
        self.is_pinned, self.is_stale, self.is_proposal = is_pinned, is_stale, is_proposal


def _describe(index: Index, row: Row, entry: Entry, *, is_pinned: bool) -> TaskMemory:
    from treadle import privacy
    from treadle.memory import linked_files, revisions

    # A hub would need a client call to check files, and that restarts the request.
    is_checkable = not (index.scope.context.client.is_remote and entry.paths)
    changed = linked_files.find_changed(index.scope, entry) if is_checkable else None
    kind = OperatorText if is_pinned else str
    # Filtered before it is cut, or half a secret would no longer look like one.
    text = privacy.sanitize(kind(entry.body[: _MAX_TEXT_LENGTH + _FILTER_MARGIN]))
    is_cut = max(len(text), len(entry.body) - _FILTER_MARGIN) > _MAX_TEXT_LENGTH
    return TaskMemory(
        entry.ref,
        entry.type,
        privacy.sanitize(kind(entry.summary)),
        text[:_MAX_TEXT_LENGTH] + "…" * is_cut,
        is_pinned=is_pinned,
        is_stale=None if changed is None else bool(changed),
        is_proposal=revisions.find_proposal_target(index, row) is not None,
    )


def _search(index: Index, query: str) -> list[TaskMemory]:
    from treadle.memory import pins
    from treadle.memory.indexing import refresh
    from treadle.memory.search import recall

    refresh.refresh_all(index, None)
    scope, pinned = index.scope, pins.find_automatic(index)
    matches = recall.recall_automatic(index, query, scope.max_results) if scope.auto else []
    return [
        _describe(index, row, entry, is_pinned=row in pinned)
        for row, entry in index.read_entries([*pinned, *pins.exclude(matches, pinned)])
    ]


def find(board: Board, query: str) -> list[TaskMemory]:
    """Return the project's pinned entries, and then those that clearly match the query.

    Call it outside a transaction. It makes no client call.
    """
    with suppress(BadInput, OSError):  # `doctor` reports a folder that cannot be read
        scope = scope_of_board(board)
        scope.folder.sync(_LOCK_TIMEOUT)
        if scope.folder.has_file():
            from treadle.memory.indexing import index

            return index.run_for_command(scope, _LOCK_TIMEOUT, lambda i: _search(i, query))
    return []
