"""Running operations on a hub, for the holder of a token."""

import hmac
import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar

from treadle.agents.actors import OPERATOR, Actor
from treadle.board.model import Board
from treadle.board.workflow_loader import WorkflowLoader
from treadle.errors import BadInput, Refused, Unavailable
from treadle.git.layout import Checkout
from treadle.home import Home
from treadle.operations.core.arguments import NAME
from treadle.operations.core.declare import Arguments, Operation
from treadle.operations.core.executor import Executor, Truncate
from treadle.projects import register, resolve_on_hub
from treadle.projects.resolve import ProjectLocation
from treadle.projects.resolve_on_hub import RemoteClone
from treadle.remote import browser_logins, tokens
from treadle.remote.checkouts import RemoteCheckout
from treadle.remote.envelope import MachineInfo
from treadle.remote.tokens import Token
from treadle.request.client_calls import RemoteMachine
from treadle.request.context import RequestContext, ToolCall
from treadle.request.machine import ClientMachine
from treadle.store import open_store
from treadle.store.database import Database

R = TypeVar("R")

_STORE_FAILURES = {
    "store_busy": "is busy, and nothing was changed",
    "store_unavailable": "cannot be reached",
    "store_corrupt": "is damaged",
    "store_newer": "has been upgraded, and the hub has not",
    "io_error": "has a file that cannot be used",
    "disk_full": "has a full disk",
}


@dataclass(frozen=True)
class HubCaller:
    """The caller of a request to a hub, as the request describes it.

    Only `secret` or `session` authenticates. The other fields are limited to what its token allows.
    """

    secret: str = field(default="", repr=False)
    """A bearer token."""
    session: str = field(default="", repr=False)
    """A browser's session from a login link, used if there is no bearer token."""
    project: str | None = None
    handle: str | None = None
    tool_call: ToolCall | None = None
    machine: MachineInfo | None = None
    answers: dict[str, Any] = field(default_factory=dict)


class HubExecutor(Executor):
    """The executor for one request to a hub.

    It takes nothing from the hub's own folder, environment or parent processes.
    """

    def __init__(self, home: Home, db: Database, token: Token, caller: HubCaller) -> None:
        self.token, self._machine, self._hub_db = token, caller.machine, db
        self._remote_checkout: RemoteCheckout | None = None
        self._hub_checkout: Checkout | None = None
        client, folder = ClientMachine(home), home.folder
        if machine := caller.machine:
            client = RemoteMachine(home, token.owner, machine, caller.answers)
            folder = machine.folder
            if machine.checkout:
                self._remote_checkout = RemoteCheckout(client.stored_path, machine.checkout)
        context = RequestContext(home, client, token)
        self._initialize(context, folder, caller.project, caller.handle, None)
        self.tool_call = caller.tool_call

    @property
    def can_wait(self) -> bool:
        return False  # waiting would hold one of the hub's threads

    def writable_checkout(self) -> None:
        return None

    def resolve_path(self, typed: str) -> str:
        raise self.needs_machine_error("the reading of a named file")

    def machine_store(self, *, create: bool = False) -> Database:
        return self._hub_db

    def with_relative_paths(
        self, arguments: Arguments, board: Board | None, root: str | None = None
    ) -> Arguments:
        if self._machine:
            return arguments  # the client has already made them relative
        return super().with_relative_paths(arguments, board, root)

    def _refresh_clone(
        self, db: Database, location: ProjectLocation, actor: Actor, writes: bool
    ) -> WorkflowLoader:
        """Refresh the clone's record, since a hub has no other copy of a client's settings.

        A remote client's workflow file is used only if the caller is the operator.
        """
        if writes or self._machine:
            register.refresh(db, location, self.context, actor.as_author(self.context))
        return WorkflowLoader(location, reads_files=actor.kind == OPERATOR or not self._machine)

    def _record_pending_edits(self, db: Database, location: ProjectLocation) -> None:
        """Do nothing: the client's hooks send its pending edits."""

    def _select_function(self, operation: Operation[..., Any]) -> Callable[..., Any]:
        return operation.at_hub or operation.function

    def hub_client(self) -> None:
        return None

    def _resolve_folder(self, path: str) -> str:
        message = "A hub knows a project by its id, not by a path."
        raise BadInput("invalid_argument", message, "Give the project's id, or leave it out.")

    def is_paused(self) -> bool:
        return self._machine.is_paused if self._machine else super().is_paused()

    def checkout(self) -> Checkout | None:
        return self._remote_checkout or self._hub_checkout

    def store(self, *, create: bool = False) -> Database:
        return self._hub_db

    def locate(self, *, forgiving: bool = False) -> tuple[Database, ProjectLocation]:
        db, remote_checkout = self._hub_db, self._remote_checkout
        clone = RemoteClone(db, remote_checkout, forgiving=forgiving) if remote_checkout else None
        project_id = self.project and NAME("project", self.project)
        project = resolve_on_hub.choose_project(db, self.token, project_id, clone)
        if clone:
            return db, resolve_on_hub.for_clone(db, clone, project)
        if self._machine:
            return db, resolve_on_hub.require_project(db, project)
        location = resolve_on_hub.for_caller_without_files(db, project, self.home.folder)
        if location.checkout:
            self._hub_checkout, self.folder = location.checkout, location.checkout.root
        return db, location

    def run(
        self,
        operation: Operation[..., R],
        raw: Mapping[str, object],
        truncate: Truncate = lambda result: result,
    ) -> R:
        if operation.who == "operator" and not self.token.is_operator:
            raise Refused(
                "operator_only",
                f"Only the operator can do this, and {self.token.name} is an agent's token.",
                "Ask the operator to do it.",
            )
        if operation.reach == "machine":
            raise self.needs_machine_error(operation.name)
        return super().run(operation, raw, truncate)


class HubConnection:
    """One of a hub's connections to the store. It belongs to one thread.

    `on_use` is called with each authenticated token whose time of last use is out of date.
    """

    def __init__(
        self, home: Home, own_secret: str, on_use: Callable[[Token], None] = lambda token: None
    ) -> None:
        self.home, self._on_use = home, on_use
        self._hub_token = tokens.hubs_own_token(own_secret)
        self._db: Database | None = None

    def close(self) -> None:
        if self._db is not None:
            self._db.close()
            self._db = None

    def connect(self) -> Database:
        """Return the store. Requests use `store_for` instead, since errors reveal its location."""
        if self._db is not None and not self._db.is_current():
            self.close()
        self._db = self._db or open_store(self.home, create=True)
        assert self._db is not None
        return self._db

    def _authenticate(self, db: Database, caller: HubCaller) -> Token:
        digest = None
        if caller.secret:
            digest = tokens.digest_of(caller.secret)
        elif caller.session:
            digest = browser_logins.session_token_digest(db, caller.session)
        if digest and hmac.compare_digest(digest, self._hub_token.digest):
            return self._hub_token
        if not (digest and (token := tokens.find_unrevoked(db, digest))):
            raise tokens.invalid_token_error()
        token.require_unexpired()
        if token.should_record_use():
            self._on_use(token)
        return token

    @contextmanager
    def store_for(self, caller: HubCaller) -> Iterator[Database]:
        """Yield the store, and hide the details of its failures from all but the hub's own token.

        The store's location and the fix are for the hub's user. A browser never gets them, since
        its session cannot be verified without the store.
        """
        try:
            yield self.connect()
        except Unavailable as error:
            is_hub_token = hmac.compare_digest(
                tokens.digest_of(caller.secret), self._hub_token.digest
            )
            is_store_failure = error.code in _STORE_FAILURES and error.http_status() == 503
            if is_hub_token or not is_store_failure:
                raise
            logging.getLogger(__name__).error("%s", error.message)
            message = f"The hub's store {_STORE_FAILURES[error.code]}."
            hint = "Try again. If it lasts, tell whoever runs the hub: its log has the cause."
            raise Unavailable(error.code, message, hint) from error

    def authenticate(self, caller: HubCaller) -> Token:
        """Return the caller's token. Raises if it is invalid or has expired."""
        with self.store_for(caller) as db:
            return self._authenticate(db, caller)

    @contextmanager
    def executor(self, caller: HubCaller) -> Iterator[HubExecutor]:
        """Authenticate the caller, and yield an executor for its request."""
        with self.store_for(caller) as db:
            yield HubExecutor(self.home, db, self._authenticate(db, caller), caller)

    def run(self, caller: HubCaller, operation: Operation[..., R], raw: Mapping[str, object]) -> R:
        with self.executor(caller) as executor:
            return executor.run(operation, raw)

    def create_login_code(self, caller: HubCaller) -> str:
        """Return the code of a link that signs one browser in as the caller's token."""
        with self.store_for(caller) as db:
            return browser_logins.create_link(db, self._authenticate(db, caller))

    def sign_in(self, code: str) -> str | None:
        """Redeem a login code. Returns the browser's session, or None if it is invalid."""
        with self.store_for(HubCaller()) as db:
            return browser_logins.redeem(db, code)

    def sign_out(self, session: str) -> None:
        with self.store_for(HubCaller(session=session)) as db:
            browser_logins.end_session(db, session)
