"""A ref at origin that carries a run's commits between clones, and fences old workers.

The ref points at a fence commit: an empty commit on top of the work. Each push replaces it,
atomically with the other refs that it updates, and only if origin still has the pusher's own. So
once a new worker has acquired the ref, no push of the previous one can succeed, however late.
"""

import os
from collections.abc import Callable
from contextlib import suppress

from treadle.errors import Unavailable
from treadle.git.repository import RefUpdate, Repository

_MAX_ATTEMPTS = 3


class FencingRef:
    """One run's fencing ref. `require_ownership` raises unless the caller still has the run."""

    def __init__(
        self, repository: Repository, name: str, require_ownership: Callable[[], None]
    ) -> None:
        self._git = repository
        self._ref = f"refs/treadle/{name}"
        self._require_ownership = require_ownership
        self._fence_commit: str | None = None
        """Our fence commit; None after a failed push, which may or may not have replaced it."""

    def _replace_fence(
        self, old: str | None, work: str, updates: list[RefUpdate], *, run_hooks: bool
    ) -> None:
        message = f"Treadle's hold on a run, {os.urandom(8).hex()}\n"
        fence_commit = self._git.commit(self._git.tree(work), [work], message, sign=False)
        self._fence_commit = None
        self._git.push_atomic(
            [RefUpdate(self._ref, fence_commit, old or ""), *updates], run_hooks=run_hooks
        )
        self._fence_commit = fence_commit

    def _try_acquire(self, initial_commit: str) -> str:
        old = self._git.ls_remote(self._ref).get(self._ref)
        # Checked after the read, so that any later owner replaces the fence commit just seen.
        self._require_ownership()
        if old:
            self._git.fetch_if_missing(old, self._ref)
        work = self._git.run_text("rev-parse", "--verify", f"{old}^1") if old else initial_commit
        self._replace_fence(old, work, [], run_hooks=False)
        return work

    def acquire(self, initial_commit: str) -> str:
        """Take over the ref, and return the commit that it carries.

        That is `initial_commit` if the ref did not exist yet.
        """
        for _ in range(_MAX_ATTEMPTS - 1):
            with suppress(Unavailable):  # the previous worker may have pushed meanwhile
                return self._try_acquire(initial_commit)
        return self._try_acquire(initial_commit)

    def push(self, work: str, updates: list[RefUpdate], initial_commit: str) -> None:
        """Push the work and these ref updates atomically, acquiring the ref first if need be."""
        if self._fence_commit is None:
            self.acquire(initial_commit)
        self._replace_fence(self._fence_commit, work, updates, run_hooks=True)

    def delete(self, *, is_final: bool) -> None:
        """Delete the ref. Unless `is_final`, a new worker's fence commit is left in place."""
        if is_final or self._fence_commit:
            update = RefUpdate(self._ref, "", None if is_final else self._fence_commit)
            self._git.push_atomic([update], run_hooks=False)
            self._fence_commit = None
