"""A clone's copy of the reservations last seen, for the guard while the store is out of reach."""

from __future__ import annotations

import json
import os
from contextlib import suppress

from treadle import system
from treadle.agents.actors import LAPSED, LEASE_MINUTES, RUN, Actor
from treadle.board.model import Board, task_id
from treadle.claims import globs
from treadle.git.layout import Checkout
from treadle.text import MINUTE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Reservation:
    def __init__(
        self,
        task: str,
        holder: str,
        globs: list[str],
        session: str | None,
        process: str | None,
        lease: int | None,
    ) -> None:
        self.task, self.holder, self.globs = task, holder, globs
        self.session, self.process = session, process
        self.lease = lease
        """The milliseconds that it had left. None if it has no end."""

    def covers(self, path: str) -> bool:
        return any(globs.matches(glob, path) for glob in self.globs)


def _lease_left(holder: Actor, minutes: int | None) -> int | None:
    """0 if the claim has lapsed. One that stands only because its process runs gets a new lease."""
    if holder.session is None and minutes is None:
        return None
    lease = (minutes or LEASE_MINUTES) * MINUTE
    if holder.kind != RUN and not holder.ended and (left := lease - holder.idle()) > 0:
        return left
    return 0 if holder.life_of_claim(minutes) == LAPSED else lease


def current(board: Board) -> list[dict[str, Any]]:
    """The standing reservations in the caller's repository, as JSON. Every hook asks."""
    found = []
    for row in board.db.query(
        "SELECT a.*, num, status, minutes, touches FROM tasks JOIN actors a ON a.id = assignee"
        " WHERE project = ? AND repository = ? AND is_exclusive = 1",
        board.project,
        board.place.repository,
    ):
        holder = Actor(row)
        lease = _lease_left(holder, row["minutes"])
        if lease != 0 and row["status"] not in board.workflow.terminal:
            own = (
                (holder.session, holder.process)
                if holder.is_callers_own(board.context)
                else (None, None)
            )
            paths = json.loads(row["touches"])
            found.append(vars(Reservation(task_id(row["num"]), holder.handle, paths, *own, lease)))
    return found


def _path(checkout: Checkout) -> str:
    return os.path.join(checkout.common, "treadle-reservations.json")


def exists(checkout: Checkout) -> bool:
    """Whether a hook or a claim has found this clone in a project."""
    return os.path.exists(_path(checkout))


def pending_folder(checkout: Checkout) -> str:
    """For the edits of `pending.py`, which a hook loads only if there are any."""
    return os.path.join(checkout.common, "treadle-pending")


def has_pending_edits(checkout: Checkout | None) -> bool:
    return checkout is not None and os.path.isdir(pending_folder(checkout))


def save(checkout: Checkout, reservations: object) -> None:
    """Overwrite the copy in one write, which also works on a full disk and leaves no draft."""
    data = json.dumps({"at": system.now(), "reservations": reservations}).encode()
    with suppress(OSError), open(_path(checkout), "r+b", buffering=0, opener=_creating) as file:
        file.write((data + b"\n").ljust(os.fstat(file.fileno()).st_size))


def _creating(path: str, flags: int) -> int:
    return os.open(path, flags | os.O_CREAT, 0o666)


def load(checkout: Checkout) -> list[Reservation]:
    """Those whose lease has not ended since, and whose holder is not known to be dead."""
    try:
        with open(_path(checkout), "rb") as file:
            saved = json.loads(file.readline())
        age = system.now() - saved["at"]
        return [
            each
            for each in (Reservation(**fields) for fields in saved["reservations"])
            if each.lease is None or age < each.lease
            if not each.process or system.is_running(each.process) is not False
        ]
    except (OSError, ValueError, LookupError, TypeError):
        return []
