"""The executor, which runs operations for one caller in one folder."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import closing, nullcontext, suppress
from typing import TYPE_CHECKING, Any, TypeVar, cast

from treadle.agents import actors, identity, presence
from treadle.agents.actors import OPERATOR, RUN, Actor
from treadle.agents.identity import ToolCall
from treadle.board import changes
from treadle.board import false_alarms as allowed_values
from treadle.board.model import Board
from treadle.board.workflow_source import Source
from treadle.claims import last_seen
from treadle.errors import NotFound, Refused, TreadleError, Unavailable
from treadle.mail.mailboxes import Mailbox
from treadle.operations import false_alarms, prose
from treadle.operations.declare import Arguments, Operation, Who
from treadle.operations.false_alarms import ALLOW
from treadle.operations.locator import Locator
from treadle.operations.watchers import Watcher
from treadle.oversight import access
from treadle.projects import config, homes, register, resolve
from treadle.projects.resolve import Place
from treadle.request.context import RequestContext
from treadle.store.database import BRIEFLY, DISK_FAILURES, Database
from treadle.store.idempotency import Attempt

if TYPE_CHECKING:
    from treadle.agents.forwarding import Link

R = TypeVar("R")
Fit = Callable[[Any], Any]
"""Cuts a result down to what an interface can pass on."""

__all__ = ["Site", "ToolCall"]

_IDENTIFY_TIMEOUT = 5
"""Seconds to wait for a team's hub to say who the caller is."""


def _works_in(db: Database, place: Place, actor: Actor, writes: bool) -> bool:
    """A look at another project does not make a session one of its agents."""
    if writes or actor.session is None:
        return writes and actor.kind != OPERATOR
    projects = presence.projects_of(db, actor)
    return place.project in projects or not projects


class Call:
    """One operation in progress."""

    def __init__(self, operation: Operation[..., Any], arguments: Arguments) -> None:
        self.operation, self.arguments = operation, arguments
        self.who = operation.who_may(arguments)
        self.writes = operation.will_write(arguments)
        self.entered: tuple[Board, Source] | None = None
        self.failure: TreadleError | None = None
        """Why the project could not be opened, for an operation that runs without one."""


class Site(Locator):
    """Runs operations for one caller, locally or through the project's hub."""

    def _begin(
        self,
        context: RequestContext,
        folder: str,
        project: str | None,
        handle: str | None,
        memory_dir: str | None,
    ) -> None:
        super()._begin(context, folder, project, handle, memory_dir)
        self.progress: Callable[[str, int, int], None] | None = None
        """(what, done, total), for a door that can show how long work is getting on."""
        self.watcher = Watcher()
        self.owns_process = False
        """Whether a worker may run here, with its threads and signal handlers."""
        self.was_interrupted = False
        self.tool_call: ToolCall | None = None
        self._call: Call | None = None

    def forward(
        self, operation: Operation[..., R], given: Mapping[str, object], link: "Link | None" = None
    ) -> R:
        """Have the project's hub run it."""
        link = link or self.link()
        assert link is not None
        return self._send(link, operation, operation.check(given))

    def _send(self, link: "Link", operation: Operation[..., R], arguments: Arguments) -> R:
        from treadle.operations import forwarding

        return forwarding.send(
            link, operation, arguments, self.folder, self.checkout(), self.handle, self.tool_call
        )

    @property
    def can_wait(self) -> bool:
        """Whether the caller can wait for a run. An MCP call would block the agent's others."""
        return self.tool_call is None

    def _identify(self, db: Database, writes: bool) -> Actor:
        """A new session that the disk will not let us enrol may still read."""
        try:
            return identity.identify(db, self.context, self.handle, self.tool_call, writes=writes)
        except Unavailable as error:
            stranger = identity.without_store(self.context, self.handle, self.tool_call)
            if writes or error.code not in DISK_FAILURES or stranger.kind == OPERATOR:
                raise
            if stranger.handle == stranger.caller_host:
                return stranger
            named = actors.by_handle(db, stranger.handle) or stranger
            named.require_open_to_caller(self.context)
            named.caller_host = stranger.caller_host
            return named

    def identify(self) -> Actor:
        """Return the caller, without opening a project."""
        link = None
        with suppress(Refused):  # a hub is named, and there is no token for it
            link = self.link()
        if link is None:
            return self._identify_in_own_store()
        caller = self.identify_without_store()
        with suppress(Unavailable):
            caller = self._identify_in_own_store()
            if self.home.database_url:
                return caller
        return (self._session_at_hub(link) or caller) if caller.kind == OPERATOR else caller

    def identify_without_store(self) -> Actor:
        """Return the caller, as far as its arguments and environment tell."""
        if self.context.client.run_token():
            return actors.unsaved(RUN)
        return identity.without_store(self.context, self.handle, self.tool_call)

    def _identify_in_own_store(self) -> Actor:
        if db := self.own_store():
            return identity.identify(db, self.context, self.handle, self.tool_call, writes=False)
        return self.identify_without_store()

    def _session_at_hub(self, link: "Link") -> Actor | None:
        """In a logged-in clone, only the team's hub knows the sessions that set no variable."""
        quick = type(link)(self.context, link.binding, _IDENTIFY_TIMEOUT)
        with suppress(TreadleError), closing(quick.wire):  # the hub may be down
            me = quick.call("whoami", {}, self.folder, self.checkout(), self.handle, None)
            return actors.unsaved(me["handle"]) if me["host"] else None
        return None

    @property
    def _current(self) -> Call:
        assert self._call is not None
        return self._call

    @property
    def arguments(self) -> dict[str, Any]:
        """A copy of the checked arguments of the operation in progress."""
        return dict(self._current.arguments)

    @property
    def board(self) -> Board:
        """The caller's board, as it was opened for the operation in progress."""
        call = self._call
        if call and call.failure:
            raise call.failure
        if call and call.entered:
            return call.entered[0]
        return self.enter(writes=bool(call and call.writes))

    def enter(self, *, writes: bool, who: Who | None = None) -> Board:
        """Find the project and the caller, and open its board. Call it outside a transaction.

        `who` is that of the operation in progress unless it is given.
        """
        call, context = self._call, self.context
        who = who or (call.who if call else "admitted")
        personal = config.defaults(context)
        db, place = self.locate()
        actor = self._identify(db, writes)
        if who == "operator":
            identity.require_operator(actor)
        loader = self._load_clone(db, place, actor, writes)
        if actor.kind == OPERATOR:
            with suppress(Unavailable):
                access.publish(db, place, actor.as_author(context))
                access.drop_needless(db, place, context, actor.as_author(context))
        obstacle = access.apply(db, place, context, actor)
        if obstacle and who != "anyone":
            raise obstacle
        if not obstacle and _works_in(db, place, actor, writes):
            with suppress(Unavailable):  # a sandboxed reader still gets its answer
                presence.note(db, context, place, actor, only_if_new=self.tool_call is not None)
                Mailbox(db, place.project, actor).join(patience=None if writes else BRIEFLY)
        self._record_pending_edits(db, place)
        settings = personal | place.config
        board = Board(db, context, place, actor, loader.workflow(), settings.get("claims.minutes"))
        board.settings = settings
        if writes and actor.role:
            from treadle.agents import context as bands

            board.bar_to_new_work = bands.bar_to_new_work(context, actor, settings)
        if call:
            call.entered, call.failure = (board, loader), None
        return board

    def _load_clone(self, db: Database, place: Place, actor: Actor, writes: bool) -> Source:
        """Bring the store's record of the caller's clone up to date, and find its workflow."""
        if writes:
            register.refresh(db, place, self.context, actor.as_author(self.context))
            homes.note(db, place.project, self.home)
        return Source(place, reads_files=True)

    def _record_pending_edits(self, db: Database, place: Place) -> None:
        if last_seen.has_pending_edits(place.checkout):
            from treadle.sessions import late_edits

            late_edits.catch_up(db, self.context, place)

    def publish_workflow(self) -> None:
        """Store the workflow in the caller's clone, if it is new to the store."""
        board, loader = self._entered()
        if loader.is_news:
            with board.db.write(board.project):
                loader.publish(board.db, board.author)

    def _entered(self) -> tuple[Board, Source]:
        board = self.board
        assert self._current.entered is not None
        return board, self._current.entered[1]

    def run(
        self,
        operation: Operation[..., R],
        given: Mapping[str, object],
        fit: Fit = lambda result: result,
    ) -> R:
        """Check the arguments, and run the operation here, on the project's hub or in a broker."""
        arguments = operation.check(given)
        with nullcontext() if operation.mode == "site" else self._looking_once():
            try:
                if (link := self._route(operation)) is None:
                    result = self._execute(operation, arguments, fit)
                elif operation.send:
                    result = fit(operation.send(self, link, arguments))
                else:
                    result = fit(self._send(link, operation, arguments))
            except OSError as error:
                raise Unavailable.of(error) from error
            if operation.after:
                operation.after(self, result)
        return cast(R, result)

    def run_here(self, operation: Operation[..., R], given: Mapping[str, object]) -> R:
        """Run the operation on this machine's store or database, even if the project has a hub."""
        return cast(R, self._execute(operation, operation.check(given), lambda result: result))

    def _route(self, operation: Operation[..., Any]) -> "Link | None":
        """Return the hub or broker that runs the whole operation, or None to start it here."""
        is_in_own_folder = self.memory_dir and operation.uses_memory_dir
        if self.home.broker and (link := self.link()):
            if is_in_own_folder:
                self.home.require_no_run("choose its own memory folder")
            return None if operation.in_run == "sandbox" else link
        return self.link() if operation.reach == "hub" and not is_in_own_folder else None

    def _execute(self, operation: Operation[..., Any], arguments: Arguments, fit: Fit) -> Any:
        outer = self._call
        self._call = call = Call(operation, arguments)
        try:
            self._authorize(call)
            if operation.writes and self.context.client.run_token():
                self._require_no_run_secret(arguments)
            result = fit(self._invoke(call))
            if operation.on_shown:
                operation.on_shown(self.board, result)
            return result
        finally:
            self._call = outer

    def _authorize(self, call: Call) -> None:
        """Enforce the operation's `who` before any of its code runs, whatever its mode.

        For a project on a hub, the hub checks a host's access to whatever is forwarded, and `enter`
        to whatever goes to the database.
        """
        if call.who == "anyone":
            return
        if call.operation.needs_project and self.link() is None:
            self.enter(writes=call.writes)
        elif call.who == "operator":
            identity.require_operator(self.identify())
        elif self.link() is None:
            try:
                self.enter(writes=call.writes)
            except Refused as refusal:
                if refusal.code != resolve.NO_PROJECT:
                    raise
                call.failure = refusal
            except TreadleError as error:
                call.failure = error

    def _require_no_run_secret(self, arguments: Arguments) -> None:
        from treadle.agents import runs
        from treadle.runs import secrets

        if (db := self.store()) and runs.caller(db, self.context):
            secrets.keep_in(self.board, arguments)

    def _invoke(self, call: Call) -> Any:
        operation = call.operation
        if operation.mode == "site":
            return self._call_function(self, call.arguments)
        board = self.board

        def begin(arguments: Arguments) -> Callable[[], Any]:
            prepare = operation.prepare
            replaced = prepare(board, self.folder, arguments) if prepare else None
            return lambda: self._call_function(board, {**arguments, **(replaced or {})})

        if operation.mode == "write":
            return self.write(call.arguments, begin)
        work = begin(call.arguments)
        with board.db.read():
            return work()

    def _function_of(self, operation: Operation[..., Any]) -> Callable[..., Any]:
        return operation.function

    def _call_function(self, subject: "Board | Site", arguments: Arguments) -> Any:
        """Call the operation's function, and record the values that `allow_secrets` let through."""

        def find_store() -> Database | None:
            if isinstance(subject, Board):
                return subject.db
            return None if self.link() else self.store()  # a hub applies these rules itself

        operation, values = self._current.operation, false_alarms.values_in(arguments)
        with false_alarms.in_effect(bool(arguments.get(ALLOW)), values, find_store):
            result = self._function_of(operation)(subject, **operation.for_function(arguments))
        if values and not operation.is_preview(arguments) and (db := find_store()):
            with suppress(NotFound, Refused):  # memory can be written outside any project
                board = self.board
                with nullcontext() if subject is board else db.write(board.project):
                    allowed_values.record(db, board.project, board.author, values)
        return result

    def with_relative_paths(
        self, arguments: Arguments, board: Board | None, root: str | None = None
    ) -> Arguments:
        """Return the arguments, with the project's paths made relative in their prose."""
        return prose.tidy(self._current.operation, arguments, self.folder, board, root)

    def write(self, arguments: Arguments, begin: Callable[[Arguments], Callable[[], R]]) -> R:
        """Do the work of the operation in progress in one transaction, at most once for a key.

        `arguments` identify the request. `begin` gets them with relative paths, runs before the
        transaction, and returns the work.
        """
        board, loader = self._entered()
        db, operation, attempt = board.db, self._current.operation, None
        result: R
        if key := arguments["key"]:
            attempt = Attempt(db, board.project, board.actor.id, operation.name, key, arguments)
            if result := attempt.earlier_result():  # whatever has happened to the files since
                return result
        work = begin(self.with_relative_paths(arguments, board))
        others: Iterable[str] = operation.locks(board, arguments) if operation.locks else ()
        with db.write(*{board.project, *others}), changes.collect(db) as saved:
            if attempt and (result := attempt.earlier_result()):
                return result
            loader.publish(db, board.author)
            try:
                result = work()
            except TreadleError as error:
                if not error.keeps_changes:
                    raise
                refusal = error
            else:
                if saved:
                    from treadle.runs import task_changes

                    task_changes.react(saved)
                if attempt:
                    expires = operation.result_expires
                    attempt.remember(result, expires(board, result) if expires else None)
                return result
        raise refusal
