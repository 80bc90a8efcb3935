"""Speaking to a hub over HTTP, with the standard library alone, since hooks do it too."""

from __future__ import annotations

import http.client
import json
from urllib.parse import urlsplit

from treadle import backoff
from treadle.errors import BadInput, Refused, TreadleError, Unavailable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

PROTOCOL = "treadle-hub/1"
PROTOCOL_HEADER = "Treadle-Protocol"
"""In every reply of a hub. Whatever answers without it is something else."""
HOOK_PATH = "/forward/v1/hook"
MAX_REQUEST_BYTES = 1_000_000
MAY_PASS = ("hub_unavailable", "worker_unavailable", "store_unavailable")
"""The codes of failures that are worth another try, and that leave a write in doubt."""
_MAX_REPLY_BYTES = 256_000_000
_RETRY_DELAYS = (0.0, 0.2, 0.6)
"""Seconds before each further try. The first is for a connection that the hub had closed."""
_IF_SANDBOXED = "If your commands run in a sandbox with no network, use Treadle's MCP tools."


class _Hanging(Unavailable):
    """Another try would take as long again."""


def _is_transient(error: Exception) -> bool:
    may_pass = isinstance(error, Unavailable) and error.code in MAY_PASS
    return may_pass and not isinstance(error, _Hanging)


def _invalid_url() -> BadInput:
    return BadInput(
        "invalid_url",
        "The hub's address is not an http or https URL without a user, query or fragment.",
        "Write it like https://treadle.example.com or http://127.0.0.1:47070.",
    )


def _encoded(request: object) -> bytes:
    return json.dumps(request, ensure_ascii=False).encode(errors="surrogatepass")


def fits(request: object) -> bool:
    return len(_encoded(request)) <= MAX_REQUEST_BYTES


class Wire:
    """One connection, kept open. Every request must be safe to send twice."""

    def __init__(self, url: str, token: str, seconds: float = 30) -> None:
        self.url, self.token = url, token
        self._retry_delays: tuple[float, ...] = _RETRY_DELAYS
        kinds = {"http": http.client.HTTPConnection, "https": http.client.HTTPSConnection}
        try:
            parts = urlsplit(url)
            if "@" in parts.netloc or parts.query or parts.fragment or not parts.hostname:
                raise _invalid_url()
            self._connection = kinds[parts.scheme](parts.netloc, timeout=seconds)
            self._base = parts.path.rstrip("/")
            if not (self._base.isascii() and " " not in self._base) or parts.port == 0:
                raise _invalid_url()
        except (ValueError, KeyError, http.client.InvalidURL):
            raise _invalid_url() from None
        if not (token.isascii() and token.isprintable()):
            message = "The token holds characters that no token has."
            raise BadInput("invalid_token", message, "Copy it again, on one line.")

    def hurry(self) -> None:
        """Never pause before another try: a hub that is gone must not slow every hook or key."""
        self._retry_delays = _RETRY_DELAYS[:1]

    def close(self) -> None:
        self._connection.close()

    def _unavailable(self, cause: str, kind: type[Unavailable] = Unavailable) -> Unavailable:
        return kind(
            "hub_unavailable",
            f"The hub at {self.url} cannot be used: {cause}.",
            "Check that it runs, and try again. No local store is used in its place.",
        )

    def _unreachable(self, error: OSError) -> TreadleError:
        if why := getattr(error, "verify_message", None):  # `ssl` is slow to import
            return Unavailable(
                "untrusted_certificate",
                f"The certificate of {self.url} is not trusted: {why.rstrip('.')}.",
                "Check the address. For a private authority, name its file in SSL_CERT_FILE.",
            )
        return self._unavailable(error.strerror or "it closed the connection")

    def _exchange(self, path: str, body: bytes) -> dict[str, Any]:
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        try:
            self._connection.request("POST", self._base + path, body, headers)
            response = self._connection.getresponse()
            data = response.read(min(response.length or _MAX_REPLY_BYTES, _MAX_REPLY_BYTES))
            if response.length:
                raise http.client.IncompleteRead(b"")
        except TimeoutError:
            raise self._unavailable("it did not answer in time", _Hanging) from None
        except OSError as error:
            raise self._unreachable(error) from None
        except (http.client.HTTPException, ValueError):
            raise self._unavailable("its answer was cut short, or is not HTTP") from None
        spoken = response.getheader(PROTOCOL_HEADER)
        if spoken != PROTOCOL:
            what = "speaks another protocol" if spoken else "is no Treadle hub"
            raise self._unavailable(f"what answered (status {response.status}) {what}")
        try:
            reply = dict(json.loads(data))
            if "error" in reply:
                raise TreadleError.from_json(reply, response.status)
        except (ValueError, TypeError, LookupError, RecursionError):
            raise self._unavailable("its answer cannot be read") from None
        return reply

    def post(self, path: str, request: object) -> dict[str, Any]:
        """Raises the hub's own error, after a few more tries if it or its store was away."""
        body = _encoded(request)
        if len(body) > MAX_REQUEST_BYTES:
            message = "The request is over 1 MB, which is all that Treadle forwards."
            raise BadInput("too_large", message, "Send less at once.")

        def attempt() -> dict[str, Any]:
            try:
                return self._exchange(path, body)
            except Unavailable:
                self.close()
                raise

        return backoff.retry(attempt, self._retry_delays, _is_transient)


def run_ended() -> Refused:
    return Refused(
        "run_ended",
        "This process belongs to a run, whose worker does not answer to its token.",
        f"{_IF_SANDBOXED} Otherwise stop: the run has ended or has a new worker.",
    )


class BrokerWire(Wire):
    """To a run's broker. The port is closed as soon as the worker gives up the run."""

    def _unavailable(self, cause: str, kind: type[Unavailable] = Unavailable) -> Unavailable:
        message = f"This run's worker cannot be reached: {cause}."
        return kind("worker_unavailable", message, f"{_IF_SANDBOXED} Otherwise try again.")

    def _unreachable(self, error: OSError) -> TreadleError:
        is_closed = isinstance(error, ConnectionRefusedError)
        return run_ended() if is_closed else super()._unreachable(error)
