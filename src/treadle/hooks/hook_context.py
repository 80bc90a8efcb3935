"""The context of a hook event: its project, the files that it edits, and its risky steps."""

from __future__ import annotations

from treadle.agents.actors import Actor
from treadle.board.model import Board
from treadle.claims import path_claims, reservation_cache
from treadle.git import layout
from treadle.hosts.base import HookEvent
from treadle.projects import resolve, superprojects
from treadle.projects.resolve import ProjectLocation
from treadle.request.context import RequestContext
from treadle.store.database import Database

TYPE_CHECKING = False
if TYPE_CHECKING:
    from treadle.hooks.guard.steps import ToolStep


def may_have_steps(event: HookEvent) -> bool:
    """Return whether `steps.find_risky` may find any, without importing that module."""
    if not event.command:
        return bool(event.replaced)
    from treadle.hooks.guard import shell_heuristics

    return bool(event.replaced) or shell_heuristics.may_discard(event.command)


def _group_by_checkout(
    db: Database, home: str, here: ProjectLocation | None, files: list[str]
) -> list[tuple[ProjectLocation, list[str]]]:
    """Group files by the checkouts that hold them and are in a project.

    A repository in no project belongs to the one around it, and so does any submodule.
    """
    locations: dict[str, ProjectLocation | None] = {}
    if here and here.checkout:
        locations[here.checkout.root] = here
    paths: dict[str, list[str]] = {}
    for group in path_claims.group_by_folder(files):
        for checkout in layout.enclosing_checkouts(group[0], home):
            root = checkout.root
            if root not in locations:
                locations[root] = resolve.find(db, checkout, None, forgiving=True)
            if locations[root]:
                paths.setdefault(root, []).extend(filter(None, map(checkout.relative_path, group)))
                if superprojects.enclosing_project(checkout, home) is None:
                    break
    return [(location, paths[root]) for root in paths if (location := locations[root])]


class HookContext:
    """The store and the request context, with look-ups of an event's checkouts on this machine.

    On a hub or a broker, a subclass takes the checkouts from the request instead.
    """

    def __init__(self, db: Database, context: RequestContext) -> None:
        self.db, self.context, self.home = db, context, context.home

    def board_for(self, location: ProjectLocation, actor: Actor) -> Board:
        """Return a project's board as this actor uses it."""
        return Board(self.db, self.context, location, actor)

    def find_location(self, event: HookEvent) -> ProjectLocation | None:
        """Return the project of the folder that the agent is in, if any."""
        return resolve.for_hook(self.db, event.cwd, self.home.folder)

    def edit_targets(
        self, event: HookEvent, here: ProjectLocation | None
    ) -> list[tuple[ProjectLocation, list[str]]]:
        """Return the files that an edit tool names, grouped by checkout."""
        return _group_by_checkout(self.db, self.home.folder, here, event.edits or [])

    def shell_locations(
        self, event: HookEvent, here: ProjectLocation | None, session: str
    ) -> list[ProjectLocation]:
        """Return the checkouts that the event's shell command may write to.

        At either end of a turn, the command is an earlier one that no hook followed.
        """
        if event.is_tool_call and not event.command:
            return []
        from treadle.hooks.guard import activity_recorder

        own = here and here.checkout and here.checkout.root
        locations = (
            here if checkout.root == own else resolve.find(self.db, checkout, None, forgiving=True)
            for checkout in activity_recorder.checkouts_to_check(event, self.home, session)
        )
        return list(filter(None, locations))

    def may_discard(self, event: HookEvent) -> bool:
        """Test cheaply whether `risky_steps` could find any."""
        return may_have_steps(event)

    def risky_steps(self, event: HookEvent) -> list[tuple[ProjectLocation, list[ToolStep]]]:
        """Return the checkouts in which the call may discard edits, each with its steps."""
        from treadle.hooks.guard import steps

        return [
            (location, checkout_steps)
            for checkout, checkout_steps in steps.find_risky(event, self.home)
            if (location := resolve.find(self.db, checkout, None, forgiving=True))
        ]

    def sync_clone(self, board: Board) -> None:
        """Cache the reservations in the clone, and move its pending edits to the store."""
        if checkout := board.location.checkout:
            reservation_cache.save(checkout, reservation_cache.read_from_store(board))
        if reservation_cache.has_pending_edits(checkout):
            from treadle.hooks.guard import late_edits

            late_edits.flush_pending(board.db, board.context, board.location)
