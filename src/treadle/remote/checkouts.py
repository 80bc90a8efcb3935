"""Checkouts that are known only through a hub. Their paths start with `@OWNER.MACHINE:`."""

from __future__ import annotations

from collections.abc import Callable

from treadle.git.layout import Checkout

TYPE_CHECKING = False
if TYPE_CHECKING:
    from treadle.remote import envelope


class Afar(Checkout):
    """Only its root is known, so it is good for nothing but passing to a client call."""

    def __init__(self, root: str) -> None:
        self.root, self.has_git = root, True


class Described(Afar):
    """One that the caller has described in its request."""

    def __init__(self, stored_path: Callable[[str], str], facts: envelope.Checkout) -> None:
        super().__init__(stored_path(facts.root))
        self.facts, self.has_git = facts, facts.has_git
        self.git_dir, self.common = stored_path(facts.git_dir), stored_path(facts.common)
        self._main = stored_path(facts.main)

    def branch(self) -> str | None:
        return self.facts.branch

    def head(self) -> str | None:
        return self.facts.head

    def main(self) -> str:
        return self._main

    def name(self) -> str:
        return self.facts.name

    def origin(self) -> str | None:
        return self.facts.origin


def is_afar(path: str) -> bool:
    return path.startswith("@")


def plain(path: str) -> str:
    """As its own machine spells it."""
    return path.partition(":")[2] if is_afar(path) else path
