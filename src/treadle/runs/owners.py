"""The owner of a run (`Run.person`), and the filter for whose runs a worker takes."""

from contextlib import suppress
from dataclasses import dataclass

from treadle.board.model import Board
from treadle.errors import Refused
from treadle.remote import binding, tokens
from treadle.request.context import RequestContext
from treadle.runs.model import Run


def caller_names(board: Board) -> list[str]:
    """Return the caller's owner names. Its new runs get the first."""
    if token := board.context.limiting_token:
        return [token.owner]
    names = [f"home:{binding.machine_id(board.home)}"]
    with suppress(Refused):  # the clone is a hub's, and this home has no token for it
        bound = (
            None
            if board.context.token
            else binding.find(board.home, board.location.checkout, board.project)
        )
        if bound and (token := tokens.find_unrevoked(board.db, tokens.digest_of(bound.token))):
            names.insert(0, token.owner)
    return names


@dataclass(frozen=True)
class OwnerFilter:
    """The owners whose runs a worker takes."""

    names: tuple[str, ...]
    anyone: bool

    @classmethod
    def for_caller(
        cls, board: Board, others: tuple[str, ...] = (), *, anyone: bool = False
    ) -> "OwnerFilter":
        """Build the filter for the caller and any `others`.

        A SQLite store is one person's and no other machine's worker can reach it, so every run
        matches.
        """
        if board.home.database_url is None:
            return cls((), anyone=True)
        names = [*caller_names(board), *(name.lower() for name in others)]
        return cls(tuple(dict.fromkeys(names)), anyone)

    def includes(self, run: Run) -> bool:
        return self.anyone or run.person is None or run.person in self.names


def takeover_command(run: Run) -> str:
    """Return the command that takes another owner's run, quoted for a message."""
    return f"`treadle work --run {run.id} --for {run.person}`"


def require_may_fire(context: RequestContext, run: Run) -> None:
    """Refuse an agent's token that does not own the run.

    Firing spends the money of whoever staged the run.
    """
    token = context.limiting_token
    if token and not token.is_operator and run.person != token.owner:
        raise Refused("not_yours", f"Somebody else staged {run.id}.", "Stage a run of your own.")
