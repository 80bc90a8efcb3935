"""Checkouts that are known only through a hub. Their paths start with `@OWNER.MACHINE:`."""

from __future__ import annotations

from collections.abc import Callable

from treadle.git.layout import Checkout

TYPE_CHECKING = False
if TYPE_CHECKING:
    from treadle.remote import envelope


class RemoteCheckoutRef(Checkout):
    """A checkout of which only the root is known. It can only be passed to a client call."""

    def __init__(self, root: str) -> None:
        self.root, self.has_git = root, True


class RemoteCheckout(RemoteCheckoutRef):
    """A checkout that the client has described in its request."""

    def __init__(self, stored_path: Callable[[str], str], info: envelope.CheckoutInfo) -> None:
        super().__init__(stored_path(info.root))
        self.info, self.has_git = info, info.has_git
        self.git_dir, self.common_dir = stored_path(info.git_dir), stored_path(info.common)
        self._main = stored_path(info.main)

    def branch(self) -> str | None:
        return self.info.branch

    def head(self) -> str | None:
        return self.info.head

    def main_root(self) -> str:
        return self._main

    def name(self) -> str:
        return self.info.name

    def origin(self) -> str | None:
        return self.info.origin


def is_remote_path(path: str) -> bool:
    return path.startswith("@")


def strip_prefix(path: str) -> str:
    """Return a stored path without its `@OWNER.MACHINE:` prefix."""
    return path.partition(":")[2] if is_remote_path(path) else path
