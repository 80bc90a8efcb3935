"""The files in the home that hold its hub's address, token, lock and lease, or block its start."""

import json
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import msgspec

from treadle.errors import Unavailable
from treadle.home import Home
from treadle.platform import system
from treadle.remote.transport import PROTOCOL
from treadle.util import files
from treadle.util.text import MINUTE, iso_timestamp

DEFAULT_PORT = 47070
LEASE_MS = 10 * MINUTE
FEATURES = ("api/1", "dashboard/1", "mcp/1", "metrics/1", "notice-board/1", "teams/1")
_LOCK_WAIT_SECONDS = 8


class HubInfo(msgspec.Struct, rename="camel"):
    """The content of hub.json."""

    protocol: str
    origin: str
    pid: int
    process: str
    """The process with its start time, so that a reused id cannot pass for it."""
    started_at: str
    features: tuple[str, ...]
    mcp: str
    token_file: str
    store: str


def _remove(path: str) -> None:
    with suppress(FileNotFoundError):
        os.remove(path)


class HubFiles:
    """The paths of a hub's files in the home, and operations on them."""

    def __init__(self, home: Home) -> None:
        self.home = home
        stem = os.path.join(home.folder, "hub")
        self.info, self.token = f"{stem}.json", f"{stem}-token"
        self.lock, self.log = f"{stem}.lock", f"{stem}.log"
        self._control_lock = f"{stem}-turn.lock"
        self._lease, self._held_off = f"{stem}-lease", f"{stem}-held-off"

    def read(self) -> HubInfo | None:
        try:
            with open(self.info, "rb") as file:
                return msgspec.json.decode(file.read(), type=HubInfo)
        except (FileNotFoundError, NotADirectoryError, ValueError, msgspec.DecodeError):
            return None

    def _is_locked(self) -> bool:
        try:
            os.close(system.lock_file(self.lock, 0))
        except TimeoutError:
            return True
        return False

    def find_running(self) -> HubInfo | None:
        """Return the running hub's details. It never tries the port, where anything may answer."""
        info = self.read()
        if info is None or info.protocol != PROTOCOL:
            return None
        is_loopback = re.fullmatch(r"http://127\.0\.0\.1:\d{1,5}", info.origin)
        if not (is_loopback and re.fullmatch(rf".*\|{info.pid}\|[^|]*", info.process)):
            return None
        is_running = system.is_running(info.process)  # None from inside a sandbox
        return info if (self._is_locked() if is_running is None else is_running) else None

    def remove_stale(self) -> None:
        """Remove the files that a killed hub has left."""
        with suppress(TimeoutError), system.locked(self.lock, 0):
            if (info := self.read()) and info.protocol == PROTOCOL:
                self.unpublish()

    def unpublish(self) -> None:
        for path in (self.info, self.token, self._lease):
            _remove(path)

    def read_secret(self) -> str:
        with open(self.token, encoding="ascii", errors="replace") as file:
            return file.read().strip()

    @contextmanager
    def control_lock(self, seconds: float = 90) -> Iterator[None]:
        """Hold the lock for starting, stopping, renewing or expiring the hub."""
        self.home.create()
        try:
            descriptor = system.lock_file(self._control_lock, seconds)
        except TimeoutError:
            message = "Another process has been starting or stopping the hub for too long."
            hint = "End that process (it may be suspended), then try again."
            raise Unavailable("hub_busy", message, hint) from None
        try:
            yield
        finally:
            os.close(descriptor)

    def lease_left(self) -> int | None:
        """Return the lease's milliseconds left, not counting the machine's sleep.

        It is None for the operator's hub, which has no lease.
        """
        try:
            with open(self._lease, "rb") as file:
                return max(int(file.read()) - system.awake_time(), 0)
        except FileNotFoundError:
            return None
        except ValueError:
            return 0

    def set_leased(self, leased: bool) -> None:
        """Start or renew the hub's lease, or remove it."""
        if leased:
            files.write_atomically(self._lease, b"%d" % (system.awake_time() + LEASE_MS), 0o600)
        else:
            _remove(self._lease)

    def is_held_off(self) -> bool:
        return os.path.exists(self._held_off)

    def set_held_off(self, held_off: bool) -> None:
        if held_off:
            open(self._held_off, "a").close()
        else:
            _remove(self._held_off)


class HubLock:
    """The lock that makes a process the home's only hub. It lasts as long as the process."""

    def __init__(self, hub_files: HubFiles, descriptor: int) -> None:
        self.files, self._descriptor = hub_files, descriptor
        self._published: tuple[HubInfo, str] | None = None

    @classmethod
    def acquire(cls, home: Home) -> "HubLock | None":
        """Take the lock, or return None if a hub runs. Wait for one that is starting or ending."""
        hub_files, deadline = HubFiles(home), time.monotonic() + _LOCK_WAIT_SECONDS
        home.create()
        while not hub_files.find_running():
            with suppress(TimeoutError):
                return cls(hub_files, system.lock_file(hub_files.lock, 0.25))
            if time.monotonic() > deadline:
                raise Unavailable(
                    "hub_foreign",
                    f"A process that is no hub of this release holds {hub_files.lock}.",
                    "Stop it with the release that started it, or end it yourself.",
                )
        return None

    def publish(self, port: int, secret: str, store: str) -> None:
        """Write hub.json and the token file, through which clients find this hub."""
        process = system.find_process(os.getpid())
        info = HubInfo(
            protocol=PROTOCOL,
            origin=f"http://127.0.0.1:{port}",
            pid=os.getpid(),
            process=process.identity if process else f"|{os.getpid()}|",
            started_at=iso_timestamp(system.now()),
            features=FEATURES,
            mcp="/mcp",
            token_file=self.files.token,
            store=store,
        )
        _remove(self.files.info)  # or clients could send the new token to a dead hub's address
        self._published = info, secret
        self._write(info, secret)

    def _write(self, info: HubInfo, secret: str) -> None:
        files.write_atomically(self.files.token, secret.encode(), 0o600)
        text = json.dumps(msgspec.to_builtins(info), indent=2) + "\n"
        files.write_atomically(self.files.info, text.encode(), 0o600)

    def _is_ours(self) -> bool:
        try:
            return os.path.samestat(os.fstat(self._descriptor), os.stat(self.files.lock))
        except FileNotFoundError:
            return False

    def maintain(self) -> str | None:
        """Restore files that have gone. Return the reason if the hub must stop."""
        if not self._is_ours():
            return f"{self.files.lock} was removed"
        if self._published and not all(map(os.path.exists, (self.files.info, self.files.token))):
            self._write(*self._published)
        if self.files.lease_left() == 0:
            with suppress(Unavailable), self.files.control_lock(0):
                if self.files.lease_left() == 0:
                    self.unpublish()
                    return "no agent has renewed its lease"
        return None

    def unpublish(self) -> None:
        """Remove the hub's files, if they are still this hub's."""
        published, self._published = self._published, None
        if published and self.files.read() == published[0]:
            self.files.unpublish()
