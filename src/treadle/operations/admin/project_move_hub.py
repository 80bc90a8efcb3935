"""The hub's side of `hub move`.

Only Treadle calls these operations, so they are not in the registry.
"""

import re
import tempfile
from typing import Annotated, Any, TypedDict

from treadle.errors import BadInput, Refused, TreadleError, Unavailable
from treadle.operations.core import arguments as a
from treadle.operations.core.declare import Operation, operation
from treadle.operations.core.executor import Executor
from treadle.project_move import archive, load, validation
from treadle.projects import config
from treadle.remote.tokens import Token
from treadle.store import uploads
from treadle.store.database import VERSION, Database


def _require_hexadecimal(name: str, value: str) -> str:
    if not re.fullmatch(r"[0-9a-f]{1,64}", value):
        raise BadInput("invalid_argument", f"`{name}` is not a digest or id.", "Upgrade Treadle.")
    return value


Hex = Annotated[str, _require_hexadecimal]


class MoveStatus(TypedDict):
    """The token's owner, and whether the hub has the project yet."""

    owner: str
    renamed: dict[str, str] | None
    """The handles that were changed. None until the project is loaded."""


def _destination(executor: Executor) -> tuple[Database, str, Token]:
    """Return the store, the project and the token that a step is for.

    With TREADLE_URL alone, an import names no project, and its clone decides which it is.
    """
    token = executor.context.token
    project = config.validate_id(executor.project or executor.locate()[1].project)
    assert token is not None
    token.require_project(project)
    return executor.require_store(), project, token


@operation("custom", who="operator", needs_project=False)
def move_offer(executor: Executor, store: Hex, head: Hex, version: int) -> MoveStatus:
    """Check whether the hub would take the project, or has it already. Changes nothing."""
    db, project, token = _destination(executor)
    if version != VERSION:
        raise Refused(
            "other_release",
            f"The hub's store has format {VERSION}, and this one has format {version}.",
            "Run the same release of Treadle on both.",
        )
    renamed = load.find_completed_move(db, project, store, head)
    if renamed is None and store == db.id:
        message = "That hub serves this very store, or a copy of it, so there is nothing to move."
        raise Refused("same_store", message, "Use `treadle hub login URL`.")
    if renamed is None:
        load.require_unused_project(db, project)
    return {"owner": token.owner, "renamed": renamed}


@operation("custom", who="operator", needs_project=False)
def move_part(
    executor: Executor,
    digest: Hex,
    number: Annotated[int, a.Between(0, uploads.MAX_PARTS - 1)],
    data: Annotated[str, a.Text(uploads.PART_BYTES * 4 // 3)],
) -> int:
    """Store one part of an upload: a project's archive, or a board to import."""
    db, project, _ = _destination(executor)
    uploads.store_part(db, project, digest, number, data)
    return number


@operation("custom", who="operator", needs_project=False)
def move_land(executor: Executor, digest: Hex, store: Hex, head: Hex) -> MoveStatus:
    """Validate the uploaded parts as a whole, and load the project atomically."""
    db, project, token = _destination(executor)
    try:
        with tempfile.TemporaryFile() as file:
            with db.read():
                if (renamed := load.find_completed_move(db, project, store, head)) is None:
                    hint = "Nothing was moved. Move it again."
                    uploads.assemble_parts(db, project, digest, file, hint)
            if renamed is None:
                rows, context = archive.read_archive(file), executor.context
                with validation.unpack_and_validate(rows, project, store, head, context) as source:
                    renamed = load.load_project(db, context, source, project, store, head)
                uploads.delete_parts(db, project)  # those of interrupted attempts too
    except TreadleError as error:
        if not isinstance(error, Unavailable):  # a retry of the request may succeed
            uploads.delete_parts(db, project, digest)
        raise
    uploads.delete_parts(db, project, digest)
    return {"owner": token.owner, "renamed": renamed}


STEPS: dict[str, Operation[..., Any]] = {
    step.name: step for step in (move_offer, move_part, move_land)
}
