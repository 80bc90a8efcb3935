"""The caller's end of a request to a hub: what it says of this machine, and its answers."""

from __future__ import annotations

import os
from collections.abc import Callable

from treadle import files
from treadle.errors import BadInput, Unavailable
from treadle.git import layout
from treadle.git.layout import Checkout
from treadle.hosts import HOSTS
from treadle.projects import config
from treadle.remote import binding
from treadle.remote.binding import Binding
from treadle.remote.wire import BrokerWire, Wire, fits
from treadle.request import client_calls
from treadle.request.context import RequestContext
from treadle.request.machine import ClientMachine
from treadle.text import storable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from treadle.agents.identity import ToolCall

_MOST_QUESTIONS = 200
_OF_A_QUESTION = ("name", "question", "options")


def describe_checkout(checkout: Checkout, *, forgiving: bool = False) -> dict[str, object]:
    main, config_text, workflows = checkout.main(), None, {}
    try:
        config_text = files.read_settings(layout.config_path(main))
        for path in [] if forgiving else layout.workflow_files(main):  # hooks publish none
            workflows[os.path.basename(path)] = files.read_settings(path) or ""
    except BadInput:
        if not forgiving:
            raise
    paths = {"root": checkout.root, "git_dir": checkout.git_dir, "common": checkout.common}
    return {
        **{name: storable(path) for name, path in {**paths, "main": main}.items()},
        "name": storable(checkout.name()),
        "has_git": checkout.has_git,
        "branch": checkout.branch(),
        "head": checkout.head(),
        "origin": (origin := checkout.origin()) and storable(origin),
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
        "hosts": {name: found for name, found in hosts.items() if any(found)},
    }


class Link:
    """To one project's hub or a run's broker, from a folder of this machine."""

    def __init__(self, context: RequestContext, bound: Binding, seconds: float = 30) -> None:
        self.context, self.home, self.binding = context, context.home, bound
        self.wire = (BrokerWire if self.home.broker else Wire)(bound.url, bound.token, seconds)

    def describe(
        self, folder: str, own: Checkout | None, forgiving: bool = False
    ) -> dict[str, object]:
        """This machine, as `envelope.Machine`. A broker is on it, and needs only the folder."""
        if self.home.broker:
            return {"folder": storable(folder)}
        return {
            "id": binding.machine(self.home),
            "is_paused": self.home.is_paused(),
            "folder": storable(folder),
            "checkout": own and describe_checkout(own, forgiving=forgiving),
            "settings": config.for_hub(config.personal(self.context, "=", forgiving=forgiving)),
            **_describe_processes(self.context.client),
            "client": None if forgiving else self.context.client.mcp_client(),  # no hook needs it
        }

    def call(
        self,
        operation: str,
        arguments: dict[str, Any],
        folder: str,
        own: Checkout | None,
        handle: str | None,
        tool_call: ToolCall | None,
    ) -> Any:
        """Run the operation of this name there, and return its result."""
        request = {
            "arguments": arguments,
            "handle": handle,
            "tool_call": tool_call and (tool_call.client, tool_call.meta),
        }
        return self.send(f"/forward/v1/operations/{operation}", request, folder, own)

    def send(
        self,
        path: str,
        request: dict[str, Any],
        folder: str,
        own: Checkout | None,
        *,
        forgiving: bool = False,
        meanwhile: Callable[[dict[str, Any]], None] = lambda reply: None,
    ) -> Any:
        """The result, once the hub has no more to ask. `meanwhile` sees each reply that asks."""
        own = own if self.binding.covers_folder else None

        def open_checkout(root: str) -> Checkout | None:
            checkout = layout.locate(root, self.home.folder)
            is_ours = (
                checkout and checkout.root == root and binding.is_of(self.binding, checkout, own)
            )
            return checkout if is_ours else None

        answers: dict[str, object] = {}
        envelope = {
            "project": self.binding.project,
            "machine": self.describe(folder, own, forgiving),
            "answers": answers,
        }
        for _ in range(_MOST_QUESTIONS):
            reply = self.wire.post(path, envelope | request)
            if "result" in reply:
                return reply["result"]
            name, question, options = asked = [reply.get(part, 0) for part in _OF_A_QUESTION]
            if not all(isinstance(part, str) for part in asked) or name in answers:
                break
            meanwhile(reply)
            answers[name] = client_calls.answer(self.context, question, options, open_checkout)
            if not fits(envelope | request):
                answers[name] = client_calls.too_large_answer()
        raise Unavailable(
            "hub_unavailable",
            f"The hub at {self.binding.url} gave no result.",
            "Check that it runs the same release of Treadle as this machine.",
        )
