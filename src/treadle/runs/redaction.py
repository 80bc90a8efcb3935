"""Redacting the copies of a task's words that runs' plans hold."""

from msgspec.structs import replace

from treadle.board.model import Board
from treadle.privacy.redactor import Redactor
from treadle.runs import door, model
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
