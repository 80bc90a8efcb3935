"""One caller at the memory folder. It takes no project and no store, and uses them if it can."""

import errno
import os
from collections.abc import Callable
from sqlite3 import Row
from typing import TypeVar

from treadle.agents import identity
from treadle.agents.actors import OPERATOR, Actor
from treadle.board.model import Board
from treadle.errors import BadInput, TreadleError, Unavailable
from treadle.git.layout import Checkout
from treadle.memory import index, refs, team, upkeep
from treadle.memory.entries import Entry, shown
from treadle.memory.index import Index
from treadle.memory.pending import Addressee
from treadle.memory.scope import Scope
from treadle.operations.site import Site
from treadle.projects import config
from treadle.store.database import Database

R = TypeVar("R")

PATIENCE = 60
"""Seconds, which another process may need for a first index."""
_FILES_NAMED = 5
_CANNOT_WRITE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS)


class Desk:
    def __init__(self, site: Site, *, writes: bool = False) -> None:
        self.site = site
        self.warnings: list[str] = []
        self._about_files: list[str] = []
        """Further warnings, from the latest look at the folder."""
        self._db: Database | None = None
        self.board: Board | None = None
        aside = site.link() if site.memory_dir else None  # a hub has no part in that folder
        self.actor = self._caller(writes) if aside is None else self._alone()
        place = self.board.place if self.board else None
        self.checkout: Checkout | None
        if place:
            self.checkout = place.clone.checkout if place.clone else None
            shared = place.config
        else:
            self.checkout = site.checkout()
            shared = config.of_checkout(self.checkout)
        self.scope = Scope(
            site.context,
            config.defaults(site.context),
            shared,
            self.checkout,
            place,
            self._db,
            folder=site.memory_dir,
            project=aside.binding.project if aside else site.project,
            cwd=None if place else os.path.realpath(site.folder),
        )
        if os.path.lexists(path := self.scope.folder.path) and not os.path.isdir(path):
            raise BadInput(
                "no_such_folder",
                f"The memory folder, {self.scope.folder.label}, is not a folder.",
                "Correct --dir, the setting memory.dir or FABRIC_DIR, whichever names it.",
            )
        if self.scope.folder.notice:
            self.warnings.append(self.scope.folder.notice)
        self.is_operator = self.actor.kind == OPERATOR
        self.name = self._name(in_project=bool(self.board or aside))
        """Whom new entries are by. None for a person outside any project who has set no name."""
        self.me = Addressee(self.scope, self.actor, self.name)

    def _caller(self, writes: bool) -> Actor:
        site = self.site
        try:
            try:
                self.board = site.board
                self._db = self.board.db
                return self.board.actor
            except TreadleError as error:
                if site.context.is_at_hub or error.code not in ("no_project", "no_such_project"):
                    raise
            if site.project:
                self.warnings.append(f"No board is called {site.project}; it is only a label here.")
            if db := site.store():
                actor = identity.identify(
                    db, site.context, site.handle, site.tool_call, writes=writes
                )
                self._db = db
                return actor
        except Unavailable as error:
            if site.context.is_at_hub or (
                site.home.database_url and os.path.isdir(team.copies(site.home))
            ):
                raise  # a team's entries must not go to a person's folder, nor the other way
            self.warnings.append(f"Memory is used without the store. {error.message}")
        return self._alone()

    def _alone(self) -> Actor:
        return identity.without_store(self.site.context, self.site.handle, self.site.tool_call)

    def _name(self, *, in_project: bool) -> str | None:
        actor, standing = self.actor, self.scope.standing_name(self.actor)
        if self.is_operator:
            return standing or (OPERATOR if in_project else None)
        has_only_a_host = actor.handle == actor.caller_host and not (
            actor.session or self.site.handle
        )
        return standing if standing and has_only_a_host else actor.handle

    def author(self) -> str:
        if self.name is None:
            raise BadInput(
                "agent_required",
                "Outside any session or project, a write to memory needs an agent name.",
                f"Add --as NAME, or set `agent` under [memory] in {self.site.home.config}.",
            )
        return self.name

    def mark_for_all(self, is_for_all: bool) -> str:
        """The value of `all_projects` in a header, if the caller may set it."""
        if is_for_all and self.scope.is_shared:
            raise BadInput(
                "invalid_argument",
                f"An entry in {self.scope.folder.label} cannot be for all projects.",
                "Leave that out, or write it to a folder of your own with --dir.",
            )
        return "true" if is_for_all else "false"

    def catch_up(self, *, anew: bool = False) -> None:
        """Update this machine's copy of a team's memory. On a full disk, the old copy serves."""
        folder = self.scope.folder
        try:
            folder.catch_up(PATIENCE, anew=anew)
        except OSError as error:
            if error.errno not in _CANNOT_WRITE or not folder.exists():
                raise
            warning = f"The latest changes to {folder.label} may be missing: {error.strerror}."
            self.warnings += [warning] * (warning not in self.warnings)

    def consult(self, work: Callable[[Index], R], *, files_named: int = _FILES_NAMED) -> R:
        """Do some reading with an index that is up to date. It may be done twice."""

        def up_to_date(found: Index) -> tuple[R, list[tuple[bytes, str]]]:
            upkeep.thoroughly(found, self.site.progress)
            return work(found), found.problems()

        folder = self.scope.folder
        self.catch_up()
        result, problems = index.any_way(self.scope, PATIENCE, up_to_date)
        said = self._about_files = [f"{shown(name)} {why}" for name, why in problems[:files_named]]
        if more := len(problems[files_named:]):
            said.append(f"{more:,} more like these: `treadle memory` lists them.")
        if not (folder.exists() or self.scope.is_shared or folder.path == self.site.home.memory):
            said.append(f"{folder.path} does not exist. The first write will make it.")
        return result

    def all_warnings(self) -> list[str]:
        return self.warnings + self._about_files

    def resolve(self, ref: str) -> tuple[Row, Entry]:
        return self.consult(lambda found: refs.resolve(found, ref))
