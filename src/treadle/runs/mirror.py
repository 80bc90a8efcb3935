"""The end of a run's log and the start of its diff, in a PostgreSQL store for other machines."""

import json
import os
from contextlib import suppress

from treadle.board.model import Board
from treadle.errors import NotFound
from treadle.git.repository import Repository
from treadle.runs import diffs, model, workspace
from treadle.runs.diffs import Diff
from treadle.runs.model import Run

LOG_BYTES, DIFF_BYTES, MOST_FILES = 128_000, 500_000, 2_000


def _key(run: Run) -> dict[str, object]:
    return {"project": run.project, "run": run.num}


def _text(data: bytes) -> str:
    """PostgreSQL holds no NUL. Offsets into a log are in bytes, so it becomes a single one."""
    return data.replace(b"\0", b"?").decode(errors="ignore")


def size_of(path: str) -> int:
    with suppress(OSError):
        return os.path.getsize(path)
    return 0


class StoredLog:
    def __init__(self, board: Board, run: Run) -> None:
        row = board.db.one(
            "SELECT * FROM run_logs WHERE project = ? AND run = ?", *_key(run).values()
        )
        self.tail: bytes = row["tail"].encode() if row else b""
        self.total: int = row["total"] if row else 0
        self.copied: int = row["copied"] if row else 0

    def is_one_file(self) -> bool:
        """Whether all of it is in the file on the run's machine, at the same offsets."""
        return self.total == self.copied

    def read(self, offset: int) -> tuple[bytes, int]:
        """What follows the offset, and how many bytes before that are not kept."""
        start = self.total - len(self.tail)
        return self.tail[max(offset - start, 0) :], max(start - offset, 0)

    def save(self, board: Board, run: Run) -> None:
        facts = {"tail": _text(self.tail), "total": self.total, "copied": self.copied}
        board.db.upsert("run_logs", _key(run), **facts)


def begin_here(board: Board, run: Run, size: int) -> None:
    """The run has come to this machine, whose log of it had this size. Inside a transaction."""
    if board.db.engine == "postgresql":
        stored = StoredLog(board, run)
        stored.copied = size
        stored.save(board, run)


def copy_log(board: Board, num: int, path: str) -> bool:
    """Says whether it could. A worker that was replaced from elsewhere adds nothing."""
    with open(path, "rb") as file:
        file.seek(start := max(size_of(path) - LOG_BYTES, 0))
        data = file.read(LOG_BYTES)
    data = data[: data.rfind(b"\n") + 1] or data
    end = start + len(data)
    with board.db.write(board.project, durable=False):
        if not workspace.is_of_machine(board.home, run := model.get(board, num)):
            return False
        stored = StoredLog(board, run)
        if end > stored.copied:
            follows_on = stored.copied >= start
            tail = stored.tail + data[stored.copied - start :] if follows_on else data
            if len(tail) > LOG_BYTES or not follows_on:  # so that it begins with a whole line
                tail = tail[-LOG_BYTES:].split(b"\n", 1)[-1]
            stored.tail, stored.total, stored.copied = tail, stored.total + end - stored.copied, end
            stored.save(board, run)
    return True


def _start_of(text: str) -> str:
    data = text.encode(errors="replace")
    return _text(data if len(data) <= DIFF_BYTES else data[: data.rfind(b"\n", 0, DIFF_BYTES) + 1])


def copy_diff(board: Board, repository: Repository, run: Run) -> None:
    """Unless the store has it already. Call it outside a transaction."""
    sql = "SELECT base, head FROM run_diffs WHERE project = ? AND run = ?"
    row = board.db.one(sql, *_key(run).values())
    if (row["base"], row["head"]) == (run.base, run.head) if row else run.head == run.base:
        return
    patch, stat = (diffs.read(repository, run, run.head, stat=each) for each in (False, True))
    is_cut = len(patch.text.encode(errors="replace")) > DIFF_BYTES or len(patch.files) > MOST_FILES
    facts = {
        "files": json.dumps(patch.files[:MOST_FILES]),
        "stat": _start_of(stat.text),
        "patch": _start_of(patch.text),
        "is_cut": int(is_cut),
    }
    with board.db.write(board.project, durable=False):
        if model.get(board, run.num).head == run.head:
            board.db.upsert("run_diffs", _key(run), base=run.base, head=run.head, **facts)


def stored_diff(board: Board, run: Run, *, stat: bool) -> Diff:
    """As of the last commit that a worker saw."""
    row = board.db.one("SELECT * FROM run_diffs WHERE project = ? AND run = ?", *_key(run).values())
    if row is None and run.head == run.base:
        return Diff(run.base, run.head, [], "")
    if row is None:
        raise NotFound(
            "no_diff_yet",
            f"The commits of {run.id} are on another machine, and no worker has passed them on.",
            f"Ask again once a worker has it, or use `git diff {run.base[:10]} {run.head[:10]}`.",
        )
    files = json.loads(row["files"])
    is_cut = bool(row["is_cut"]) and (not stat or len(files) == MOST_FILES)
    return Diff(row["base"], row["head"], files, row["stat" if stat else "patch"], is_cut)
