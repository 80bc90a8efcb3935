"""Finding a caller's checkout, hub, store and project."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar, cast

from treadle.errors import BadInput, NotFound, Refused
from treadle.git.layout import Checkout
from treadle.home import Home
from treadle.operations.core.arguments import NAME
from treadle.projects import resolve, superprojects
from treadle.projects.resolve import ProjectLocation
from treadle.remote import binding
from treadle.request.context import RequestContext
from treadle.store import moved_projects, open_store
from treadle.store.database import Database
from treadle.util import files
from treadle.util.text import escape_surrogates

if TYPE_CHECKING:
    from treadle.agents.hub_client import HubClient

R = TypeVar("R")


def _require_folder(path: str | None) -> str:
    try:
        folder = os.path.abspath(path or os.getcwd())
    except FileNotFoundError:
        folder = "The current folder"
    if not os.path.isdir(folder):
        raise BadInput(
            "no_such_folder", f"{folder} does not exist.", "Name one that does with -C DIR."
        )
    return folder


def no_store_error() -> NotFound:
    return NotFound("no_store", "There is no store yet.", "Run `treadle init` in a repository.")


class Locator:
    """The finder of the checkout, hub, store and project for a caller in one folder.

    It keeps its connections open, and looks up everything else again for each call.
    """

    def __init__(
        self,
        folder: str | None = None,
        *,
        project: str | None = None,
        handle: str | None = None,
        home: str | None = None,
        memory_dir: str | None = None,
    ) -> None:
        project = project or os.environ.get("TREADLE_PROJECT") or None
        self._initialize(
            RequestContext.local(Home(home)), _require_folder(folder), project, handle, memory_dir
        )
        if not self.home.broker:
            files.set_lock_folder(self.home.folder)
            files.sweep(self.home.folder)
        self.checkout()

    def _initialize(
        self,
        context: RequestContext,
        folder: str,
        project: str | None,
        handle: str | None,
        memory_dir: str | None,
    ) -> None:
        self.context, self.home = context, context.home
        self.folder, self.project, self.handle = folder, project, handle
        self.memory_dir = memory_dir and self.resolve_path(memory_dir)
        self._db: Database | None = None
        self._hub_client: HubClient | None = None
        self._main_checkout = ""
        self._lookup_cache: dict[object, Any] | None = None
        """The current call's lookups on disk. `custom` operations, which may be long, skip it."""

    def close(self) -> None:
        if self._hub_client is not None:
            self._hub_client.transport.close()
        if self._db is not None:
            self._db.close()
            self._db = None

    @contextmanager
    def acting_as(self, handle: str | None, project: str | None) -> Iterator[None]:
        """Within the block, use another handle or project (an id, or a path within it)."""
        saved = self.handle, self.project, self.folder, self._main_checkout
        try:
            self.handle = self.handle if handle is None else handle
            if project and (project[0] in ".~" or os.path.basename(project) != project):
                self.folder = self._resolve_folder(project)
                self.project, self._main_checkout = None, ""
            elif project:
                self.project = project
            yield
        finally:
            self.handle, self.project, self.folder, self._main_checkout = saved

    def resolve_path(self, typed: str) -> str:
        """Resolve a path that the caller typed, against its folder or its `~`."""
        return os.path.join(self.folder, os.path.expanduser(typed))

    def _resolve_folder(self, path: str) -> str:
        return _require_folder(self.resolve_path(path))

    @contextmanager
    def _caching_lookups(self) -> Iterator[None]:
        outer = self._lookup_cache
        self._lookup_cache = {} if outer is None else outer
        try:
            yield
        finally:
            self._lookup_cache = outer

    def _cached(self, find: Callable[[], R]) -> R:
        cache = {} if self._lookup_cache is None else self._lookup_cache
        if find not in cache:
            cache[find] = find()
        return cast(R, cache[find])

    def checkout(self) -> Checkout | None:
        """Return the checkout that the caller's folder is in, if any."""
        return self._cached(self._find_checkout)

    def require_checkout(self) -> Checkout:
        if checkout := self.checkout():
            return checkout
        message = f"{self.folder} is not in a git repository."
        raise BadInput("not_a_repository", message, "Go to a clone of the project.")

    def _find_checkout(self) -> Checkout | None:
        """Find the checkout. A server that outlives its worktree uses the main checkout."""
        folder = self.folder if os.path.isdir(self.folder) else self._main_checkout or self.folder
        checkout = superprojects.locate_checkout(folder, self.home.folder)
        if checkout and escape_surrogates(checkout.root) != checkout.root:
            message = f"The path {escape_surrogates(checkout.root)} is not UTF-8."
            raise BadInput("invalid_encoding", message, "Rename the folder.")
        if checkout and not self._main_checkout:
            self._main_checkout = checkout.main_root()
        return checkout

    def _find_binding(self) -> binding.HubBinding | None:
        """Find the hub or broker that serves the caller's project.

        In a logged-in clone, a project that this machine lacks is looked for on that clone's hub.
        """
        checkout, named = self.checkout(), self.project
        bound = binding.find(self.home, checkout, named)
        if bound or not (named and binding.read_marker(checkout)):
            return bound
        db = self.machine_store()
        is_local = db and resolve.by_id(db, NAME("project", named))
        return None if is_local else binding.for_other_project(self.home, checkout, named)

    def hub_client(self) -> "HubClient | None":
        """Return the client for the project's hub or the run's broker, if there is one.

        A new login takes effect at the next call.
        """
        bound = self._cached(self._find_binding)
        if bound is None:
            return None
        if self._hub_client is None or vars(self._hub_client.binding) != vars(bound):
            from treadle.agents.hub_client import HubClient

            self.close()
            self._hub_client = HubClient(self.context, bound)
        return self._hub_client

    def writable_checkout(self) -> Checkout | None:
        """Return the caller's checkout, if this process may write Treadle's caches there."""
        return None if self.context.client.run_token() else self.checkout()

    def is_paused(self) -> bool:
        """Return whether the caller's hooks are paused."""
        return self.home.is_paused()

    def needs_machine_error(self, what: str) -> Refused:
        return Refused(
            "needs_machine",
            f"A hub cannot do {what}, which works with the files and programs of a machine.",
            "Run its command there; for a team's project, with TREADLE_DATABASE_URL set.",
        )

    def store(self, *, create: bool = False) -> Database | None:
        """Return the project's store, if it exists. Refuses if only a hub can reach it."""
        if not (self.home.database_url or self.home.broker) and (hub_client := self.hub_client()):
            raise Refused(
                "needs_database",
                f"This project is on the hub at {hub_client.binding.url}, and this takes its "
                "database.",
                "Set TREADLE_DATABASE_URL, as on a worker's machine. Use -C for a local project.",
            )
        return self.machine_store(create=create)

    def require_store(self, *, create: bool = False) -> Database:
        if db := self.store(create=create):
            return db
        raise no_store_error()

    def machine_store(self, *, create: bool = False) -> Database | None:
        """Return this machine's store, even if the folder's project is on a hub."""
        if self._db is not None and not self._db.is_current():
            self.close()
        if self._db is None and (db := open_store(self.home, create=create)):
            self._db = db
            if self.home.database_url:
                from treadle.store import legacy_url_files

                legacy_url_files.remove(self.home, db.id)
        return self._db

    def locate(self) -> tuple[Database, ProjectLocation]:
        """Return the store and the caller's project in it."""
        with self._caching_lookups():
            db, checkout = self.store(), self.checkout()
        named = self.project and NAME("project", self.project)
        clone_login = binding.read_marker(checkout) if self.home.database_url else None
        if db and checkout and clone_login and named in (None, clone_login[1]):
            location = resolve.in_project(db, resolve.Clone(db, checkout), named := clone_login[1])
        else:
            location = resolve.find_even_if_moved(db, checkout, named) if db else None
        if db is None or location is None:
            store_location = db.location if db else self.home.database
            raise resolve.not_found_error(db, store_location, self.folder, checkout, named)
        moved_projects.require_not_moved(location.row)
        return db, location
