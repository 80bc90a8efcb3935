"""Claiming and releasing tasks, and checking files against reservations."""

import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Annotated, TypedDict

from treadle.agents import neighbours
from treadle.board import handoffs, ownership
from treadle.board.model import Board
from treadle.claims import claiming, footprints, related, releasing
from treadle.claims import guard as reservations
from treadle.claims import touches as typed_paths
from treadle.claims.last_seen import Reservation
from treadle.errors import BadInput
from treadle.operations import arguments as a
from treadle.operations import petition_shapes, shapes
from treadle.operations.declare import Arguments, operation
from treadle.operations.reservations import (
    after_claim,
    reservations_standing,
    reserved_error,
    staged_files,
)
from treadle.operations.site import Site
from treadle.projects.config import MAX_LEASE_MINUTES

if TYPE_CHECKING:
    from treadle.agents.forwarding import Link


class Related(TypedDict):
    kind: str
    agent: str
    task: str | None
    paths: list[str]
    message: str


class Claimed(TypedDict):
    task: shapes.Task
    body: str
    handoffs: list[shapes.Handoff]
    questions: list[petition_shapes.Petition]
    related: list[Related]


class Released(TypedDict):
    task: shapes.Task


def warned_of(found: Iterable[related.Related]) -> list[Related]:
    return [
        {
            "kind": r.kind,
            "agent": r.agent.handle,
            "task": r.task.id if r.task else None,
            "paths": r.paths,
            "message": r.message,
        }
        for r in found
    ]


def resolve_touches(board: Board, folder: str, arguments: Arguments) -> Arguments:
    neighbours.bury(board.db, board.context)
    if not arguments["touches"]:
        return {}
    touches = typed_paths.normalise(
        board.context, arguments["touches"], board.place.checkout_for_paths(), folder
    )
    footprints.confirmed(
        board.db, board.context, board.project, related.footprints_under(board, touches)
    )
    return {"touches": touches}


@operation("write", "treadle", prepare=resolve_touches, after=after_claim)
def claim(
    board: Board,
    task: Annotated[str | None, a.NAME] = None,
    *,
    next: Annotated[bool, "take the most urgent ready task"] = False,
    label: Annotated[str | None, a.NAME, "with next"] = None,
    touches: Annotated[Sequence[str], a.TOUCH, "paths or globs you will edit"] = (),
    exclusive: Annotated[bool | None, "refuse others' edits to them"] = None,
    minutes: Annotated[
        int | None, a.Between(1, MAX_LEASE_MINUTES), "idle time until it lapses"
    ] = None,
    ask: Annotated[bool, "if held, ask the holder for it"] = False,
    note: a.Note = None,
    force: bool = False,
    reason: a.Reason = None,
    key: a.Key = None,
) -> Claimed:
    """Claim a task before you work on it. Only one agent can hold it."""
    why = ownership.override(force, reason)
    if next == (task is not None) or (label and not next) or (ask and (force or next)):
        raise BadInput(
            "invalid_argument",
            "Claim either a named task (by asking or by force) or the next one (by label).",
            "Run `treadle claim T-0001` or `treadle claim --next`.",
            'Call claim(task="T-0001") or claim(next=true).',
        )
    found = claiming.next_task(board, label) if task is None else board.get(task)
    if ask:
        claiming.ask(board, found, note)
    warnings = claiming.claim(
        board,
        found,
        touches=list(touches),
        exclusive=exclusive,
        minutes=minutes,
        why=why,
        note=note,
    )
    return {
        "task": shapes.task(board, found),
        "body": shapes.masked(board.body(found)),
        "handoffs": [shapes.handoff(e) for e in handoffs.latest(board, [*found.after, found.num])],
        "questions": petition_shapes.about(board, found),
        "related": warned_of(warnings),
    }


@operation("write", "treadle", after=after_claim)
def release(
    board: Board,
    task: a.TaskId,
    *,
    done: Annotated[bool, "finished: send it to review"] = False,
    to: Annotated[str | None, a.NAME, "hand it to this agent"] = None,
    let_go: Annotated[bool, "unfinished: put it back"] = False,
    note: a.Note = None,
    force: bool = False,
    reason: a.Reason = None,
    key: a.Key = None,
) -> Released:
    """Give up your claim and its paths, in one of three ways."""
    if [done, to is not None, let_go].count(True) != 1:
        raise BadInput(
            "invalid_argument",
            "A release must say what becomes of the task.",
            "Give one of --done, --to HANDLE and --let-go.",
            "Give one of done=true, to=HANDLE and let_go=true.",
        )
    why = ownership.override(force, reason)
    found = board.get(task)
    if to is not None:
        releasing.hand_over(board, found, to, note, why)
    elif done:
        releasing.finish(board, found, note, why)
    else:
        releasing.let_go(board, found, note, why)
    return {"task": shapes.task(board, found)}


class Unreserved(TypedDict):
    checked: int


def _resolve_files(board: Board, folder: str, arguments: Arguments) -> Arguments:
    checkout, client = board.place.checkout_for_paths(), board.context.client
    typed = list(arguments["paths"])
    paths = client.call(typed_paths.files_of, typed, checkout, folder) if typed else []
    if arguments["staged"] and checkout and client.can_open(checkout.root):
        paths += staged_files(checkout, folder)
    return {"paths": paths}


def _send_guard(site: Site, link: "Link", arguments: Arguments) -> Unreserved:
    """Forward `guard`. Staged files are listed here, where git names a commit's index."""
    if not arguments["staged"]:
        return site.forward(guard, arguments, link)
    checkout, staged, suspects = site.checkout(), [], []
    if checkout and (staged := staged_files(checkout, site.folder)):
        standing = site.forward(reservations_standing, {}, link)["items"]
        claims = [Reservation(**fields) for fields in standing]
        reserved = (path for path in staged if any(each.covers(path) for each in claims))
        suspects = [os.path.join(checkout.root, path) for path in reserved]
    paths = [*arguments["paths"], *suspects]
    for start in range(0, max(len(paths), 1), a.MAX_ITEMS):
        site.forward(guard, {"paths": paths[start : start + a.MAX_ITEMS]}, link)
    return {"checked": len(arguments["paths"]) + len(staged)}


@operation(
    "read",
    "all",
    prepare=_resolve_files,
    send=_send_guard,
    who="anyone",
    arguments_refused_in_run=("staged",),
)
def guard(
    board: Board,
    paths: Annotated[Sequence[str], a.Text(4096)] = (),
    *,
    staged: Annotated[bool, "also the files staged for a commit"] = False,
) -> Unreserved:
    """Check that no other agent has reserved these files."""
    reserved = reservations.reservations(reservations.declared_by_others(board), list(paths))
    if not reserved:
        return {"checked": len(paths)}
    task = reserved[0][1]
    assert task.holder is not None
    theirs = [path for path, owner in reserved if owner is task]
    every, idle = [path for path, _ in reserved], ownership.idleness(task)
    raise reserved_error(task.holder.handle, task.id, theirs, every, idle)
