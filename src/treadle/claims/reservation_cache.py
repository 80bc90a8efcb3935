"""A clone's cache of reservations, for the guard while the store is unreachable."""

from __future__ import annotations

import json
import os
from contextlib import suppress

from treadle.agents.actors import LAPSED, LEASE_MINUTES, RUN, Actor
from treadle.board.model import Board, task_id
from treadle.git.layout import Checkout
from treadle.platform import system
from treadle.util.text import MINUTE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Reservation:
    """An exclusive claim as it is cached. Its attribute names are the file's JSON keys."""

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
        """The milliseconds that were left when it was cached. None if it never expires."""

    def covers(self, path: str) -> bool:
        from treadle.claims import globs  # every hook loads this module

        return any(globs.matches(glob, path) for glob in self.globs)


def _lease_left(holder: Actor, minutes: int | None) -> int | None:
    """Return the milliseconds left of a claim's lease: 0 if it has lapsed, None if endless.

    A claim that is valid only because its holder's process still runs gets a full lease.
    """
    if holder.session is None and minutes is None:
        return None
    lease = (minutes or LEASE_MINUTES) * MINUTE
    if holder.kind != RUN and not holder.ended and (left := lease - holder.idle_time()) > 0:
        return left
    return 0 if holder.claim_liveness(minutes) == LAPSED else lease


def read_from_store(board: Board) -> list[dict[str, Any]]:
    """Return the valid reservations in the caller's repository, as JSON. Every hook calls it."""
    found = []
    for row in board.db.query(
        "SELECT a.*, num, status, minutes, touches FROM tasks JOIN actors a ON a.id = assignee"
        " WHERE project = ? AND repository = ? AND is_exclusive = 1",
        board.project,
        board.location.repository,
    ):
        holder = Actor(row)
        lease = _lease_left(holder, row["minutes"])
        if lease != 0 and row["status"] not in board.workflow.terminal:
            is_callers = holder.belongs_to_caller(board.context)
            own = (holder.session, holder.process) if is_callers else (None, None)
            paths = json.loads(row["touches"])
            found.append(vars(Reservation(task_id(row["num"]), holder.handle, paths, *own, lease)))
    return found


def _path(checkout: Checkout) -> str:
    return os.path.join(checkout.common_dir, "treadle-reservations.json")


def exists(checkout: Checkout) -> bool:
    """Return whether a hook or a claim has found this clone in a project."""
    return os.path.exists(_path(checkout))


def pending_folder(checkout: Checkout) -> str:
    """Return the folder of pending edits. Unless it exists, hooks skip `pending_edits.py`."""
    return os.path.join(checkout.common_dir, "treadle-pending")


def has_pending_edits(checkout: Checkout | None) -> bool:
    return checkout is not None and os.path.isdir(pending_folder(checkout))


def save(checkout: Checkout, reservations: object) -> None:
    """Overwrite the cache in one write, which works on a full disk and needs no other file."""
    data = json.dumps({"at": system.now(), "reservations": reservations}).encode()
    with (
        suppress(OSError),
        open(_path(checkout), "r+b", buffering=0, opener=_open_or_create) as file,
    ):
        file.write((data + b"\n").ljust(os.fstat(file.fileno()).st_size))


def _open_or_create(path: str, flags: int) -> int:
    return os.open(path, flags | os.O_CREAT, 0o666)


def load(checkout: Checkout) -> list[Reservation]:
    """Return the cached reservations, except expired ones and those of a dead holder."""
    try:
        with open(_path(checkout), "rb") as file:
            saved = json.loads(file.readline())
        age = system.now() - saved["at"]
        return [
            reservation
            for reservation in (Reservation(**fields) for fields in saved["reservations"])
            if reservation.lease is None or age < reservation.lease
            if not reservation.process or system.is_running(reservation.process) is not False
        ]
    except (OSError, ValueError, LookupError, TypeError):
        return []
