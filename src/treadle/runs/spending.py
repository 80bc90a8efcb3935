"""Record the usage of each launch, and pause lanes after a usage limit or an outage."""

from __future__ import annotations

from typing import TYPE_CHECKING

from treadle.board.model import Board
from treadle.errors import Refused
from treadle.home import Home
from treadle.platform import system
from treadle.request.context import RequestContext
from treadle.runs.model import Run
from treadle.store import journal
from treadle.store.database import placeholders
from treadle.util.text import DAY, MINUTE, format_duration

if TYPE_CHECKING:
    from treadle.hosts.headless.base import LaunchResult
    from treadle.store.database import Row

_DEFAULT_PAUSE = 30 * MINUTE
_MIN_PAUSE, _MAX_PAUSE = 10_000, 32 * DAY
"""The maximum fits a monthly limit. A later time from a host is ignored."""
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
    sql = (
        f"SELECT * FROM launches WHERE project = ? AND run IN {placeholders(runs)} ORDER BY run, "
        "number"
    )
    return board.db.query(sql, board.project, *runs)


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
    board: Board, run: Run, number: int, completion: LaunchResult, seconds: float
) -> None:
    """Record the usage and duration of a launch that has ended."""
    board.db.update(
        "launches",
        {"project": board.project, "run": run.num, "number": number},
        model=completion.model and completion.model[:100],
        input_tokens=_amount(completion.input_tokens),
        output_tokens=_amount(completion.output_tokens),
        microdollars=_amount(completion.cost_usd, 1e6),
        milliseconds=_amount(seconds, 1e3),
    )


def _machine_pause_name(lane: str, context: RequestContext) -> str:
    """Return the name of a pause for the caller's machine only.

    A team's run pauses its lane this way, since other machines have other logins.
    """
    return f"{lane}@{context.client.id()}"


def _active_pauses(board: Board) -> dict[str, int]:
    sql = "SELECT lane, resumes_at FROM paused_lanes WHERE project = ? AND resumes_at > ?"
    rows = board.db.query(f"{sql} ORDER BY resumes_at", board.project, system.now())
    return {row["lane"]: row["resumes_at"] for row in rows}


def paused_lanes(board: Board, home: Home | None) -> dict[str, int]:
    """Return when each paused lane resumes.

    Without `home`, only the lanes that are paused for everyone are included.
    """
    return {
        lane: until
        for name, until in _active_pauses(board).items()
        if (lane := name.partition("@")[0]) == name
        or (home and name == _machine_pause_name(lane, board.context))
    }


def _set_pause(board: Board, name: str, kind: str, until: int) -> None:
    board.db.upsert("paused_lanes", {"project": board.project, "lane": name}, resumes_at=until)
    facts = {"lane": name.partition("@")[0], "resumes_at": until}
    journal.append(board.db, board.project, board.author, kind, facts)


def pause_lane(board: Board, lane: str, until: int | None, only_at: Home | None) -> None:
    """Pause a lane until the given time, or for the default if that is implausible.

    With `only_at`, the pause applies only to the caller's machine.
    """
    now = system.now()
    if not (until and now - MINUTE < until < now + _MAX_PAUSE):
        until = now + _DEFAULT_PAUSE
    name = _machine_pause_name(lane, board.context) if only_at else lane
    _set_pause(board, name, "lane.pause", max(until, now + _MIN_PAUSE))


def resume_lane(board: Board, lane: str) -> None:
    """End a lane's pause on every machine."""
    if not (names := [name for name in _active_pauses(board) if name.partition("@")[0] == lane]):
        raise Refused(
            "not_paused", f"No lane called {lane!r} is paused.", "See `treadle run lanes`."
        )
    for name in names:
        _set_pause(board, name, "lane.resume", system.now())


def require_unpaused(board: Board, lanes: list[str], home: Home | None = None) -> None:
    """Refuse if any of these lanes is paused."""
    for lane, until in paused_lanes(board, home).items():
        if lane in lanes:
            raise Refused(
                "lane_paused",
                f"The lane {lane} met a usage limit or an outage, "
                f"and is paused for {format_duration(until - system.now())} more.",
                f"Wait, choose another with --lane, or run `treadle run lanes --resume {lane}`.",
                "Wait, or choose another lane.",
                lane=lane,
            )
