"""Redacting runs' plans, which hold copies of a task's words, and their logs."""

import os
from collections.abc import Iterator
from glob import escape, glob

from msgspec.structs import replace

from treadle.board.model import Board
from treadle.privacy.findings import MARKER
from treadle.privacy.redactor import Redactor
from treadle.runs import door, model, workspace
from treadle.runs import plan as plans

_WORDS = ("title", "body", "context")


def redact(board: Board, redactor: Redactor) -> list[model.Run]:
    """Returns the runs that it changed. Each plan is staged anew, under its new digest."""
    changed = []
    for run in model.select(board, "plan LIKE ? ORDER BY num", f"%{redactor.clue}%"):
        plan = replace(run.plan, **{name: redactor(getattr(run.plan, name)) for name in _WORDS})
        if plan == run.plan:
            continue
        text = plans.encode(plan)
        digest = plans.digest(text)
        if door.is_as_staged(board, run):  # one that was tampered with must stay unfit to run
            model.record(board, run, "run.stage", {"task": run.task, "digest": digest})
        board.db.update("runs", {"project": run.project, "num": run.num}, plan=text, digest=digest)
        changed.append(run)
    return changed


def _overwrite(path: str, text: str, spans: list[tuple[int, int]]) -> None:
    """In place and to the same length, since a worker may be appending and a reader following."""
    with open(path, "r+b") as file:
        place = 0
        for start, end in spans:
            before, size = (
                len(part.encode(errors="surrogateescape"))
                for part in (text[place:start], text[start:end])
            )
            file.seek(before, os.SEEK_CUR)
            file.write((MARKER.ljust(size) if size >= len(MARKER) else "*" * size).encode())
            place = end


def in_logs(board: Board, redactor: Redactor, dry_run: bool) -> Iterator[str]:
    """The ids of the runs whose logs on this machine it changes."""
    for path in sorted(glob(os.path.join(escape(workspace.of_project(board)), "*", "log"))):
        with open(path, "rb") as file:
            text = file.read().decode(errors="surrogateescape")
        if spans := redactor.spans(text):
            if not dry_run:
                _overwrite(path, text, spans)
            yield os.path.basename(os.path.dirname(path))
