"""Whose a run is, and whose runs a worker takes."""

from contextlib import suppress
from dataclasses import dataclass

from treadle.board.model import Board
from treadle.errors import Refused
from treadle.home import Home
from treadle.remote import binding, tokens
from treadle.request.context import RequestContext
from treadle.runs.model import Run


def of_caller(board: Board) -> list[str]:
    """The names that it goes by. The first is the one that its new runs get."""
    if token := board.context.limiting_token:
        return [token.owner]
    names = [f"home:{binding.machine(board.home)}"]
    with suppress(Refused):  # the clone is a hub's, and this home has no token for it
        bound = (
            None
            if board.context.token
            else binding.find(board.home, board.place.checkout, board.project)
        )
        if bound and (token := tokens.standing(board.db, tokens.digest_of(bound.token))):
            names.insert(0, token.owner)
    return names


@dataclass(frozen=True)
class Patrons:
    """Those whose runs a worker takes."""

    names: tuple[str, ...]
    anyone: bool

    @classmethod
    def of(
        cls, board: Board, home: Home, others: tuple[str, ...] = (), *, anyone: bool = False
    ) -> "Patrons":
        """A SQLite store is one person's, and no other machine's worker can reach it."""
        if home.database_url is None:
            return cls((), anyone=True)
        names = [*of_caller(board), *(name.lower() for name in others)]
        return cls(tuple(dict.fromkeys(names)), anyone)

    def include(self, run: Run) -> bool:
        return self.anyone or run.person is None or run.person in self.names


def way_to_take(run: Run) -> str:
    return f"`treadle work --run {run.id} --for {run.person}`"


def require_may_fire(context: RequestContext, run: Run) -> None:
    """Firing spends the money of whoever staged it."""
    token = context.limiting_token
    if token and not token.is_operator and run.person != token.owner:
        raise Refused("not_yours", f"Somebody else staged {run.id}.", "Stage a run of your own.")
