"""Running operations on a hub, for the holder of a token."""

import hmac
import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar

from treadle.agents.identity import ToolCall
from treadle.errors import BadInput, Refused, Unavailable
from treadle.git.layout import Checkout
from treadle.home import Home
from treadle.operations.arguments import NAME
from treadle.operations.declare import Operation
from treadle.operations.site import Site
from treadle.projects import visiting
from treadle.projects.resolve import Place
from treadle.projects.visiting import DescribedClone
from treadle.remote import logins, tokens, visits
from treadle.remote.checkouts import Described
from treadle.remote.envelope import Machine
from treadle.remote.tokens import Token
from treadle.store import open_store
from treadle.store.database import Database

R = TypeVar("R")

_STORE_TROUBLES = {
    "store_busy": "is busy, and nothing was changed",
    "store_unavailable": "cannot be reached",
    "store_corrupt": "is damaged",
    "store_newer": "has been upgraded, and the hub has not",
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

    def __init__(self, home: Home, db: Database, visit: visits.Visit, caller: Caller) -> None:
        self._begin(home, home.folder, caller.project, caller.handle, None)
        self.tool_call, self.visit, self._shared = caller.tool_call, visit, db
        self._described: Described | None = None
        self._borrowed: Checkout | None = None
        if machine := visit.machine:
            self.folder = machine.folder
            if machine.checkout:
                self._described = Described(visit.prefix, machine.checkout)

    def link(self) -> None:
        return None

    def _folder_at(self, path: str) -> str:
        message = "A hub knows a project by its id, not by a path."
        raise BadInput("invalid_argument", message, "Give the project's id, or leave it out.")

    def is_paused(self) -> bool:
        return self.visit.machine.is_paused if self.visit.machine else super().is_paused()

    def checkout(self) -> Checkout | None:
        return self._described or self._borrowed

    def store(self, *, create: bool = False) -> Database:
        return self._shared

    def locate(self, *, forgiving: bool = False) -> tuple[Database, Place]:
        db, own = self._shared, self._described
        clone = DescribedClone(db, own, forgiving=forgiving) if own else None
        named = self.project and NAME("project", self.project)
        project = visiting.choose(db, self.visit.token, named, clone)
        if clone:
            return db, visiting.of_clone(db, clone, project)
        if self.visit.machine:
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
        if operation.who == "operator" and not self.visit.token.is_operator:
            raise Refused(
                "operator_only",
                f"Only the operator can do this, and {self.visit.token.name} is an agent's token.",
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
            visit = visits.Visit(self._admit(db, caller), caller.machine, caller.answers)
            with visits.serving(visit):
                yield HostedSite(self.home, db, visit, caller)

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
