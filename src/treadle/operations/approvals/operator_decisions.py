"""Operations that ask the operator for a decision, and that give one."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated, Literal, TypedDict

from treadle.agents import actors
from treadle.approvals import access, effects, operator_requests, questions, waiting_items
from treadle.board.model import Board
from treadle.errors import BadInput, NotFound, TreadleError
from treadle.hosts import HOSTS
from treadle.operations.approvals.request_responses import OperatorRequestResponse, request_response
from treadle.operations.core import arguments as a
from treadle.operations.core import responses
from treadle.operations.core.declare import operation
from treadle.operations.core.executor import Executor
from treadle.projects import resolve
from treadle.projects.config import NAME_RULE, is_name
from treadle.util import durations
from treadle.util.text import WEEK, iso_timestamp

Effect = Literal["spend", "delete", "publish"]
RequestId = Annotated[str, a.NAME]
_TARGET = a.SharedText(300)
_TEXT = a.Prose(4_000, lines=True)


class WaitingItemResponse(TypedDict):
    """An item that waits for the operator, with the command that resolves it.

    For a run that is held, `edits` has the first lines that it changes in the tests.
    """

    kind: str
    id: str
    at: str
    by: str | None
    text: str
    options: list[str]
    blocks: list[str]
    next: str
    edits: str


class WaitingResult(responses.Page[WaitingItemResponse]):
    """The result of `waiting`. `elsewhere` counts the items of other projects."""

    elsewhere: dict[str, int]


class HostAccess(TypedDict):
    """The access decision for one host."""

    host: str
    state: str | None
    since: str | None
    by: str | None
    warning: str | None


def _grant_expiry(board: Board, result: OperatorRequestResponse) -> int | None:
    """Return the expiry of a grant that was just used, after which a retry must not get it."""
    return operator_requests.get(board, result["id"]).expires_at if result["allowed"] else None


@operation("write", "all", result_expires=_grant_expiry)
def effect_request(
    board: Board,
    effect: Effect,
    target: Annotated[str, _TARGET, "exactly what: an amount and payee, a path, a package"],
    *,
    why: Annotated[str | None, _TEXT] = None,
    key: a.Key = None,
) -> OperatorRequestResponse:
    """Request approval to spend, delete or publish. Refused until approved; then works once."""
    grant = effects.request(board, effect, target, why)
    return request_response(board, grant, allowed=True)


def _resume_runs(
    board: Board, decided: operator_requests.OperatorRequest
) -> OperatorRequestResponse:
    """Queue the runs that waited for a request that is now closed, and build its response."""
    from treadle.runs import pausing  # asking has no use for runs

    resumed = pausing.resume_answered(board)
    return {
        **request_response(board, decided),
        "resumed": [run.id for run in resumed],
        "needs_worker": bool(resumed),
    }


def _start_workers(executor: Executor, result: OperatorRequestResponse) -> None:
    if result["needs_worker"] and (executor.home.database_url or not executor.hub_client()):
        from treadle.operations.runs import queue_and_wait

        with suppress(TreadleError, OSError):  # the decision is stored, and `waiting` lists the run
            result["needs_worker"] = not queue_and_wait.start_resumed(executor, result["resumed"])


@operation("write", "treadle", adds_only=True, result_expires=_grant_expiry, after=_start_workers)
def ask(
    board: Board,
    text: Annotated[str, _TEXT],
    *,
    options: Annotated[Sequence[str], a.Prose(200)] = (),
    blocks: Annotated[a.TaskIds, "tasks that must wait for the answer"] = (),
    effect: Annotated[Effect | None, "get approval to do to target; repeat once approved"] = None,
    target: Annotated[str | None, _TARGET] = None,
    withdraw: Annotated[str | None, a.NAME, "your open question's id; text says why"] = None,
    key: a.Key = None,
) -> OperatorRequestResponse:
    """Ask the person in charge. The answer comes as mail: do other work meanwhile."""
    if withdraw:
        withdrawn = questions.withdraw(board, operator_requests.get(board, withdraw), text)
        return _resume_runs(board, withdrawn)
    if effect and target and not (options or blocks):
        return effect_request.function(board, effect, target, why=text)
    if effect or target:
        raise BadInput(
            "invalid_argument",
            "An approval request takes both an effect and a target, and no options or blocks.",
            "Give both, or neither for a plain question.",
        )
    tasks = [board.get(task) for task in blocks]
    return request_response(board, questions.ask(board, text, list(options), tasks))


def _memory_proposals(executor: Executor) -> list[waiting_items.WaitingItem]:
    from treadle.approvals import memory_proposals
    from treadle.operations.memory.context import MemoryContext  # `ask` has no use for memory

    with suppress(BadInput, OSError):  # `doctor` reports a folder that cannot be read
        return MemoryContext(executor).with_index(memory_proposals.list_items)
    return []


@operation("custom", who="operator")
def waiting(executor: Executor, *, limit: a.Limit = 50, offset: a.Offset = 0) -> WaitingResult:
    """List what needs a person: access, approvals, questions, runs, plans, mail, reviews."""
    from treadle.runs import summary  # `ask` has no use for runs

    board = executor.board
    proposals = _memory_proposals(executor)
    with board.db.read():
        pending, total = waiting_items.list_items(
            board, offset + limit, summary.list_waiting_items(board)
        )
        others = [
            project
            for project in resolve.visible_ids(board.db, executor.context)
            if project != board.project
        ]
        boards = map(board.for_project, others)
        elsewhere = {
            b.project: waiting_items.list_items(b, 0, summary.list_waiting_items(b))[1]
            for b in boards
        }
    pending, total = (pending + proposals)[: offset + limit], total + len(proposals)
    items: list[WaitingItemResponse] = [
        {
            "kind": item.kind,
            "id": item.id,
            "at": iso_timestamp(item.at),
            "by": item.by,
            "text": responses.mask(item.text),
            "options": [responses.mask(option) for option in item.options],
            "blocks": responses.task_ids(item.blocks),
            "next": item.command,
            "edits": responses.mask(item.edits),
        }
        for item in pending[offset:]
    ]
    return {"items": items, "total": total, "elsewhere": {p: n for p, n in elsewhere.items() if n}}


@operation("write", who="operator", after=_start_workers)
def answer(
    board: Board,
    id: RequestId,
    text: Annotated[str | None, _TEXT, "your words, or an option's number"] = None,
    *,
    option: Annotated[int | None, a.Between(1, questions.MAX_OPTIONS), "instead of text"] = None,
    verbatim: Annotated[bool, "never take the text for an option's number"] = False,
    key: a.Key = None,
) -> OperatorRequestResponse:
    """Answer a question. The asker gets it as mail, and the tasks and runs it blocked go on."""
    question = operator_requests.get(board, id)
    if option is not None and text is None:
        return _resume_runs(board, questions.choose(board, question, option))
    if text is not None and option is None:
        return _resume_runs(board, questions.answer(board, question, text, verbatim=verbatim))
    message = "An answer is either your words or an option."
    raise BadInput("invalid_argument", message, "Give the text or --option N, and not both.")


@operation("write", who="operator", after=_start_workers)
def approve(
    board: Board, id: RequestId, *, ttl: a.Duration = "1h", key: a.Key = None
) -> OperatorRequestResponse:
    """Grant an effect request: once, for that exact target, until `ttl` is over."""
    lifetime = durations.parse_lifetime("ttl", ttl, WEEK)
    return _resume_runs(board, effects.approve(board, operator_requests.get(board, id), lifetime))


@operation("write", who="operator", after=_start_workers)
def deny(
    board: Board,
    id: RequestId,
    *,
    reason: Annotated[str | None, _TEXT] = None,
    key: a.Key = None,
) -> OperatorRequestResponse:
    """Refuse an effect request or revoke its grant, or dismiss a question."""
    request = operator_requests.get(board, id)
    reject = questions.dismiss if request.kind == operator_requests.QUESTION else effects.deny
    return _resume_runs(board, reject(board, request, reason))


def _list_access(board: Board) -> list[HostAccess]:
    return [
        {
            "host": host,
            "state": state,
            "since": iso_timestamp(event.at),
            "by": event.handle,
            "warning": None,
        }
        for host, state, event in access.list_hosts(board.db, board.project)
    ]


@operation("read", who="operator")
def access_list(
    board: Board, *, limit: a.Limit = 50, offset: a.Offset = 0
) -> responses.Page[HostAccess]:
    """List the hosts that are allowed, denied or waiting."""
    return responses.paginate(_list_access(board), limit, offset)


@operation("write", who="operator")
def access_set(
    board: Board,
    host: Annotated[str, a.NAME],
    decision: Literal["allow", "deny", "clear"],
    *,
    key: a.Key = None,
) -> HostAccess:
    """Let a host's sessions into the project, keep them out, or forget the decision."""
    host = host.lower()
    if not is_name(host):
        raise BadInput("invalid_argument", f"A host cannot be {host!r}.", f"Use {NAME_RULE}.")
    is_known = host in HOSTS or access.is_known_host(board.db, board.project, host)
    if not is_known and (actor := actors.by_handle(board.db, host)) and actor.host:
        raise NotFound(
            "unknown_host",
            f"{host} is one session, and access goes by host.",
            f"Name its host, {actor.host}.",
        )
    state = {"allow": access.ALLOWED, "deny": access.DENIED}.get(decision)
    access.set_state(board.db, board.project, board.author, host, state)
    cleared: HostAccess = {"host": host, "state": None, "since": None, "by": None, "warning": None}
    current = next((row for row in _list_access(board) if row["host"] == host), cleared)
    warning = f"No host called {host} has been seen; `treadle access list` shows those that wait."
    return {**current, "warning": None if is_known else warning}
