"""Checkouts that are known only through a hub. Their paths start with `@OWNER.MACHINE:`."""

from __future__ import annotations

from treadle.git import layout
from treadle.git.layout import Checkout
from treadle.remote import visits

TYPE_CHECKING = False
if TYPE_CHECKING:
    from treadle.remote import envelope


class Afar(Checkout):
    """Only its root is known, so it is good for nothing but passing to what is `asked`."""

    def __init__(self, root: str) -> None:
        self.root, self.has_git = root, True


class Described(Afar):
    """One that the caller has described in its request."""

    def __init__(self, prefix: str, facts: envelope.Checkout) -> None:
        super().__init__(prefix + facts.root)
        self.facts, self.has_git = facts, facts.has_git
        self.git_dir, self.common = prefix + facts.git_dir, prefix + facts.common
        self._main = prefix + facts.main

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


def is_callers(path: str) -> bool:
    """Whether a stored path is one of the machine whose files this request can consult."""
    visit = visits.from_afar()
    return path.startswith(visit.prefix) if visit else not is_afar(path)


def plain(path: str) -> str:
    """As its own machine spells it."""
    return path.partition(":")[2] if is_afar(path) else path


def at(root: str) -> Checkout | None:
    """The checkout at a stored root, unless it is known to have gone."""
    if is_afar(root) or visits.from_afar():
        return Afar(root)
    checkout = layout.locate(root, "")
    return checkout if checkout and checkout.root == root else None
