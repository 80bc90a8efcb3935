"""Operations that start, stop and open this home's hub, and the rules on who may."""

from contextlib import closing, suppress
from typing import TYPE_CHECKING, Annotated, TypedDict

from treadle.agents.actors import OPERATOR, Actor
from treadle.errors import Refused, TreadleError, Unavailable
from treadle.home import Home
from treadle.operations.core import arguments as a
from treadle.operations.core.declare import operation
from treadle.operations.core.executor import Executor
from treadle.operations.tasks.identity import whoami
from treadle.platform import system
from treadle.store import open_store
from treadle.util.text import iso_timestamp

if TYPE_CHECKING:
    from treadle.remote.hub_files import HubFiles, HubInfo

LOGIN_LINK_PATH = "/forward/v1/login-link"

Port = Annotated[int | None, a.Between(0, 65_535), "by default 47070, or a free one; 0 for any"]


class RunningHub(TypedDict):
    """The result of `hub_start`."""

    origin: str
    pid: int
    started: bool
    lease_ends: str | None
    warning: str | None


class StoppedHub(TypedDict):
    """The result of `hub_stop`."""

    stopped: bool
    held_off: bool


class TeamHub(TypedDict):
    """The team's hub that this clone is logged in to, and whether it answers."""

    url: str
    project: str | None
    handle: str | None
    problem: str | None


class HubStatus(TypedDict):
    """The result of `hub_status`."""

    running: bool
    origin: str | None
    pid: int | None
    since: str | None
    store: str | None
    lease_ends: str | None
    held_off: bool
    team: TeamHub | None


class LoginLink(TypedDict):
    """The result of `hub_open`."""

    url: str
    origin: str
    project: str | None
    warning: str | None


def _hub_files(home: Home) -> "HubFiles":
    from treadle.remote.hub_files import HubFiles

    return HubFiles(home)


def _identify_caller(executor: Executor) -> Actor:
    """Identify the caller even without a store, so a hub can always be renewed or stopped."""
    try:
        return executor.identify()
    except Unavailable:
        return executor.identify_without_store()


def store_location(home: Home) -> str:
    """Return where this home's hub keeps its data. Raises if the store cannot be opened."""
    db = open_store(home, create=True)
    assert db is not None
    with closing(db):
        return db.location


def authorize_start(executor: Executor) -> bool:
    """Refuse an agent if the operator stopped the hub, and let the operator undo that.

    Returns whether the caller is an agent, whose hub is on a lease.
    """
    files, is_agent = _hub_files(executor.home), _identify_caller(executor).kind != OPERATOR
    if not is_agent:
        files.set_held_off(False)
    elif files.is_held_off():
        raise Refused(
            "held_off",
            "The operator stopped the hub, so agents may not start it.",
            "Do not retry. Continue without it, or ask the user to run `treadle hub start`.",
        )
    return is_agent


def _lease_ends(files: "HubFiles") -> str | None:
    left = files.lease_left()
    return None if left is None else iso_timestamp(system.now() + left)


def _mismatch_warning(info: "HubInfo", port: int | None, home: Home) -> str | None:
    """Return a warning if the running hub has another store or port than was asked for."""
    store = info.store
    with suppress(Unavailable):  # a lease is renewed even while the store is down
        store = store_location(home)
    if info.store != store:
        difference = f"serves the store at {info.store}, not {store}"
    elif port and not info.origin.endswith(f":{port}"):
        difference = f"is not on port {port}"
    else:
        return None
    return f"The hub that was running {difference}. To change that, run `treadle hub stop` first."


@operation("custom", reach="machine", who="anyone", needs_project=False)
def hub_start(executor: Executor, *, port: Port = None) -> RunningHub:
    """Make sure that this home's one hub runs. An agent repeats it within 10 minutes to keep it."""
    from treadle.remote import hub_process

    files = _hub_files(executor.home)
    with files.control_lock():
        is_agent, running = authorize_start(executor), files.find_running()
        info = running or hub_process.start(files, port, leased=is_agent)
        files.set_leased(is_agent and files.lease_left() is not None)
        return {
            "origin": info.origin,
            "pid": info.pid,
            "started": running is None,
            "lease_ends": _lease_ends(files),
            "warning": _mismatch_warning(info, port, executor.home),
        }


@operation("custom", reach="machine", who="anyone", needs_project=False)
def hub_stop(executor: Executor) -> StoppedHub:
    """Stop this home's hub. After the operator's stop, agents cannot start it."""
    from treadle.remote import hub_process

    files, is_agent = _hub_files(executor.home), _identify_caller(executor).kind != OPERATOR
    with files.control_lock():
        info = files.find_running()
        if info and is_agent and files.lease_left() is None:
            message = "The hub is the operator's, so agents may not stop it."
            raise Refused("in_use_by_person", message, "Do not retry. Leave it running.")
        if info:
            hub_process.stop(info)
        files.remove_stale()
        if not is_agent:
            files.set_held_off(True)
        return {"stopped": info is not None, "held_off": files.is_held_off()}


def is_running(executor: Executor) -> bool:
    return _hub_files(executor.home).find_running() is not None


def _team_hub_status(executor: Executor) -> TeamHub | None:
    if (hub_client := executor.hub_client()) is None:
        return None
    url, project = hub_client.binding.url, hub_client.binding.project
    try:
        me = executor.forward(whoami, {})
    except TreadleError as error:
        return {"url": url, "project": project, "handle": None, "problem": str(error)}
    return {"url": url, "project": me["project"], "handle": me["handle"], "problem": None}


@operation("custom", reach="machine", who="anyone", needs_project=False)
def hub_status(executor: Executor) -> HubStatus:
    """Show whether this home's hub runs, and whether the team's hub answers this clone."""
    files = _hub_files(executor.home)
    info = files.find_running()
    return {
        "running": info is not None,
        "origin": info.origin if info else None,
        "pid": info.pid if info else None,
        "since": info.started_at if info else None,
        "store": info.store if info else None,
        "lease_ends": _lease_ends(files) if info else None,
        "held_off": files.is_held_off(),
        "team": _team_hub_status(executor),
    }


def _current_project(executor: Executor) -> str | None:
    try:
        return executor.locate()[1].project
    except TreadleError:
        if executor.project:
            raise
        return None


@operation("custom", who="operator", reach="machine", needs_project=False)
def hub_open(executor: Executor) -> LoginLink:
    """Make a link that signs one browser in to the dashboard, starting the hub if needed."""

    from urllib.parse import urlencode

    from treadle.remote.transport import HttpTransport

    if hub_client := executor.hub_client():
        transport, project, warning = hub_client.transport, hub_client.binding.project, None
    else:
        project, hub = _current_project(executor), hub_start.function(executor)
        transport = HttpTransport(hub["origin"], _hub_files(executor.home).read_secret())
        warning = hub["warning"]
    with closing(transport):
        code = transport.post(LOGIN_LINK_PATH, {}).get("code")
    query = urlencode({"code": code, **({"project": project} if project else {})})
    url = f"{transport.url}/login?{query}"
    return {"url": url, "origin": transport.url, "project": project, "warning": warning}
