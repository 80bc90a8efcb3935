"""Operations that log a clone in to a project on a hub, and out again."""

import os
from contextlib import closing
from typing import Annotated, TypedDict

from treadle.errors import NotFound
from treadle.operations.admin import project_init
from treadle.operations.core import arguments as a
from treadle.operations.core.declare import operation
from treadle.operations.core.executor import Executor
from treadle.operations.tasks.identity import whoami
from treadle.projects import marker
from treadle.remote import binding


class LoginResult(TypedDict):
    """The result of `hub_login`."""

    url: str
    project: str
    handle: str
    warning: str | None


@operation("custom", reach="machine", who="anyone", needs_project=False)
def hub_login(
    executor: Executor, url: Annotated[str, a.Text(2_000)], *, token: Annotated[str, a.Text(500)]
) -> LoginResult:
    """Log this clone in to a hub's project. Its commands, tools and hooks then use only that."""
    from treadle.agents.hub_client import HubClient

    checkout, url = executor.require_checkout(), url.rstrip("/")
    binding.require_encrypted(url)
    hub_client = HubClient(executor.context, binding.HubBinding(url, token, executor.project))
    with closing(hub_client.transport):
        project = hub_client.binding.project = executor.forward(project_init.init, {}, hub_client)[
            "id"
        ]
        handle = executor.forward(whoami, {}, hub_client=hub_client)["handle"]
    warning = _local_board_warning(executor)
    binding.bind(executor.home, checkout, url, token, project)
    return {"url": url, "project": project, "handle": handle, "warning": warning}


def _local_board_warning(executor: Executor) -> str | None:
    checkout, local = executor.checkout(), executor.home.database
    entries = marker.read(checkout.common_dir).values() if checkout else ()
    if not (os.path.exists(local) and any(entry["store"] == local for entry in entries)):
        return None
    return "This clone's local board stays where it is, and is no longer used."


class LogoutResult(TypedDict):
    """The result of `hub_logout`."""

    url: str
    project: str


@operation("custom", reach="machine", who="anyone", needs_project=False)
def hub_logout(executor: Executor) -> LogoutResult:
    """Log this clone out of its hub, and forget the token. The token itself stays valid."""
    checkout = executor.checkout()
    if not (checkout and (previous := binding.unbind(executor.home, checkout))):
        hint = "Unset TREADLE_URL." if os.environ.get("TREADLE_URL") else "There is nothing to do."
        raise NotFound("not_logged_in", "This folder has no login of its own.", hint)
    return {"url": previous[0], "project": previous[1]}
