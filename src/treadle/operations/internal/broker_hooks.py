"""A broker's handling of a run's hook events. `hooks/broker_forwarding.py` sends them."""

import os
import threading
import time
from contextlib import closing, nullcontext
from typing import Literal

from msgspec import Struct

from treadle.errors import TreadleError
from treadle.hooks import deferred_output, dispatch
from treadle.hooks.guard import edits
from treadle.hooks.guard.steps import ToolStep
from treadle.hooks.hook_context import HookContext
from treadle.hooks.reply import Reply
from treadle.hosts import HOSTS
from treadle.hosts.base import HookEvent, Host
from treadle.operations.internal.broker_scope import RunScope, contains_path
from treadle.projects.resolve import ProjectLocation
from treadle.remote.envelope import Folder, Path, ShortText
from treadle.store import open_store
from treadle.store.database import Database

_SECONDS_TO_REPLY = 0.1
_MAX_SECONDS = 60


class BrokeredEvent(Struct, rename={"type": "moment", "can_add_context": "can_speak"}):
    """A hook event as a run's hook sends it to the broker."""

    host: ShortText
    type: Literal["start", "prompt", "before_tool", "after_tool", "stop", "end"]
    session: ShortText
    subagent: ShortText
    can_add_context: bool
    cwd: Path
    edits: list[Folder] | None
    """The real paths of the files to be edited."""
    steps: list[tuple[Folder, list[ToolStep]]]
    """The steps that may discard edits, by the root of their checkout."""
    deadline: float
    """The time at which the hook gives up, in seconds since the epoch."""


def _confine_steps(steps: list[ToolStep], root: str) -> list[ToolStep]:
    """Treat any step's folder outside `root` as unknown, since git is run in that folder."""
    return [
        (arguments, folder if folder and contains_path(root, os.path.realpath(folder)) else None)
        for arguments, folder in steps
        if arguments
    ]


class _RunHookContext(HookContext):
    """A hook context that leaves out whatever is not in the run's scope."""

    def __init__(self, db: Database, scope: RunScope, sent: BrokeredEvent) -> None:
        super().__init__(db, scope.context)
        self._scope, self._sent = scope, sent

    def find_location(self, event: HookEvent) -> ProjectLocation:
        _, checkout = self._scope.working_directory(event.cwd)
        return self._scope.location(self.db, checkout, forgiving=True)

    def edit_targets(self, event: HookEvent, here: ProjectLocation | None) -> edits.EditTargets:
        by_root: dict[str, tuple[ProjectLocation, list[str]]] = {}
        for file in map(os.path.normpath, event.edits or []):
            checkout = self._scope.checkout_containing(file)
            if checkout and (path := checkout.relative_path(file)):
                if checkout.root not in by_root:
                    location = self._scope.location(self.db, checkout, forgiving=True)
                    by_root[checkout.root] = location, []
                by_root[checkout.root][1].append(path)
        return list(by_root.values())

    def may_discard(self, event: HookEvent) -> bool:
        return bool(self._sent.steps)

    def risky_steps(self, event: HookEvent) -> list[tuple[ProjectLocation, list[ToolStep]]]:
        return [
            (self._scope.location(self.db, checkout, forgiving=True), _confine_steps(steps, root))
            for root, steps in self._sent.steps
            if (checkout := self._scope.checkout_containing(root)) and checkout.root == root
        ]


def _to_hook_event(sent: BrokeredEvent) -> HookEvent:
    event = HookEvent(sent.type, sent.session, sent.cwd)
    event.subagent, event.can_add_context = sent.subagent, sent.can_add_context
    event.edits = sent.edits
    return event


def _handle_before_deadline(
    scope: RunScope, sent: BrokeredEvent, host: Host, event: HookEvent, reply: Reply
) -> tuple[str, str] | None:
    """Handle the event until just before its deadline. Returns a failure's code and message."""
    seconds = min(max(sent.deadline - time.time() - _SECONDS_TO_REPLY, 0.05), _MAX_SECONDS)
    outcome: list[tuple[str, str] | None] = [("timeout", f"gave up after {seconds:.2f} s")]

    def work() -> None:
        try:
            opened = open_store(scope.home, upgrade=False, timeout=seconds / 2)
            with closing(opened) if opened else nullcontext():
                db, _ = scope.caller(opened)
                dispatch.handle(_RunHookContext(db, scope, sent), host, event, reply)
            outcome[0] = None
        except Exception as error:
            failure = TreadleError.from_exception(error)
            outcome[0] = failure.code, failure.message

    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    thread.join(seconds)
    return outcome[0]


def handle(scope: RunScope, sent: BrokeredEvent) -> dict[str, object]:
    """Handle an event, and return the hook's output.

    As in a local hook, a refusal is still returned if a later step fails.
    """
    host, event, reply = HOSTS.get(sent.host), _to_hook_event(sent), Reply()
    if host is None or scope.home.is_paused():
        return {"text": "", "deny": False}
    if failure := _handle_before_deadline(scope, sent, host, event, reply):
        scope.home.log_failure(event.type, *failure)
        if event.type == "before_tool" and event.edits and not reply.decided:
            edits.warn_unchecked(reply, failure[0].replace("_", " "))
    text, deny = reply.text, reply.deny
    if host.silent_event_types and not deny:
        text = deferred_output.defer_or_flush(scope.home, host, event, text)
    return {"text": text, "deny": deny}
