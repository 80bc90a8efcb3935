"""A clone's cache of reservations, and the check of a commit against it."""

import os
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, TypedDict

from treadle.agents.registration import session_id
from treadle.board.model import Board
from treadle.claims import reservation_cache
from treadle.errors import Refused, TreadleError
from treadle.git import layout
from treadle.git.layout import Checkout
from treadle.hosts import HOSTS
from treadle.operations.core.declare import operation
from treadle.operations.core.executor import Executor
from treadle.util.text import abbreviate_list


class ActiveReservations(TypedDict):
    """The result of `reservations_standing`."""

    items: list[dict[str, Any]]
    is_of_clone: bool
    """False if the caller named a project that its folder does not belong to."""


@operation("read", who="anyone")
def reservations_standing(board: Board) -> ActiveReservations:
    """List the active reservations in the caller's repository."""
    return {
        "items": reservation_cache.read_from_store(board),
        "is_of_clone": board.location.clone is not None,
    }


OPERATIONS = {reservations_standing.name: reservations_standing}
"""This module's operations, which a hub or broker runs although they are not public."""


def refresh_reservation_cache(executor: Executor, result: Mapping[str, Any]) -> None:
    """Update the clone's cache, if the claim on this task is or was a reservation."""
    checkout, task = executor.writable_checkout(), result.get("task", result)
    if checkout is None:
        return
    is_reserved = task["claim"] and task["claim"]["exclusive"]
    if is_reserved or any(held.task == task["id"] for held in reservation_cache.load(checkout)):
        with suppress(TreadleError):  # the claim is stored; the next hook updates the cache
            if (active := executor.run(reservations_standing, {}))["is_of_clone"]:
                reservation_cache.save(checkout, active["items"])


def reserved_error(
    holder: str, task: str, claim_paths: list[str], paths: list[str], idle: str
) -> Refused:
    """Build the refusal for the reserved `paths`, of which this claim has `claim_paths`."""
    more = len(paths) - len(claim_paths)
    others = f" Other claims reserve {more} more." if more else ""
    return Refused(
        "paths_reserved",
        f"{holder} ({idle}) has reserved {abbreviate_list(claim_paths, 10)} for {task}.{others}",
        f"Leave those files out, or ask for them with `treadle claim {task} --ask --touch PATH`.",
        f'Leave those files alone, or ask with claim(task="{task}", ask=true, touches=[...]).',
        holder=holder,
        task=task,
        paths=paths,
    )


def staged_files(checkout: Checkout, folder: str) -> list[str]:
    """Return the files that a commit in `folder` would change.

    The folder may be in a submodule of the checkout.
    """
    from treadle.git import changes  # subprocess is slow to load

    inner = layout.find_checkout(folder, "") or checkout
    prefix = (
        checkout.relative_path(os.path.join(inner.root, "")) if inner.root != checkout.root else ""
    )
    return [f"{prefix or ''}{path}" for path in changes.staged(inner.root, inner.git_dir)]


def check_staged_against_cache(executor: Executor) -> None:
    """Refuse a commit of files that were reserved when the store was last reached."""
    checkout = executor.checkout()
    cached = reservation_cache.load(checkout) if checkout else []
    if not (checkout and cached):
        return
    client = executor.context.client
    sessions = [session_id(h.name, client.variable(h.session_variable)) for h in HOSTS.values()]
    handle = (executor.handle or client.variable("TREADLE_AGENT")).removeprefix("@").lower()
    staged, ancestors = staged_files(checkout, executor.folder), client.ancestors()
    for held in cached:
        if held.session in sessions or held.process in ancestors or held.holder.lower() == handle:
            continue
        if claim_paths := [*filter(held.covers, staged)]:
            raise reserved_error(held.holder, held.task, claim_paths, claim_paths, "as last seen")
