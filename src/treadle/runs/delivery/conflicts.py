"""Describe a conflict with the target, and the work on its other side."""

import re

from treadle.board import handoffs
from treadle.board.model import Board
from treadle.runs.execution import diffs
from treadle.runs.worker.job import Job
from treadle.util.text import shorten

_MAX_COMMITS, _MAX_PATHS, _MAX_TEXT_CHARS = 5, 100, 2_000


def _describe_commit(board: Board, commit: str, message: str) -> str:
    """Describe a commit of the target, by its task if Treadle merged it."""
    store = re.escape(f"{board.db.id}/{board.project}")
    trailer = re.search(rf"(?m)^Treadle-Store: {store}\r?\nTreadle-Task: T-(\d{{1,9}})", message)
    for task in board.get_many([int(trailer[1])] if trailer else []):
        results = [f"{entry.handoff}: {entry.note}" for entry in handoffs.latest(board, [task.num])]
        texts = [text[:_MAX_TEXT_CHARS] for text in (board.body(task), *results[-2:]) if text]
        return "\n".join([f"It met {task.id} ({task.title}), whose change must stay.", *texts])
    subject = shorten(message.partition("\n")[0], 200)
    return f"It met the commit {commit[:10]} ({subject}), whose change must stay."


def describe(job: Job, tip: str, paths: list[str]) -> list[str]:
    """Return the findings for a conflict: its paths, and the target's latest changes to them."""
    options = ("--no-show-signature", "--first-parent", f"--max-count={_MAX_COMMITS}", "-z")
    listed = job.repository.run(
        "log", *options, "--format=%H %B", f"{job.run.base}..{tip}", "--", *paths[:_MAX_PATHS]
    )
    commits = (entry.partition(" ") for entry in listed.decode(errors="replace").split("\0")[:-1])
    return [
        f"It conflicts with {job.plan.target} in {diffs.format_conflicts(paths)}.",
        *(job.runner.sanitize(_describe_commit(job.board, c, text)) for c, _, text in commits),
    ]
