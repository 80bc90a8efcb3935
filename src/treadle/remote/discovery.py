"""The files by which a home's one hub is found, kept alive and held off."""

import json
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import msgspec

from treadle import files, system
from treadle.errors import Unavailable
from treadle.home import Home
from treadle.remote.wire import PROTOCOL
from treadle.text import MINUTE, timestamp

DEFAULT_PORT = 47070
LEASE = 10 * MINUTE
FEATURES = ("api/1", "dashboard/1", "mcp/1", "metrics/1", "notice-board/1", "teams/1")
_SECONDS_TO_END = 8


class Card(msgspec.Struct, rename="camel"):
    """What hub.json holds."""

    protocol: str
    origin: str
    pid: int
    process: str
    """With its start time, so that a reused id cannot pass for it."""
    started_at: str
    features: tuple[str, ...]
    mcp: str
    token_file: str
    store: str


def _remove(path: str) -> None:
    with suppress(FileNotFoundError):
        os.remove(path)


class Files:
    def __init__(self, home: Home) -> None:
        self.home = home
        self.card, self.token, self.lock, self.log, self._turn, self._lease, self._held_off = (
            os.path.join(home.folder, f"hub{suffix}")
            for suffix in (".json", "-token", ".lock", ".log", "-turn.lock", "-lease", "-held-off")
        )

    def read(self) -> Card | None:
        try:
            with open(self.card, "rb") as file:
                return msgspec.json.decode(file.read(), type=Card)
        except (FileNotFoundError, NotADirectoryError, ValueError, msgspec.DecodeError):
            return None

    def _is_locked(self) -> bool:
        try:
            os.close(system.lock_file(self.lock, 0))
        except TimeoutError:
            return True
        return False

    def running(self) -> Card | None:
        """It never asks the port, where anything may answer."""
        card = self.read()
        if card is None or card.protocol != PROTOCOL:
            return None
        is_loopback = re.fullmatch(r"http://127\.0\.0\.1:\d{1,5}", card.origin)
        if not (is_loopback and re.fullmatch(rf".*\|{card.pid}\|[^|]*", card.process)):
            return None
        is_running = system.is_running(card.process)  # None from inside a sandbox
        return card if (self._is_locked() if is_running is None else is_running) else None

    def sweep(self) -> None:
        """Remove what a hub that was killed has left."""
        with suppress(TimeoutError), system.locked(self.lock, 0):
            if (card := self.read()) and card.protocol == PROTOCOL:
                self.unpublish()

    def unpublish(self) -> None:
        for path in (self.card, self.token, self._lease):
            _remove(path)

    def secret(self) -> str:
        with open(self.token, encoding="ascii", errors="replace") as file:
            return file.read().strip()

    @contextmanager
    def turn(self, seconds: float = 90) -> Iterator[None]:
        """Whoever starts, stops or renews the hub, or ends it for its lease, goes alone."""
        self.home.create()
        try:
            descriptor = system.lock_file(self._turn, seconds)
        except TimeoutError:
            message = "Another process has been starting or stopping the hub for too long."
            hint = "End that process (it may be suspended), then try again."
            raise Unavailable("hub_busy", message, hint) from None
        try:
            yield
        finally:
            os.close(descriptor)

    def lease_left(self) -> int | None:
        """Milliseconds, not counting the machine's sleep. The operator's hub has no lease."""
        try:
            with open(self._lease, "rb") as file:
                return max(int(file.read()) - system.awake(), 0)
        except FileNotFoundError:
            return None
        except ValueError:
            return 0

    def set_leased(self, leased: bool) -> None:
        if leased:
            files.replace(self._lease, b"%d" % (system.awake() + LEASE), 0o600)
        else:
            _remove(self._lease)

    def is_held_off(self) -> bool:
        return os.path.exists(self._held_off)

    def set_held_off(self, held_off: bool) -> None:
        if held_off:
            open(self._held_off, "a").close()
        else:
            _remove(self._held_off)


class Seat:
    """Being the home's hub. The lock lasts as long as the process."""

    def __init__(self, found: Files, descriptor: int) -> None:
        self.files, self._descriptor = found, descriptor
        self._published: tuple[Card, str] | None = None

    @classmethod
    def take(cls, home: Home) -> "Seat | None":
        """None if a hub runs. One that is on its way in or out is waited for."""
        found, deadline = Files(home), time.monotonic() + _SECONDS_TO_END
        home.create()
        while not found.running():
            with suppress(TimeoutError):
                return cls(found, system.lock_file(found.lock, 0.25))
            if time.monotonic() > deadline:
                raise Unavailable(
                    "hub_foreign",
                    f"A process that is no hub of this release holds {found.lock}.",
                    "Stop it with the release that started it, or end it yourself.",
                )
        return None

    def publish(self, port: int, secret: str, store: str) -> None:
        own = system.process(os.getpid())
        card = Card(
            protocol=PROTOCOL,
            origin=f"http://127.0.0.1:{port}",
            pid=os.getpid(),
            process=own.token if own else f"|{os.getpid()}|",
            started_at=timestamp(system.now()),
            features=FEATURES,
            mcp="/mcp",
            token_file=self.files.token,
            store=store,
        )
        _remove(self.files.card)  # a dead hub's address must never stand beside the new token
        self._published = card, secret
        self._write(card, secret)

    def _write(self, card: Card, secret: str) -> None:
        files.replace(self.files.token, secret.encode(), 0o600)
        text = json.dumps(msgspec.to_builtins(card), indent=2) + "\n"
        files.replace(self.files.card, text.encode(), 0o600)

    def _is_ours(self) -> bool:
        try:
            return os.path.samestat(os.fstat(self._descriptor), os.stat(self.files.lock))
        except FileNotFoundError:
            return False

    def keep(self) -> str | None:
        """Put back files that have gone. Returns why the hub must end, if it must."""
        if not self._is_ours():
            return f"{self.files.lock} was removed"
        if self._published and not all(map(os.path.exists, (self.files.card, self.files.token))):
            self._write(*self._published)
        if self.files.lease_left() == 0:
            with suppress(Unavailable), self.files.turn(0):
                if self.files.lease_left() == 0:
                    self.withdraw()
                    return "no agent has renewed its lease"
        return None

    def withdraw(self) -> None:
        published, self._published = self._published, None
        if published and self.files.read() == published[0]:
            self.files.unpublish()
