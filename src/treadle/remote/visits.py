"""The request that a hub is serving in this thread, for the rules that must know whose it is.

Outside a hub there is never one, and the caller is this process itself.
"""

from __future__ import annotations

import _thread
from collections.abc import Iterator
from contextlib import contextmanager

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from treadle.remote.envelope import Machine
    from treadle.remote.tokens import Token

_thread_state = _thread._local()


class Visit:
    def __init__(
        self, token: Token, machine: Machine | None = None, answers: dict[str, Any] | None = None
    ) -> None:
        self.token = token
        self.machine = machine
        """What Treadle on the caller's side says of where it runs. Plain HTTP says nothing."""
        self.answers = answers or {}
        """To what the hub has asked of that machine so far. See `asking.py`."""
        self.prefix = f"@{token.owner}.{machine.id}:" if machine else ""
        """Goes before that machine's paths in the store, since machines may have the same ones."""


def current() -> Visit | None:
    return getattr(_thread_state, "visit", None)


def from_afar() -> Visit | None:
    """The visit, if the caller's files are on a machine of its own."""
    visit = current()
    return visit if visit and visit.machine else None


def by_token() -> Token | None:
    """The token that limits the caller. The user who runs the hub has no limits."""
    visit = current()
    return visit.token if visit and not visit.token.is_hubs_own else None


def is_guest() -> bool:
    """Whether the caller is at a hub, and is not that hub's own user on its machine."""
    return bool(from_afar() or by_token())


def covers(project: str) -> bool:
    """Whether the caller may see and change this project."""
    visit = current()
    return visit is None or visit.token.covers(project)


@contextmanager
def serving(visit: Visit) -> Iterator[None]:
    _thread_state.visit = visit
    try:
        yield
    finally:
        _thread_state.visit = None
