"""`allow_secrets`, by which the operator passes text that the credential rule would refuse."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any

from treadle.board import false_alarms
from treadle.store.database import Database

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


def values_in(arguments: Mapping[str, Any]) -> set[str]:
    """Return what looks like a credential in a call's arguments, if it has `allow_secrets`."""
    if not arguments.get(ALLOW):
        return set()
    from treadle.privacy import credentials  # most commands pass none

    lists = (value if isinstance(value, tuple) else [value] for value in arguments.values())
    texts = (text for items in lists for text in items if isinstance(text, str))
    return {value for text in texts for value in credentials.values_in(text)}


@contextmanager
def in_effect(
    is_asked: bool, values: set[str], find_store: Callable[[], Database | None]
) -> Iterator[None]:
    """Have results show these values, and those that the store allows, as written."""

    @cache
    def look_up() -> set[str]:
        db = find_store()
        return values | (false_alarms.allowed(db) if db else set())

    # An operation that another runs is part of the same request.
    finder = _allowed.get() if is_allowing() else look_up
    with _setting(_allowed, finder), allowing(is_asked or is_allowing()):
        yield
