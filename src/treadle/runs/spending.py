"""Record the tokens, cost and duration of each launch, and add them up."""

from __future__ import annotations

from typing import TYPE_CHECKING

from treadle.board.model import Board
from treadle.platform import system
from treadle.runs.model import Run
from treadle.store.database import placeholders

if TYPE_CHECKING:
    from treadle.hosts.headless.base import LaunchResult
    from treadle.store.database import Row


_MAX_AMOUNT = 2**53


class UsageTotals:
    """Tokens and cost summed over launches. A total is None if any launch lacks it."""

    def __init__(self, launches: list[Row]) -> None:
        def total(name: str) -> int | None:
            values = [launch[name] for launch in launches]
            return None if None in values else sum(values)

        self.input_tokens, self.output_tokens = total("input_tokens"), total("output_tokens")
        self.known_usd: float = sum(launch["microdollars"] or 0 for launch in launches) / 1e6
        self.usd = None if total("microdollars") is None else self.known_usd


def list_launches(board: Board, runs: list[int]) -> list[Row]:
    """Return the launch rows of these runs, in order."""
    sql = f"SELECT * FROM launches WHERE project = ? AND run IN {placeholders(runs)}"
    return board.db.query(f"{sql} ORDER BY run, number", board.project, *runs)


def begin_launch(board: Board, run: Run, lane: str, role: str) -> int:
    """Record a launch before it starts, and return its number.

    A launch whose worker dies then still counts, with unknown usage.
    """
    number = len(list_launches(board, [run.num])) + 1
    key = {"project": board.project, "run": run.num, "number": number}
    board.db.insert("launches", **key, at=system.now(), lane=lane, role=role)
    return number


def _amount(value: float | None, scale: float = 1) -> int | None:
    return round(value * scale) if value is not None and 0 <= value * scale < _MAX_AMOUNT else None


def finish_launch(
    board: Board, run: Run, number: int, result: LaunchResult, seconds: float
) -> None:
    """Record the usage and duration of a launch that has ended."""
    board.db.update(
        "launches",
        {"project": board.project, "run": run.num, "number": number},
        model=result.model and result.model[:100],
        input_tokens=_amount(result.input_tokens),
        output_tokens=_amount(result.output_tokens),
        microdollars=_amount(result.cost_usd, 1e6),
        milliseconds=_amount(seconds, 1e3),
    )
