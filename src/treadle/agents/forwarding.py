"""The caller's end of a request to a hub: what it says of this machine, and its answers."""

from __future__ import annotations

import os
from collections.abc import Callable

from treadle import files
from treadle.agents import surroundings
from treadle.errors import BadInput, Unavailable
from treadle.git import layout
from treadle.git.layout import Checkout
from treadle.home import Home
from treadle.projects import config
from treadle.remote import asking, binding
from treadle.remote.binding import Binding
from treadle.remote.wire import BrokerWire, Wire, fits
from treadle.text import storable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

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


class Link:
    """To one project's hub or a run's broker, from a folder of this machine."""

    def __init__(self, home: Home, bound: Binding, seconds: float = 30) -> None:
        self.home, self.binding = home, bound
        self.wire = (BrokerWire if home.broker else Wire)(bound.url, bound.token, seconds)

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
            "settings": config.for_hub(config.personal(self.home, "=", forgiving=forgiving)),
            **surroundings.describe(),
            "client": None if forgiving else surroundings.client(self.home),  # no hook needs it
        }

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
            answers[name] = asking.answer(question, options, open_checkout, self.home)
            if not fits(envelope | request):
                answers[name] = asking.too_large()
        raise Unavailable(
            "hub_unavailable",
            f"The hub at {self.binding.url} gave no result.",
            "Check that it runs the same release of Treadle as this machine.",
        )
