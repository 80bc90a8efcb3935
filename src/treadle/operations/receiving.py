"""A hub's side of `hub move`. Only Treadle calls these, so they are in no catalogue."""

import re
import tempfile
from typing import Annotated, Any, TypedDict

from treadle.errors import BadInput, Refused, TreadleError, Unavailable
from treadle.moving import inspection, landing, parcel, staging
from treadle.operations import arguments as a
from treadle.operations.declare import Operation, operation
from treadle.operations.site import Site
from treadle.projects import config
from treadle.remote.tokens import Token
from treadle.store.database import VERSION, Database


def _hexadecimal(name: str, value: str) -> str:
    if not re.fullmatch(r"[0-9a-f]{1,64}", value):
        raise BadInput("invalid_argument", f"`{name}` is no digest or id.", "Upgrade Treadle.")
    return value


Hex = Annotated[str, _hexadecimal]


class Arrival(TypedDict):
    owner: str
    renamed: dict[str, str] | None
    """None until it has landed."""


def _destination(site: Site) -> tuple[Database, str, Token]:
    """With TREADLE_URL alone, an import names no project, and its clone tells which it is."""
    token = site.context.token
    project = config.checked_id(site.project or site.locate()[1].project)
    assert token is not None
    token.require(project)
    return site.existing_store(), project, token


@operation("site", who="operator", needs_project=False)
def move_offer(site: Site, store: Hex, head: Hex, version: int) -> Arrival:
    """Whether the hub would take the project, or has it already. Changes nothing."""
    db, project, token = _destination(site)
    if version != VERSION:
        raise Refused(
            "other_release",
            f"The hub's store has format {VERSION}, and this one has format {version}.",
            "Run the same release of Treadle on both.",
        )
    renamed = landing.arrival(db, project, store, head)
    if renamed is None and store == db.id:
        message = "That hub serves this very store, or a copy of it, so there is nothing to move."
        raise Refused("same_store", message, "Use `treadle hub login URL`.")
    if renamed is None:
        landing.require_room(db, project)
    return {"owner": token.owner, "renamed": renamed}


@operation("site", who="operator", needs_project=False)
def move_part(
    site: Site,
    digest: Hex,
    number: Annotated[int, a.Between(0, parcel.MOST_PARTS - 1)],
    data: Annotated[str, a.Text(parcel.PART_BYTES * 4 // 3)],
) -> int:
    """Keep one part, which nobody sees."""
    db, project, _ = _destination(site)
    staging.add(db, project, digest, number, data)
    return number


@operation("site", who="operator", needs_project=False)
def move_land(site: Site, digest: Hex, store: Hex, head: Hex) -> Arrival:
    """Check the parts as a whole, and make the project visible at once."""
    db, project, token = _destination(site)
    try:
        with tempfile.TemporaryFile() as file:
            with db.read():
                if (renamed := landing.arrival(db, project, store, head)) is None:
                    staging.assemble(db, project, digest, file)
            if renamed is None:
                with inspection.unpacked(
                    parcel.read(file), project, store, head, site.context
                ) as source:
                    renamed = landing.land(db, site.context, source, project, store, head)
    except TreadleError as error:
        if not isinstance(error, Unavailable):  # which the same request may get past
            staging.drop(db, project, digest)
        raise
    staging.drop(db, project, digest)
    return {"owner": token.owner, "renamed": renamed}


STEPS: dict[str, Operation[..., Any]] = {
    step.name: step for step in (move_offer, move_part, move_land)
}
