"""Run a change to memory once, serialised with all others on any machine."""

from collections.abc import Callable
from typing import Any

from treadle.errors import Unavailable
from treadle.memory import writing
from treadle.memory.idempotency import KeyRecord
from treadle.memory.team_folder import TeamFolder
from treadle.operations.memory.context import MEMORY_LOCK_TIMEOUT, MemoryContext
from treadle.store import journal
from treadle.store.idempotency import KeyedRequest

_MAX_ATTEMPTS = 20


def _run_with_key_files(
    memory_context: MemoryContext, key: str | None, request: list[Any], change: Callable[[], Any]
) -> Any:
    scope, handle = memory_context.scope, memory_context.actor.handle
    record = KeyRecord(scope, handle, key, request) if key else None
    if record and (ref := record.earlier_ref()):
        return ref
    ref = change()
    if record:
        record.save(ref)
    return ref


def _run_with_store(
    memory_context: MemoryContext,
    key: str | None,
    request: list[Any],
    change: Callable[[], Any],
    reads_all: bool,
) -> Any:
    """Run a change, and keep its key in the store.

    A team's files are committed with the key. If another hub changed them meanwhile, it retries.
    """
    board, folder, name = memory_context.board, memory_context.scope.folder, request[0]
    assert board is not None
    db, project = board.db, board.project
    team = folder if isinstance(folder, TeamFolder) else None
    keyed_request = key and KeyedRequest(
        db, project, board.actor.id, f"memory_{name}", key, request
    )
    for _ in range(_MAX_ATTEMPTS):
        if keyed_request and (earlier := keyed_request.earlier_result()):
            return earlier
        if team:
            team.begin(reads_all=reads_all)
        ref = change()
        with db.write(project):
            if keyed_request and (earlier := keyed_request.earlier_result()):
                return earlier
            if team and team.staged:
                if not team.commit():
                    continue
                journal.append(db, project, board.author, f"memory.{name}", {"id": ref})
            if keyed_request:
                keyed_request.remember(ref, None)
        return ref
    raise Unavailable("store_busy", "Others keep changing the same entry.", "Try again.")


def run_once(
    memory_context: MemoryContext,
    key: str | None,
    request: list[Any],
    change: Callable[[], str],
    *,
    reads_all: bool = False,
) -> str:
    """Run `change` and return its ref, or the ref from when the key was first used.

    `request` is the operation's name followed by its arguments. `change` may be called again, and
    cannot rely on reading what it has written. With `reads_all`, any other change is a conflict.
    """
    with writing.write_lock(memory_context.scope, MEMORY_LOCK_TIMEOUT):
        if memory_context.scope.is_hosted:
            return str(_run_with_store(memory_context, key, request, change, reads_all))
        return str(_run_with_key_files(memory_context, key, request, change))
