"""The client end of a request to a hub: it describes this machine and answers client calls."""

from __future__ import annotations

import os
from collections.abc import Callable

from treadle.errors import BadInput, Unavailable
from treadle.git import layout
from treadle.git.layout import Checkout
from treadle.home import Home
from treadle.hosts import HOSTS
from treadle.projects import config
from treadle.remote import binding
from treadle.remote.binding import HubBinding
from treadle.remote.transport import BrokerTransport, HttpTransport, fits_size_limit
from treadle.request import client_calls
from treadle.request.context import RequestContext
from treadle.request.machine import ClientMachine
from treadle.util import files
from treadle.util.text import escape_surrogates

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from treadle.request.context import ToolCall

_MAX_CLIENT_CALLS = 200
_CLIENT_CALL_KEYS = ("name", "question", "options")


def describe_checkout(checkout: Checkout, *, forgiving: bool = False) -> dict[str, object]:
    """Return a checkout and its settings files as JSON for a hub.

    With `forgiving`, workflow files are left out and an unreadable config is ignored.
    """
    main, config_text, workflows = checkout.main_root(), None, {}
    try:
        settings = layout.config_path(main)
        # A home folder may be a repository, and the personal settings may hold a webhook's URL.
        if os.path.realpath(settings) != os.path.realpath(Home().config):
            config_text = files.read_settings(settings)
        for path in [] if forgiving else layout.workflow_files(main):  # hooks store none
            workflows[os.path.basename(path)] = files.read_settings(path) or ""
    except BadInput:
        if not forgiving:
            raise
    paths = {"root": checkout.root, "git_dir": checkout.git_dir, "common": checkout.common_dir}
    return {
        **{name: escape_surrogates(path) for name, path in {**paths, "main": main}.items()},
        "name": escape_surrogates(checkout.name()),
        "has_git": checkout.has_git,
        "branch": checkout.branch(),
        "head": checkout.head(),
        "origin": (origin := checkout.origin()) and escape_surrogates(origin),
        "config": config_text,
        "workflows": workflows,
    }


def _describe_processes(machine: ClientMachine) -> dict[str, object]:
    """Describe the caller's processes for a hub, with no command line and only our variables."""
    names = ["TREADLE_AGENT", "TREADLE_ORCHESTRATOR", *(h.session_variable for h in HOSTS.values())]
    hosts = {
        name: (machine.host_process(host), machine.host_process(host, as_parent=True))
        for name, host in HOSTS.items()
    }
    return {
        "variables": {name: value for name in names if (value := machine.variable(name))},
        "process": machine.process(),
        "ancestors": machine.ancestors(),
        "hosts": {name: processes for name, processes in hosts.items() if any(processes)},
    }


class HubClient:
    """A client of one project's hub, or of a run's broker, from a folder of this machine."""

    def __init__(
        self, context: RequestContext, hub_binding: HubBinding, seconds: float = 30
    ) -> None:
        self.context, self.home, self.binding = context, context.home, hub_binding
        self.transport = (BrokerTransport if self.home.broker else HttpTransport)(
            hub_binding.url, hub_binding.token, seconds
        )

    def with_timeout(self, seconds: float) -> HubClient:
        """Return a client of the same hub, with its own connection and this timeout."""
        return HubClient(self.context, self.binding, seconds)

    def describe_machine(
        self, folder: str, caller_checkout: Checkout | None, forgiving: bool = False
    ) -> dict[str, object]:
        """Describe this machine, as the hub's `MachineInfo`.

        A broker is on the same machine, and needs only the folder.
        """
        if self.home.broker:
            return {"folder": escape_surrogates(folder)}
        personal = config.load_personal_if_mentioned(self.context, "=", forgiving=forgiving)
        return {
            "id": binding.machine_id(self.home),
            "is_paused": self.home.is_paused(),
            "folder": escape_surrogates(folder),
            "checkout": caller_checkout and describe_checkout(caller_checkout, forgiving=forgiving),
            "settings": config.for_hub(personal),
            **_describe_processes(self.context.client),
            "client": None if forgiving else self.context.client.mcp_client(),  # no hook needs it
        }

    def call(
        self,
        operation: str,
        arguments: dict[str, Any],
        folder: str,
        caller_checkout: Checkout | None,
        handle: str | None,
        tool_call: ToolCall | None,
    ) -> Any:
        """Run the operation of this name on the hub, and return its result."""
        request = {
            "arguments": arguments,
            "handle": handle,
            "tool_call": tool_call and (tool_call.client, tool_call.meta),
        }
        return self.send(f"/forward/v1/operations/{operation}", request, folder, caller_checkout)

    def send(
        self,
        path: str,
        request: dict[str, Any],
        folder: str,
        own: Checkout | None,
        *,
        forgiving: bool = False,
        on_client_call: Callable[[dict[str, Any]], None] = lambda reply: None,
    ) -> Any:
        """Send a request, answer the hub's client calls, and return the result.

        `on_client_call` sees each reply that holds a client call.
        """
        own = own if self.binding.covers_folder else None

        def open_checkout(root: str) -> Checkout | None:
            checkout = layout.find_checkout(root, self.home.folder)
            if checkout is None or checkout.root != root:
                return None
            return checkout if binding.covers_checkout(self.binding, checkout, own) else None

        answers: dict[str, object] = {}
        envelope = {
            "project": self.binding.project,
            "machine": self.describe_machine(folder, own, forgiving),
            "answers": answers,
        }
        for _ in range(_MAX_CLIENT_CALLS):
            reply = self.transport.post(path, envelope | request)
            if "result" in reply:
                return reply["result"]
            name, call, options = parts = [reply.get(key, 0) for key in _CLIENT_CALL_KEYS]
            if not all(isinstance(part, str) for part in parts) or name in answers:
                break
            on_client_call(reply)
            answers[name] = client_calls.answer(self.context, call, options, open_checkout)
            if not fits_size_limit(envelope | request):
                answers[name] = client_calls.too_large_answer()
        raise Unavailable(
            "hub_unavailable",
            f"The hub at {self.binding.url} gave no result.",
            "Check that it runs the same release of Treadle as this machine.",
        )
