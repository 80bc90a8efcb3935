"""The context of one memory request."""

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
from treadle.memory import lookup, team_folder
from treadle.memory.entries import Entry, display_name
from treadle.memory.indexing import index, refresh
from treadle.memory.indexing.index import Index
from treadle.memory.pending import Addressee
from treadle.memory.scope import MemoryScope
from treadle.operations.core.executor import Executor
from treadle.projects import config
from treadle.store.database import Database

R = TypeVar("R")

MEMORY_LOCK_TIMEOUT = 60
"""Seconds to wait for a lock. Another process may need this long for a first index."""
_MAX_PROBLEM_FILES = 5
_WRITE_ERRNOS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS)


class MemoryContext:
    """The caller, scope and warnings of one memory request.

    It needs neither a project nor a store, but uses them if it can.
    """

    def __init__(self, executor: Executor, *, writes: bool = False) -> None:
        self.executor = executor
        self.warnings: list[str] = []
        self._file_warnings: list[str] = []
        """Further warnings, from the latest scan of the folder."""
        self._db: Database | None = None
        self.board: Board | None = None
        # A folder that the caller names is used directly, never through a hub.
        bypassed_hub = executor.hub_client() if executor.memory_dir else None
        self.actor = (
            self._identify_without_store() if bypassed_hub else self._identify_caller(writes)
        )
        location = self.board.location if self.board else None
        self.checkout: Checkout | None
        if location:
            self.checkout = location.clone.checkout if location.clone else None
            checkout_settings = location.config
        else:
            self.checkout = executor.checkout()
            checkout_settings = config.load_project(self.checkout)
        self.scope = MemoryScope(
            executor.context,
            config.load_personal(executor.context),
            checkout_settings,
            self.checkout,
            location,
            self._db,
            folder=executor.memory_dir,
            project=bypassed_hub.binding.project if bypassed_hub else executor.project,
            cwd=None if location else os.path.realpath(executor.folder),
        )
        if os.path.lexists(path := self.scope.folder.path) and not os.path.isdir(path):
            raise BadInput(
                "no_such_folder",
                f"The memory folder, {self.scope.folder.label}, is not a folder.",
                "Correct --dir, the setting memory.dir or FABRIC_DIR, whichever names it.",
            )
        if self.scope.folder.warning:
            self.warnings.append(self.scope.folder.warning)
        self.is_operator = self.actor.kind == OPERATOR
        self.author_name = self._choose_author_name(in_project=bool(self.board or bypassed_hub))
        """The author of new entries. None for a person outside any project with no name set."""
        self.addressee = Addressee(self.scope, self.actor, self.author_name)

    def _identify_caller(self, writes: bool) -> Actor:
        executor = self.executor
        try:
            try:
                self.board = executor.board
                self._db = self.board.db
                return self.board.actor
            except TreadleError as error:
                has_no_project = error.code in ("no_project", "no_such_project")
                if executor.context.is_at_hub or not has_no_project:
                    raise
            if executor.project:
                self.warnings.append(
                    f"No board is called {executor.project}; it is only a label here."
                )
            if db := executor.store():
                actor = executor.identify_in(db, writes=writes)
                self._db = db
                return actor
        except Unavailable as error:
            if executor.context.is_at_hub or (
                executor.home.database_url
                and os.path.isdir(team_folder.copies_folder(executor.home))
            ):
                raise  # a team's entries must not go to a person's folder, nor the other way
            self.warnings.append(f"Memory is used without the store. {error.message}")
        return self._identify_without_store()

    def _identify_without_store(self) -> Actor:
        return identity.identify_without_store(
            self.executor.context, self.executor.handle, self.executor.tool_call
        )

    def _choose_author_name(self, *, in_project: bool) -> str | None:
        actor, default_author = self.actor, self.scope.default_author(self.actor)
        if self.is_operator:
            return default_author or (OPERATOR if in_project else None)
        has_only_a_host = actor.handle == actor.caller_host and not (
            actor.session or self.executor.handle
        )
        return default_author if default_author and has_only_a_host else actor.handle

    def require_author(self) -> str:
        if self.author_name is None:
            raise BadInput(
                "agent_required",
                "Outside any session or project, a write to memory needs an agent name.",
                f"Add --as NAME, or set `agent` under [memory] in {self.executor.home.config}.",
            )
        return self.author_name

    def all_projects_value(self, is_for_all_projects: bool) -> str:
        """Return the header value for `all_projects`. Raises if the caller may not set it."""
        if is_for_all_projects and self.scope.is_shared:
            raise BadInput(
                "invalid_argument",
                f"An entry in {self.scope.folder.label} cannot be for all projects.",
                "Leave that out, or write it to a folder of your own with --dir.",
            )
        return "true" if is_for_all_projects else "false"

    def sync_folder(self, *, force: bool = False) -> None:
        """Update this machine's copy of a team's memory. On a full disk, use the old copy."""
        folder = self.scope.folder
        try:
            folder.sync(MEMORY_LOCK_TIMEOUT, force=force)
        except OSError as error:
            if error.errno not in _WRITE_ERRNOS or not folder.exists():
                raise
            warning = f"The latest changes to {folder.label} may be missing: {error.strerror}."
            self.warnings += [warning] * (warning not in self.warnings)

    def with_index(
        self, work: Callable[[Index], R], *, max_problem_files: int = _MAX_PROBLEM_FILES
    ) -> R:
        """Refresh the index, and run `work` with it. `work` may be run twice."""

        def refresh_and_work(open_index: Index) -> tuple[R, list[tuple[bytes, str]]]:
            refresh.refresh_all(open_index, self.executor.progress)
            return work(open_index), open_index.problems()

        folder = self.scope.folder
        self.sync_folder()
        result, problems = index.run_for_command(self.scope, MEMORY_LOCK_TIMEOUT, refresh_and_work)
        warnings = self._file_warnings = [
            f"{display_name(name)} {why}" for name, why in problems[:max_problem_files]
        ]
        if more := len(problems[max_problem_files:]):
            warnings.append(f"{more:,} more like these: `treadle memory` lists them.")
        is_default = folder.path == self.executor.home.memory
        if not (folder.exists() or self.scope.is_shared or is_default):
            warnings.append(f"{folder.path} does not exist. The first write will make it.")
        return result

    def all_warnings(self) -> list[str]:
        return self.warnings + self._file_warnings

    def resolve_ref(self, ref: str) -> tuple[Row, Entry]:
        return self.with_index(lambda open_index: lookup.resolve_ref(open_index, ref))
