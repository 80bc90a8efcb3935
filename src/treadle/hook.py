"""The entry point of `treadle hook`: read a host's payload and write a reply.

It always exits with status 0, by its deadline. This module and all that it loads import only a
small part of the standard library.
"""

from __future__ import annotations

import _thread
import gc
import json
import os
import sys
import time
from contextlib import closing

from treadle import errors
from treadle.claims import path_claims
from treadle.errors import TreadleError, Unavailable
from treadle.home import Home
from treadle.hooks import dispatch, hub_routing
from treadle.hooks.hook_context import HookContext
from treadle.hooks.reply import Reply
from treadle.hosts import HOSTS
from treadle.hosts.base import EXIT_WOKEN, HookEvent, Host
from treadle.platform import system
from treadle.request.context import RequestContext
from treadle.store import connect, open_store
from treadle.store.database import Database
from treadle.util.text import escape_surrogates

TYPE_CHECKING = False
if TYPE_CHECKING:
    from treadle.hooks.guard.activity_recorder import ActivityRecorder

_DEADLINE_MS, _HUB_DEADLINE_MS = 1000, 2000
_LARGE_PAYLOAD_BYTES = 2**16
"""The time that it takes to read a larger payload does not count toward the deadline."""
_LARGE_PAYLOAD_SECONDS = 20


def _option_value(arguments: list[str], name: str) -> str | None:
    words = [
        part for word in arguments for part in (word.split("=", 1) if word[:2] == "--" else [word])
    ]
    return words[words.index(name) + 1] if name in words[:-1] else None


def _sanitize_strings(fields: dict[str, object]) -> dict[str, object]:
    """Replace NULs and lone surrogates: JSON allows them, but paths and the store do not."""
    for name, value in fields.items():
        if isinstance(value, str):
            text = value if value.isascii() else escape_surrogates(value)
            fields[name] = text.replace("\0", "\ufffd")
    return fields


def time_budget(default_ms: int) -> float:
    """Return the seconds that a hook may work for.

    That is less than the deadline, which also has to cover Python's start and our exit.
    """
    setting = os.environ.get("TREADLE_HOOK_TIMEOUT_MS", "")
    milliseconds = int(setting) if setting.isdecimal() and 0 < len(setting) < 7 else 0
    return (milliseconds or default_ms) * 0.8 / 1000


class _HookProcess:
    """One invocation of the hook: its event, its reply so far, and its deadline."""

    def __init__(self, arguments: list[str]) -> None:
        self.arguments = arguments
        self.host: Host | None = HOSTS.get(_option_value(arguments, "--host") or "")
        self.home: Home | None = None
        self.event: HookEvent | None = None
        self.recorder: ActivityRecorder | None = None
        self.reply = Reply()
        self.briefing = Reply()
        """The reply to a session start that was deferred until this event."""
        self.started_at, self.seconds = time.monotonic(), 0.0
        self._exit_lock = _thread.allocate_lock()

    def _read_payload(self) -> None:
        # Read stdin first, or a host that is still writing to it fails.
        payload = sys.stdin.buffer.read(_LARGE_PAYLOAD_BYTES)
        budget, is_large = self.seconds, len(payload) == _LARGE_PAYLOAD_BYTES
        if is_large and budget:
            self.extend_deadline(budget + _LARGE_PAYLOAD_SECONDS)
        self._parse_payload(payload + sys.stdin.buffer.read() if is_large else payload)
        if is_large and budget:
            self.started_at, self.seconds = time.monotonic(), 0.0
            # Slightly more, so that the first timer sees a changed deadline and does nothing.
            self.extend_deadline(budget + 0.001)

    def _parse_payload(self, payload: bytes) -> None:
        self.home = Home(_option_value(self.arguments, "--home"))
        if self.home.is_paused():
            return
        if self.host is None:
            self.log("unknown_host", f"--host must be one of: {', '.join(HOSTS)}")
            return
        if "--plugin" in self.arguments:
            from treadle.hosts import marketplace_plugin

            if marketplace_plugin.is_superseded(self.host):
                return
        text = payload.decode(errors="replace").removeprefix("\ufeff")
        try:
            self.event = self.host.parse_event(json.loads(text, object_hook=_sanitize_strings))
        except (ValueError, LookupError, TypeError, RecursionError):
            self.log("bad_payload", "standard input was not the host's hook payload")
        if self.event and self.event.edits:
            self.event.edits = path_claims.real_paths(self.event.edits)

    def seconds_left(self) -> float:
        return self.started_at + self.seconds - time.monotonic()

    def extend_deadline(self, seconds: float) -> None:
        """Set the deadline to `seconds` after the start, unless it is later already."""

        def give_up() -> None:
            if self.seconds == seconds:
                self.exit("timeout", f"gave up after {seconds:.2f} s")

        if seconds > self.seconds:
            self.seconds = seconds
            system.at_deadline(max(self.seconds_left(), 0.001), give_up)

    def wait_for_mail(self) -> None:
        """Run the mail waiter of `connect --wake`.

        Hosts run it in the background, so it has no deadline.
        """
        from treadle.hooks import waking

        gc.enable()
        self._read_payload()
        if not (self.home and self.host and self.event and self.host.is_attended()):
            return
        if self.home.broker or not self.host.waiter_handler(""):
            return
        context = RequestContext.local(self.home)
        if routes := hub_routing.split_by_hub(self.home, self.event)[0]:
            from treadle.hooks import hub_forwarding

            woke = hub_forwarding.wait_for_mail(context, self.host, self.event, routes[0])
            os._exit(EXIT_WOKEN if woke else 0)
        if db := open_store(self.home, upgrade=False):
            with closing(db):
                woke = waking.wait(db, context, self.host, self.event)
            os._exit(EXIT_WOKEN if woke else 0)

    def _forward_to_hubs(self, home: Home, host: Host, event: HookEvent) -> bool:
        """Send each hub its part of the event, and cut the event down to what is left.

        Returns whether anything is left for the local store.
        """
        routes, local = hub_routing.split_by_hub(home, event)
        if not routes:
            return True
        self.extend_deadline(time_budget(_HUB_DEADLINE_MS))
        from treadle.hooks import hub_forwarding

        context = RequestContext.local(home)
        for route in routes:
            replies, self.reply.decided = (self.briefing, self.reply), False
            hub_forwarding.handle(context, host, event, route, replies, self.seconds_left)
            if self.reply.deny:
                return False
        event.edits, self.reply.decided = local or None, not local
        event.replaced = [file for file in event.replaced if os.path.realpath(file) in local]
        if routes[0].is_here:
            event.cwd, event.command, event.call_id = home.folder, "", ""
        return not routes[0].is_here or bool(local and "TREADLE_URL" not in os.environ)

    def _open_store(self, home: Home, host: Host, event: HookEvent) -> Database | None:
        """Open the store. If it needs a migration, run only the guard, then raise."""
        timeout = self.seconds_left() / 2
        try:
            return open_store(home, upgrade=False, timeout=timeout)
        except Unavailable as error:
            if error.code == "store_outdated" and (db := connect(home, False, timeout)):
                with closing(db):
                    db.read_identity()
                    hook = HookContext(db, RequestContext.local(home))
                    dispatch.guard_only(hook, host, event, self.reply)
            raise

    def handle_event(self) -> None:
        """Read the event, and handle it through the broker, the hubs or the local store."""
        self._read_payload()
        home, host, event = self.home, self.host, self.event
        if not (home and host and event):
            return
        if home.broker:
            self.extend_deadline(time_budget(_HUB_DEADLINE_MS))
            from treadle.hooks import broker_forwarding

            broker_forwarding.handle(home, host, event, self.reply, self.seconds_left())
            return
        if event.edits or event.command or not event.is_tool_call:
            from treadle.hooks.guard import activity_recorder

            self.recorder = activity_recorder.ActivityRecorder(home, host, event, self.seconds)
            self.recorder.before_handling()
        if self._forward_to_hubs(home, host, event) and (db := self._open_store(home, host, event)):
            with closing(db):  # the last connection checkpoints, or SQLite's log grows for ever
                hook = HookContext(db, RequestContext.local(home))
                if host.silent_event_types:
                    from treadle.hooks import deferred_output

                    deferred_output.handle(hook, host, event, self.briefing, self.reply)
                else:
                    dispatch.handle(hook, host, event, self.reply)

    def log(self, code: str, message: str) -> None:
        """Append to the hook log. Never pass anything from the payload."""
        if self.home:
            self.home.log_failure(self.event.type if self.event else "-", code, message)

    def _run_offline_guard(self, cause: str) -> None:
        if self.home and self.host and self.event and self.event.is_tool_call:
            from treadle.hooks.guard import activity_recorder, offline

            try:
                recorder = self.recorder or activity_recorder.ActivityRecorder(
                    self.home, self.host, self.event, self.seconds
                )
                offline.handle(self.home, recorder, self.reply, cause)
            except Exception as error:  # the reply so far is still sent
                TreadleError.from_exception(error)  # which puts a bug in the crash log

    def _send_reply(self, host: Host, home: Home, event: HookEvent) -> None:
        text = self.reply.text
        if home.broker:  # the broker keeps any deferred text
            text = text if event.can_add_context or self.reply.deny else ""
        elif host.silent_event_types and not self.reply.deny:
            from treadle.hooks import deferred_output

            undeferred = deferred_output.defer_or_flush(home, host, event, text)
            text = f"{self.briefing.text}\n{undeferred}".strip()
        if text:
            os.write(1, host.format_reply(event, text, self.reply.deny).encode())

    def exit(self, code: str = "", message: str = "") -> None:
        """Send the reply as it is, log any failure `code`, and end the process at once."""
        if not self._exit_lock.acquire(blocking=False):
            return
        try:
            if code:
                self._run_offline_guard(code.replace("_", " "))
            if self.host and self.home and self.event:
                self._send_reply(self.host, self.home, self.event)
            if self.recorder:
                self.recorder.after_handling(is_refused=self.reply.deny)
            if code:
                self.log(code, message)
        except Exception as error:
            TreadleError.from_exception(error)  # which puts a bug in the crash log
        finally:
            os._exit(0)


def main(arguments: list[str]) -> None:
    """Handle one hook event, or with `--wake` wait for mail. It never returns."""
    process = _HookProcess(arguments)
    errors.set_crash_log(
        lambda: Home(_option_value(arguments, "--home")).prepare_crash_log(create=False)
    )
    try:
        if "--wake" in arguments:
            process.wait_for_mail()
        else:
            process.extend_deadline(time_budget(_DEADLINE_MS))
            process.handle_event()
    except BaseException as error:
        failure = TreadleError.from_exception(error)
        process.exit(failure.code, failure.format_for_log())
    process.exit()
    time.sleep(_LARGE_PAYLOAD_SECONDS)  # the deadline's timer is already ending the process
