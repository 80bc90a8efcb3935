"""Finding a caller's checkout, hub, store and project."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar, cast

from treadle import files
from treadle.errors import BadInput, NotFound, Refused
from treadle.git.layout import Checkout
from treadle.home import Home
from treadle.operations.arguments import NAME
from treadle.projects import nesting, resolve
from treadle.projects.resolve import Place
from treadle.remote import binding
from treadle.request.context import RequestContext
from treadle.store import departures, open_store
from treadle.store.database import Database
from treadle.text import storable

if TYPE_CHECKING:
    from treadle.agents.forwarding import Link

R = TypeVar("R")


def _working_folder(given: str | None) -> str:
    try:
        folder = os.path.abspath(given or os.getcwd())
    except FileNotFoundError:
        folder = "The current folder"
    if not os.path.isdir(folder):
        raise BadInput(
            "no_such_folder", f"{folder} does not exist.", "Name one that does with -C DIR."
        )
    return folder


def no_store() -> NotFound:
    return NotFound("no_store", "There is no store yet.", "Run `treadle init` in a repository.")


class Locator:
    """Finds the checkout, hub, store and project of a caller in one folder.

    It keeps its connections open, and finds all else again for each call.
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
        self._begin(
            RequestContext.local(Home(home)), _working_folder(folder), project, handle, memory_dir
        )
        if not self.home.broker:
            files.keep_locks_in(self.home.folder)
            files.sweep(self.home.folder)
        self.checkout()

    def _begin(
        self,
        context: RequestContext,
        folder: str,
        project: str | None,
        handle: str | None,
        memory_dir: str | None,
    ) -> None:
        self.context, self.home = context, context.home
        self.folder, self.project, self.handle = folder, project, handle
        self.memory_dir = memory_dir and self.path(memory_dir)
        self._db: Database | None = None
        self._link: Link | None = None
        self._main = ""
        self._found: dict[object, Any] | None = None
        """What the call in hand has found on disk, if it is one that is over in a moment."""

    def close(self) -> None:
        if self._link is not None:
            self._link.wire.close()
        if self._db is not None:
            self._db.close()
            self._db = None

    @contextmanager
    def acting(self, handle: str | None, project: str | None) -> Iterator[None]:
        """For a while as another handle, or in another project: an id, or a path within it."""
        before = self.handle, self.project, self.folder, self._main
        try:
            self.handle = self.handle if handle is None else handle
            if project and (project[0] in ".~" or os.path.basename(project) != project):
                self.project, self.folder, self._main = None, self._folder_at(project), ""
            elif project:
                self.project = project
            yield
        finally:
            self.handle, self.project, self.folder, self._main = before

    def path(self, typed: str) -> str:
        """The file that the caller means, from its folder or its `~`."""
        return os.path.join(self.folder, os.path.expanduser(typed))

    def _folder_at(self, path: str) -> str:
        return _working_folder(self.path(path))

    @contextmanager
    def _looking_once(self) -> Iterator[None]:
        outer, self._found = self._found, {} if self._found is None else self._found
        try:
            yield
        finally:
            self._found = outer

    def _once(self, find: Callable[[], R]) -> R:
        found = {} if self._found is None else self._found
        if find not in found:
            found[find] = find()
        return cast(R, found[find])

    def checkout(self) -> Checkout | None:
        return self._once(self._checkout)

    def existing_checkout(self) -> Checkout:
        if checkout := self.checkout():
            return checkout
        message = f"{self.folder} is not in a git repository."
        raise BadInput("not_a_repository", message, "Go to a clone of the project.")

    def _checkout(self) -> Checkout | None:
        """A server outlives its worktree, and then carries on from the main checkout."""
        folder = self.folder if os.path.isdir(self.folder) else self._main or self.folder
        checkout = nesting.locate(folder, self.home.folder)
        if checkout and storable(checkout.root) != checkout.root:
            message = f"The path {storable(checkout.root)} is not UTF-8."
            raise BadInput("invalid_encoding", message, "Rename the folder.")
        if checkout and not self._main:
            self._main = checkout.main()
        return checkout

    def _binding(self) -> binding.Binding | None:
        """In a logged-in clone, a project that this machine lacks is looked for on its hub."""
        checkout, named = self.checkout(), self.project
        bound = binding.find(self.home, checkout, named)
        if bound or not (named and binding.of_clone(checkout)):
            return bound
        db = self.own_store()
        is_local = db and resolve.by_id(db, NAME("project", named))
        return None if is_local else binding.beside(self.home, checkout, named)

    def link(self) -> "Link | None":
        """To the project's hub or the run's broker, if any. A login counts at the next call."""
        bound = self._once(self._binding)
        if bound is None:
            return None
        if self._link is None or vars(self._link.binding) != vars(bound):
            from treadle.agents.forwarding import Link

            self.close()
            self._link = Link(self.context, bound)
        return self._link

    def own_checkout(self) -> Checkout | None:
        """Return the caller's checkout, if this process may keep state of its own in it."""
        return None if self.context.client.run_token() else self.checkout()

    def is_paused(self) -> bool:
        return self.home.is_paused()

    def needs_machine(self, what: str) -> Refused:
        return Refused(
            "needs_machine",
            f"A hub cannot do {what}, which works with the files and programs of a machine.",
            "Run its command there; for a team's project, with TREADLE_DATABASE_URL set.",
        )

    def store(self, *, create: bool = False) -> Database | None:
        if not (self.home.database_url or self.home.broker) and (link := self.link()):
            raise Refused(
                "needs_database",
                f"This project is on the hub at {link.binding.url}, and this takes its database.",
                "Set TREADLE_DATABASE_URL, as on a worker's machine. Use -C for a local project.",
            )
        return self.own_store(create=create)

    def existing_store(self, *, create: bool = False) -> Database:
        if db := self.store(create=create):
            return db
        raise no_store()

    def own_store(self, *, create: bool = False) -> Database | None:
        """This machine's, wherever the folder's project is."""
        if self._db is not None and not self._db.is_current():
            self.close()
        if self._db is None and (db := open_store(self.home, create=create)):
            self._db = db
            if self.home.database_url:
                from treadle.store import url_files

                url_files.remove(self.home, db.id)
        return self._db

    def locate(self) -> tuple[Database, Place]:
        with self._looking_once():
            db, checkout = self.store(), self.checkout()
        named = self.project and NAME("project", self.project)
        marked = binding.of_clone(checkout) if self.home.database_url else None
        if db and checkout and marked and named in (None, marked[1]):
            place = resolve.within(db, resolve.Clone(db, checkout), named := marked[1])
        else:
            place = resolve.anywhere(db, checkout, named) if db else None
        if db is None or place is None:
            location = db.location if db else self.home.database
            raise resolve.not_found(db, location, self.folder, checkout, named)
        departures.require_here(place.row)
        return db, place
