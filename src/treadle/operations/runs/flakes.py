"""The operation `run_flakes`: the tests that have both failed and passed on one tree."""

from collections import defaultdict
from typing import TypedDict

from treadle.board.model import Board
from treadle.operations.core import arguments as a
from treadle.operations.core import responses
from treadle.operations.core.declare import operation
from treadle.runs.evidence import flakes
from treadle.util.text import iso_timestamp


class FlakyTest(TypedDict):
    """One test's flakes. `test` is None where no report named one, and the whole check flaked."""

    test: str | None
    check: str
    count: int
    on_target: int
    last: str


@operation("read", "all")
def run_flakes(
    board: Board, *, limit: a.Limit = 50, offset: a.Offset = 0
) -> responses.Page[FlakyTest]:
    """List the tests that have flaked in the last 30 days, the most frequent first."""
    by_test = defaultdict(list)
    for flake in flakes.list_recent(board):
        by_test[flake.test or flake.gate_digest].append(flake)
    groups = sorted(by_test.values(), key=lambda group: (-len(group), -group[-1].at))
    items: list[FlakyTest] = [
        {
            "test": responses.mask(group[-1].test) or None,
            "check": group[-1].check,
            "count": len(group),
            "on_target": sum(flake.task is None for flake in group),
            "last": iso_timestamp(group[-1].at),
        }
        for group in groups[offset : offset + limit]
    ]
    return {"items": items, "total": len(groups)}
