"""Copy the end of a run's log and the start of its diff to a PostgreSQL store.

Other machines read them there.
"""

import json
import os
import re
from contextlib import suppress

from treadle.board.model import Board
from treadle.errors import NotFound
from treadle.git.repository import Repository
from treadle.runs import model
from treadle.runs.execution import diffs, workspaces
from treadle.runs.execution.diffs import RunDiff
from treadle.runs.execution.workspaces import Workspace
from treadle.runs.model import Run

MAX_LOG_BYTES, MAX_DIFF_BYTES, MAX_FILES = 128_000, 500_000, 2_000


def _key(run: Run) -> dict[str, object]:
    return {"project": run.project, "run": run.num}


def _decode(data: bytes) -> str:
    """Decode bytes for PostgreSQL, which cannot store NUL.

    Each NUL becomes a single byte, since offsets into a log are in bytes.
    """
    return data.replace(b"\0", b"?").decode(errors="ignore")


def file_size(path: str) -> int:
    """Return a file's size, or 0 if it cannot be read."""
    with suppress(OSError):
        return os.path.getsize(path)
    return 0


class StoredLog:
    """The tail of a run's log, as the store holds it."""

    def __init__(self, board: Board, run: Run) -> None:
        row = board.db.one(
            "SELECT * FROM run_logs WHERE project = ? AND run = ?", *_key(run).values()
        )
        self.tail: bytes = row["tail"].encode() if row else b""
        self.total: int = row["total"] if row else 0
        self.copied: int = row["copied"] if row else 0

    def is_one_file(self) -> bool:
        """Return whether the file on the run's machine has the whole log, at these offsets."""
        return self.total == self.copied

    def read(self, offset: int) -> tuple[bytes, int]:
        """Return the bytes after an offset, and how many before them are no longer kept."""
        start = self.total - len(self.tail)
        return self.tail[max(offset - start, 0) :], max(start - offset, 0)

    def save(self, board: Board, run: Run) -> None:
        facts = {"tail": _decode(self.tail), "total": self.total, "copied": self.copied}
        board.db.upsert("run_logs", _key(run), **facts)


def restart_upload(board: Board, run: Run, size: int) -> None:
    """Continue the upload from this machine's log, which already has `size` bytes.

    Call it inside a transaction, when the run has moved to this machine.
    """
    if board.db.engine == "postgresql":
        stored = StoredLog(board, run)
        stored.copied = size
        stored.save(board, run)


def upload_log(board: Board, num: int, path: str) -> bool:
    """Add the log's new lines to the store, and return whether it could.

    A worker that was replaced from another machine adds nothing.
    """
    with open(path, "rb") as file:
        file.seek(start := max(file_size(path) - MAX_LOG_BYTES, 0))
        data = file.read(MAX_LOG_BYTES)
    data = data[: data.rfind(b"\n") + 1] or data
    end = start + len(data)
    with board.db.write(board.project, durable=False):
        if not workspaces.is_on_this_machine(board.home, run := model.get(board, num)):
            return False
        stored = StoredLog(board, run)
        if end > stored.copied:
            is_contiguous = stored.copied >= start
            tail = stored.tail + data[stored.copied - start :] if is_contiguous else data
            if len(tail) > MAX_LOG_BYTES or not is_contiguous:  # begin with a whole line
                tail = tail[-MAX_LOG_BYTES:].split(b"\n", 1)[-1]
            stored.tail, stored.total, stored.copied = tail, stored.total + end - stored.copied, end
            stored.save(board, run)
    return True


def _truncate(text: str) -> str:
    data = text.encode(errors="replace")
    return _decode(
        data if len(data) <= MAX_DIFF_BYTES else data[: data.rfind(b"\n", 0, MAX_DIFF_BYTES) + 1]
    )


def _read_diff(board: Board, repository: Repository, run: Run, *, stat: bool) -> RunDiff:
    workspace = Workspace(board, run.id)
    uncommitted = diffs.read_uncommitted(repository, workspace, run, stat=stat)
    return uncommitted or diffs.read(repository, run, run.head, stat=stat)


def upload_diff(board: Board, repository: Repository, run: Run, *, is_live: bool = False) -> None:
    """Store the run's diff, unless it is there already. Call it outside a transaction.

    With `is_live`, its agent is at work, and the stored one may lack the latest edits.
    """
    sql = "SELECT base, head, has_uncommitted FROM run_diffs WHERE project = ? AND run = ?"
    row = board.db.one(sql, *_key(run).values())
    stored = (row["base"], row["head"], row["has_uncommitted"]) if row else (run.base, run.base, 0)
    if stored == (run.base, run.head, 0) and not is_live:
        return
    patch, stat = (_read_diff(board, repository, run, stat=is_stat) for is_stat in (False, True))
    is_cut = len(patch.text.encode(errors="replace")) > MAX_DIFF_BYTES
    facts = {
        "files": json.dumps(patch.files[:MAX_FILES]),
        "stat": _truncate(stat.text),
        "patch": _truncate(patch.text),
        "is_cut": int(is_cut or len(patch.files) > MAX_FILES),
        "has_uncommitted": int(patch.has_uncommitted),
        "since_approval": "",
    }
    approval = model.latest_event(board, run, model.APPROVE_KIND)
    if approval and run.has_changed_since_approval():
        change = diffs.read_since_approval(repository, run, run.head, approval, stat=False)
        facts["since_approval"] = _truncate(change.text)
    with board.db.write(board.project, durable=False):
        if model.get(board, run.num).head == run.head:
            board.db.upsert("run_diffs", _key(run), base=run.base, head=run.head, **facts)


def load_diff_since_approval(board: Board, run: Run) -> RunDiff:
    """Return the stored difference between the approved change and the latest."""
    sql = "SELECT since_approval FROM run_diffs WHERE project = ? AND run = ?"
    text = board.db.value(sql, *_key(run).values()) if run.has_changed_since_approval() else ""
    files = re.findall(r"(?m)^diff --git a/.* b/(.*)$", text or "")
    return RunDiff(run.approved or run.base, run.head, files, text or "")


def load_diff(board: Board, run: Run, *, stat: bool) -> RunDiff:
    """Return the stored diff, as of the last commit that a worker saw."""
    row = board.db.one("SELECT * FROM run_diffs WHERE project = ? AND run = ?", *_key(run).values())
    if row is None and run.head == run.base:
        return RunDiff(run.base, run.head, [], "")
    if row is None:
        raise NotFound(
            "no_diff_yet",
            f"The commits of {run.id} are on another machine, and no worker has passed them on.",
            f"Ask again once a worker has it, or use `git diff {run.base[:10]} {run.head[:10]}`.",
        )
    files = json.loads(row["files"])
    is_cut = bool(row["is_cut"]) and (not stat or len(files) == MAX_FILES)
    text = row["stat" if stat else "patch"]
    return RunDiff(row["base"], row["head"], files, text, is_cut, bool(row["has_uncommitted"]))
