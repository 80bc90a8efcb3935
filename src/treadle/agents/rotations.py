"""Rotations: an agent's handoff to a fresh session, which then goes on as that same agent.

waiting -> passed, cancelled or replaced. Write inside a transaction.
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
_MOST_BYTES = 100_000
"""A handoff has to fit one argument of a command, which Linux limits to 128 KiB."""


class Handoff:
    def __init__(self, goal: str | None, remaining: str | None, steps: list[str]) -> None:
        self.goal, self.remaining, self.steps = goal, remaining, steps

    def texts(self) -> dict[str, str]:
        texts = {"goal": self.goal, "remaining": self.remaining}
        texts |= {f"step{place}": step for place, step in enumerate(self.steps, 1)}
        return {name: text for name, text in texts.items() if text}


class Rotation:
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
        self.handoff = Handoff(event.texts.get("goal"), event.texts.get("remaining"), steps)


def select(db: Database, clause: str, *parameters: object) -> list[Rotation]:
    """Those that fit an SQL condition on `r`, which may end in ORDER BY and LIMIT."""
    rows = db.query(
        "SELECT e.*, num, state, token, folder FROM rotations r"
        f" JOIN events e ON e.project = r.project AND e.seq = r.seq WHERE {clause}",
        *parameters,
    )
    return [Rotation(row) for row in rows]


def get(db: Database, project: str, reference: str) -> Rotation:
    hint = "`treadle rotation list` shows them."
    match = re.fullmatch(r"(?:H-?)?([0-9]{1,9})", reference.upper())
    if match is None:
        raise BadInput("invalid_id", f"{reference[:80]!r} is not an id like H-0001.", hint)
    for found in select(db, "r.project = ? AND num = ?", project, int(match[1])):
        return found
    message = f"There is no rotation {reference.upper()} in the project {project}."
    raise NotFound("no_such_rotation", message, hint)


def by_token(db: Database, project: str, token: str) -> Rotation:
    for found in select(db, "r.project = ? AND token = ?", project, token):
        return found
    raise NotFound(
        "no_such_rotation",
        f"No rotation in the project {project} has this token.",
        "Do not act on the handoff. Tell the user, who can look at `treadle rotation list`.",
    )


def of_session(db: Database, actor: Actor) -> Rotation | None:
    """The last that it wrote or took over by. One that only had its handle is another matter."""
    clause = "r.actor = ? AND r.session = ? ORDER BY e.at DESC, num DESC LIMIT 1"
    return next(iter(select(db, clause, actor.id, actor.session)), None)


def waiting(db: Database, actor: Actor) -> list[Rotation]:
    """In any project."""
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
    **facts: object,
) -> None:
    require_waiting(rotation)
    project, heir = rotation.event.project, {"session": actor.session} if state == PASSED else {}
    journal.append(
        db, project, actor.as_author(context), f"rotation.{state}", {"id": rotation.id, **facts}
    )
    db.update("rotations", {"project": project, "num": rotation.num}, state=state, **heir)
    rotation.state = state


def begin(
    db: Database,
    context: RequestContext,
    project: str,
    actor: Actor,
    handoff: Handoff,
    *,
    host: str,
    folder: str,
    claims: list[str],
    runs: list[str],
) -> Rotation:
    """It replaces any of the actor's that waits. A goal that is left out stays as it was."""
    if earlier := of_session(db, actor):
        handoff.goal = handoff.goal or earlier.handoff.goal
    for earlier in waiting(db, actor):
        close(db, context, earlier, actor, REPLACED)
    texts = handoff.texts()
    size = sum(len(text.encode()) + text.count("@") for text in texts.values())  # it gains a `\`
    if size > _MOST_BYTES:
        message = f"The handoff is {size:,} bytes long; the limit is {_MOST_BYTES:,}."
        raise BadInput("too_long", message, "Shorten it, or keep the detail in a file.")
    num = (db.value("SELECT MAX(num) FROM rotations WHERE project = ?", project) or 0) + 1
    data = {"id": f"H-{num:04d}", "host": host, "claims": claims, "runs": runs}
    author = {"session": actor.session, "orchestrates": actor.role == ORCHESTRATOR}
    seq = journal.append(
        db, project, actor.as_author(context), "rotation.open", {**data, **author}, texts
    )
    facts = {"actor": actor.id, "state": WAITING, "token": os.urandom(12).hex(), "folder": folder}
    db.insert("rotations", project=project, num=num, seq=seq, session=actor.session, **facts)
    return get(db, project, str(num))
