"""The broker's side of a run's hook events. `sessions/brokered.py` is the hook's."""

import os
import threading
import time
from contextlib import closing, nullcontext
from typing import Literal

from msgspec import Struct

from treadle.errors import TreadleError
from treadle.hosts import HOSTS
from treadle.hosts.base import HookEvent, Host
from treadle.operations.run_scope import RunScope, holds
from treadle.projects.resolve import Place
from treadle.remote.envelope import Folder, Path, Word
from treadle.sessions import edits, events, later
from treadle.sessions.reply import Reply
from treadle.sessions.scenes import Scene
from treadle.sessions.steps import Step
from treadle.store import open_store
from treadle.store.database import Database

_SECONDS_TO_REPLY = 0.1
_LONGEST = 60


class Request(Struct):
    host: Word
    moment: Literal["start", "prompt", "before_tool", "after_tool", "stop", "end"]
    session: Word
    subagent: Word
    can_speak: bool
    cwd: Path
    edits: list[Folder] | None
    """Real paths."""
    steps: list[tuple[Folder, list[Step]]]
    """Those that may discard edits, by the root of their checkout."""
    deadline: float
    """In seconds since the epoch."""


def _confined(steps: list[Step], root: str) -> list[Step]:
    """Git is asked about each command in its folder, so one outside `root` counts as unknown."""
    return [
        (arguments, folder if folder and holds(root, os.path.realpath(folder)) else None)
        for arguments, folder in steps
        if arguments
    ]


class _RunScene(Scene):
    """Leaves out whatever is not in the run's scope."""

    def __init__(self, db: Database, scope: RunScope, sent: Request) -> None:
        super().__init__(db, scope.context)
        self._scope, self._sent = scope, sent

    def place(self, event: HookEvent) -> Place:
        _, checkout = self._scope.working_place(event.cwd)
        return self._scope.place(self.db, checkout, forgiving=True)

    def targets(self, event: HookEvent, here: Place | None) -> edits.Targets:
        found: dict[str, tuple[Place, list[str]]] = {}
        for file in map(os.path.normpath, event.edits or []):
            if (checkout := self._scope.around(file)) and (path := checkout.relative(file)):
                if checkout.root not in found:
                    found[checkout.root] = self._scope.place(self.db, checkout, forgiving=True), []
                found[checkout.root][1].append(path)
        return list(found.values())

    def may_discard(self, event: HookEvent) -> bool:
        return bool(self._sent.steps)

    def steps(self, event: HookEvent) -> list[tuple[Place, list[Step]]]:
        return [
            (self._scope.place(self.db, checkout, forgiving=True), _confined(steps, root))
            for root, steps in self._sent.steps
            if (checkout := self._scope.around(root)) and checkout.root == root
        ]


def _event(sent: Request) -> HookEvent:
    event = HookEvent(sent.moment, sent.session, sent.cwd)
    event.subagent, event.can_speak, event.edits = sent.subagent, sent.can_speak, sent.edits
    return event


def _failure_of(
    scope: RunScope, sent: Request, host: Host, event: HookEvent, reply: Reply
) -> tuple[str, str] | None:
    """Handle the event until just before its deadline. Returns the code and words of a failure."""
    seconds = min(max(sent.deadline - time.time() - _SECONDS_TO_REPLY, 0.05), _LONGEST)
    outcome: list[tuple[str, str] | None] = [("timeout", f"gave up after {seconds:.2f} s")]

    def work() -> None:
        try:
            opened = open_store(scope.home, upgrade=False, patience=seconds / 2)
            with closing(opened) if opened else nullcontext():
                db, _ = scope.caller(opened)
                events.handle(_RunScene(db, scope, sent), host, event, reply)
            outcome[0] = None
        except Exception as error:
            failure = TreadleError.caught(error)
            outcome[0] = failure.code, failure.message

    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    thread.join(seconds)
    return outcome[0]


def handle(scope: RunScope, sent: Request) -> dict[str, object]:
    """What the hook is to say. As in a local hook, a refusal stands whatever fails after it."""
    host, event, reply = HOSTS.get(sent.host), _event(sent), Reply()
    if host is None or scope.home.is_paused():
        return {"text": "", "deny": False}
    if failure := _failure_of(scope, sent, host, event, reply):
        scope.home.log(event.moment, *failure)
        if event.moment == "before_tool" and event.edits and not reply.decided:
            edits.unchecked(reply, failure[0].replace("_", " "))
    text, deny = reply.text, reply.deny
    if host.mute_at and not deny:
        text = later.carry(scope.home, host, event, text)
    return {"text": text, "deny": deny}
