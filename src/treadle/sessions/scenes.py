"""Where a hook's event happens: its project, the files that it edits, and the steps it takes."""

from __future__ import annotations

from treadle.board.model import Board
from treadle.claims import last_seen
from treadle.hosts.base import HookEvent
from treadle.projects import resolve
from treadle.projects.resolve import Place
from treadle.request.context import RequestContext
from treadle.sessions import edits
from treadle.store.database import Database

TYPE_CHECKING = False
if TYPE_CHECKING:
    from treadle.sessions.steps import Step


def may_have_steps(event: HookEvent) -> bool:
    """Whether `steps.of` may find any, judged without loading it."""
    if not event.command:
        return bool(event.replaced)
    from treadle.sessions import shell_words

    return bool(event.replaced) or shell_words.may_discard(event.command)


class Scene:
    """As this machine's files show it. On a hub, a request describes it instead."""

    def __init__(self, db: Database, context: RequestContext) -> None:
        self.db, self.context, self.home = db, context, context.home

    def place(self, event: HookEvent) -> Place | None:
        return resolve.for_hook(self.db, event.cwd, self.home.folder)

    def targets(self, event: HookEvent, here: Place | None) -> edits.Targets:
        return edits.locate(self.db, self.home.folder, here, event.edits or [])

    def written(self, event: HookEvent, here: Place | None, session: str) -> list[Place]:
        """The checkouts that its shell command, or at a turn's end an earlier one, may write to."""
        if event.moment.endswith("_tool") and not event.command:
            return []
        from treadle.sessions import recording

        own = here and here.checkout and here.checkout.root
        found = (
            here if checkout.root == own else resolve.find(self.db, checkout, None, forgiving=True)
            for checkout in recording.written(event, self.home, session)
        )
        return list(filter(None, found))

    def may_discard(self, event: HookEvent) -> bool:
        """A quick test, without which there are no `steps`."""
        return may_have_steps(event)

    def steps(self, event: HookEvent) -> list[tuple[Place, list[Step]]]:
        """The checkouts in which it may take edits away."""
        from treadle.sessions import steps

        return [
            (place, there)
            for checkout, there in steps.of(event, self.home)
            if (place := resolve.find(self.db, checkout, None, forgiving=True))
        ]

    def exchange(self, board: Board) -> None:
        """Give the machine the reservations, and the store the edits that wait on the machine."""
        if checkout := board.place.checkout:
            last_seen.save(checkout, last_seen.current(board))
        if last_seen.has_pending_edits(checkout):
            from treadle.sessions import late_edits

            late_edits.catch_up(board.db, board.context, board.place)
