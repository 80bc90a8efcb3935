"""Listing runs and lanes, and reading a run's log and diff."""

from contextlib import suppress
from typing import Annotated, Literal, TypedDict

from treadle.board.model import Board
from treadle.errors import TreadleError
from treadle.hosts.headless import LANES
from treadle.operations import arguments as a
from treadle.operations import plan_shapes, run_shapes, shapes
from treadle.operations.declare import operation
from treadle.operations.site import Site
from treadle.runs import cleaning, diffs, grounds, mirror, model, pulls, spending, workspace
from treadle.runs.workspace import Workspace
from treadle.text import timestamp

State = Literal[
    "staged",
    "queued",
    "running",
    "checking",
    "reviewing",
    "passed",
    "merged",
    "completed",
    "failed",
    "cancelled",
]
_LOG_PAGE = 1_000_000


class LogPage(TypedDict):
    run: str
    text: str
    offset: int
    skipped: int
    more: bool
    live: bool


class Diff(TypedDict):
    run: str
    base: str
    head: str
    files: list[str]
    diff: str
    cut: bool


class LaneState(plan_shapes.Lane):
    default: bool
    paused_until: str | None


@operation("site", "all")
def run_list(
    site: Site,
    *,
    task: Annotated[str | None, a.NAME] = None,
    state: State | None = None,
    limit: a.Limit = 50,
    offset: a.Offset = 0,
) -> shapes.Page[run_shapes.Run]:
    """The project's runs, newest first."""
    board = site.board
    with suppress(TreadleError):
        pulls.follow(board, model.unfinished(board, "pr IS NOT NULL"))
    with board.db.read():
        wanted = {"task": task and board.get(task).num, "state": state}
        wanted = {name: value for name, value in wanted.items() if value}
        clause = " AND ".join(["1 = 1", *(f"{name} = ?" for name in wanted)])
        found = model.select(
            board, f"{clause} ORDER BY num DESC LIMIT ? OFFSET ?", *wanted.values(), limit, offset
        )
        total = board.db.value(
            f"SELECT COUNT(*) FROM runs WHERE project = ? AND {clause}",
            board.project,
            *wanted.values(),
        )
        return {"items": [run_shapes.run(board, each) for each in found], "total": total}


def _from_file(path: str, offset: int) -> tuple[bytes, bool]:
    """Whole lines, and whether there are more."""
    data = b""
    with suppress(FileNotFoundError), open(path, "rb") as file:
        file.seek(offset)
        data = file.read(_LOG_PAGE)
    is_full = len(data) == _LOG_PAGE
    return data[: data.rfind(b"\n") + 1] or (data if is_full else b""), is_full


def _goes_to_hub(site: Site) -> bool:
    """A machine that has the database may be the one that has the run's own files."""
    return site.home.database_url is None and site.link() is not None


@operation("site", "all", reach="both", in_run="broker")
def run_logs(
    site: Site, run: a.RunId, *, offset: Annotated[int, a.Between(0, 2**53), "in bytes"] = 0
) -> LogPage:
    """Up to 1 MB of a run's log. The `offset` that comes back is where to read on."""
    if _goes_to_hub(site):
        return site.forward(run_logs, {"run": run, "offset": offset})
    board = site.board
    found = model.get(board, run)
    is_live = found.step is not None and (
        found.state == model.QUEUED or model.has_worker(board, found)
    )
    stored, skipped, more = mirror.StoredLog(board, found), 0, False
    if workspace.is_of_machine(site.home, found) and stored.is_one_file():
        data, more = _from_file(Workspace(board, found.id).log, offset)
    else:
        data, skipped = stored.read(offset)
    return {
        "run": found.id,
        "text": data.decode(errors="replace"),
        "offset": offset + skipped + len(data),
        "skipped": skipped,
        "more": more,
        "live": is_live,
    }


@operation("site", "all", reach="both", in_run="broker")
def run_diff(site: Site, run: a.RunId, *, stat: Annotated[bool, "only a summary"] = False) -> Diff:
    """What a run's branch changes against its base, with credentials masked."""
    if _goes_to_hub(site):
        return site.forward(run_diff, {"run": run, "stat": stat})
    board = site.board
    with suppress(TreadleError):
        cleaning.save_fix(board, model.get(board, run))
    found = model.get(board, run)
    if workspace.is_at_hand(site.home, found):
        tip = workspace.latest(board, found)
        diff = diffs.read(workspace.repository_of(board, found), found, tip, stat=stat)
    else:
        diff = mirror.stored_diff(board, found, stat=stat)
    return {
        "run": found.id,
        "base": diff.base,
        "head": diff.head,
        "files": diff.files,
        "diff": diff.text,
        "cut": diff.is_cut,
    }


@operation("site", "all")
def run_lanes(site: Site) -> shapes.Page[LaneState]:
    """The lanes that a run can use, and which are paused for want of quota."""
    board = site.board
    settings, paused = grounds.callers_settings(board), spending.paused(board, site.home)
    items: list[LaneState] = [
        {
            **plan_shapes.lane(settings.lane(name), "write", site.context, settings.bench()),
            "default": name == settings.default_lane(),
            "paused_until": timestamp(paused[name]) if name in paused else None,
        }
        for name in dict.fromkeys([*settings.lanes, *LANES])
    ]
    return {"items": items, "total": len(items)}


class Resumed(TypedDict):
    lane: str


@operation("write", who="operator")
def lane_resume(board: Board, lane: Annotated[str, a.NAME], *, key: a.Key = None) -> Resumed:
    """End a lane's pause early."""
    spending.resume(board, lane)
    return {"lane": lane}
