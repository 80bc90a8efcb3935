"""The part of an import or an export that runs where the store is: locally, or on a hub."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, Literal, TypedDict

from treadle.agents.actors import OPERATOR
from treadle.board import false_alarms
from treadle.board.model import Board
from treadle.operations.site import Site

if TYPE_CHECKING:
    from treadle.transfer.records import Reading

Format = Literal["treadle", "kanban"]


class Remark(TypedDict):
    code: str
    reason: str
    id: str | None
    where: str | None


class Imported(TypedDict):
    format: str
    path: str
    dry_run: bool
    created: int
    updated: int
    unchanged: int
    others: int
    statuses: list[str]
    skipped: list[Remark]
    warnings: list[Remark]


class _Rehearsed(Exception):
    """Ends a dry run, and so undoes its transaction."""


def progress_callback(site: Site) -> Callable[[str, int, int], None]:
    """Return the callback that shows progress. It is silent for a board that is soon done."""
    show = site.progress
    return lambda what, done, total: show(what, done, total) if show and total >= 1000 else None


def land(site: Site, reading: "Reading", arguments: dict[str, Any]) -> Imported:
    """In the store that `site` has."""
    import msgspec

    from treadle.transfer import importing, withholding

    board = site.enter(writes=True)  # again, since the reading may have taken a while
    passed = withholding.false_alarms(reading) if reading.allows_secrets else ()

    def work() -> Imported:
        outcome = importing.apply(board, reading, progress_callback(site))
        false_alarms.record(board.db, board.project, board.author, passed)
        facts = {name: getattr(reading, name) for name in ("format", "path", "skipped", "warnings")}
        facts |= {"dry_run": arguments["dry_run"], **msgspec.structs.asdict(outcome)}
        built = msgspec.to_builtins(facts)
        result: Imported = {name: built[name] for name in Imported.__annotations__}  # type: ignore[assignment]
        if arguments["dry_run"]:
            raise _Rehearsed(result)
        return result

    try:
        return site.write(arguments, lambda _: work)
    except _Rehearsed as rehearsed:
        result: Imported = rehearsed.args[0]
        return result


def texts(board: Board, format: Format) -> Iterator[tuple[str, str]]:
    """Each text with its type of line, or its file's name.

    A kanban folder is for a repository, so only the operator's own export keeps credentials.
    """
    from treadle.operations import run_shapes
    from treadle.privacy.redactor import Redactor
    from treadle.runs import model
    from treadle.transfer import exporting
    from treadle.transfer.formats import kanban_writing

    mask = Redactor(false_alarms.allowed(board.db))
    if format == "kanban":
        return kanban_writing.texts(board, mask)
    runs = (run_shapes.run(board, run) for run in model.select(board, "1 = 1 ORDER BY num"))
    return exporting.texts(board, runs, None if board.actor.kind == OPERATOR else mask)
