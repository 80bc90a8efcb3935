"""Running operations on a hub, for the holder of a token."""

import hmac
import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar

from treadle.agents.actors import OPERATOR, Actor
from treadle.agents.identity import ToolCall
from treadle.board.model import Board
from treadle.board.workflow_source import Source
from treadle.errors import BadInput, Refused, Unavailable
from treadle.git.layout import Checkout
from treadle.home import Home
from treadle.operations.arguments import NAME
from treadle.operations.declare import Arguments, Operation
from treadle.operations.site import Site
from treadle.projects import register, visiting
from treadle.projects.resolve import Place
from treadle.projects.visiting import DescribedClone
from treadle.remote import logins, tokens
from treadle.remote.checkouts import Described
from treadle.remote.envelope import Machine
from treadle.remote.tokens import Token
from treadle.request.client_calls import RemoteMachine
from treadle.request.context import RequestContext
from treadle.request.machine import ClientMachine
from treadle.store import open_store
from treadle.store.database import Database

R = TypeVar("R")

_STORE_TROUBLES = {
    "store_busy": "is busy, and nothing was changed",
    "store_unavailable": "cannot be reached",
    "store_corrupt": "is damaged",
    "store_newer": "has been upgraded, and the hub has not",
    "io_error": "has a file that cannot be used",
    "disk_full": "has a full disk",
}


@dataclass(frozen=True)
class Caller:
    """Only `secret` or `session` proves anything. The rest chooses among what that allows."""

    secret: str = field(default="", repr=False)
    """A bearer token."""
    session: str = field(default="", repr=False)
    """Or else a browser's, from a login link."""
    project: str | None = None
    handle: str | None = None
    tool_call: ToolCall | None = None
    machine: Machine | None = None
    answers: dict[str, Any] = field(default_factory=dict)


class HostedSite(Site):
    """For one request. It takes nothing from the hub's own folder, environment or parents."""

    def __init__(self, home: Home, db: Database, token: Token, caller: Caller) -> None:
        self.token, self._machine, self._shared = token, caller.machine, db
        self._described: Described | None = None
        self._borrowed: Checkout | None = None
        client, folder = ClientMachine(home), home.folder
        if machine := caller.machine:
            client = RemoteMachine(home, token.owner, machine, caller.answers)
            folder = machine.folder
            self._described = (
                Described(client.stored_path, machine.checkout) if machine.checkout else None
            )
        context = RequestContext(home, client, token)
        self._begin(context, folder, caller.project, caller.handle, None)
        self.tool_call = caller.tool_call

    @property
    def can_wait(self) -> bool:
        return False  # it would hold one of the hub's threads

    def own_checkout(self) -> None:
        return None

    def path(self, typed: str) -> str:
        raise self.needs_machine("the reading of a named file")

    def own_store(self, *, create: bool = False) -> Database:
        return self._shared

    def with_relative_paths(
        self, arguments: Arguments, board: Board | None, root: str | None = None
    ) -> Arguments:
        if self._machine:
            return arguments  # the client has done it
        return super().with_relative_paths(arguments, board, root)

    def _load_clone(self, db: Database, place: Place, actor: Actor, writes: bool) -> Source:
        """A hub has no other copy of a client's settings. Only the operator's workflow counts."""
        if writes or self._machine:
            register.refresh(db, place, self.context, actor.as_author(self.context))
        return Source(place, reads_files=actor.kind == OPERATOR or not self._machine)

    def _record_pending_edits(self, db: Database, place: Place) -> None:
        """Do nothing: the client's hooks send them."""

    def _function_of(self, operation: Operation[..., Any]) -> Callable[..., Any]:
        return operation.at_hub or operation.function

    def link(self) -> None:
        return None

    def _folder_at(self, path: str) -> str:
        message = "A hub knows a project by its id, not by a path."
        raise BadInput("invalid_argument", message, "Give the project's id, or leave it out.")

    def is_paused(self) -> bool:
        return self._machine.is_paused if self._machine else super().is_paused()

    def checkout(self) -> Checkout | None:
        return self._described or self._borrowed

    def store(self, *, create: bool = False) -> Database:
        return self._shared

    def locate(self, *, forgiving: bool = False) -> tuple[Database, Place]:
        db, own = self._shared, self._described
        clone = DescribedClone(db, own, forgiving=forgiving) if own else None
        named = self.project and NAME("project", self.project)
        project = visiting.choose(db, self.token, named, clone)
        if clone:
            return db, visiting.of_clone(db, clone, project)
        if self._machine:
            return db, visiting.existing(db, project)
        place = visiting.on_this_disk(db, project, self.home.folder)
        if place.checkout:
            self._borrowed, self.folder = place.checkout, place.checkout.root
        return db, place

    def run(
        self,
        operation: Operation[..., R],
        given: Mapping[str, object],
        fit: Callable[[Any], Any] = lambda result: result,
    ) -> R:
        if operation.who == "operator" and not self.token.is_operator:
            raise Refused(
                "operator_only",
                f"Only the operator can do this, and {self.token.name} is an agent's token.",
                "Ask the operator to do it.",
            )
        if operation.reach == "machine":
            raise self.needs_machine(operation.name)
        return super().run(operation, given, fit)


class Reception:
    """One of a hub's connections to the store. It belongs to one thread.

    `on_use` is given each admitted token whose time of last use is out of date.
    """

    def __init__(
        self, home: Home, own_secret: str, on_use: Callable[[Token], None] = lambda token: None
    ) -> None:
        self.home, self._on_use = home, on_use
        self._own = tokens.hubs_own(own_secret)
        self._db: Database | None = None

    def close(self) -> None:
        if self._db is not None:
            self._db.close()
            self._db = None

    def store(self) -> Database:
        if self._db is not None and not self._db.is_current():
            self.close()
        self._db = self._db or open_store(self.home, create=True)
        assert self._db is not None
        return self._db

    def _admit(self, db: Database, caller: Caller) -> Token:
        if caller.secret:
            digest: str | None = tokens.digest_of(caller.secret)
        else:
            digest = logins.of_session(db, caller.session) if caller.session else None
        if digest and hmac.compare_digest(digest, self._own.digest):
            return self._own
        if not (digest and (token := tokens.standing(db, digest))):
            raise tokens.invalid()
        token.require_unexpired()
        if token.is_use_news():
            self._on_use(token)
        return token

    @contextmanager
    def _store_for(self, caller: Caller) -> Iterator[Database]:
        """Where the store is, and how to mend it, is told only to the user who runs the hub."""
        try:
            yield self.store()
        except Unavailable as error:
            is_own = hmac.compare_digest(tokens.digest_of(caller.secret), self._own.digest)
            is_the_stores = error.code in _STORE_TROUBLES and error.http_status() == 503
            if is_own or caller.session or not is_the_stores:
                raise
            logging.getLogger(__name__).error("%s", error.message)
            message = f"The hub's store {_STORE_TROUBLES[error.code]}."
            hint = "Try again. If it lasts, tell whoever runs the hub: its log has the cause."
            raise Unavailable(error.code, message, hint) from error

    def admit(self, caller: Caller) -> Token:
        with self._store_for(caller) as db:
            return self._admit(db, caller)

    @contextmanager
    def site(self, caller: Caller) -> Iterator[HostedSite]:
        with self._store_for(caller) as db:
            yield HostedSite(self.home, db, self._admit(db, caller), caller)

    def run(self, caller: Caller, operation: Operation[..., R], given: Mapping[str, object]) -> R:
        with self.site(caller) as site:
            return site.run(operation, given)

    def login_link(self, caller: Caller) -> str:
        """The code of a link that signs one browser in as the caller's token."""
        with self._store_for(caller) as db:
            return logins.link(db, self._admit(db, caller))

    def sign_in(self, code: str) -> str | None:
        """The browser's session, if the code is good."""
        return logins.redeem(self.store(), code)

    def sign_out(self, session: str) -> None:
        logins.end(self.store(), session)
