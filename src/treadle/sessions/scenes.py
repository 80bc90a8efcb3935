"""Where a hook's event happens: its project, the files that it edits, and the steps it takes."""

from __future__ import annotations

from treadle.board.model import Board
from treadle.claims import last_seen, pending
from treadle.home import Home
from treadle.hosts.base import HookEvent
from treadle.projects import resolve
from treadle.projects.resolve import Place
from treadle.sessions import edits, shell_words
from treadle.store.database import Database

TYPE_CHECKING = False
if TYPE_CHECKING:
    from treadle.sessions.steps import Step


class Scene:
    """As this machine's files show it. On a hub, a request describes it instead."""

    def __init__(self, db: Database, home: Home) -> None:
        self.db, self.home = db, home

    def place(self, event: HookEvent) -> Place | None:
        return resolve.for_hook(self.db, event.cwd, self.home.folder)

    def targets(self, event: HookEvent, here: Place | None) -> edits.Targets:
        return edits.locate(self.db, self.home.folder, here, event.edits or [])

    def may_write(self, event: HookEvent) -> bool:
        """Whether it is a shell command that may change files."""
        return shell_words.may_write(event.command)

    def may_discard(self, event: HookEvent) -> bool:
        """A quick test, without which there are no `steps`."""
        return bool(event.replaced) or shell_words.may_discard(event.command)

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
        if pending.exist(checkout):
            from treadle.sessions import late_edits

            late_edits.catch_up(board.db, board.place)
