"""Projects that `hub move` has moved. Their old store keeps them, and refuses all use."""

from __future__ import annotations

from treadle.errors import Refused
from treadle.platform import system

TYPE_CHECKING = False
if TYPE_CHECKING:
    from treadle.store.database import Database, Row

MOVE_EVENT = "project.move"
"""The kind of the event with which a project's journal continues in the new store."""


def has_moved(project: Row) -> bool:
    """Return whether the project has moved, or a live process is moving it."""
    if project["moved_to"] is None:
        return False
    return project["mover"] is None or system.is_running(project["mover"]) is not False


def require_not_moved(project: Row) -> None:
    if not has_moved(project):
        return
    name, url = project["id"], project["moved_to"]
    if project["mover"]:
        message = f"The project {name} is being moved to the hub at {url}."
        hint = "Try again in a minute. If the move has died, run `treadle hub move --undo`."
        raise Refused("project_moving", message, hint)
    raise Refused(
        "project_moved",
        f"The project {name} has moved to the hub at {url}, and the copy here is closed.",
        f"Run `treadle hub login {url}`. If the move was cut short, run `treadle hub move {url}` "
        "again. `treadle hub move --undo` opens the copy here as it was.",
        url=url,
    )


def require_open(db: Database, project: str) -> None:
    """Like `require_not_moved`, for a project given by its id."""
    if row := db.one("SELECT id, moved_to, mover FROM projects WHERE id = ?", project):
        require_not_moved(row)
