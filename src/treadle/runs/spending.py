"""What each launch of a lane used, and the lanes that a usage limit or an outage has paused."""

from __future__ import annotations

from typing import TYPE_CHECKING

from treadle import system
from treadle.board.model import Board
from treadle.errors import Refused
from treadle.home import Home
from treadle.request.context import RequestContext
from treadle.runs.model import Run
from treadle.store import journal
from treadle.store.database import marks
from treadle.text import DAY, MINUTE, age

if TYPE_CHECKING:
    from treadle.hosts.headless.base import Completion
    from treadle.store.database import Row

_PAUSE = 30 * MINUTE
_SHORTEST_PAUSE, _LONGEST_PAUSE = 10_000, 32 * DAY
"""A monthly limit fits. A later time that a host names is not believed."""
_LARGEST = 2**53


class Usage:
    """Totals. None means that some launch did not say."""

    def __init__(self, launches: list[Row]) -> None:
        def total(name: str) -> int | None:
            values = [launch[name] for launch in launches]
            return None if None in values else sum(values)

        self.input_tokens, self.output_tokens = total("input_tokens"), total("output_tokens")
        self.known_usd: float = sum(launch["microdollars"] or 0 for launch in launches) / 1e6
        self.usd = None if total("microdollars") is None else self.known_usd


def launches(board: Board, runs: list[int]) -> list[Row]:
    sql = f"SELECT * FROM launches WHERE project = ? AND run IN {marks(runs)} ORDER BY run, number"
    return board.db.query(sql, board.project, *runs)


def begin(board: Board, run: Run, lane: str, role: str) -> int:
    """Before the launch, so that one whose worker dies still counts, as unknown."""
    number = len(launches(board, [run.num])) + 1
    key = {"project": board.project, "run": run.num, "number": number}
    board.db.insert("launches", **key, at=system.now(), lane=lane, role=role)
    return number


def _amount(value: float | None, scale: float = 1) -> int | None:
    return round(value * scale) if value is not None and 0 <= value * scale < _LARGEST else None


def finish(board: Board, run: Run, number: int, used: Completion, seconds: float) -> None:
    board.db.update(
        "launches",
        {"project": board.project, "run": run.num, "number": number},
        model=used.model and used.model[:100],
        input_tokens=_amount(used.input_tokens),
        output_tokens=_amount(used.output_tokens),
        microdollars=_amount(used.cost_usd, 1e6),
        milliseconds=_amount(seconds, 1e3),
    )


def _on_callers_machine(lane: str, context: RequestContext) -> str:
    """The name of a pause that a team's run has met. Other machines have other logins."""
    return f"{lane}@{context.client.id()}"


def _pauses(board: Board) -> dict[str, int]:
    sql = "SELECT lane, resumes_at FROM paused_lanes WHERE project = ? AND resumes_at > ?"
    rows = board.db.query(f"{sql} ORDER BY resumes_at", board.project, system.now())
    return {row["lane"]: row["resumes_at"] for row in rows}


def paused(board: Board, home: Home | None) -> dict[str, int]:
    """When each paused lane resumes. With no `home`, only those that are paused for everyone."""
    return {
        lane: until
        for name, until in _pauses(board).items()
        if (lane := name.partition("@")[0]) == name
        or (home and name == _on_callers_machine(lane, board.context))
    }


def _set_pause(board: Board, name: str, kind: str, until: int) -> None:
    board.db.upsert("paused_lanes", {"project": board.project, "lane": name}, resumes_at=until)
    facts = {"lane": name.partition("@")[0], "resumes_at": until}
    journal.append(board.db, board.project, board.author, kind, facts)


def pause(board: Board, lane: str, until: int | None, only_at: Home | None) -> None:
    now = system.now()
    if not (until and now - MINUTE < until < now + _LONGEST_PAUSE):
        until = now + _PAUSE
    name = _on_callers_machine(lane, board.context) if only_at else lane
    _set_pause(board, name, "lane.pause", max(until, now + _SHORTEST_PAUSE))


def resume(board: Board, lane: str) -> None:
    """On every machine."""
    if not (names := [name for name in _pauses(board) if name.partition("@")[0] == lane]):
        raise Refused(
            "not_paused", f"No lane called {lane!r} is paused.", "See `treadle run lanes`."
        )
    for name in names:
        _set_pause(board, name, "lane.resume", system.now())


def require_unpaused(board: Board, lanes: list[str], home: Home | None = None) -> None:
    for lane, until in paused(board, home).items():
        if lane in lanes:
            raise Refused(
                "lane_paused",
                f"The lane {lane} met a usage limit or an outage, "
                f"and is paused for {age(until - system.now())} more.",
                f"Wait, choose another with --lane, or run `treadle run lanes --resume {lane}`.",
                "Wait, or choose another lane.",
                lane=lane,
            )
