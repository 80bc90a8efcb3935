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
from treadle.processes.masking import Masker
from treadle.runs import model, pulls, spending, workspace
from treadle.runs.secrets import Secrets
from treadle.runs.target import Target
from treadle.runs.workspace import Workspace
from treadle.text import storable, timestamp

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
    more: bool
    live: bool


class Diff(TypedDict):
    run: str
    base: str
    head: str
    files: list[str]
    diff: str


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
    board, _ = site.enter(writes=False)
    with suppress(TreadleError):
        pulls.follow(board, site.home, model.unfinished(board, "pr IS NOT NULL"))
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


@operation("site", "all")
def run_logs(
    site: Site, run: a.RunId, *, offset: Annotated[int, a.Between(0, 2**53), "in bytes"] = 0
) -> LogPage:
    """Up to 1 MB of a run's log. The `offset` that comes back is where to read on."""
    board, _ = site.enter(writes=False)
    found = model.get(board, run)
    is_live = found.step is not None and (
        found.state == model.QUEUED or model.has_worker(board, found)
    )
    data = b""
    with suppress(FileNotFoundError), open(Workspace(board, site.home, found.id).log, "rb") as file:
        file.seek(offset)
        data = file.read(_LOG_PAGE)
    is_full = len(data) == _LOG_PAGE
    data = data[: data.rfind(b"\n") + 1] or (data if is_full else b"")
    return {
        "run": found.id,
        "text": data.decode(errors="replace"),
        "offset": offset + len(data),
        "more": is_full,
        "live": is_live,
    }


@operation("site", "all")
def run_diff(site: Site, run: a.RunId, *, stat: Annotated[bool, "only a summary"] = False) -> Diff:
    """What a run's branch changes against its base, with credentials masked."""
    board, _ = site.enter(writes=False)
    found = model.get(board, run)
    repository, tip = workspace.repository_of(board, found), workspace.latest(board, found)
    text = repository.diff(found.base, tip, *(["--stat=100"] if stat else []))
    known = Secrets(repository.root, found.plan.bench, found.plan.lanes())
    # Of a copied file that was committed whole, even the plain settings are masked.
    secrets = (
        known.masked if known.within(text.replace("\n+", "\n"), repository, found.base) else ()
    )
    files = [storable(path) for path in repository.changed(found.base, tip)]
    return {
        "run": found.id,
        "base": found.base,
        "head": tip,
        "files": files,
        "diff": Masker(secrets).mask(text),
    }


@operation("site", "all")
def run_lanes(site: Site) -> shapes.Page[LaneState]:
    """The lanes that a run can use, and which are paused for want of quota."""
    board, _ = site.enter(writes=False)
    settings, paused = Target(site.home, board.place).settings, spending.paused(board)
    items: list[LaneState] = [
        {
            **plan_shapes.lane(settings.lane(name), "write", site.home),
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
