"""Full-text search of tasks. Words are split and folded here, so both databases agree."""

from __future__ import annotations

from treadle.board import aliases
from treadle.board.model import Board, Task
from treadle.util.words import split

_MAX_INDEXED_BYTES = 500_000  # PostgreSQL allows a row 1 MB
_IN_TITLE = "_"
"""The prefix of a second copy of each title word. No real word contains it."""
_TASKS_PER_PROJECT = 2**32


def unique_words(text: str) -> list[str]:
    return list(dict.fromkeys(split(text)))


def first_row(project_number: int) -> int:
    """Return the first rowid of a project's range in the search table."""
    return project_number * _TASKS_PER_PROJECT


def _row(board: Board, num: int) -> int:
    return first_row(board.location.number) + num


def _joined(words: list[str]) -> str:
    text = " ".join(dict.fromkeys(words))
    return text.encode()[:_MAX_INDEXED_BYTES].decode(errors="ignore").strip()


def _store(board: Board, task: Task, text: str) -> None:
    board.db.run("DELETE FROM search WHERE rowid = ?", _row(board, task.num))
    board.db.insert("search", rowid=_row(board, task.num), words=text)


def _indexed_text(task: Task, texts: list[str]) -> str:
    rest = " ".join([task.id, task.title, *task.labels, *texts])
    return _joined([_IN_TITLE + word for word in split(task.title)] + split(rest))


def reindex(board: Board, task: Task) -> None:
    """Rebuild a task's entry in the search table."""
    texts = [board.body(task)]
    if task.stored:
        from treadle.board import history  # hooks load this module

        texts += aliases.for_task(board.db, board.project, task.num)
        texts += [entry.note for entry in history.load(board, task.num) if entry.note]
    _store(board, task, _indexed_text(task, texts))


def index_new(board: Board, tasks: list[tuple[Task, list[str]]]) -> None:
    """Index many new tasks at once, each with its body, aliases and notes."""
    rows = [(_row(board, task.num), _indexed_text(task, texts)) for task, texts in tasks]
    board.db.run_many("INSERT INTO search (rowid, words) VALUES (?, ?)", rows)


def add_text(board: Board, task: Task, text: str) -> None:
    """Add the words of a text to a task's entry."""
    indexed = board.db.value("SELECT words FROM search WHERE rowid = ?", _row(board, task.num))
    indexed, new = (indexed or "").split(" "), unique_words(text)
    if not set(new) <= set(indexed):
        _store(board, task, _joined(indexed + new))


def _near_misses(word: str) -> list[str]:
    """Return the words one typo away: a letter dropped, added, replaced or swapped."""
    letters = sorted({*"abcdefghijklmnopqrstuvwxyz", *word})
    variants = {word}
    for at in range(len(word) + 1):
        left, right = word[:at], word[at:]
        variants |= {left + right[1:], left + right[1:2] + right[:1] + right[2:]}
        variants |= {left + letter + rest for letter in letters for rest in (right, right[1:])}
    return sorted(variants)


def _subquery(board: Board, terms: list[list[str]]) -> tuple[str, list[object]]:
    condition, query = board.db.search_condition(terms)
    first = _row(board, 0)
    sql = f"SELECT rowid - ? AS num FROM search WHERE {condition} AND rowid BETWEEN ? AND ?"
    return sql, [first, query, first, first + _TASKS_PER_PROJECT - 1]


class TaskSearch:
    """A search in which every search word must be a prefix of a word of the task.

    A search word that matches nothing is treated as a possible typo.
    """

    def __init__(self, board: Board, text: str) -> None:
        self._board = board
        self._terms = [self._spellings(word) for word in unique_words(text)]

    def _has_match(self, term: str) -> bool:
        sql, parameters = _subquery(self._board, [[term]])
        return self._board.db.one(f"{sql} LIMIT 1", *parameters) is not None

    def _spellings(self, word: str) -> list[str]:
        # The whole word first, since looking for a prefix gathers all of its matches.
        may_be_typo = len(word) >= 4 and word.isalpha()
        if may_be_typo and not (self._has_match(word) or self._has_match(f"{word}*")):
            return _near_misses(word)
        return [f"{word}*"]

    def condition(self, *, in_title: bool = False) -> tuple[str, list[object]]:
        """Return an SQL condition on `tasks`, with its parameters."""
        if not self._terms:
            return "1 = 0", []
        prefix = _IN_TITLE if in_title else ""
        sql, parameters = _subquery(self._board, [[prefix + w for w in ws] for ws in self._terms])
        return f"num IN ({sql})", parameters
