"""Redact the plans of runs, which hold copies of their tasks' text, and their logs."""

import os
from collections.abc import Iterator
from glob import escape, glob

from msgspec.structs import replace

from treadle.board.model import Board
from treadle.privacy.findings import MARKER
from treadle.privacy.redactor import Redactor
from treadle.runs import model
from treadle.runs.execution import workspaces
from treadle.runs.planning import plan as plans
from treadle.runs.planning import submit

_TEXT_FIELDS = ("title", "body", "criteria", "context")
_COMMAND_FIELDS = ("task_checks", "hidden_checks")


def redact_plans(board: Board, redactor: Redactor) -> list[model.Run]:
    """Redact the stored plans, and return the runs that changed.

    Each changed plan is staged again, under its new digest.
    """
    changed = []
    for run in model.select(board, "plan LIKE ? ORDER BY num", f"%{redactor.prefilter}%"):
        texts = {name: redactor(getattr(run.plan, name)) for name in _TEXT_FIELDS}
        commands = {name: (*map(redactor, getattr(run.plan, name)),) for name in _COMMAND_FIELDS}
        plan = replace(run.plan, **texts, **commands)
        if plan == run.plan:
            continue
        text = plans.encode(plan)
        digest = plans.digest(text)
        if submit.is_plan_intact(board, run):  # a tampered plan must stay unrunnable
            model.record_event(board, run, submit.STAGE_KIND, {"task": run.task, "digest": digest})
        board.db.update("runs", {"project": run.project, "num": run.num}, plan=text, digest=digest)
        changed.append(run)
    return changed


def _overwrite(path: str, text: str, spans: list[tuple[int, int]]) -> None:
    """Overwrite spans of a file in place, keeping its length.

    A worker may be appending to it, and a reader following it.
    """
    with open(path, "r+b") as file:
        position = 0
        for start, end in spans:
            before, size = (
                len(part.encode(errors="surrogateescape"))
                for part in (text[position:start], text[start:end])
            )
            file.seek(before, os.SEEK_CUR)
            file.write((MARKER.ljust(size) if size >= len(MARKER) else "*" * size).encode())
            position = end


def redact_logs(board: Board, redactor: Redactor, dry_run: bool) -> Iterator[str]:
    """Redact the logs on this machine, and yield the id of each run whose log changes."""
    for path in sorted(glob(os.path.join(escape(workspaces.project_folder(board)), "*", "*log"))):
        with open(path, "rb") as file:
            text = file.read().decode(errors="surrogateescape")
        if spans := redactor.spans(text):
            if not dry_run:
                _overwrite(path, text, spans)
            yield os.path.basename(os.path.dirname(path))
