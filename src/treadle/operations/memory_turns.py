"""Making a change to memory once, in turn with all others, on whatever machines those are."""

from collections.abc import Callable
from typing import Any

from treadle.errors import Unavailable
from treadle.memory import writing
from treadle.memory.receipts import Receipt
from treadle.memory.team import TeamFolder
from treadle.operations.memory_desk import PATIENCE, Desk
from treadle.store import journal
from treadle.store.idempotency import Attempt

_TRIES = 20


def _with_files(desk: Desk, key: str | None, request: list[Any], change: Callable[[], Any]) -> Any:
    receipt = Receipt(desk.scope, desk.actor.handle, key, request) if key else None
    if receipt and (ref := receipt.earlier()):
        return ref
    ref = change()
    if receipt:
        receipt.keep(ref)
    return ref


def _with_store(
    desk: Desk, key: str | None, request: list[Any], change: Callable[[], Any], reads_all: bool
) -> Any:
    """A team's files are stored with the key, unless another hub has changed them meanwhile."""
    assert desk.board is not None
    db, project, name = desk.board.db, desk.board.project, request[0]
    team = desk.scope.folder if isinstance(desk.scope.folder, TeamFolder) else None
    attempt = key and Attempt(db, project, desk.actor.id, f"memory_{name}", key, request)
    for _ in range(_TRIES):
        if attempt and (earlier := attempt.earlier_result()):
            return earlier
        if team:
            team.begin(reads_all=reads_all)
        ref = change()
        with db.write(project):
            if attempt and (earlier := attempt.earlier_result()):
                return earlier
            if team and team.staged:
                if not team.store():
                    continue
                journal.append(db, project, desk.board.author, f"memory.{name}", {"id": ref})
            if attempt:
                attempt.remember(ref, None)
        return ref
    raise Unavailable("store_busy", "Others keep changing the same entry.", "Try again.")


def once(
    desk: Desk,
    key: str | None,
    request: list[Any],
    change: Callable[[], str],
    *,
    reads_all: bool = False,
) -> str:
    """The ref that `change` returns, or returned when the key was first seen.

    A request is the operation's name, and then its arguments. `change` may be called again, and
    cannot count on reading what it has written. One that `reads_all` is undone by any other.
    """
    with writing.turn(desk.scope, PATIENCE):
        if desk.scope.is_hosted:
            return str(_with_store(desk, key, request, change, reads_all))
        return str(_with_files(desk, key, request, change))
