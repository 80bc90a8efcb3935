"""Pause a lane after a usage limit or an outage, for everyone or on one machine."""

from treadle.board.model import Board
from treadle.errors import Refused
from treadle.platform import system
from treadle.request.context import RequestContext
from treadle.runs.settings import Lane
from treadle.store import journal
from treadle.util.text import DAY, MINUTE, format_duration

_DEFAULT_PAUSE = 30 * MINUTE
_MIN_PAUSE, _MAX_PAUSE = 10_000, 32 * DAY
"""The maximum fits a monthly limit. A later time from a host is ignored."""


def _machine_pause_name(lane: str, context: RequestContext) -> str:
    """Return the name of a pause for the caller's machine only.

    A team's run pauses its lane this way, since other machines have other logins.
    """
    return f"{lane}@{context.client.id()}"


def _active_pauses(board: Board) -> dict[str, int]:
    sql = "SELECT lane, resumes_at FROM paused_lanes WHERE project = ? AND resumes_at > ?"
    rows = board.db.query(f"{sql} ORDER BY resumes_at", board.project, system.now())
    return {row["lane"]: row["resumes_at"] for row in rows}


def list_paused(board: Board, *, include_machine: bool = True) -> dict[str, int]:
    """Return when each paused lane resumes.

    Without `include_machine`, only the lanes that are paused for everyone are included.
    """
    return {
        lane: until
        for name, until in _active_pauses(board).items()
        if (lane := name.partition("@")[0]) == name
        or (include_machine and name == _machine_pause_name(lane, board.context))
    }


def _set_pause(board: Board, name: str, kind: str, until: int) -> None:
    board.db.upsert("paused_lanes", {"project": board.project, "lane": name}, resumes_at=until)
    facts = {"lane": name.partition("@")[0], "resumes_at": until}
    journal.append(board.db, board.project, board.author, kind, facts)


def pause(board: Board, lane: str, until: int | None, *, only_here: bool) -> None:
    """Pause a lane until the given time, or for the default if that is implausible.

    With `only_here`, the pause applies only to the caller's machine.
    """
    now = system.now()
    if not (until and now - MINUTE < until < now + _MAX_PAUSE):
        until = now + _DEFAULT_PAUSE
    name = _machine_pause_name(lane, board.context) if only_here else lane
    _set_pause(board, name, "lane.pause", max(until, now + _MIN_PAUSE))


def resume(board: Board, lane: str) -> None:
    """End a lane's pause on every machine."""
    if not (names := [name for name in _active_pauses(board) if name.partition("@")[0] == lane]):
        raise Refused(
            "not_paused", f"No lane called {lane!r} is paused.", "See `treadle run lanes`."
        )
    for name in names:
        _set_pause(board, name, "lane.resume", system.now())


def require_unpaused(board: Board, lanes: list[Lane], *, include_machine: bool = False) -> None:
    """Refuse if one of these lanes is paused for everyone or, with `include_machine`, here."""
    for lane, until in list_paused(board, include_machine=include_machine).items():
        if any(each.name == lane for each in lanes):
            raise Refused(
                "lane_paused",
                f"The lane {lane} met a usage limit or an outage, "
                f"and is paused for {format_duration(until - system.now())} more.",
                f"Wait, choose another with --lane, or run `treadle run lanes --resume {lane}`.",
                "Wait, or choose another lane.",
                lane=lane,
            )
