"""Operations that measure a context window, and turn its monitoring on or off."""

from typing import Annotated, TypedDict

from treadle.agents import context_window
from treadle.agents.actors import ORCHESTRATOR, PLAIN, RETIRED, Actor
from treadle.board.model import Board
from treadle.errors import Refused
from treadle.operations.core import arguments as a
from treadle.operations.core.declare import operation
from treadle.operations.core.executor import Executor
from treadle.projects import config
from treadle.store import journal


class ContextResult(TypedDict):
    """The result of `context`."""

    tokens: int | None
    band: str
    window: int | None
    limits: dict[str, int]
    host: str | None
    orchestrator: bool | None
    unmeasured: str | None


class OrchestrateResult(TypedDict):
    """The result of `orchestrate`."""

    handle: str
    orchestrator: bool


def require_session(actor: Actor, hint: str) -> None:
    """Refuse a caller that is not an agent's session."""
    if actor.kind != "session":
        raise Refused("not_a_session", f"You are {actor.handle}, and no agent's session.", hint)


@operation("custom", "all", reach="both", who="anyone", needs_project=False, in_run="sandbox")
def context(
    executor: Executor,
    transcript: Annotated[str | None, a.Text(4096), "a path; your own by default"] = None,
    *,
    window: Annotated[int | None, a.Between(1, 1_000_000_000), "the model's, in tokens"] = None,
) -> ContextResult:
    """Show a context window's token count and band: ok, warn, force or hard."""
    if transcript is None and executor.hub_client():
        return executor.forward(context, {"window": window})
    if transcript is not None:
        path = executor.resolve_path(transcript)
        settings = config.load_merged(executor.home, executor.checkout())
        measurement, orchestrator = context_window.measure_transcript(path, settings, window), None
    else:
        board = executor.board
        measurement = context_window.measure_session(
            executor.context, board.actor, board.settings, window
        )
        orchestrator = board.actor.role == ORCHESTRATOR
    return {
        "tokens": measurement.usage.tokens,
        "band": measurement.band,
        "window": measurement.window,
        "limits": measurement.limits,
        "host": measurement.usage.host,
        "orchestrator": orchestrator,
        "unmeasured": measurement.usage.unknown_reason or None,
    }


@operation("write", "all")
def orchestrate(board: Board, *, off: bool = False, key: a.Key = None) -> OrchestrateResult:
    """Monitor this session's context window, and refuse new work when it must rotate."""
    actor, role = board.actor, PLAIN if off else ORCHESTRATOR
    require_session(actor, "Have the agent run this, or start it with TREADLE_ORCHESTRATOR=1.")
    if actor.role == RETIRED and board.new_work_refusal:
        raise board.new_work_refusal
    if role != actor.role:
        board.db.update("actors", {"id": actor.id}, role=role)
        journal.append(board.db, board.project, board.author, "agent.role", {"role": role})
    return {"handle": actor.handle, "orchestrator": not off}
