"""Rotations: an agent's handoff to a fresh session, which continues as that same agent.

A rotation is waiting, and then passed, cancelled or replaced. Write inside a transaction.
"""

from __future__ import annotations

import os
import re

from treadle.agents.actors import ORCHESTRATOR, Actor
from treadle.errors import BadInput, NotFound, Refused
from treadle.request.context import RequestContext
from treadle.store import journal
from treadle.store.database import Database

TYPE_CHECKING = False
if TYPE_CHECKING:
    from treadle.store.database import Row

WAITING, PASSED, CANCELLED, REPLACED = "waiting", "passed", "cancelled", "replaced"
_MAX_HANDOFF_BYTES = 100_000
"""A handoff has to fit one argument of a command, which Linux limits to 128 KiB."""


class RotationHandoff:
    """An agent's message to its successor: the goal, what remains, and the next steps."""

    def __init__(self, goal: str | None, remaining: str | None, steps: list[str]) -> None:
        self.goal, self.remaining, self.steps = goal, remaining, steps

    def texts(self) -> dict[str, str]:
        """Return its parts as the texts of a journal event."""
        texts = {"goal": self.goal, "remaining": self.remaining}
        texts |= {f"step{position}": step for position, step in enumerate(self.steps, 1)}
        return {name: text for name, text in texts.items() if text}


class Rotation:
    """A stored rotation: its row, joined with the journal event that opened it."""

    def __init__(self, row: Row) -> None:
        self.event = event = journal.Event(row)
        self.num: int = row["num"]
        self.id = f"H-{self.num:04d}"
        self.state: str = row["state"]
        self.token: str = row["token"]
        self.folder: str = row["folder"]
        self.host: str = event.data["host"]
        self.orchestrates: bool = event.data["orchestrates"]
        self.claims: list[str] = event.data["claims"]
        self.runs: list[str] = event.data["runs"]
        steps = [text for name, text in event.texts.items() if name.startswith("step")]
        self.handoff = RotationHandoff(event.texts.get("goal"), event.texts.get("remaining"), steps)


def select(db: Database, clause: str, *parameters: object) -> list[Rotation]:
    """Return the rotations that fit an SQL condition on `r`, with any ORDER BY and LIMIT."""
    rows = db.query(
        "SELECT e.*, num, state, token, folder FROM rotations r"
        f" JOIN events e ON e.project = r.project AND e.seq = r.seq WHERE {clause}",
        *parameters,
    )
    return [Rotation(row) for row in rows]


def get(db: Database, project: str, reference: str) -> Rotation:
    """Return the rotation with an id such as H-0001."""
    hint = "`treadle rotation list` shows them."
    match = re.fullmatch(r"(?:H-?)?([0-9]{1,9})", reference.upper())
    if match is None:
        raise BadInput("invalid_id", f"{reference[:80]!r} is not an id like H-0001.", hint)
    for rotation in select(db, "r.project = ? AND num = ?", project, int(match[1])):
        return rotation
    message = f"There is no rotation {reference.upper()} in the project {project}."
    raise NotFound("no_such_rotation", message, hint)


def by_token(db: Database, project: str, token: str) -> Rotation:
    for rotation in select(db, "r.project = ? AND token = ?", project, token):
        return rotation
    raise NotFound(
        "no_such_rotation",
        f"No rotation in the project {project} has this token.",
        "Do not act on the handoff. Tell the user, who can look at `treadle rotation list`.",
    )


def latest_for_session(db: Database, actor: Actor) -> Rotation | None:
    """Return the last rotation that the actor's session created or accepted.

    Rotations of an earlier session with the same handle do not count.
    """
    clause = "r.actor = ? AND r.session = ? ORDER BY e.at DESC, num DESC LIMIT 1"
    return next(iter(select(db, clause, actor.id, actor.session)), None)


def list_waiting(db: Database, actor: Actor) -> list[Rotation]:
    """Return the actor's rotations that await a successor, in any project."""
    return select(db, "r.actor = ? AND state = ?", actor.id, WAITING)


def require_waiting(rotation: Rotation) -> None:
    if rotation.state != WAITING:
        raise Refused(
            "rotation_over",
            f"The rotation {rotation.id} "
            + ("has its successor." if rotation.state == PASSED else f"was {rotation.state}."),
            "Do not act on its handoff. `treadle rotation list` shows any that still waits.",
            state=rotation.state,
        )


def close(
    db: Database,
    context: RequestContext,
    rotation: Rotation,
    actor: Actor,
    state: str,
    **details: object,
) -> None:
    """Move a waiting rotation to a final state, and journal that."""
    require_waiting(rotation)
    project, data = rotation.event.project, {"id": rotation.id, **details}
    journal.append(db, project, actor.as_author(context), f"rotation.{state}", data)
    successor = {"session": actor.session} if state == PASSED else {}
    db.update("rotations", {"project": project, "num": rotation.num}, state=state, **successor)
    rotation.state = state


def create(
    db: Database,
    context: RequestContext,
    project: str,
    actor: Actor,
    handoff: RotationHandoff,
    *,
    host: str,
    folder: str,
    claims: list[str],
    runs: list[str],
) -> Rotation:
    """Create a rotation, which replaces any waiting one of the actor's.

    A goal that is left out stays as it was.
    """
    if earlier := latest_for_session(db, actor):
        handoff.goal = handoff.goal or earlier.handoff.goal
    for earlier in list_waiting(db, actor):
        close(db, context, earlier, actor, REPLACED)
    texts = handoff.texts()
    size = sum(len(text.encode()) + text.count("@") for text in texts.values())  # `@` is escaped
    if size > _MAX_HANDOFF_BYTES:
        message = f"The handoff is {size:,} bytes long; the limit is {_MAX_HANDOFF_BYTES:,}."
        raise BadInput("too_long", message, "Shorten it, or keep the detail in a file.")
    num = (db.value("SELECT MAX(num) FROM rotations WHERE project = ?", project) or 0) + 1
    data = {"id": f"H-{num:04d}", "host": host, "claims": claims, "runs": runs}
    author = {"session": actor.session, "orchestrates": actor.role == ORCHESTRATOR}
    seq = journal.append(
        db, project, actor.as_author(context), "rotation.open", {**data, **author}, texts
    )
    columns = {"actor": actor.id, "state": WAITING, "token": os.urandom(12).hex(), "folder": folder}
    db.insert("rotations", project=project, num=num, seq=seq, session=actor.session, **columns)
    return get(db, project, str(num))
