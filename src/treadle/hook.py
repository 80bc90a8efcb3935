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

from treadle import system
from treadle.errors import TreadleError, Unavailable
from treadle.git import layout
from treadle.home import Home
from treadle.hosts import HOSTS
from treadle.hosts.base import WOKE, HookEvent, Host
from treadle.sessions import edits, events
from treadle.sessions.reply import Reply
from treadle.store import open_store

_DEADLINE_MS = 1000


def _option(arguments: list[str], name: str) -> str | None:
    words = [
        part for word in arguments for part in (word.split("=", 1) if word[:2] == "--" else [word])
    ]
    return words[words.index(name) + 1] if name in words[:-1] else None


def _seconds_allowed() -> float:
    """Less than the deadline, which also has to cover Python's start and our exit."""
    given = os.environ.get("TREADLE_HOOK_TIMEOUT_MS", "")
    milliseconds = int(given) if given.isdecimal() and 0 < len(given) < 7 else 0
    return (milliseconds or _DEADLINE_MS) * 0.8 / 1000


class _Run:
    def __init__(self, arguments: list[str]) -> None:
        self.arguments = arguments
        self.host: Host | None = HOSTS.get(_option(arguments, "--host") or "")
        self.home: Home | None = None
        self.event: HookEvent | None = None
        self.reply = Reply()
        self.briefing = Reply()
        """From a start that had to wait for this moment."""
        self._leaving = _thread.allocate_lock()

    def _read(self) -> None:
        payload = sys.stdin.buffer.read()  # first, or a host that is still writing sees an error
        self.home = Home(_option(self.arguments, "--home"))
        if self.home.is_paused():
            return
        if self.host is None:
            self.log("unknown_host", f"--host must be one of: {', '.join(HOSTS)}")
            return
        try:
            self.event = self.host.parse(
                json.loads(payload.decode(errors="replace").removeprefix("\ufeff"))
            )
        except (ValueError, LookupError, TypeError, RecursionError):
            self.log("bad_payload", "standard input was not the host's hook payload")

    def wait_for_mail(self) -> None:
        """The waiter of `connect --wake`. Hosts run it in the background, so it has no deadline."""
        from treadle.sessions import waking

        gc.enable()
        self._read()
        if not (self.home and self.host and self.event and self.host.is_attended()):
            return
        if self.host.waiter("") and (db := open_store(self.home, upgrade=False)):
            with closing(db):
                woke = waking.wait(db, self.home, self.host, self.event)
            os._exit(WOKE if woke else 0)

    def work(self, seconds: float) -> None:
        self._read()
        if not (self.home and self.host and self.event):
            return
        if db := open_store(self.home, upgrade=False, patience=seconds / 2):
            try:
                if self.host.mute_at:
                    from treadle.sessions import later

                    later.handle(db, self.home, self.host, self.event, self.briefing, self.reply)
                else:
                    events.handle(db, self.home, self.host, self.event, self.reply)
            finally:
                db.close()  # the last one out checkpoints, or SQLite's log would grow for ever

    def log(self, code: str, message: str) -> None:
        """Never with anything from the payload."""
        if self.home:
            self.home.log(self.event.moment if self.event else "-", code, message)

    def _warn_if_unchecked(self, code: str) -> None:
        event, home = self.event, self.home
        if not (event and home and event.moment == "before_tool") or self.reply.decided:
            return
        if any(layout.locate(path, home.folder) for path in event.edits or []):
            edits.unchecked(self.reply, code.replace("_", " "))

    def _send(self, host: Host, home: Home, event: HookEvent) -> None:
        text = self.reply.text
        if host.mute_at and not self.reply.deny:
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
                self._warn_if_unchecked(code)
            if self.host and self.home and self.event:
                self._send(self.host, self.home, self.event)
            if code:
                self.log(code, message)
        finally:
            os._exit(0)


def main(arguments: list[str]) -> None:
    run, seconds = _Run(arguments), _seconds_allowed()
    try:
        if "--wake" in arguments:
            run.wait_for_mail()
        else:
            late = f"gave up after {seconds:.2f} s"
            system.at_deadline(seconds, lambda: run.leave("timeout", late))
            run.work(seconds)
    except BaseException as error:
        error = Unavailable.of(error) if isinstance(error, OSError) else error
        failure = error if isinstance(error, TreadleError) else TreadleError.unexpected(error)
        run.leave(failure.code, failure.message)
    run.leave()
    time.sleep(seconds)  # the watchdog got there first, and is about to end the process
