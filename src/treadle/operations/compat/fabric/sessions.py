"""Identity, sessions and phase reports, for Fabric's tools."""

from typing import Annotated, Literal, TypedDict, get_args

from treadle.agents import presence
from treadle.board import alerts
from treadle.board.model import Board
from treadle.operations.core import arguments as a
from treadle.operations.core import responses
from treadle.operations.core.declare import operation
from treadle.operations.tasks import agents, identity
from treadle.projects import resolve
from treadle.store import journal

Phase = Literal["reading", "working", "waiting", "verifying", "blocked"]
STALLED_PHASES = ("waiting", "blocked")


class IdentityWithRepositories(identity.Identity):
    """The caller's identity, with the project's repositories and the one that it is in."""

    repositories: list[str]
    repository: str | None
    notes: list[str | None]
    """The note that each alert in `waiting` quotes, in the same order."""


class PhaseReceipt(TypedDict):
    """The journal position of the report that is now current."""

    seq: int | None


@operation("read", prepare=identity.whoami.prepare, who="anyone")
def work_bearings(board: Board) -> IdentityWithRepositories:
    """Call `whoami`, and add the project's repositories and the one that the caller is in.

    No public result has the repository that the caller is in, or an alert's note by itself.
    """
    me = identity.whoami.function(board)
    names = [] if me["access_hint"] else resolve.repositories(board.db, board.project)
    pending = alerts.list_pending(board) if me["waiting"] else []
    return {
        **me,
        "repositories": names,
        "repository": board.location.repository,
        "notes": [alert.note and responses.mask(alert.note) for alert in pending],
    }


@operation("read")
def session_list(board: Board, *, limit: a.Limit = 50) -> responses.Page[agents.AgentResponse]:
    """List the agents as `who` does, each with its first claim.

    `who` also runs the radar, which runs git in every worktree.
    """
    return responses.paginate(agents.list_agents(board, max_claims=1), limit, 0)


@operation("write")
def report_phase(
    board: Board,
    phase: Phase,
    *,
    note: Annotated[str | None, a.Prose(400)] = None,
    key: a.Key = None,
) -> PhaseReceipt:
    """Record a phase as `report` does, unless it repeats the last or would replace a stage.

    `report` records every call, and does not return the position in the journal.
    """
    db, project, actor = board.db, board.project, board.actor
    last = journal.get(db, project, presence.get(db, project, actor).stage_seq)
    if last:
        stage = last.texts.get("stage")
        would_replace_stage = not (note or phase in STALLED_PHASES or stage in get_args(Phase))
        if would_replace_stage or (stage, last.texts.get("note")) == (phase, note):
            return {"seq": last.seq}
    return {"seq": presence.report(db, board.context, project, actor, phase, note).seq}
