"""Starting, stopping and opening this home's hub, and who may."""

from contextlib import closing, suppress
from typing import TYPE_CHECKING, Annotated, TypedDict

from treadle import system
from treadle.agents.actors import OPERATOR, Actor
from treadle.errors import Refused, TreadleError, Unavailable
from treadle.home import Home
from treadle.operations import arguments as a
from treadle.operations.declare import operation
from treadle.operations.identity import whoami
from treadle.operations.site import Site
from treadle.store import open_store
from treadle.text import timestamp

if TYPE_CHECKING:
    from treadle.remote.discovery import Card, Files

LOGIN_LINK = "/forward/v1/login-link"

Port = Annotated[int | None, a.Between(0, 65_535), "by default 47070, or a free one; 0 for any"]


class RunningHub(TypedDict):
    origin: str
    pid: int
    started: bool
    lease_ends: str | None
    warning: str | None


class StoppedHub(TypedDict):
    stopped: bool
    held_off: bool


class TeamHub(TypedDict):
    url: str
    project: str | None
    handle: str | None
    problem: str | None


class HubStatus(TypedDict):
    running: bool
    origin: str | None
    pid: int | None
    since: str | None
    store: str | None
    lease_ends: str | None
    held_off: bool
    team: TeamHub | None


class LoginLink(TypedDict):
    url: str
    origin: str
    project: str | None
    warning: str | None


def _files(home: Home) -> "Files":
    from treadle.remote.discovery import Files

    return Files(home)


def _caller(site: Site) -> Actor:
    """A hub can be renewed and stopped whatever has become of its store."""
    try:
        return site.identify()
    except Unavailable:
        return site.identify_without_store()


def store_of(home: Home) -> str:
    """Where a hub of this home keeps its data. It fails where the hub could serve nothing."""
    db = open_store(home, create=True)
    assert db is not None
    with closing(db):
        return db.location


def admit_starter(site: Site) -> bool:
    """Returns whether it is an agent, whose hub is on a lease."""
    found, is_agent = _files(site.home), _caller(site).kind != OPERATOR
    if not is_agent:
        found.set_held_off(False)
    elif found.is_held_off():
        raise Refused(
            "held_off",
            "The operator stopped the hub, so agents may not start it.",
            "Do not retry. Carry on without it, or ask the user to run `treadle hub start`.",
        )
    return is_agent


def _lease_ends(found: "Files") -> str | None:
    left = found.lease_left()
    return None if left is None else timestamp(system.now() + left)


def _difference(card: "Card", port: int | None, home: Home) -> str | None:
    store = card.store
    with suppress(Unavailable):  # a lease is renewed even while the store is away
        store = store_of(home)
    if card.store != store:
        how = f"serves the store at {card.store}, not {store}"
    elif port and not card.origin.endswith(f":{port}"):
        how = f"is not on port {port}"
    else:
        return None
    return f"The hub that was running {how}. To change that, run `treadle hub stop` first."


@operation("site", reach="machine", who="anyone", needs_project=False)
def hub_start(site: Site, *, port: Port = None) -> RunningHub:
    """Make sure that this home's one hub runs. An agent repeats it within 10 minutes to keep it."""
    from treadle.remote import launching

    found = _files(site.home)
    with found.turn():
        is_agent, earlier = admit_starter(site), found.running()
        card = earlier or launching.start(found, port, leased=is_agent)
        found.set_leased(is_agent and found.lease_left() is not None)
        return {
            "origin": card.origin,
            "pid": card.pid,
            "started": earlier is None,
            "lease_ends": _lease_ends(found),
            "warning": _difference(card, port, site.home),
        }


@operation("site", reach="machine", who="anyone", needs_project=False)
def hub_stop(site: Site) -> StoppedHub:
    """End this home's hub. After the operator's stop, agents cannot start it."""
    from treadle.remote import launching

    found, is_agent = _files(site.home), _caller(site).kind != OPERATOR
    with found.turn():
        card = found.running()
        if card and is_agent and found.lease_left() is None:
            message = "The hub is the operator's, so agents may not stop it."
            raise Refused("in_use_by_person", message, "Do not retry. Leave it running.")
        if card:
            launching.end(card)
        found.sweep()
        if not is_agent:
            found.set_held_off(True)
        return {"stopped": card is not None, "held_off": found.is_held_off()}


def is_running(site: Site) -> bool:
    return _files(site.home).running() is not None


def _team(site: Site) -> TeamHub | None:
    if (link := site.link()) is None:
        return None
    url, project = link.binding.url, link.binding.project
    try:
        me = site.forward(whoami, {})
    except TreadleError as error:
        return {"url": url, "project": project, "handle": None, "problem": str(error)}
    return {"url": url, "project": me["project"], "handle": me["handle"], "problem": None}


@operation("site", reach="machine", who="anyone", needs_project=False)
def hub_status(site: Site) -> HubStatus:
    """Whether this home's hub runs, and whether the team's hub answers this clone."""
    found = _files(site.home)
    card = found.running()
    return {
        "running": card is not None,
        "origin": card.origin if card else None,
        "pid": card.pid if card else None,
        "since": card.started_at if card else None,
        "store": card.store if card else None,
        "lease_ends": _lease_ends(found) if card else None,
        "held_off": found.is_held_off(),
        "team": _team(site),
    }


def _project_here(site: Site) -> str | None:
    try:
        return site.locate()[1].project
    except TreadleError:
        if site.project:
            raise
        return None


@operation("site", who="operator", reach="machine", needs_project=False)
def hub_open(site: Site) -> LoginLink:
    """A link that signs one browser in to the dashboard. It starts the hub if need be."""
    from urllib.parse import urlencode

    from treadle.remote.wire import Wire

    if link := site.link():
        wire, project, warning = link.wire, link.binding.project, None
    else:
        project, hub = _project_here(site), hub_start.function(site)
        wire, warning = Wire(hub["origin"], _files(site.home).secret()), hub["warning"]
    with closing(wire):
        code = wire.post(LOGIN_LINK, {}).get("code")
    query = urlencode({"code": code, **({"project": project} if project else {})})
    url = f"{wire.url}/login?{query}"
    return {"url": url, "origin": wire.url, "project": project, "warning": warning}
