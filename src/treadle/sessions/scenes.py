"""Where a hook's event happens: its project, the files that it edits, and the git that it runs."""

from __future__ import annotations

from treadle.home import Home
from treadle.hosts.base import HookEvent
from treadle.projects import resolve
from treadle.projects.resolve import Place
from treadle.sessions import edits
from treadle.store.database import Database

GitCommand = tuple[list[str], str | None]
"""Its arguments, and the folder that it runs in, if that is known."""


class Scene:
    """As this machine's files show it. On a hub, a request describes it instead."""

    def __init__(self, db: Database, home: Home) -> None:
        self.db, self.home = db, home

    def place(self, event: HookEvent) -> Place | None:
        return resolve.for_hook(self.db, event.cwd, self.home.folder)

    def targets(self, event: HookEvent, here: Place | None) -> edits.Targets:
        return edits.locate(self.db, self.home.folder, here, event.edits or [])

    def discarding(self, event: HookEvent) -> list[tuple[Place, list[GitCommand]]]:
        """The checkouts in which its command may take edits away."""
        from treadle.sessions import git_commands

        return [
            (place, commands)
            for checkout, commands in git_commands.discarding(event, self.home)
            if (place := resolve.find(self.db, checkout, None, forgiving=True))
        ]
