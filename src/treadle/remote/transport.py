"""The HTTP transport to a hub or a broker. Hooks use it, so it needs only `http.client`."""

from __future__ import annotations

import http.client
import json
from urllib.parse import urlsplit

from treadle.errors import BadInput, Refused, TreadleError, Unavailable
from treadle.util import backoff

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

PROTOCOL = "treadle-hub/1"
PROTOCOL_HEADER = "Treadle-Protocol"
"""A header of every reply from a hub. Whatever answers without it is not a hub."""
HOOK_PATH = "/forward/v1/hook"
MAX_REQUEST_BYTES = 1_000_000
RETRYABLE_CODES = ("hub_unavailable", "worker_unavailable", "store_unavailable")
"""The codes of failures that are worth a retry, after which a write may have been applied."""
_MAX_REPLY_BYTES = 256_000_000
_RETRY_DELAYS = (0.0, 0.2, 0.6)
"""Seconds before each retry. The first is for a connection that the hub had closed."""
_IF_SANDBOXED = "If your commands run in a sandbox with no network, use Treadle's MCP tools."


class _TimedOut(Unavailable):
    """A timeout. It is not retried, since that would take as long again."""


def _is_transient(error: Exception) -> bool:
    is_retryable = isinstance(error, Unavailable) and error.code in RETRYABLE_CODES
    return is_retryable and not isinstance(error, _TimedOut)


def _invalid_url_error() -> BadInput:
    return BadInput(
        "invalid_url",
        "The hub's address is not an http or https URL without a user, query or fragment.",
        "Write it like https://treadle.example.com or http://127.0.0.1:47070.",
    )


def _encode(request: object) -> bytes:
    return json.dumps(request, ensure_ascii=False).encode(errors="surrogatepass")


def fits_size_limit(request: object) -> bool:
    return len(_encode(request)) <= MAX_REQUEST_BYTES


class HttpTransport:
    """One connection to a hub, kept open. Every request must be safe to send twice."""

    def __init__(self, url: str, token: str, seconds: float = 30) -> None:
        self.url, self.token = url, token
        self._retry_delays: tuple[float, ...] = _RETRY_DELAYS
        kinds = {"http": http.client.HTTPConnection, "https": http.client.HTTPSConnection}
        try:
            parts = urlsplit(url)
            if "@" in parts.netloc or parts.query or parts.fragment or not parts.hostname:
                raise _invalid_url_error()
            self._connection = kinds[parts.scheme](parts.netloc, timeout=seconds)
            self._base = parts.path.rstrip("/")
            if not (self._base.isascii() and " " not in self._base) or parts.port == 0:
                raise _invalid_url_error()
        except (ValueError, KeyError, http.client.InvalidURL):
            raise _invalid_url_error() from None
        if not (token.isascii() and token.isprintable()):
            message = "The token holds characters that no token has."
            raise BadInput("invalid_token", message, "Copy it again, on one line.")

    def disable_backoff(self) -> None:
        """Retry only once, at once: a hub that is gone must not slow every hook or key press."""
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

    def _post_once(self, path: str, body: bytes) -> dict[str, Any]:
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        try:
            self._connection.request("POST", self._base + path, body, headers)
            response = self._connection.getresponse()
            data = response.read(min(response.length or _MAX_REPLY_BYTES, _MAX_REPLY_BYTES))
            if response.length:
                raise http.client.IncompleteRead(b"")
        except TimeoutError:
            raise self._unavailable("it did not answer in time", _TimedOut) from None
        except OSError as error:
            raise self._unreachable(error) from None
        except (http.client.HTTPException, ValueError):
            raise self._unavailable("its answer was cut short, or is not HTTP") from None
        protocol = response.getheader(PROTOCOL_HEADER)
        if protocol != PROTOCOL:
            what = "speaks another protocol" if protocol else "is no Treadle hub"
            raise self._unavailable(f"what answered (status {response.status}) {what}")
        try:
            reply = dict(json.loads(data))
            if "error" in reply:
                raise TreadleError.from_json(reply, response.status)
        except (ValueError, TypeError, LookupError, RecursionError):
            raise self._unavailable("its answer cannot be read") from None
        return reply

    def post(self, path: str, request: object) -> dict[str, Any]:
        """Post a request and return the reply, or raise the hub's own error.

        It retries a few times if the hub or its store is unavailable.
        """
        body = _encode(request)
        if len(body) > MAX_REQUEST_BYTES:
            message = "The request is over 1 MB, which is all that Treadle forwards."
            raise BadInput("too_large", message, "Send less at once.")

        def attempt() -> dict[str, Any]:
            try:
                return self._post_once(path, body)
            except Unavailable:
                self.close()
                raise

        return backoff.retry(attempt, self._retry_delays, _is_transient)


def run_ended_error() -> Refused:
    return Refused(
        "run_ended",
        "This process belongs to a run, whose worker does not answer to its token.",
        f"{_IF_SANDBOXED} Otherwise stop: the run has ended or has a new worker.",
    )


class BrokerTransport(HttpTransport):
    """A connection to a run's broker, whose port closes when the worker gives up the run."""

    def _unavailable(self, cause: str, kind: type[Unavailable] = Unavailable) -> Unavailable:
        message = f"This run's worker cannot be reached: {cause}."
        return kind("worker_unavailable", message, f"{_IF_SANDBOXED} Otherwise try again.")

    def _unreachable(self, error: OSError) -> TreadleError:
        is_closed = isinstance(error, ConnectionRefusedError)
        return run_ended_error() if is_closed else super()._unreachable(error)
