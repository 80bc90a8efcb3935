"""The reservations that a clone keeps a copy of, and the check of a commit against them."""

import os
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, TypedDict

from treadle.agents.enrolment import session_id
from treadle.board.model import Board
from treadle.claims import last_seen
from treadle.errors import Refused, TreadleError
from treadle.git import layout
from treadle.git.layout import Checkout
from treadle.hosts import HOSTS
from treadle.operations.declare import operation
from treadle.operations.site import Site
from treadle.text import some


class Standing(TypedDict):
    items: list[dict[str, Any]]
    is_of_clone: bool
    """False if the caller named a project that its folder is no part of."""


@operation("read", who="anyone")
def reservations_standing(board: Board) -> Standing:
    """The reservations in the caller's repository."""
    return {"items": last_seen.current(board), "is_of_clone": board.place.clone is not None}


def after_claim(site: Site, result: Mapping[str, Any]) -> None:
    """Bring the clone's copy up to date, if the claim on this task is or was a reservation."""
    checkout, task = site.own_checkout(), result.get("task", result)
    if checkout is None:
        return
    is_reserved = task["claim"] and task["claim"]["exclusive"]
    if is_reserved or any(each.task == task["id"] for each in last_seen.load(checkout)):
        with suppress(TreadleError):  # the claim stands, and the next hook renews the copy
            if (standing := site.run(reservations_standing, {}))["is_of_clone"]:
                last_seen.save(checkout, standing["items"])


def reserved_error(
    holder: str, task: str, theirs: list[str], paths: list[str], idle: str
) -> Refused:
    """`theirs` are those of the reserved `paths` that this claim covers."""
    more = len(paths) - len(theirs)
    others = f" Other claims reserve {more} more." if more else ""
    return Refused(
        "paths_reserved",
        f"{holder} ({idle}) has reserved {some(theirs, 10)} for {task}.{others}",
        f"Leave those files out, or ask for the task with `treadle claim {task} --ask`.",
        f'Leave those files alone, or ask with claim(task="{task}", ask=true).',
        holder=holder,
        task=task,
        paths=paths,
    )


def staged_files(checkout: Checkout, folder: str) -> list[str]:
    """What a commit in `folder` would change, which may be in a submodule of the checkout."""
    from treadle.git import changes  # subprocess is slow to load

    inner = layout.locate(folder, "") or checkout
    prefix = checkout.relative(os.path.join(inner.root, "")) if inner.root != checkout.root else ""
    return [f"{prefix or ''}{path}" for path in changes.staged(inner.root, inner.git_dir)]


def check_staged_by_last_seen(site: Site) -> None:
    """Refuse a commit of files that were reserved when the store was last reached."""
    checkout = site.checkout()
    known = last_seen.load(checkout) if checkout else []
    if not (checkout and known):
        return
    sessions = [
        session_id(h.name, site.context.client.variable(h.session_variable)) for h in HOSTS.values()
    ]
    handle = (
        (site.handle or site.context.client.variable("TREADLE_AGENT")).removeprefix("@").lower()
    )
    staged, ancestors = staged_files(checkout, site.folder), site.context.client.ancestors()
    for each in known:
        is_own = each.session in sessions or each.process in ancestors
        if (
            not is_own
            and each.holder.lower() != handle
            and (theirs := [*filter(each.covers, staged)])
        ):
            raise reserved_error(each.holder, each.task, theirs, theirs, "as last seen")
