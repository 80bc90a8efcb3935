"""The executor, which runs operations for one caller in one folder.

`run` checks the arguments and routes the call. A call that stays here goes through `_execute`,
which authorises the caller and opens its board, and then through `_invoke`, which calls the
operation's function in the transaction that its mode asks for.
"""

from collections.abc import Callable, Mapping
from contextlib import nullcontext, suppress
from typing import TYPE_CHECKING, Any, TypeVar, cast

from treadle.agents import identity, presence, run_actors
from treadle.agents.actors import OPERATOR, Actor
from treadle.approvals import access
from treadle.board import allowed_secrets
from treadle.board.model import Board
from treadle.board.workflow_loader import WorkflowLoader
from treadle.claims import reservation_cache
from treadle.errors import NotFound, Refused, TreadleError, Unavailable
from treadle.mail.mailboxes import Mailbox
from treadle.operations.core import allow_secrets, relative_paths, write_transaction
from treadle.operations.core.allow_secrets import ALLOW_SECRETS
from treadle.operations.core.caller import CallerIdentifier
from treadle.operations.core.declare import Arguments, Operation, Who
from treadle.operations.core.progress_reporter import ProgressReporter
from treadle.projects import config, homes, register, resolve
from treadle.projects.resolve import ProjectLocation
from treadle.request.context import RequestContext
from treadle.store.database import SHORT_TIMEOUT, Database

if TYPE_CHECKING:
    from treadle.agents.hub_client import HubClient

R = TypeVar("R")
Truncate = Callable[[Any], Any]
"""A function that cuts a result down to what an interface can pass on."""


class OperationCall:
    """One operation in progress."""

    def __init__(self, operation: Operation[..., Any], arguments: Arguments) -> None:
        self.operation, self.arguments = operation, arguments
        self.who = operation.allowed_callers(arguments)
        self.writes = operation.will_write(arguments)
        self.opened: tuple[Board, WorkflowLoader] | None = None
        self.failure: TreadleError | None = None
        """The error from opening the project, if the operation can run without one."""


class Executor(CallerIdentifier):
    """The runner of one caller's operations, locally or through the project's hub."""

    def _initialize(
        self,
        context: RequestContext,
        folder: str,
        project: str | None,
        handle: str | None,
        memory_dir: str | None,
    ) -> None:
        super()._initialize(context, folder, project, handle, memory_dir)
        self.progress: Callable[[str, int, int], None] | None = None
        """A callback (what, done, total), set by an interface that can show progress."""
        self.reporter = ProgressReporter()
        self.owns_process = False
        """Whether a worker may run here, with its threads and signal handlers."""
        self.was_interrupted = False
        self._call: OperationCall | None = None

    def run(
        self,
        operation: Operation[..., R],
        raw: Mapping[str, object],
        truncate: Truncate = lambda result: result,
    ) -> R:
        """Check the arguments, and run the operation here, on the project's hub or in a broker."""
        arguments = operation.check(raw)
        with nullcontext() if operation.mode == "custom" else self._caching_lookups():
            try:
                if (hub_client := self._route(operation)) is None:
                    result = self._execute(operation, arguments, truncate)
                elif operation.send:
                    result = truncate(operation.send(self, hub_client, arguments))
                else:
                    result = truncate(self._send(hub_client, operation, arguments))
            except OSError as error:
                raise Unavailable.from_os_error(error) from error
            if operation.after:
                operation.after(self, result)
        return cast(R, result)

    def _route(self, operation: Operation[..., Any]) -> "HubClient | None":
        """Return the hub or broker that runs the whole operation, or None to start it here."""
        uses_given_folder = self.memory_dir and operation.uses_memory_dir
        if self.home.broker and (hub_client := self.hub_client()):
            if uses_given_folder:
                self.home.require_outside_run("choose its own memory folder")
            return None if operation.in_run == "sandbox" else hub_client
        return self.hub_client() if operation.reach == "hub" and not uses_given_folder else None

    def _execute(
        self, operation: Operation[..., Any], arguments: Arguments, truncate: Truncate
    ) -> Any:
        """Authorise the caller, and run the operation in this process."""
        outer = self._call
        self._call = call = OperationCall(operation, arguments)
        try:
            self._authorize(call)
            if operation.writes and self.context.client.run_token():
                self._require_no_run_secret(arguments)
            whole = self._invoke(call)
            if call.writes and call.opened and _may_be_proposal(arguments, whole):
                self.board.db.notify_if_waiting(self.board.project)
            result = truncate(
                operation.complete(self.board, whole) if operation.complete else whole
            )
            if operation.on_shown:
                operation.on_shown(self.board, result)
            return result
        finally:
            self._call = outer

    def _authorize(self, call: OperationCall) -> None:
        """Enforce the operation's `who` before any of its code runs, whatever its mode.

        For a project on a hub, the hub checks a host's access for forwarded calls, and `open_board`
        checks it for calls that go to the database.
        """
        if call.who == "anyone":
            return
        if call.operation.needs_project and self.hub_client() is None:
            self.open_board(writes=call.writes)
        elif call.who == "operator":
            identity.require_operator(self.identify())
        elif self.hub_client() is None:
            try:
                self.open_board(writes=call.writes)
            except Refused as refusal:
                if refusal.code != resolve.NO_PROJECT:
                    raise
                call.failure = refusal
            except TreadleError as error:
                call.failure = error

    def _require_no_run_secret(self, arguments: Arguments) -> None:
        from treadle.runs.execution import secrets

        if (db := self.store()) and run_actors.find_calling_run(db, self.context):
            secrets.require_no_leak(self.board, arguments)

    def _invoke(self, call: OperationCall) -> Any:
        """Call the function with what its mode gives it: a board or this executor."""
        operation = call.operation
        if operation.mode == "custom":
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

    def _select_function(self, operation: Operation[..., Any]) -> Callable[..., Any]:
        """Return the function to call. A hub has its own for some operations."""
        return operation.function

    def _call_function(self, target: "Board | Executor", arguments: Arguments) -> Any:
        """Call the operation's function, and record the values that `allow_secrets` let through."""

        def find_store() -> Database | None:
            if isinstance(target, Board):
                return target.db
            return None if self.hub_client() else self.store()  # a hub does its own masking

        operation, values = self._current_call.operation, allow_secrets.find_values(arguments)
        with allow_secrets.show_unmasked(bool(arguments.get(ALLOW_SECRETS)), values, find_store):
            result = self._select_function(operation)(
                target, **operation.function_arguments(arguments)
            )
        if values and not operation.is_preview(arguments) and (db := find_store()):
            with suppress(NotFound, Refused):  # memory can be written outside any project
                board = self.board
                with nullcontext() if target is board else db.write(board.project):
                    allowed_secrets.record(db, board.project, board.author, values)
        return result

    def write(self, arguments: Arguments, begin: Callable[[Arguments], Callable[[], R]]) -> R:
        """Run the current operation's work in one transaction, once for each idempotency key.

        `arguments` identify the request. `begin` gets them with relative paths, runs before the
        transaction, and returns the function to run inside it.
        """
        board, loader = self._board_and_loader()
        return write_transaction.run_once(
            self._current_call.operation,
            arguments,
            board,
            loader,
            lambda: begin(self.with_relative_paths(arguments, board)),
        )

    # Opening the caller's board

    @property
    def board(self) -> Board:
        """The caller's board, as it was opened for the operation in progress."""
        call = self._call
        if call and call.failure:
            raise call.failure
        if call and call.opened:
            return call.opened[0]
        return self.open_board(writes=bool(call and call.writes))

    def open_board(self, *, writes: bool, who: Who | None = None) -> Board:
        """Find the project and the caller, and open its board. Call it outside a transaction.

        `who` defaults to that of the operation in progress.
        """
        call, context = self._call, self.context
        who = who or (call.who if call else "admitted")
        personal = config.load_personal(context)
        db, location = self.locate()
        actor = self._identify_despite_disk_error(db, writes)
        if who == "operator":
            identity.require_operator(actor)
        loader = self._refresh_clone(db, location, actor, writes)
        if actor.kind == OPERATOR:
            with suppress(Unavailable):
                access.publish_setting(db, location, actor.as_author(context))
                access.clear_waiting_if_open(db, location, context, actor.as_author(context))
        access_error = access.request_access(db, location, context, actor)
        if access_error and who != "anyone":
            raise access_error
        if not access_error and _counts_as_present(db, location, actor, writes):
            with suppress(Unavailable):  # a sandboxed reader still gets its answer
                presence.record(
                    db, context, location, actor, only_if_new=self.tool_call is not None
                )
                Mailbox(db, location.project, actor).join(timeout=None if writes else SHORT_TIMEOUT)
        self._record_pending_edits(db, location)
        settings = personal | location.config
        board = Board(
            db, context, location, actor, loader.workflow(), settings.get("claims.minutes")
        )
        board.settings = settings
        if writes and actor.role:
            from treadle.agents import context_window

            board.new_work_refusal = context_window.new_work_refusal(context, actor, settings)
        if call:
            call.opened, call.failure = (board, loader), None
        return board

    def _refresh_clone(
        self, db: Database, location: ProjectLocation, actor: Actor, writes: bool
    ) -> WorkflowLoader:
        """Bring the store's record of the caller's clone up to date, and find its workflow."""
        if writes:
            register.refresh(db, location, self.context, actor.as_author(self.context))
            homes.record(db, location.project, self.home)
        return WorkflowLoader(location, reads_files=True)

    def _record_pending_edits(self, db: Database, location: ProjectLocation) -> None:
        if reservation_cache.has_pending_edits(location.checkout):
            from treadle.hooks.guard import late_edits

            late_edits.flush_pending(db, self.context, location)

    def _board_and_loader(self) -> tuple[Board, WorkflowLoader]:
        board = self.board
        assert self._current_call.opened is not None
        return board, self._current_call.opened[1]

    # For operations that are given the executor

    @property
    def _current_call(self) -> OperationCall:
        assert self._call is not None
        return self._call

    @property
    def arguments(self) -> dict[str, Any]:
        """A copy of the checked arguments of the operation in progress."""
        return dict(self._current_call.arguments)

    @property
    def can_wait(self) -> bool:
        """Whether the caller can wait for a run. Over MCP, that would block its other calls."""
        return self.tool_call is None

    def publish_workflow(self) -> None:
        """Store the workflow in the caller's clone, if it is new to the store."""
        board, loader = self._board_and_loader()
        if loader.has_changed:
            with board.db.write(board.project):
                loader.publish(board.db, board.author)

    def with_relative_paths(
        self, arguments: Arguments, board: Board | None, root: str | None = None
    ) -> Arguments:
        """Return the arguments, with the project's paths made relative in their prose."""
        return relative_paths.make_relative(
            self._current_call.operation, arguments, self.folder, board, root
        )

    def run_locally(self, operation: Operation[..., R], raw: Mapping[str, object]) -> R:
        """Run the operation on this machine's store or database, even if the project has a hub."""
        return cast(R, self._execute(operation, operation.check(raw), lambda result: result))

    def forward(
        self,
        operation: Operation[..., R],
        raw: Mapping[str, object],
        hub_client: "HubClient | None" = None,
    ) -> R:
        """Check the arguments, and run the operation on the project's hub."""
        hub_client = hub_client or self.hub_client()
        assert hub_client is not None
        return self._send(hub_client, operation, operation.check(raw))

    def _send(
        self, hub_client: "HubClient", operation: Operation[..., R], arguments: Arguments
    ) -> R:
        from treadle.operations.core import forwarding

        return forwarding.send(
            hub_client,
            operation,
            arguments,
            self.folder,
            self.checkout(),
            self.handle,
            self.tool_call,
        )


def _may_be_proposal(arguments: Arguments, result: object) -> bool:
    """Return whether a write may have proposed a change to memory, which has no journal event."""
    is_marked = isinstance(result, dict) and "is_proposal" in result
    return is_marked or bool(arguments.get("revises") or arguments.get("pin"))


def _counts_as_present(db: Database, location: ProjectLocation, actor: Actor, writes: bool) -> bool:
    """Return whether this call makes the caller one of the project's agents.

    A session that only reads another project does not join it.
    """
    if writes or actor.session is None:
        return writes and actor.kind != OPERATOR
    projects = presence.projects_of(db, actor)
    return location.project in projects or not projects
