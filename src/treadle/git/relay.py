"""A ref at origin that carries one run's commits between clones, and fences its earlier workers.

The ref points at a baton: a commit of no content of its own, on top of the work. Each push replaces
the baton, atomically with all else that it moves, and only if origin still has the pusher's own.
So once a successor has taken the baton, no push of its predecessor's can land, however late.
"""

import os
from collections.abc import Callable
from contextlib import suppress

from treadle.errors import Unavailable
from treadle.git.repository import Move, Repository

_TRIES = 3


class Relay:
    """`require_right` raises unless the run is still the caller's."""

    def __init__(
        self, repository: Repository, name: str, require_right: Callable[[], None]
    ) -> None:
        self._git = repository
        self._ref = f"refs/treadle/{name}"
        self._require_right = require_right
        self._baton: str | None = None
        """Ours, unless a push has failed since, which may or may not have replaced it."""

    def _swap(self, old: str | None, work: str, moves: list[Move], *, hooks: bool) -> None:
        message = f"Treadle's hold on a run, {os.urandom(8).hex()}\n"
        baton = self._git.commit(self._git.tree(work), [work], message, sign=False)
        self._baton = None
        self._git.push_together([Move(self._ref, baton, old or ""), *moves], hooks=hooks)
        self._baton = baton

    def _take_once(self, otherwise: str) -> str:
        old = self._git.at_origin(self._ref).get(self._ref)
        # After the read: whoever replaces us later also replaces the baton that we have just seen.
        self._require_right()
        if old:
            self._git.obtain(old, self._ref)
        work = self._git.text("rev-parse", "--verify", f"{old}^1") if old else otherwise
        self._swap(old, work, [], hooks=False)
        return work

    def take(self, otherwise: str) -> str:
        """Returns the work that it carries, which is `otherwise` if there was no baton yet."""
        for _ in range(_TRIES - 1):
            with suppress(Unavailable):  # a predecessor's last push may have come in between
                return self._take_once(otherwise)
        return self._take_once(otherwise)

    def push(self, work: str, moves: list[Move], otherwise: str) -> None:
        if self._baton is None:
            self.take(otherwise)
        self._swap(self._baton, work, moves, hooks=True)

    def retire(self, *, is_final: bool) -> None:
        """Unless it `is_final`, the run may have a new worker already, whose baton stays."""
        if is_final or self._baton:
            move = Move(self._ref, "", None if is_final else self._baton)
            self._git.push_together([move], hooks=False)
            self._baton = None
