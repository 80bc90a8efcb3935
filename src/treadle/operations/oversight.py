"""Asking the operator, and the operator's answers."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated, Literal, TypedDict

from treadle import durations
from treadle.agents import actors
from treadle.board.model import Board
from treadle.errors import BadInput, NotFound
from treadle.hosts import HOSTS
from treadle.operations import arguments as a
from treadle.operations import petition_shapes, shapes
from treadle.operations.declare import operation
from treadle.operations.petition_shapes import Petition
from treadle.operations.site import Site
from treadle.oversight import access, effects, needs, petitions, questions
from treadle.projects import resolve
from treadle.projects.config import NAME_RULE, is_name
from treadle.text import WEEK, timestamp

Effect = Literal["spend", "delete", "publish"]
PetitionId = Annotated[str, a.NAME]
_TARGET = a.Shared(300)
_WORDS = a.Prose(4_000, lines=True)


class Need(TypedDict):
    kind: str
    id: str
    at: str
    by: str | None
    text: str
    options: list[str]
    blocks: list[str]
    next: str


class Needs(shapes.Page[Need]):
    elsewhere: dict[str, int]


class Access(TypedDict):
    host: str
    state: str | None
    since: str | None
    by: str | None
    warning: str | None


def _grant_expiry(board: Board, result: Petition) -> int | None:
    """Return when a grant that was just used would have expired. No retry may see it later."""
    return petitions.get(board, result["id"]).expires_at if result["allowed"] else None


@operation("write", "all", result_expires=_grant_expiry)
def effect_request(
    board: Board,
    effect: Effect,
    target: Annotated[str, _TARGET, "exactly what: an amount and payee, a path, a package"],
    *,
    why: Annotated[str | None, _WORDS] = None,
    key: a.Key = None,
) -> Petition:
    """Ask leave to spend, delete or publish. Refused until approved; then it succeeds once."""
    return petition_shapes.of(board, effects.request(board, effect, target, why), allowed=True)


@operation("write", "treadle", adds_only=True, result_expires=_grant_expiry)
def ask(
    board: Board,
    text: Annotated[str, _WORDS],
    *,
    options: Annotated[Sequence[str], a.Prose(200)] = (),
    blocks: Annotated[a.TaskIds, "tasks that must wait for the answer"] = (),
    effect: Annotated[Effect | None, "ask leave to do this to target; repeat once approved"] = None,
    target: Annotated[str | None, _TARGET] = None,
    key: a.Key = None,
) -> Petition:
    """Ask the person in charge. The answer comes as mail: do other work meanwhile."""
    if effect and target and not (options or blocks):
        return effect_request.function(board, effect, target, why=text)
    if effect or target:
        raise BadInput(
            "invalid_argument",
            "Asking leave takes both an effect and a target, and no options or blocks.",
            "Give both, or neither for a plain question.",
        )
    tasks = [board.get(task) for task in blocks]
    return petition_shapes.of(board, questions.ask(board, text, list(options), tasks))


def _proposals(site: Site) -> list[needs.Need]:
    from treadle.operations.memory_desk import Desk  # `ask` has no use for memory

    with suppress(BadInput, OSError):  # `doctor` reports a folder that cannot be read
        return Desk(site).consult(needs.proposals)
    return []


@operation("site", who="operator")
def waiting(site: Site, *, limit: a.Limit = 50, offset: a.Offset = 0) -> Needs:
    """All that needs a person: access, approvals, questions, runs, plans, mail, reviews."""
    board = site.board
    from treadle.runs import summary  # `ask` has no use for runs

    proposals = _proposals(site)
    with board.db.read():
        found, total = needs.find(board, offset + limit, summary.needs(board))
        others = [
            project for project in resolve.ids(board.db, site.context) if project != board.project
        ]
        boards = map(board.elsewhere, others)
        elsewhere = {b.project: needs.find(b, 0, summary.needs(b))[1] for b in boards}
    found, total = (found + proposals)[: offset + limit], total + len(proposals)
    items: list[Need] = [
        {
            "kind": need.kind,
            "id": need.id,
            "at": timestamp(need.at),
            "by": need.by,
            "text": shapes.masked(need.text),
            "options": [shapes.masked(option) for option in need.options],
            "blocks": shapes.ids(need.blocks),
            "next": need.command,
        }
        for need in found[offset:]
    ]
    return {"items": items, "total": total, "elsewhere": {p: n for p, n in elsewhere.items() if n}}


@operation("write", who="operator")
def answer(
    board: Board,
    id: PetitionId,
    text: Annotated[str | None, _WORDS, "your words, or an option's number"] = None,
    *,
    option: Annotated[int | None, a.Between(1, questions.MAX_OPTIONS), "instead of text"] = None,
    verbatim: Annotated[bool, "never take the text for an option's number"] = False,
    key: a.Key = None,
) -> Petition:
    """Answer a question. The asker hears it as mail, and the tasks it blocked are free."""
    question = petitions.get(board, id)
    if option is not None and text is None:
        return petition_shapes.of(board, questions.choose(board, question, option))
    if text is not None and option is None:
        return petition_shapes.of(board, questions.answer(board, question, text, verbatim=verbatim))
    message = "An answer is either your words or an option."
    raise BadInput("invalid_argument", message, "Give the text or --option N, and not both.")


@operation("write", who="operator")
def approve(board: Board, id: PetitionId, *, ttl: a.Duration = "1h", key: a.Key = None) -> Petition:
    """Grant an effect request: once, for that exact target, until `ttl` is over."""
    lasts = durations.lifetime("ttl", ttl, WEEK)
    return petition_shapes.of(board, effects.approve(board, petitions.get(board, id), lasts))


@operation("write", who="operator")
def deny(
    board: Board,
    id: PetitionId,
    *,
    reason: Annotated[str | None, _WORDS] = None,
    key: a.Key = None,
) -> Petition:
    """Refuse an effect request or take its grant back, or dismiss a question."""
    found = petitions.get(board, id)
    settle = questions.dismiss if found.kind == petitions.QUESTION else effects.deny
    return petition_shapes.of(board, settle(board, found, reason))


def _records(board: Board) -> list[Access]:
    return [
        {"host": host, "state": state, "since": timestamp(e.at), "by": e.handle, "warning": None}
        for host, state, e in access.everything(board.db, board.project)
    ]


@operation("read", who="operator")
def access_list(board: Board, *, limit: a.Limit = 50, offset: a.Offset = 0) -> shapes.Page[Access]:
    """The hosts that are allowed, denied or waiting."""
    return shapes.page(_records(board), limit, offset)


@operation("write", who="operator")
def access_set(
    board: Board,
    host: Annotated[str, a.NAME],
    decision: Literal["allow", "deny", "clear"],
    *,
    key: a.Key = None,
) -> Access:
    """Let a host's sessions into the project, keep them out, or forget the decision."""
    host = host.lower()
    if not is_name(host):
        raise BadInput("invalid_argument", f"A host cannot be {host!r}.", f"Use {NAME_RULE}.")
    is_known = host in HOSTS or access.has_met(board.db, board.project, host)
    if not is_known and (actor := actors.by_handle(board.db, host)) and actor.host:
        raise NotFound(
            "unknown_host",
            f"{host} is one session, and access goes by host.",
            f"Name its host, {actor.host}.",
        )
    state = {"allow": access.ALLOWED, "deny": access.DENIED}.get(decision)
    access.record(board.db, board.project, board.author, host, state)
    cleared: Access = {"host": host, "state": None, "since": None, "by": None, "warning": None}
    found = next((each for each in _records(board) if each["host"] == host), cleared)
    doubt = f"No host called {host} has been seen; `treadle access list` shows those that wait."
    return {**found, "warning": None if is_known else doubt}
