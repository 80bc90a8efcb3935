"""Starting a rotation's successor: its command, folder and environment, and its window."""

import os
import shutil
from typing import TypedDict

from treadle.agents import actors, rotations
from treadle.board.model import Board
from treadle.errors import BadInput, Refused
from treadle.git.layout import locate
from treadle.home import default_folder
from treadle.hosts import HOSTS
from treadle.operations import arguments as a
from treadle.operations.declare import operation
from treadle.operations.site import Site
from treadle.projects import config, resolve
from treadle.remote import binding, checkouts

_FOR_THE_WINDOW = (
    *("TREADLE_DATABASE_URL", "TREADLE_URL", "TREADLE_TOKEN"),
    *("TREADLE_PROJECT", "TREADLE_HOOK_TIMEOUT_MS"),
)
"""A new window has the environment of tmux, not that of the session."""


class Successor(TypedDict):
    command: list[str]
    folder: str
    environment: dict[str, str | None]


def _program(site: Site, host: str) -> list[str]:
    """All of the successor's command but its prompt."""
    settings = config.from_files(site.home, site.checkout())
    words: list[str] = settings.get("context.successor") or [host]
    started = HOSTS.get(os.path.basename(words[0]))
    options = started.prompt_options if started else ()
    return [*words, *(option for option in options if option not in words)]


def without_first_prompt(command: list[str]) -> str | None:
    """The title of the host that a successor's command starts, if it cannot be given a prompt."""
    host = HOSTS.get(os.path.basename(command[0]))
    if host is None or host.takes_first_prompt or {"-p", "--prompt"} & {*command}:
        return None
    return host.title


def open_window(site: Site, name: str, host: str, command: list[str]) -> str | None:
    """Returns why it did not."""
    from treadle.hosts import tmux

    program, *_ = words = _program(site, host)
    if title := without_first_prompt(words):
        return f"{title} takes no first prompt"
    if os.environ.get("TMUX") and not (os.path.dirname(program) or shutil.which(program)):
        return f"{program} is not on the PATH"
    variables = {name: os.environ[name] for name in _FOR_THE_WINDOW if name in os.environ}
    return tmux.open_window(name, command, variables)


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


def _find_waiting(board: Board, id: str) -> rotations.Rotation:
    from treadle.runs import door

    door.require_no_run(board)
    found = rotations.get(board.db, board.project, id)
    rotations.require_waiting(found)
    return found


def _start_at_hub(site: Site, id: str) -> Successor:
    """Return the host's name, the prompt and the client's own folder, for `_start_from_hub`."""
    from treadle.sessions import kickoff

    found, client = _find_waiting(site.board, id), site.context.client
    agent = actors.get(site.board.db, found.event.actor)
    agent.require_open_to_caller(site.context)  # the prompt has its token
    is_clients = checkouts.is_afar(found.folder) and client.has(found.folder)
    return {
        "command": [found.host, kickoff.prompt(found, HOSTS[found.host])],
        "folder": checkouts.plain(found.folder) if is_clients else "",
        "environment": {},
    }


@operation("site", reach="both", at_hub=_start_at_hub)
def rotation_start(site: Site, id: a.RotationId) -> Successor:
    """How to start a waiting rotation's successor. A variable that is null must be unset."""
    from treadle.sessions import kickoff

    if link := site.link():
        return _start_from_hub(site, link.binding, id)
    board = site.board
    found = _find_waiting(board, id)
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
