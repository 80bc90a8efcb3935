"""Running operations on this machine, for one caller in one folder."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from typing import TYPE_CHECKING, Any, TypeVar, cast

from treadle import files
from treadle.agents import actors, identity, presence
from treadle.agents.actors import OPERATOR, Actor
from treadle.agents.identity import ToolCall
from treadle.board.model import Board
from treadle.board.workflow_source import Source
from treadle.claims import last_seen
from treadle.errors import BadInput, NotFound, Refused, TreadleError, Unavailable
from treadle.git.layout import Checkout
from treadle.home import RUN_TOKEN, Home
from treadle.mail.mailboxes import Mailbox
from treadle.operations import prose
from treadle.operations.arguments import NAME
from treadle.operations.declare import Operation, Who
from treadle.operations.watchers import Watcher
from treadle.oversight import access
from treadle.projects import config, homes, nesting, register, resolve
from treadle.projects.resolve import Place
from treadle.remote import binding, visits
from treadle.store import departures, open_store
from treadle.store.database import BRIEFLY, DISK_FAILURES, Database
from treadle.store.idempotency import Attempt
from treadle.text import storable

if TYPE_CHECKING:
    from treadle.agents.forwarding import Link

R = TypeVar("R")

__all__ = ["Site", "ToolCall"]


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


def _works_in(db: Database, place: Place, actor: Actor, writes: bool) -> bool:
    """A look at another project does not make a session one of its agents."""
    if writes or actor.session is None:
        return writes and actor.kind != OPERATOR
    projects = presence.projects_of(db, actor)
    return place.project in projects or not projects


class Site:
    """Keeps its connection open, and works out all else afresh for each call."""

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
        self._begin(Home(home), _working_folder(folder), project, handle, memory_dir)
        if not self.home.broker:
            files.keep_locks_in(self.home.folder)
            files.sweep(self.home.folder)
        self.checkout()

    def _begin(
        self,
        home: Home,
        folder: str,
        project: str | None,
        handle: str | None,
        memory_dir: str | None,
    ) -> None:
        self.home, self.folder, self.project, self.handle = home, folder, project, handle
        self.memory_dir = memory_dir and self.path(memory_dir)
        self.progress: Callable[[str, int, int], None] | None = None
        """(what, done, total), for a door that can show how long work is getting on."""
        self.watcher = Watcher()
        self.owns_process = False
        """Whether a worker may run here, with its threads and signal handlers."""
        self.was_interrupted = False
        self.tool_call: ToolCall | None = None
        self.when_shown: Callable[[Any], None] | None = None
        """Set by an operation that must know how much of its result the caller gets."""
        self._db: Database | None = None
        self._link: Link | None = None
        self._main = ""
        self._found: dict[str, Any] | None = None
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
        if find.__name__ not in found:
            found[find.__name__] = find()
        return cast(R, found[find.__name__])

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
            self._link = Link(self.home, bound)
        return self._link

    def forward(
        self, operation: Operation[..., R], given: Mapping[str, object], link: "Link | None" = None
    ) -> R:
        """Have the project's hub run it."""
        link = link or self.link()
        assert link is not None
        return self._send(link, operation, operation.check(given))

    def _send(self, link: "Link", operation: Operation[..., R], arguments: dict[str, Any]) -> R:
        from treadle.operations import forwarding

        return forwarding.send(self, link, operation, arguments)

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

    def _identify(self, db: Database, writes: bool) -> Actor:
        """A new session that the disk will not let us enrol may still read."""
        try:
            return identity.identify(db, self.handle, self.tool_call, writes=writes)
        except Unavailable as error:
            stranger = identity.without_store(self.handle, self.tool_call, self.home)
            if writes or error.code not in DISK_FAILURES or stranger.kind == OPERATOR:
                raise
            if stranger.handle == stranger.caller_host:
                return stranger
            named = actors.by_handle(db, stranger.handle) or stranger
            named.require_open_to_caller()
            named.caller_host = stranger.caller_host
            return named

    def enter(self, *, writes: bool, who: Who = "admitted") -> tuple[Board, Source]:
        """The caller's board. Call it outside a transaction."""
        personal = config.defaults(self.home)
        db, place = self.locate()
        actor = self._identify(db, writes)
        if who == "operator":
            identity.require_operator(actor)
        if writes or visits.from_afar():  # a hub has no other copy of that clone's settings
            register.refresh(db, place, self.home, actor)
            homes.note(db, place.project, self.home)
        source = Source(place, by_operator=actor.kind == OPERATOR)
        if actor.kind == OPERATOR:
            with suppress(Unavailable):
                access.publish(db, place, actor)
                access.drop_needless(db, place, self.home, actor)
        obstacle = access.apply(db, place, self.home, actor)
        if obstacle and who != "anyone":
            raise obstacle
        if not obstacle and _works_in(db, place, actor, writes):
            with suppress(Unavailable):  # a sandboxed reader still gets its answer
                presence.note(db, place, actor, only_if_new=self.tool_call is not None)
                Mailbox(db, place.project, actor).join(patience=None if writes else BRIEFLY)
        if not visits.current() and last_seen.has_pending_edits(place.checkout):
            from treadle.sessions import late_edits

            late_edits.catch_up(db, place)
        settings = personal | place.config
        board = Board(db, place, actor, source.workflow(), settings.get("claims.minutes"))
        board.settings = settings
        if writes and actor.role:
            from treadle.agents import context

            board.bar_to_new_work = context.bar_to_new_work(actor, settings)
        return board, source

    def run(
        self,
        operation: Operation[..., R],
        given: Mapping[str, object],
        fit: Callable[[Any], Any] = lambda result: result,
    ) -> R:
        """A door that cannot pass on all of a result cuts it down with `fit`."""
        self.when_shown = None
        with nullcontext() if operation.mode == "site" else self._looking_once():
            result: R = self._run(operation, operation.check(given))
            if operation.name in ("claim", "release", "task_update"):
                from treadle.operations import reservations

                reservations.after_claim(self, cast(Any, result).get("task", result))
        result = fit(result)
        if self.when_shown:
            self.when_shown(result)
        return result

    def _keep_secrets_in(self, arguments: dict[str, Any]) -> None:
        from treadle.agents import runs
        from treadle.runs import secrets

        if (db := self.store()) and runs.caller(db):
            secrets.keep_in(self.enter(writes=False, who="anyone")[0], arguments)

    def _run(self, operation: Operation[..., R], arguments: dict[str, Any]) -> R:
        try:
            if self.home.broker and (link := self.link()):
                from treadle.operations import forwarding

                return forwarding.from_run(self, link, operation, arguments)
            is_aside = self.memory_dir and operation.name.startswith("memory_")
            if operation.reach == "hub" and not is_aside and (link := self.link()):
                return self._send(link, operation, arguments)
            if RUN_TOKEN in os.environ and operation.writes:
                self._keep_secrets_in(arguments)
            if operation.mode == "site":
                return operation.function(self, **arguments)
            board, source = self.enter(writes=operation.mode == "write", who=operation.who)

            def begin() -> Callable[[], R]:
                if operation.prepare:
                    operation.prepare(board, self.folder, arguments)
                return lambda: operation.function(board, **arguments)

            if operation.mode == "write":
                return self.write(operation, board, source, arguments, begin)
            work = begin()
            with board.db.read():
                return work()
        except OSError as error:
            raise Unavailable.of(error) from error

    def write(
        self,
        operation: Operation[..., Any],
        board: Board,
        source: Source,
        arguments: dict[str, Any],
        begin: Callable[[], Callable[[], R]],
    ) -> R:
        """One transaction, at most once for a key. `begin` precedes it, and gives its work."""
        db, attempt = board.db, None
        result: R
        if key := arguments["key"]:
            attempt = Attempt(db, board.project, board.actor.id, operation.name, key, arguments)
            if result := attempt.earlier_result():  # whatever has happened to the files since
                return result
        prose.tidy(operation, arguments, self.folder, board)
        work = begin()
        with db.write(*{board.project, *board.also_writes}):
            if attempt and (result := attempt.earlier_result()):
                return result
            source.publish(db, board.actor)
            try:
                result = work()
            except TreadleError as error:
                if not error.keeps_changes:
                    raise
                refusal = error
            else:
                if board.taken_from_runs:
                    from treadle.runs import lifecycle

                    lifecycle.settle(board)
                if board.closed:
                    from treadle.mail import requests

                    requests.settle(board)
                if attempt:
                    attempt.remember(result, board.result_expires_at)
                return result
        raise refusal
