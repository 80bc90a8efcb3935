"""The response type for a hand-in, the same in every interface."""

from typing import TypedDict

from treadle.board.hand_ins import HandIn
from treadle.board.model import Task
from treadle.operations.core.responses import mask
from treadle.util.text import iso_timestamp


class WorkResponse(TypedDict):
    """The code of a hand-in. Its lists name the first 200 paths."""

    summary: str
    repository: str
    branch: str | None
    base: str
    head: str
    needs_merge: bool
    files: list[str]
    added: int
    removed: int
    uncommitted: list[str]


class HandInResponse(TypedDict):
    """A task's latest hand-in. Its `state` is `waiting`, `returned` or `closed`.

    Without `is_recorded`, it may have code although it has no `work`.
    """

    state: str
    at: str
    by: str
    note: str | None
    is_recorded: bool
    work: WorkResponse | None


def build(hand_in: HandIn | None, task: Task) -> HandInResponse | None:
    if hand_in is None:
        return None
    work: WorkResponse | None = None
    if code := hand_in.work:
        work = {
            "summary": mask(code.describe()),
            "repository": code.repository,
            "branch": code.branch and mask(code.branch),
            "base": code.base,
            "head": code.commit,
            "needs_merge": code.needs_merge,
            "files": code.files,
            "added": code.added,
            "removed": code.removed,
            "uncommitted": code.uncommitted,
        }
    state = "waiting" if hand_in.is_waiting(task) else "returned" if hand_in.is_open else "closed"
    return {
        "state": state,
        "at": iso_timestamp(hand_in.at),
        "by": hand_in.handle,
        "note": hand_in.note and mask(hand_in.note),
        "is_recorded": hand_in.is_recorded,
        "work": work,
    }
