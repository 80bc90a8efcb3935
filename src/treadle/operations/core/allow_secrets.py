"""The `allow_secrets` argument, with which the operator skips the check for credentials."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any

from treadle.board import allowed_secrets
from treadle.store.database import Database

ALLOW_SECRETS = "allow_secrets"

_is_enabled = ContextVar("is_enabled", default=False)
_value_lookup: ContextVar[Callable[[], Collection[str]]] = ContextVar("lookup", default=tuple)


@contextmanager
def _set_variable(variable: ContextVar[Any], value: object) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


def is_enabled() -> bool:
    """Return whether the current request was made with `allow_secrets`."""
    return _is_enabled.get()


@contextmanager
def set_enabled(is_requested: bool) -> Iterator[None]:
    """Turn `allow_secrets` on or off within the block."""
    with _set_variable(_is_enabled, is_requested):
        yield


def allowed_values() -> Collection[str]:
    """Return the values that the current operation shows unmasked."""
    return _value_lookup.get()()


def find_values(arguments: Mapping[str, Any]) -> set[str]:
    """Return what looks like a credential in a call's arguments, if it has `allow_secrets`."""
    if not arguments.get(ALLOW_SECRETS):
        return set()
    from treadle.privacy import credentials  # most commands pass none

    lists = (value if isinstance(value, tuple) else [value] for value in arguments.values())
    texts = (text for items in lists for text in items if isinstance(text, str))
    return {value for text in texts for value in credentials.find_values(text)}


@contextmanager
def show_unmasked(
    is_requested: bool, values: set[str], find_store: Callable[[], Database | None]
) -> Iterator[None]:
    """Within the block, leave these values and those that the store allows unmasked."""

    @cache
    def look_up() -> set[str]:
        db = find_store()
        return values | (allowed_secrets.load(db) if db else set())

    # A nested operation is part of the same request, so it keeps the outer lookup.
    finder = _value_lookup.get() if is_enabled() else look_up
    with _set_variable(_value_lookup, finder), set_enabled(is_requested or is_enabled()):
        yield
