"""The requirements for running a track's tasks: no blockers, and a plan that passed."""

import hashlib
import os
from collections.abc import Iterator
from dataclasses import dataclass

from treadle.approvals.waiting_items import WaitingItem
from treadle.board import relations
from treadle.board.model import Board, Task, task_id
from treadle.errors import BadInput, Refused
from treadle.request.context import RequestContext
from treadle.runs.gates import verdicts
from treadle.runs.gates.verdicts import BLOCK, PASS, Gate
from treadle.store import journal
from treadle.store.database import placeholders
from treadle.store.journal import Event
from treadle.util import files
from treadle.util.text import abbreviate_list

NONE, UNREVIEWED = "none", "unreviewed"
PANEL_GATE = "plan"
BLOCKED, PLAN_REQUIRED = "track_blocked", "plan_required"


@dataclass(frozen=True)
class PlanDocument:
    """The text of a track's plan, and the file that it came from.

    `path` is relative to the checkout `folder`, or absolute if there is no checkout.
    """

    text: str
    folder: str | None = None
    path: str | None = None

    @property
    def digest(self) -> str:
        """The digest of the text. It ignores line endings, which git may change."""
        return hashlib.sha256(self.text.replace("\r\n", "\n").strip().encode()).hexdigest()


def gate_terms(board: Board, track: Task) -> list[object]:
    """Return what a plan is judged against: its track's number, title and goal.

    A new goal therefore voids the verdicts on the plan.
    """
    return [track.num, track.title, board.body(track)]


def panel_gate(board: Board, track: Task) -> Gate:
    """Return the gate under which the panel's verdicts on this track are recorded."""
    return Gate(PANEL_GATE, gate_terms(board, track))


def _read_plan_file(
    context: RequestContext, folder: str | None, path: str | None
) -> PlanDocument | None:
    """Read a plan's file, if it exists.

    Returns None for a remote client, whose plan is the text that was submitted.
    """
    full = os.path.join(folder or "", path or "")
    if path and context.client.can_open(full) and os.path.isfile(full):
        return PlanDocument(files.read_settings(full) or "", folder, path)
    return None


def _read_main_checkout_copy(
    board: Board, folder: str | None, path: str | None
) -> PlanDocument | None:
    """Read the main checkout's copy of a plan that was submitted from another checkout."""
    clone = board.location.clone
    return (
        _read_plan_file(board.context, clone.main, path)
        if clone and folder and folder != clone.main
        else None
    )


class PlanStatus:
    """The current status of a track's plan.

    `state` is `none`, `unreviewed` or the panel's outcome.
    """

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
            self.verdict = verdicts.latest(board, panel_gate(board, track), self.digest)
        self.state: str = UNREVIEWED if row else NONE
        if self.verdict:
            self.state = self.verdict.data["outcome"]

    def _find_edited(self) -> PlanDocument | None:
        """Return the plan's file if it has changed.

        Otherwise return the main checkout's copy, if it was changed to a different text.
        """
        original = _read_plan_file(self._board.context, self._folder, self.path)
        main = _read_main_checkout_copy(self._board, self._folder, self.path)
        if original and original.digest != self.digest:
            return original
        return main if main and main.digest not in (self.digest, self._main_digest) else None

    def _is_edited(self) -> bool:
        try:
            return self._find_edited() is not None
        except BadInput:
            return True

    def submitted(self) -> PlanDocument | None:
        """Return the plan as it was submitted, if one was."""
        return PlanDocument(self.text(), self._folder, self.path) if self.digest else None

    def current(self) -> PlanDocument | None:
        """Return the plan as its file has it now, or as submitted if the file is gone."""
        return self._find_edited() or self.submitted()

    def text(self) -> str:
        """Return the submitted text."""
        event = journal.get(self._board.db, self._board.project, self._seq)
        return event.texts.get("plan", "") if event else ""

    def why_not_passed(self) -> str | None:
        """Return why the plan does not count as passed, worded to follow the track's id."""
        if self.is_edited:
            return f"has a plan, {self.path}, that was edited after it was submitted"
        return {
            PASS: None,
            NONE: "has no plan",
            UNREVIEWED: "has a plan that is not reviewed as it stands",
        }.get(self.state, f"has a plan to which the panel said {self.state}")


def submit_plan(board: Board, track: Task, document: PlanDocument) -> None:
    """Store a track's plan, replacing any earlier one whether or not that had passed."""
    key = {"project": board.project, "task": track.num}
    sql = "SELECT seq, digest, rounds FROM track_plans WHERE project = ? AND task = ?"
    last, digest = board.db.one(sql, *key.values()), document.digest
    if last and last["digest"] == digest:
        seq = last["seq"]
    else:
        data, texts = {"id": track.id, "plan": digest}, {"plan": document.text}
        seq = journal.append(board.db, board.project, board.author, "plan.submit", data, texts)
    main = _read_main_checkout_copy(board, document.folder, document.path)
    where = {"folder": document.folder, "path": document.path, "main_digest": main and main.digest}
    rounds = last["rounds"] if last else 0
    board.db.upsert("track_plans", key, seq=seq, digest=digest, rounds=rounds, **where)


def end_round(board: Board, track: Task, verdict: Event) -> None:
    """Record the panel's verdict for a round. A pass resets the count of rounds."""
    rounds = 0 if verdict.data["outcome"] == PASS else verdict.data["round"]
    key = {"project": board.project, "task": track.num}
    board.db.update("track_plans", key, rounds=rounds, verdict=verdict.seq)


def list_waiting_items(board: Board) -> list[WaitingItem]:
    """List the open tracks whose plan was blocked or has no round left.

    A track stays listed even after its plan is edited.
    """
    items = []
    sql = "SELECT task, verdict FROM track_plans WHERE project = ? AND rounds > 0 ORDER BY task"
    for row in board.db.query(sql, board.project):
        track, event = board.get(row["task"]), journal.get(board.db, board.project, row["verdict"])
        is_blocked = event and event.data["outcome"] == BLOCK
        is_open = track.band and not board.is_closed(track)
        if event and is_open and (is_blocked or event.data["is_last"]):
            why = "The panel blocked its plan." if is_blocked else "Its plan has no round left."
            text, command = f"{track.title}\n{why}", f"treadle horizon show {track.id}"
            items.append(WaitingItem("plan", track.id, event.at, None, text, command))
    return items


def find_obstacles(board: Board, track: Task, needs_plan: bool) -> Iterator[Refused]:
    """Yield a refusal for each thing that keeps the track's tasks from being run."""
    if blockers := [*map(task_id, track.blockers), *track.questions]:
        yield Refused(
            BLOCKED,
            f"The track {track.id} waits for {abbreviate_list(blockers, 5)}.",
            f"See `treadle horizon show {track.id}`.",
            track=track.id,
        )
    if needs_plan and (problem := PlanStatus(board, track).why_not_passed()):
        yield Refused(
            PLAN_REQUIRED,
            f"The track {track.id} {problem}. This project runs its tasks only once one has "
            "passed.",
            f"Run `treadle horizon plan-gate {track.id} --plan FILE`.",
            track=track.id,
        )


def require_runnable(board: Board, task: Task, *, needs_plan: bool, may_close: bool) -> None:
    """Refuse a task that its tracks hold back, or a track with open deliverables.

    `may_close` is whether the run's success would close the task.
    """
    for track in relations.enclosing_tracks(board, task):
        for obstacle in find_obstacles(board, track, needs_plan):
            raise obstacle
    closed = board.workflow.terminal
    is_open = f"parent = ? AND status NOT IN {placeholders(closed)} LIMIT 1"
    if task.band and may_close and board.select(is_open, task.num, *closed):
        raise Refused(
            "deliverables_open",
            f"{task.id} is a track with open deliverables, and a merge would close it.",
            f"Run those instead: `treadle work --track {task.id}`.",
        )
