"""Starting a rotation's successor: its command, folder and environment, and its window."""

import os
import shutil
from typing import TypedDict

from treadle.agents import actors, rotations
from treadle.board.model import Board
from treadle.errors import BadInput, Refused
from treadle.git.layout import find_checkout
from treadle.home import default_folder
from treadle.hosts import HOSTS
from treadle.operations.core import arguments as a
from treadle.operations.core.declare import operation
from treadle.operations.core.executor import Executor
from treadle.projects import config, resolve
from treadle.remote import binding, checkouts

_WINDOW_VARIABLES = (
    *("TREADLE_DATABASE_URL", "TREADLE_URL", "TREADLE_TOKEN"),
    *("TREADLE_PROJECT", "TREADLE_HOOK_TIMEOUT_MS"),
)
"""Variables to pass on, since a new window has tmux's environment, not the session's."""


class SuccessorLaunch(TypedDict):
    """The command, folder and environment that start a successor."""

    command: list[str]
    folder: str
    environment: dict[str, str | None]


def _base_command(executor: Executor, host: str) -> list[str]:
    """Return the successor's command, without its prompt."""
    settings = config.load_merged(executor.home, executor.checkout())
    words: list[str] = settings.get("context.successor") or [host]
    adapter = HOSTS.get(os.path.basename(words[0]))
    options = adapter.prompt_options if adapter else ()
    return [*words, *(option for option in options if option not in words)]


def host_without_first_prompt(command: list[str]) -> str | None:
    """Return the title of the host that a command starts, if it cannot take a prompt."""
    host = HOSTS.get(os.path.basename(command[0]))
    if host is None or host.takes_first_prompt or {"-p", "--prompt"} & {*command}:
        return None
    return host.title


def open_window(executor: Executor, name: str, host: str, command: list[str]) -> str | None:
    """Start the successor in a tmux window. Returns None, or the reason that it could not."""
    from treadle.hosts import tmux

    program, *_ = words = _base_command(executor, host)
    if title := host_without_first_prompt(words):
        return f"{title} takes no first prompt"
    if os.environ.get("TMUX") and not (os.path.dirname(program) or shutil.which(program)):
        return f"{program} is not on the PATH"
    variables = {name: os.environ[name] for name in _WINDOW_VARIABLES if name in os.environ}
    return tmux.open_window(name, command, variables)


def _environment(executor: Executor, project: str | None) -> dict[str, str | None]:
    inherited = ["TREADLE_AGENT", *filter(None, (h.session_variable for h in HOSTS.values()))]
    environment: dict[str, str | None] = dict.fromkeys(inherited)
    if executor.home.folder != default_folder():
        environment["TREADLE_HOME"] = executor.home.folder
    return environment | ({"TREADLE_PROJECT": project} if project else {})


def _start_from_hub(executor: Executor, bound: binding.HubBinding, id: str) -> SuccessorLaunch:
    """Build the launch of a successor whose rotation is on a hub.

    The hub gives only a host's name, a prompt and a folder. This machine chooses what is run.
    """
    from treadle.hooks.rotation import handoff_prompt

    reply = executor.forward(rotation_start, {"id": id})
    exists = os.path.isdir(reply["folder"])
    checkout = find_checkout(reply["folder"], executor.home.folder) if exists else None
    is_ours = checkout is not None and binding.covers_checkout(bound, checkout, executor.checkout())
    folder, (host, prompt) = (reply["folder"] if is_ours else executor.folder, reply["command"])
    if host not in HOSTS or not handoff_prompt.find_token(prompt):
        raise Refused("unknown_host", "The hub's handoff is for no known host.", "Upgrade Treadle.")
    program = _base_command(Executor(folder, home=executor.home.folder), host)
    if adapter := HOSTS.get(os.path.basename(program[0])):
        prompt = handoff_prompt.escape_mentions(prompt, adapter)
    needs_project_id = not is_ours or "TREADLE_PROJECT" in os.environ
    environment = _environment(executor, bound.project if needs_project_id else None)
    return {"command": [*program, prompt], "folder": folder, "environment": environment}


def _find_waiting(board: Board, id: str) -> rotations.Rotation:
    from treadle.runs.planning import submit  # `context` loads this module too

    submit.require_caller_not_run(board)
    rotation = rotations.get(board.db, board.project, id)
    rotations.require_waiting(rotation)
    return rotation


def _start_at_hub(executor: Executor, id: str) -> SuccessorLaunch:
    """Return the host's name, the prompt and the client's own folder, for `_start_from_hub`."""
    from treadle.hooks.rotation import handoff_prompt

    rotation, client = _find_waiting(executor.board, id), executor.context.client
    agent = actors.get(executor.board.db, rotation.event.actor)
    agent.require_usable_by_caller(executor.context)  # the prompt has the rotation's token
    is_on_client = checkouts.is_remote_path(rotation.folder) and client.owns_path(rotation.folder)
    return {
        "command": [rotation.host, handoff_prompt.build(rotation, HOSTS[rotation.host])],
        "folder": checkouts.strip_prefix(rotation.folder) if is_on_client else "",
        "environment": {},
    }


@operation("custom", reach="both", at_hub=_start_at_hub)
def rotation_start(executor: Executor, id: a.RotationId) -> SuccessorLaunch:
    """Return how to start a waiting rotation's successor. A null variable must be unset."""
    from treadle.hooks.rotation import handoff_prompt

    if hub_client := executor.hub_client():
        return _start_from_hub(executor, hub_client.binding, id)
    board = executor.board
    rotation = _find_waiting(board, id)
    if not (os.path.isdir(rotation.folder) or board.location.clone):
        message = f"{rotation.folder}, where {rotation.id} was begun, is gone."
        raise BadInput("no_such_folder", message, "Run this in another checkout of the project.")
    folder = rotation.folder if os.path.isdir(rotation.folder) else executor.folder
    folder_project = resolve.for_hook(board.db, folder, executor.home.folder)
    needs_project_id = (
        folder_project is None
        or folder_project.project != board.project
        or "TREADLE_PROJECT" in os.environ
    )
    program = _base_command(Executor(folder, home=executor.home.folder), rotation.host)
    host = HOSTS.get(os.path.basename(program[0])) or HOSTS[rotation.host]
    command = [*program, handoff_prompt.build(rotation, host)]
    environment = _environment(executor, board.project if needs_project_id else None)
    return {"command": command, "folder": folder, "environment": environment}
