"""Claiming and releasing tasks, and checking files against reservations."""

import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Annotated, TypedDict

from treadle.agents import dead_sessions
from treadle.board import hand_ins, ownership
from treadle.board.model import Board
from treadle.claims import claiming, footprints, path_claims, related_work, releasing
from treadle.claims import touches as typed_paths
from treadle.claims.reservation_cache import Reservation
from treadle.errors import BadInput
from treadle.operations.approvals import request_responses
from treadle.operations.core import arguments as a
from treadle.operations.core import responses
from treadle.operations.core.declare import Arguments, operation
from treadle.operations.core.executor import Executor
from treadle.operations.tasks import claim_responses, hand_in_responses
from treadle.operations.tasks.reservations import (
    refresh_reservation_cache,
    reservations_standing,
    reserved_error,
    staged_files,
)
from treadle.projects.config import MAX_LEASE_MINUTES
from treadle.runs.account import TaskAccount

if TYPE_CHECKING:
    from treadle.agents.hub_client import HubClient


class RelatedWorkResponse(TypedDict):
    """A warning that another agent's work is related to a claim."""

    kind: str
    agent: str
    task: str | None
    paths: list[str]
    message: str


class ClaimResult(TypedDict):
    """The result of `claim`: the task, with all that is known about it."""

    task: responses.TaskResponse
    body: str
    handoffs: list[responses.HandoffResponse]
    questions: list[request_responses.OperatorRequestResponse]
    related: list[RelatedWorkResponse]
    parents: list[claim_responses.GoalResponse]
    notes: list[responses.NoteResponse]
    hand_in: hand_in_responses.HandInResponse | None
    runs: list[claim_responses.EarlierRunResponse]
    memory: list[claim_responses.TaskMemoryResponse]


class ReleaseResult(TypedDict):
    """The result of `release`. With `done`, it has what was handed in, and what was left out."""

    task: responses.TaskResponse
    hand_in: hand_in_responses.HandInResponse | None
    warnings: list[str]


def related_responses(related: Iterable[related_work.RelatedWork]) -> list[RelatedWorkResponse]:
    return [
        {
            "kind": work.kind,
            "agent": work.agent.handle,
            "task": work.task.id if work.task else None,
            "paths": work.paths,
            "message": work.message,
        }
        for work in related
    ]


def resolve_touches(board: Board, folder: str, arguments: Arguments) -> Arguments:
    """Prepare a claim: reap dead sessions, normalise `touches` and confirm footprints."""
    dead_sessions.reap_dead_sessions(board.db, board.context)
    if not arguments["touches"]:
        return {}
    touches = typed_paths.resolve_globs(
        board.context, arguments["touches"], board.location.checkout_for_paths(), folder
    )
    footprints.confirm(
        board.db, board.context, board.project, related_work.footprints_under(board, touches)
    )
    return {"touches": touches}


def _add_memory(board: Board, result: ClaimResult) -> ClaimResult:
    memory = claim_responses.build_memory(board, result["task"]["title"], result["body"])
    return {**result, "memory": memory}


@operation(
    "write",
    "treadle",
    prepare=resolve_touches,
    complete=_add_memory,
    after=refresh_reservation_cache,
)
def claim(
    board: Board,
    task: Annotated[str | None, a.NAME] = None,
    *,
    next: Annotated[bool, "take the most urgent ready task"] = False,
    label: Annotated[str | None, a.NAME, "with next"] = None,
    touches: Annotated[Sequence[str], a.TOUCH, "paths or globs you will edit"] = (),
    exclusive: Annotated[bool | None, "refuse others' edits to them"] = None,
    minutes: Annotated[int | None, a.Between(1, MAX_LEASE_MINUTES), "idle time to expiry"] = None,
    ask: Annotated[bool, "ask its holder for it, or only for touches"] = False,
    note: a.Note = None,
    force: bool = False,
    reason: a.Reason = None,
    key: a.Key = None,
) -> ClaimResult:
    """Claim a task before you work on it. Only one agent can hold it."""
    why = ownership.force_reason(force, reason)
    if next == (task is not None) or (label and not next) or (ask and (force or next)):
        raise BadInput(
            "invalid_argument",
            "Claim either a named task (by asking or by force) or the next one (by label).",
            "Run `treadle claim T-0001` or `treadle claim --next`.",
            'Call claim(task="T-0001") or claim(next=true).',
        )
    target = claiming.next_task(board, label) if task is None else board.get(task)
    if ask:
        claiming.request_paths(board, target, list(touches), note)
        claiming.request_handover(board, target, note)
    warnings = claiming.claim(
        board,
        target,
        touches=list(touches),
        exclusive=exclusive,
        minutes=minutes,
        why=why,
        note=note,
    )
    known = TaskAccount(board, target)
    return {
        "task": responses.task_response(board, target),
        "body": responses.mask(known.body),
        "handoffs": [responses.handoff_response(entry) for entry in known.handoffs],
        "questions": [request_responses.request_response(board, q) for q in known.questions],
        "related": related_responses(warnings),
        "parents": claim_responses.build_goals(known),
        "notes": claim_responses.build_notes(known),
        "hand_in": hand_in_responses.build(known.hand_in, target),
        "runs": claim_responses.build_runs(known),
        "memory": [],
    }


def _find_work(board: Board, folder: str, arguments: Arguments) -> None:
    if arguments["done"]:
        from treadle.operations.tasks import work_lookup

        task, branch = board.get(arguments["task"]), arguments["branch"]
        work_lookup.before_release(board, task, branch or None, is_forced=arguments["force"])


@operation("write", "treadle", prepare=_find_work, after=refresh_reservation_cache)
def release(
    board: Board,
    task: a.TaskId,
    *,
    done: Annotated[bool, "finished: hand your commits in for review"] = False,
    branch: Annotated[a.Branch, "with done, if not yours"] = None,
    to: Annotated[str | None, a.NAME, "hand it to this agent"] = None,
    let_go: Annotated[bool, "unfinished: put it back"] = False,
    note: a.Note = None,
    force: bool = False,
    reason: a.Reason = None,
    key: a.Key = None,
) -> ReleaseResult:
    """Give up your claim and its paths, in one of three ways."""
    if [done, to is not None, let_go].count(True) != 1 or (branch and not done):
        raise BadInput(
            "invalid_argument",
            "A release must say what becomes of the task.",
            "Give one of --done, --to HANDLE and --let-go. Only --done takes --branch.",
            "Give one of done=true, to=HANDLE and let_go=true.",
        )
    why = ownership.force_reason(force, reason)
    target = board.get(task)
    if to is not None:
        releasing.hand_over(board, target, to, note, why)
    elif done:
        releasing.finish(board, target, note, why)
    else:
        releasing.let_go(board, target, note, why)
    hand_in = hand_ins.latest(board, target.num) if done else None
    return {
        "task": responses.task_response(board, target),
        "hand_in": hand_in_responses.build(hand_in, target),
        "warnings": [*map(responses.mask, board.work_warnings)],
    }


class GuardResult(TypedDict):
    """The result of `guard` when no file is reserved."""

    checked: int


def _resolve_files(board: Board, folder: str, arguments: Arguments) -> Arguments:
    """Prepare `guard`: resolve its paths, and add the staged files if asked."""
    checkout, client = board.location.checkout_for_paths(), board.context.client
    typed = list(arguments["paths"])
    paths = client.call(typed_paths.files_of, typed, checkout, folder) if typed else []
    if arguments["staged"] and checkout and client.can_open(checkout.root):
        paths += staged_files(checkout, folder)
    return {"paths": paths}


def _send_guard(executor: Executor, hub_client: "HubClient", arguments: Arguments) -> GuardResult:
    """Forward `guard`. Staged files are listed locally: only here is the commit's index known."""
    if not arguments["staged"]:
        return executor.forward(guard, arguments, hub_client)
    checkout, staged, maybe_reserved = executor.checkout(), [], []
    if checkout and (staged := staged_files(checkout, executor.folder)):
        active = executor.forward(reservations_standing, {}, hub_client)["items"]
        claims = [Reservation(**fields) for fields in active]
        reserved = (path for path in staged if any(held.covers(path) for held in claims))
        maybe_reserved = [os.path.join(checkout.root, path) for path in reserved]
    paths = [*arguments["paths"], *maybe_reserved]
    for start in range(0, max(len(paths), 1), a.MAX_ITEMS):
        executor.forward(guard, {"paths": paths[start : start + a.MAX_ITEMS]}, hub_client)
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
) -> GuardResult:
    """Check that no other agent has reserved these files."""
    reserved = path_claims.reserved_paths(path_claims.others_path_claims(board), list(paths))
    if not reserved:
        return {"checked": len(paths)}
    task = reserved[0][1]
    assert task.holder is not None
    task_paths = [path for path, owner in reserved if owner is task]
    all_paths, idle = [path for path, _ in reserved], ownership.describe_idle(task)
    raise reserved_error(task.holder.handle, task.id, task_paths, all_paths, idle)
