"""`allow_secrets`, by which the operator passes text that the credential rule would refuse."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import wraps
from typing import TYPE_CHECKING, Any, TypeVar

from treadle.agents import identity
from treadle.board import false_alarms
from treadle.board.model import Board
from treadle.errors import NotFound, Refused
from treadle.store.database import Database

if TYPE_CHECKING:
    from treadle.operations.site import Site

R = TypeVar("R")

ALLOW = "allow_secrets"

_allowing = ContextVar("allowing", default=False)
_allowed: ContextVar[Callable[[], Collection[str]]] = ContextVar("allowed", default=tuple)


@contextmanager
def _setting(variable: ContextVar[Any], value: object) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


def is_allowing() -> bool:
    """Whether the request in hand was made with `allow_secrets`."""
    return _allowing.get()


@contextmanager
def allowing(is_asked: bool) -> Iterator[None]:
    with _setting(_allowing, is_asked):
        yield


def allowed() -> Collection[str]:
    """The values that the operation in hand shows as written."""
    return _allowed.get()()


def _store(place: "Board | Site") -> Database | None:
    """None too where the store is a hub's, which applies these rules itself."""
    if isinstance(place, Board):
        return place.db
    return None if place.link() else place.store()


def _require_operator(place: "Board | Site") -> None:
    if isinstance(place, Board):
        caller = place.actor
    elif db := _store(place):
        caller = identity.identify(db, place.handle, place.tool_call, writes=False)
    else:
        caller = identity.without_store(place.handle, place.tool_call, place.home)
    identity.require_operator(caller)


def _values(arguments: Mapping[str, Any]) -> set[str]:
    from treadle.privacy import credentials  # most commands pass none

    lists = (value if isinstance(value, tuple) else [value] for value in arguments.values())
    texts = (text for items in lists for text in items if isinstance(text, str))
    return {value for text in texts for value in credentials.values_in(text)}


def _record(place: "Board | Site", values: set[str]) -> None:
    if isinstance(place, Board):
        false_alarms.record(place.db, place.project, place.actor, values)
    elif values and _store(place):
        with suppress(NotFound, Refused):  # memory can be written outside any project
            board, _ = place.enter(writes=False)
            with board.db.write(board.project):
                _record(board, values)


def applied_to(function: Callable[..., R]) -> Callable[..., R]:
    """An operation's function, taking `allow_secrets` whether or not it declares that."""

    is_declared = ALLOW in (function.__kwdefaults__ or ())

    @wraps(function)
    def call(place: "Board | Site", /, *args: Any, **arguments: Any) -> R:
        is_asked = arguments.get(ALLOW) if is_declared else arguments.pop(ALLOW, False)
        if is_asked:
            _require_operator(place)
        values = _values(arguments) if is_asked else set()
        known: list[set[str]] = []

        def look_up() -> set[str]:
            if not known:
                db = _store(place)
                known.append(values | (false_alarms.allowed(db) if db else set()))
            return known[0]

        # An operation that another calls is part of the same request.
        finder = _allowed.get() if is_allowing() else look_up
        with _setting(_allowed, finder), allowing(bool(is_asked) or is_allowing()):
            result = function(place, *args, **arguments)
        if values:
            _record(place, values)
        return result

    return call
