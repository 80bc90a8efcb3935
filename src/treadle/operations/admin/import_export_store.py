"""The part of an import or an export that runs where the store is: locally, or on a hub."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, Literal, TypedDict

import msgspec

from treadle.agents.actors import OPERATOR
from treadle.board import allowed_secrets
from treadle.board.model import Board
from treadle.operations.core.executor import Executor
from treadle.store.database import DryRunRollback

if TYPE_CHECKING:
    from treadle.import_export.records import ParsedBoard

ExportFormat = Literal["treadle", "kanban"]


class ImportIssueResponse(TypedDict):
    """The reason for skipping a record, or a warning about the import."""

    code: str
    reason: str
    id: str | None
    where: str | None


class ImportResult(TypedDict):
    """The result of `board_import`."""

    format: str
    path: str
    dry_run: bool
    created: int
    updated: int
    unchanged: int
    others: int
    statuses: list[str]
    skipped: list[ImportIssueResponse]
    warnings: list[ImportIssueResponse]


def progress_callback(executor: Executor) -> Callable[[str, int, int], None]:
    """Return a progress callback that is silent for a small board, which is done at once."""
    show = executor.progress
    return lambda what, done, total: show(what, done, total) if show and total >= 1000 else None


def import_parsed(
    executor: Executor, parsed: "ParsedBoard", arguments: dict[str, Any]
) -> ImportResult:
    """Import a parsed board into the executor's own store."""

    from treadle.import_export.importer import apply
    from treadle.import_export.parsing import masking

    board = executor.open_board(writes=True)  # again, since parsing may have taken a while
    allowed_values = masking.find_false_alarms(parsed) if parsed.allows_secrets else ()

    def work() -> ImportResult:
        counts = apply.import_board(board, parsed, progress_callback(executor))
        allowed_secrets.record(board.db, board.project, board.author, allowed_values)
        fields = {name: getattr(parsed, name) for name in ("format", "path", "skipped", "warnings")}
        fields |= {"dry_run": arguments["dry_run"], **msgspec.structs.asdict(counts)}
        built = msgspec.to_builtins(fields)
        result: ImportResult = {name: built[name] for name in ImportResult.__annotations__}  # type: ignore[assignment]
        if arguments["dry_run"]:
            raise DryRunRollback(result)
        return result

    try:
        return executor.write(arguments, lambda _: work)
    except DryRunRollback as rollback:
        result: ImportResult = rollback.args[0]
        return result


def export_contents(board: Board, format: ExportFormat) -> Iterator[tuple[str, str]]:
    """Yield each text of an export, with its type of line or its file's name.

    A kanban folder is for a repository, so only the operator's export in our own format keeps
    credentials.
    """
    from treadle.import_export import exporter
    from treadle.import_export.formats import kanban_export
    from treadle.operations.runs import run_responses
    from treadle.privacy.redactor import Redactor
    from treadle.runs import model

    mask = Redactor(allowed_secrets.load(board.db))
    if format == "kanban":
        return kanban_export.export_files(board, mask)
    runs = (
        run_responses.build_run(board, run) for run in model.select(board, "1 = 1 ORDER BY num")
    )
    return exporter.export_lines(board, runs, None if board.actor.kind == OPERATOR else mask)
