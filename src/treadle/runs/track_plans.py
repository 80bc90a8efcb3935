"""A track's plan: its text, the file that it came from, and the panel's verdict on it."""

import hashlib
import os
from dataclasses import dataclass

from treadle import files
from treadle.board.model import Board, Task
from treadle.errors import BadInput
from treadle.oversight.needs import Need
from treadle.request.context import RequestContext
from treadle.runs import verdicts
from treadle.runs.verdicts import BLOCK, PASS, Gate
from treadle.store import journal
from treadle.store.journal import Event

NONE, UNREVIEWED = "none", "unreviewed"
PANEL = "plan"


@dataclass(frozen=True)
class Document:
    """`path` is relative to the checkout `folder`, or absolute where there is none."""

    text: str
    folder: str | None = None
    path: str | None = None

    @property
    def digest(self) -> str:
        """Git may change line endings, which is no edit."""
        return hashlib.sha256(self.text.replace("\r\n", "\n").strip().encode()).hexdigest()


def terms(board: Board, track: Task) -> list[object]:
    """A plan is judged against its track's goal, so a new goal voids its verdicts too."""
    return [track.num, track.title, board.body(track)]


def panel(board: Board, track: Task) -> Gate:
    return Gate(PANEL, terms(board, track))


def _on_disk(context: RequestContext, folder: str | None, path: str | None) -> Document | None:
    """For a caller on another machine, the plan is the text that was handed in."""
    full = os.path.join(folder or "", path or "")
    if path and context.client.can_open(full) and os.path.isfile(full):
        return Document(files.read_settings(full) or "", folder, path)
    return None


def _in_main(board: Board, folder: str | None, path: str | None) -> Document | None:
    """The main checkout's copy of a plan that was handed in from another."""
    clone = board.place.clone
    return (
        _on_disk(board.context, clone.main, path)
        if clone and folder and folder != clone.main
        else None
    )


class Standing:
    """How a track's plan stands now. `state` is `none`, `unreviewed` or the panel's outcome."""

    def __init__(self, board: Board, track: Task) -> None:
        sql = "SELECT * FROM track_plans WHERE project = ? AND task = ?"
        row = board.db.one(sql, board.project, track.num)
        self._board, self._seq = board, row["seq"] if row else None
        self.digest: str | None = row["digest"] if row else None
        self.path: str | None = row["path"] if row else None
        self.rounds: int = row["rounds"] if row else 0
        self._folder: str | None = row["folder"] if row else None
        self._main_digest: str | None = row["main_digest"] if row else None
        self.is_edited = self._is_edited()
        self.verdict: Event | None = None
        if self.digest and not self.is_edited:
            self.verdict = verdicts.latest(board, panel(board, track), self.digest)
        self.state: str = UNREVIEWED if row else NONE
        if self.verdict:
            self.state = self.verdict.data["outcome"]

    def _edit(self) -> Document | None:
        """Its file if that differs, or the main checkout's if that has become a third version."""
        own = _on_disk(self._board.context, self._folder, self.path)
        main = _in_main(self._board, self._folder, self.path)
        if own and own.digest != self.digest:
            return own
        return main if main and main.digest not in (self.digest, self._main_digest) else None

    def _is_edited(self) -> bool:
        try:
            return self._edit() is not None
        except BadInput:
            return True

    def handed_in(self) -> Document | None:
        return Document(self.text(), self._folder, self.path) if self.digest else None

    def document(self) -> Document | None:
        """As its file has it now, if that is still there."""
        return self._edit() or self.handed_in()

    def text(self) -> str:
        event = journal.get(self._board.db, self._board.project, self._seq)
        return event.texts.get("plan", "") if event else ""

    def lack(self) -> str | None:
        """Why it does not count as passed, in words that follow the track's id."""
        if self.is_edited:
            return f"has a plan, {self.path}, that was edited after it was handed in"
        return {
            PASS: None,
            NONE: "has no plan",
            UNREVIEWED: "has a plan that is not reviewed as it stands",
        }.get(self.state, f"has a plan to which the panel said {self.state}")


def hand_in(board: Board, track: Task, document: Document) -> None:
    """It takes the place of any earlier plan, whether or not that had passed."""
    key = {"project": board.project, "task": track.num}
    sql = "SELECT seq, digest, rounds FROM track_plans WHERE project = ? AND task = ?"
    last, digest = board.db.one(sql, *key.values()), document.digest
    if last and last["digest"] == digest:
        seq = last["seq"]
    else:
        data, texts = {"id": track.id, "plan": digest}, {"plan": document.text}
        seq = journal.append(board.db, board.project, board.author, "plan.submit", data, texts)
    main = _in_main(board, document.folder, document.path)
    where = {"folder": document.folder, "path": document.path, "main_digest": main and main.digest}
    rounds = last["rounds"] if last else 0
    board.db.upsert("track_plans", key, seq=seq, digest=digest, rounds=rounds, **where)


def end_round(board: Board, track: Task, verdict: Event) -> None:
    """A pass starts the count afresh."""
    rounds = 0 if verdict.data["outcome"] == PASS else verdict.data["round"]
    key = {"project": board.project, "task": track.num}
    board.db.update("track_plans", key, rounds=rounds, verdict=verdict.seq)


def needs(board: Board) -> list[Need]:
    """The tracks whose last round was a block, or the last. Editing the plan hides neither."""
    found = []
    sql = "SELECT task, verdict FROM track_plans WHERE project = ? AND rounds > 0 ORDER BY task"
    for row in board.db.query(sql, board.project):
        track, event = board.get(row["task"]), journal.get(board.db, board.project, row["verdict"])
        is_blocked = event and event.data["outcome"] == BLOCK
        is_open = track.band and not board.is_closed(track)
        if event and is_open and (is_blocked or event.data["is_last"]):
            why = "The panel blocked its plan." if is_blocked else "Its plan has no round left."
            text, command = f"{track.title}\n{why}", f"treadle horizon show {track.id}"
            found.append(Need("plan", track.id, event.at, None, text, command))
    return found
