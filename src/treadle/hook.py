"""`treadle hook`: a host's payload in, a reply out, and always exit status 0 by the deadline.

This and all that it loads import the standard library only, and little of that.
"""

from __future__ import annotations

import _thread
import gc
import json
import os
import sys
import time
from contextlib import closing

from treadle import errors, system
from treadle.claims import guard
from treadle.errors import TreadleError, Unavailable
from treadle.home import Home
from treadle.hosts import HOSTS
from treadle.hosts.base import WOKE, HookEvent, Host
from treadle.request.context import RequestContext
from treadle.sessions import events, routing
from treadle.sessions.reply import Reply
from treadle.sessions.scenes import Scene
from treadle.store import connect, open_store
from treadle.store.database import Database
from treadle.text import storable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from treadle.sessions.recording import Recorder

_DEADLINE_MS, _THROUGH_A_HUB_MS = 1000, 2000
_LARGE = 2**16
"""Bytes. The time that it takes to read a larger payload does not count."""
_SECONDS_FOR_LARGE = 20


def _option(arguments: list[str], name: str) -> str | None:
    words = [
        part for word in arguments for part in (word.split("=", 1) if word[:2] == "--" else [word])
    ]
    return words[words.index(name) + 1] if name in words[:-1] else None


def _mended(fields: dict[str, object]) -> dict[str, object]:
    """JSON can spell a NUL or half an emoji, which neither a path nor the store can hold."""
    for name, value in fields.items():
        if isinstance(value, str):
            fields[name] = (value if value.isascii() else storable(value)).replace("\0", "\ufffd")
    return fields


def seconds_allowed(usual: int) -> float:
    """Less than the deadline, which also has to cover Python's start and our exit."""
    given = os.environ.get("TREADLE_HOOK_TIMEOUT_MS", "")
    milliseconds = int(given) if given.isdecimal() and 0 < len(given) < 7 else 0
    return (milliseconds or usual) * 0.8 / 1000


class _Run:
    def __init__(self, arguments: list[str]) -> None:
        self.arguments = arguments
        self.host: Host | None = HOSTS.get(_option(arguments, "--host") or "")
        self.home: Home | None = None
        self.event: HookEvent | None = None
        self.recorder: Recorder | None = None
        self.reply = Reply()
        self.briefing = Reply()
        """From a start that had to wait for this moment."""
        self.began, self.seconds = time.monotonic(), 0.0
        self._leaving = _thread.allocate_lock()

    def _read(self) -> None:
        payload = sys.stdin.buffer.read(_LARGE)  # first, or a host that is still writing fails
        usual, is_large = self.seconds, len(payload) == _LARGE
        if is_large and usual:
            self.allow(usual + _SECONDS_FOR_LARGE)
        self._parse(payload + sys.stdin.buffer.read() if is_large else payload)
        if is_large and usual:
            self.began, self.seconds = time.monotonic(), 0.0
            self.allow(usual + 0.001)  # or the first timer would take the deadline for its own

    def _parse(self, payload: bytes) -> None:
        self.home = Home(_option(self.arguments, "--home"))
        if self.home.is_paused():
            return
        if self.host is None:
            self.log("unknown_host", f"--host must be one of: {', '.join(HOSTS)}")
            return
        if "--plugin" in self.arguments:
            from treadle.hosts import bundle

            if bundle.gives_way(self.host):
                return
        text = payload.decode(errors="replace").removeprefix("\ufeff")
        try:
            self.event = self.host.parse(json.loads(text, object_hook=_mended))
        except (ValueError, LookupError, TypeError, RecursionError):
            self.log("bad_payload", "standard input was not the host's hook payload")
        if self.event and self.event.edits:
            self.event.edits = guard.real_paths(self.event.edits)

    def seconds_left(self) -> float:
        return self.began + self.seconds - time.monotonic()

    def allow(self, seconds: float) -> None:
        """Set the deadline, or put it off."""

        def give_up() -> None:
            if self.seconds == seconds:
                self.leave("timeout", f"gave up after {seconds:.2f} s")

        if seconds > self.seconds:
            self.seconds = seconds
            system.at_deadline(max(self.seconds_left(), 0.001), give_up)

    def wait_for_mail(self) -> None:
        """The waiter of `connect --wake`. Hosts run it in the background, so it has no deadline."""
        from treadle.sessions import waking

        gc.enable()
        self._read()
        if not (self.home and self.host and self.event and self.host.is_attended()):
            return
        if self.home.broker or not self.host.waiter(""):
            return
        context = RequestContext.local(self.home)
        if routes := routing.split(self.home, self.event)[0]:
            from treadle.sessions import forwarding

            woke = forwarding.wait_for_mail(context, self.host, self.event, routes[0])
            os._exit(WOKE if woke else 0)
        if db := open_store(self.home, upgrade=False):
            with closing(db):
                woke = waking.wait(db, context, self.host, self.event)
            os._exit(WOKE if woke else 0)

    def _forward(self, home: Home, host: Host, event: HookEvent) -> bool:
        """Returns whether any of the event is for the local store, and cuts it down to that."""
        routes, local = routing.split(home, event)
        if not routes:
            return True
        self.allow(seconds_allowed(_THROUGH_A_HUB_MS))
        from treadle.sessions import forwarding

        context = RequestContext.local(home)
        for route in routes:
            replies, self.reply.decided = (self.briefing, self.reply), False
            forwarding.handle(context, host, event, route, replies, self.seconds_left)
            if self.reply.deny:
                return False
        event.edits, self.reply.decided = local or None, not local
        event.replaced = [file for file in event.replaced if os.path.realpath(file) in local]
        if routes[0].is_here:
            event.cwd, event.command, event.call_id = home.folder, "", ""
        return not routes[0].is_here or bool(local and "TREADLE_URL" not in os.environ)

    def _open_store(self, home: Home, host: Host, event: HookEvent) -> Database | None:
        """One that awaits a migration is only read, for the guard."""
        patience = self.seconds_left() / 2
        try:
            return open_store(home, upgrade=False, patience=patience)
        except Unavailable as error:
            if error.code == "store_outdated" and (db := connect(home, False, patience)):
                with closing(db):
                    db.read_identity()
                    events.guard_only(
                        Scene(db, RequestContext.local(home)), host, event, self.reply
                    )
            raise

    def work(self) -> None:
        self._read()
        if not (self.home and self.host and self.event):
            return
        if self.home.broker:
            self.allow(seconds_allowed(_THROUGH_A_HUB_MS))
            from treadle.sessions import brokered

            brokered.handle(self.home, self.host, self.event, self.reply, self.seconds_left())
            return
        if self.event.edits or self.event.command or not self.event.moment.endswith("_tool"):
            from treadle.sessions import recording

            self.recorder = recording.Recorder(self.home, self.host, self.event, self.seconds)
            self.recorder.before()
        if not self._forward(self.home, self.host, self.event):
            return
        if db := self._open_store(self.home, self.host, self.event):
            scene = Scene(db, RequestContext.local(self.home))
            try:
                if self.host.mute_at:
                    from treadle.sessions import later

                    later.handle(scene, self.host, self.event, self.briefing, self.reply)
                else:
                    events.handle(scene, self.host, self.event, self.reply)
            finally:
                db.close()  # the last one out checkpoints, or SQLite's log would grow for ever

    def log(self, code: str, message: str) -> None:
        """Never with anything from the payload."""
        if self.home:
            self.home.log(self.event.moment if self.event else "-", code, message)

    def _fall_back(self, cause: str) -> None:
        if self.home and self.host and self.event and self.event.moment.endswith("_tool"):
            from treadle.sessions import fallback, recording

            try:
                recorder = self.recorder or recording.Recorder(
                    self.home, self.host, self.event, self.seconds
                )
                fallback.handle(self.home, recorder, self.reply, cause)
            except Exception as error:  # what it has said so far is still sent
                TreadleError.caught(error)  # which puts a bug in the crash log

    def _send(self, host: Host, home: Home, event: HookEvent) -> None:
        text = self.reply.text
        if home.broker:  # which keeps what has to wait
            text = text if event.can_speak or self.reply.deny else ""
        elif host.mute_at and not self.reply.deny:
            from treadle.sessions import later

            text = f"{self.briefing.text}\n{later.carry(home, host, event, text)}".strip()
        if text:
            os.write(1, host.reply(event, text, self.reply.deny).encode())

    def leave(self, code: str = "", message: str = "") -> None:
        """Send the reply as it stands, and end the process at once."""
        if not self._leaving.acquire(blocking=False):
            return
        try:
            if code:
                self._fall_back(code.replace("_", " "))
            if self.host and self.home and self.event:
                self._send(self.host, self.home, self.event)
            if self.recorder:
                self.recorder.after(is_refused=self.reply.deny)
            if code:
                self.log(code, message)
        except Exception as error:
            TreadleError.caught(error)  # which puts a bug in the crash log
        finally:
            os._exit(0)


def main(arguments: list[str]) -> None:
    run = _Run(arguments)
    errors.set_crash_log(lambda: Home(_option(arguments, "--home")).prepare_crash_log(create=False))
    try:
        if "--wake" in arguments:
            run.wait_for_mail()
        else:
            run.allow(seconds_allowed(_DEADLINE_MS))
            run.work()
    except BaseException as error:
        failure = TreadleError.caught(error)
        run.leave(failure.code, failure.format_for_log())
    run.leave()
    time.sleep(_SECONDS_FOR_LARGE)  # the watchdog got there first, and will end the process
