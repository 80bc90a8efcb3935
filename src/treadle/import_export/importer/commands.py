"""The checks of imported tasks. They are commands, so they need the operator's consent."""

from collections.abc import Mapping

from treadle.agents.actors import OPERATOR
from treadle.board import fields
from treadle.board.model import Board
from treadle.import_export.importer.ledger import LedgerEntry
from treadle.import_export.records import ImportIssue, ParsedBoard, TaskRecord

LEFT_OUT = "checks_left_out"


def unstated_fields(record: TaskRecord) -> list[str]:
    """Return the names of a record's empty lists of commands, which leave its task's as they are.

    An empty list may only have been left out, by the export or by this import.
    """
    return [field.name for field in fields.COMMANDS if not getattr(record, field.name)]


def leave_out(board: Board, parsed: ParsedBoard, matched: Mapping[str, LedgerEntry]) -> None:
    """Remove the records' commands, with a warning for each that its task does not have."""
    is_operator = board.actor.id == OPERATOR
    for record in (record for record in parsed.records if record.checks or record.hidden_checks):
        task = board.get(matched[record.id].task) if record.id in matched else None
        for field in fields.COMMANDS:
            commands = [*getattr(record, field.name)]
            setattr(record, field.name, ())
            if field is fields.HIDDEN_CHECKS and not is_operator:
                commands = fields.conceal(commands)  # a comparison would confirm a guess
            elif task and commands == getattr(task, field.name):
                continue
            for command in commands:
                reason = f"Left out, unless the operator imports with --with-checks: {command}"
                parsed.warnings.append(ImportIssue(LEFT_OUT, reason, record.id, record.where))
