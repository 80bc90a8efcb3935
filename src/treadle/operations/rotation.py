"""Measuring a context, and handing an agent's work on to a fresh one."""

import os
import shutil
from collections.abc import Sequence
from typing import Annotated, Any, TypedDict

from treadle import system
from treadle.agents import actors, rotations
from treadle.agents import context as bands
from treadle.agents.actors import OPERATOR, ORCHESTRATOR, PLAIN, RETIRED, Actor
from treadle.board.model import Board
from treadle.errors import BadInput, NotFound, Refused
from treadle.git.layout import config_path, locate
from treadle.home import default_folder
from treadle.hosts import HOSTS, launch
from treadle.operations import arguments as a
from treadle.operations import shapes
from treadle.operations.declare import arguments_in, operation
from treadle.operations.identity import whoami
from treadle.operations.site import Site
from treadle.projects import config, resolve
from treadle.remote import binding, checkouts, visits
from treadle.store import journal
from treadle.text import timestamp

_WORDS = a.Prose(100_000, lines=True)
_UNWANTED = "none was wanted"
_FOR_THE_WINDOW = (
    *("TREADLE_DATABASE_URL", "TREADLE_URL", "TREADLE_TOKEN"),
    *("TREADLE_PROJECT", "TREADLE_HOOK_TIMEOUT_MS"),
)
"""A new window has the environment of tmux, not that of the session."""

RotationId = Annotated[str, a.NAME]


class Context(TypedDict):
    tokens: int | None
    band: str
    window: int | None
    limits: dict[str, int]
    host: str | None
    orchestrator: bool | None
    unmeasured: str | None


class Role(TypedDict):
    handle: str
    orchestrator: bool


class Summary(TypedDict):
    """Without the handoff's words, for a caller whose context already holds them."""

    id: str
    state: str
    by: str
    at: str
    host: str
    claims: list[str]
    runs: list[str]


class Rotation(Summary):
    goal: str | None
    remaining: str | None
    steps: list[str]


class Rotated(Summary):
    command: str
    opened: bool
    why_not: str | None


class Successor(TypedDict):
    command: list[str]
    folder: str
    environment: dict[str, str | None]


class TakenOver(Summary):
    handle: str
    lost: list[str]


def _summary(found: rotations.Rotation) -> Summary:
    return {
        "id": found.id,
        "state": found.state,
        "by": found.event.handle,
        "at": timestamp(found.event.at),
        "host": found.host,
        "claims": found.claims,
        "runs": found.runs,
    }


def _shape(found: rotations.Rotation) -> Rotation:
    handoff = found.handoff
    return {
        **_summary(found),
        "goal": handoff.goal and shapes.masked(handoff.goal),
        "remaining": handoff.remaining and shapes.masked(handoff.remaining),
        "steps": [shapes.masked(step) for step in handoff.steps],
    }


def _settings(site: Site) -> dict[str, Any]:
    """From the files alone, since a transcript can be measured without a store."""
    checkout = site.checkout()
    own = config.load(config_path(checkout.main())) if checkout else {}
    return config.load(site.home.config) | own


def _require_session(actor: Actor, hint: str) -> None:
    if actor.kind != "session":
        raise Refused("not_a_session", f"You are {actor.handle}, and no agent's session.", hint)


@operation("site", "all", reach="both")
def context(
    site: Site,
    transcript: Annotated[str | None, a.Text(4096), "a path; your own by default"] = None,
    *,
    window: Annotated[int | None, a.Between(1, 1_000_000_000), "the model's, in tokens"] = None,
) -> Context:
    """How many tokens a context holds, and its band: ok, warn, force or hard."""
    if transcript is None and site.link():
        return site.forward(context, {"window": window})
    if transcript is not None and visits.current():
        raise site.needs_machine("the measuring of a named transcript")
    if transcript is not None:
        path = site.path(transcript)
        reading, orchestrator = bands.of_file(path, _settings(site), window), None
    else:
        board, _ = site.enter(writes=False, who="anyone")
        reading = bands.of_session(board.actor, board.settings, window)
        orchestrator = board.actor.role == ORCHESTRATOR
    return {
        "tokens": reading.usage.tokens,
        "band": reading.band,
        "window": reading.window,
        "limits": reading.limits,
        "host": reading.usage.host,
        "orchestrator": orchestrator,
        "unmeasured": reading.usage.doubt or None,
    }


@operation("write", "all")
def orchestrate(board: Board, *, off: bool = False, key: a.Key = None) -> Role:
    """Have this session's context watched, and new work refused when it is time to rotate."""
    actor, role = board.actor, PLAIN if off else ORCHESTRATOR
    _require_session(actor, "Have the agent run this, or start it with TREADLE_ORCHESTRATOR=1.")
    if actor.role == RETIRED and board.bar_to_new_work:
        raise board.bar_to_new_work
    if role != actor.role:
        board.db.update("actors", {"id": actor.id}, role=role)
        journal.append(board.db, board.project, actor, "agent.role", {"role": role})
    return {"handle": actor.handle, "orchestrator": not off}


def _program(site: Site, host: str) -> list[str]:
    """All of the successor's command but its prompt."""
    words: list[str] = _settings(site).get("context.successor") or [host]
    started = HOSTS.get(os.path.basename(words[0]))
    options = started.prompt_options if started else ()
    return [*words, *(option for option in options if option not in words)]


def _begin(site: Site, board: Board, handoff: rotations.Handoff) -> rotations.Rotation:
    from treadle.runs import model

    actor, checkout = actors.get(board.db, board.actor.id), board.place.checkout
    if actor.role == RETIRED or actor.session != board.actor.session:
        message = "A successor has already taken over this session's work."
        raise Refused("rotated", message, "End your turn.")
    return rotations.begin(
        board.db,
        board.project,
        actor,
        handoff,
        host=actor.host or "",
        folder=checkout.root if checkout else site.folder,
        claims=[task.id for task in board.mine()],
        runs=[run.id for run in model.unfinished(board, "owner = ?", actor.id)],
    )


def _open_window(site: Site, found: Summary, command: list[str]) -> str | None:
    """Returns why it did not."""
    from treadle.hosts import tmux

    program = _program(site, found["host"])[0]
    if os.environ.get("TMUX") and not (os.path.dirname(program) or shutil.which(program)):
        return f"{program} is not on the PATH"
    variables = {name: os.environ[name] for name in _FOR_THE_WINDOW if name in os.environ}
    return tmux.open_window(found["id"], command, variables)


def _started(
    site: Site, found: Summary, project: str, *, is_new: bool, print_only: bool
) -> Rotated:
    words, why_not = ["rotation", "start", found["id"], "--project", project], None
    command = ["treadle", *words] if visits.current() else launch.command(site.home, *words)
    if print_only or not is_new or visits.current():
        why_not = _UNWANTED if is_new else "this request was made before"
    else:
        why_not = _open_window(site, found, command)
    typed = system.shell_command(command)
    return {**found, "command": typed, "opened": not why_not, "why_not": why_not}


@operation("site", "all", reach="both")
def rotate(
    site: Site,
    *,
    goal: Annotated[str | None, _WORDS, "in full; by default that of your last rotation"] = None,
    remaining: Annotated[str | None, _WORDS, "what is left of it"] = None,
    steps: Annotated[Sequence[str], _WORDS, "what to do next, in order"] = (),
    print_only: Annotated[bool, "open no tmux window"] = False,
    key: a.Key = None,
) -> Rotated:
    """Store a handoff and start a fresh session, which takes over your claims, mail and runs."""
    arguments = arguments_in(locals())
    if link := site.link():
        stored = site.forward(rotate, {**arguments, "print_only": True})
        project = link.binding.project or site.forward(whoami, {})["project"]
        is_new = stored["why_not"] == _UNWANTED or not key
        return _started(site, stored, project, is_new=is_new, print_only=print_only)
    board, source = site.enter(writes=True)
    _require_session(board.actor, "Ask the agent whose context is full to run `treadle rotate`.")
    if board.actor.host not in HOSTS:
        message = f"Treadle does not know how to start a session of {board.actor.host}."
        raise Refused("unknown_host", message, "Leave notes on your tasks, and release them.")
    if not steps:
        raise BadInput(
            "invalid_argument",
            "A handoff needs at least one next step.",
            f"Run {bands.HOW_TO_ROTATE}.",
            "Give steps, with the goal and what remains of it.",
        )
    begun: list[rotations.Rotation] = []

    def write() -> dict[str, str]:
        texts = arguments["goal"], arguments["remaining"], list(arguments["steps"])
        begun.append(_begin(site, board, rotations.Handoff(*texts)))
        return {"id": begun[0].id}

    board.also_writes += [each.event.project for each in rotations.waiting(board.db, board.actor)]
    written = site.write(rotate, board, source, arguments, lambda: write)
    found = _summary(rotations.get(board.db, board.project, written["id"]))
    return _started(site, found, board.project, is_new=bool(begun), print_only=print_only)


@operation("read", "all")
def rotation_list(
    board: Board, *, limit: a.Limit = 50, offset: a.Offset = 0
) -> shapes.Page[Rotation]:
    """The project's rotations, newest first."""
    db, clause = board.db, "r.project = ? ORDER BY num DESC LIMIT ? OFFSET ?"
    return {
        "items": [_shape(r) for r in rotations.select(db, clause, board.project, limit, offset)],
        "total": db.value("SELECT COUNT(*) FROM rotations WHERE project = ?", board.project),
    }


@operation("read", "all")
def rotation_show(
    board: Board, id: Annotated[str | None, a.NAME, "your latest by default"] = None
) -> Rotation:
    """A rotation's whole handoff, and whether its successor has come."""
    db = board.db
    if id is not None:
        return _shape(rotations.get(db, board.project, id))
    if found := rotations.of_session(db, board.actor):
        return _shape(found)
    message = "This session has written no handoff, and has taken over by none."
    raise NotFound("no_such_rotation", message, "Name one from `treadle rotation list`.")


def _environment(site: Site, project: str | None) -> dict[str, str | None]:
    inherited = ["TREADLE_AGENT", *filter(None, (h.session_variable for h in HOSTS.values()))]
    environment: dict[str, str | None] = dict.fromkeys(inherited)
    if site.home.folder != default_folder():
        environment["TREADLE_HOME"] = site.home.folder
    return environment | ({"TREADLE_PROJECT": project} if project else {})


def _start_from_hub(site: Site, bound: binding.Binding, id: str) -> Successor:
    """The hub gives a host's name, a prompt and a folder. What is run is this machine's choice."""
    from treadle.sessions import kickoff

    given = site.forward(rotation_start, {"id": id})
    there = locate(given["folder"], site.home.folder) if os.path.isdir(given["folder"]) else None
    is_ours = there is not None and binding.is_of(bound, there, site.checkout())
    folder, (host, prompt) = given["folder"] if is_ours else site.folder, given["command"]
    if host not in HOSTS or not kickoff.token_in(prompt):
        raise Refused("unknown_host", "The hub's handoff is for no known host.", "Upgrade Treadle.")
    program = _program(Site(folder, home=site.home.folder), host)
    if other := HOSTS.get(os.path.basename(program[0])):
        prompt = kickoff.without_mentions(prompt, other)
    needs_name = not is_ours or "TREADLE_PROJECT" in os.environ
    environment = _environment(site, bound.project if needs_name else None)
    return {"command": [*program, prompt], "folder": folder, "environment": environment}


@operation("site", reach="both")
def rotation_start(site: Site, id: RotationId) -> Successor:
    """How to start a waiting rotation's successor. A variable that is null must be unset."""
    from treadle.runs import door
    from treadle.sessions import kickoff

    if link := site.link():
        return _start_from_hub(site, link.binding, id)
    board, _ = site.enter(writes=False)
    door.require_no_run(board)
    found = rotations.get(board.db, board.project, id)
    rotations.require_waiting(found)
    if visits.current():
        actors.get(board.db, found.event.actor).require_open_to_caller()  # the prompt has its token
        folder = checkouts.plain(found.folder) if checkouts.is_callers(found.folder) else ""
        command = [found.host, kickoff.prompt(found, HOSTS[found.host])]
        return {
            "command": command,
            "folder": folder if visits.from_afar() else "",
            "environment": {},
        }
    if not (os.path.isdir(found.folder) or board.place.clone):
        message = f"{found.folder}, where {found.id} was begun, is gone."
        raise BadInput("no_such_folder", message, "Run this in another checkout of the project.")
    folder = found.folder if os.path.isdir(found.folder) else site.folder
    there = resolve.for_hook(board.db, folder, site.home.folder)
    needs_name = there is None or there.project != board.project or "TREADLE_PROJECT" in os.environ
    program = _program(Site(folder, home=site.home.folder), found.host)
    host = HOSTS.get(os.path.basename(program[0])) or HOSTS[found.host]
    command = [*program, kickoff.prompt(found, host)]
    environment = _environment(site, board.project if needs_name else None)
    return {"command": command, "folder": folder, "environment": environment}


def _hold_projects(board: Board, folder: str, arguments: dict[str, Any]) -> None:
    from treadle.sessions import succession

    board.also_writes += succession.projects_to_hold(board, arguments["token"])


@operation("write", "all", prepare=_hold_projects)
def rotation_accept(board: Board, token: Annotated[str, a.NAME], *, key: a.Key = None) -> TakenOver:
    """Take over as a successor whose hooks did not do so. The token is in your first prompt."""
    from treadle.sessions import succession

    found, lost = succession.take_over(board, token)
    return {**_summary(found), "handle": board.actor.handle, "lost": [task.id for task in lost]}


@operation("write", "all")
def rotation_cancel(board: Board, id: RotationId, *, key: a.Key = None) -> Summary:
    """Call off a rotation that waits. Its agent keeps all that it has."""
    found = rotations.get(board.db, board.project, id)
    if board.actor.id not in (OPERATOR, found.event.actor):
        message = f"Only {found.event.handle} or the operator can cancel {found.id}."
        raise Refused("not_yours", message, "Ask the user.")
    rotations.close(board.db, found, board.actor, rotations.CANCELLED)
    return _summary(found)
