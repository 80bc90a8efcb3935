"""Measuring a context, and having a session's watched."""

from typing import Annotated, TypedDict

from treadle.agents import context as bands
from treadle.agents.actors import ORCHESTRATOR, PLAIN, RETIRED, Actor
from treadle.board.model import Board
from treadle.errors import Refused
from treadle.operations import arguments as a
from treadle.operations.declare import operation
from treadle.operations.site import Site
from treadle.projects import config
from treadle.store import journal


class Context(TypedDict):
    tokens: int | None
    band: str
    window: int | None
    limits: dict[str, int]
    host: str | None
    orchestrator: bool | None
    unmeasured: str | None


class Role(TypedDict):
    handle: str
    orchestrator: bool


def require_session(actor: Actor, hint: str) -> None:
    if actor.kind != "session":
        raise Refused("not_a_session", f"You are {actor.handle}, and no agent's session.", hint)


@operation("site", "all", reach="both", who="anyone", needs_project=False, in_run="sandbox")
def context(
    site: Site,
    transcript: Annotated[str | None, a.Text(4096), "a path; your own by default"] = None,
    *,
    window: Annotated[int | None, a.Between(1, 1_000_000_000), "the model's, in tokens"] = None,
) -> Context:
    """How many tokens a context holds, and its band: ok, warn, force or hard."""
    if transcript is None and site.link():
        return site.forward(context, {"window": window})
    if transcript is not None:
        path = site.path(transcript)
        reading, orchestrator = (
            bands.of_file(path, config.from_files(site.home, site.checkout()), window),
            None,
        )
    else:
        board = site.board
        reading = bands.of_session(site.context, board.actor, board.settings, window)
        orchestrator = board.actor.role == ORCHESTRATOR
    return {
        "tokens": reading.usage.tokens,
        "band": reading.band,
        "window": reading.window,
        "limits": reading.limits,
        "host": reading.usage.host,
        "orchestrator": orchestrator,
        "unmeasured": reading.usage.doubt or None,
    }


@operation("write", "all")
def orchestrate(board: Board, *, off: bool = False, key: a.Key = None) -> Role:
    """Have this session's context watched, and new work refused when it is time to rotate."""
    actor, role = board.actor, PLAIN if off else ORCHESTRATOR
    require_session(actor, "Have the agent run this, or start it with TREADLE_ORCHESTRATOR=1.")
    if actor.role == RETIRED and board.bar_to_new_work:
        raise board.bar_to_new_work
    if role != actor.role:
        board.db.update("actors", {"id": actor.id}, role=role)
        journal.append(board.db, board.project, board.author, "agent.role", {"role": role})
    return {"handle": actor.handle, "orchestrator": not off}
