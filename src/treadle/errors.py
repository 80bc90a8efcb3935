"""`TreadleError` and its subclasses. Each interface renders them in its own way."""

import sys

from treadle.util.text import escape_surrogates

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_FORBIDDEN_CODES = ("operator_only", "not_you", "wrong_project", "access_denied", "access_pending")
_HTTP_STATUS_BY_CODE = {
    "invalid_token": 401,
    "wrong_method": 405,
    "too_large": 413,
    "foreign_host": 421,
}
_HTTP_STATUS_BY_CODE |= dict.fromkeys((*_FORBIDDEN_CODES, "foreign_origin"), 403)
STORE, HUB, DISK = "store", "hub", "disk"
COMPONENTS = {
    "disk_full": STORE,
    "store_busy": STORE,
    "store_corrupt": STORE,
    "store_foreign": STORE,
    "store_newer": STORE,
    "store_outdated": STORE,
    "store_replaced": STORE,
    "store_too_old": STORE,
    "store_unavailable": STORE,
    "hub_busy": HUB,
    "hub_foreign": HUB,
    "hub_newer": HUB,
    "hub_out_of_reach": HUB,
    "hub_unavailable": HUB,
    "io_error": DISK,
}
"""The part of Treadle itself that has failed, by code, since only the code crosses the wire."""
_REPORTED = "_treadle_reported_as"
"""The attribute that marks an exception as logged, so that outer handlers skip it."""

_find_crash_log: "Callable[[], str] | None" = None
_crash_log_owner: str | None = None


class TreadleError(Exception):
    """A failure with a stable `code`, its cause (`message`) and the next step (`hint`).

    `tool_hint` gives the next step as an MCP call, where that differs from the command.
    `details` are further facts, which appear beside the code in JSON.
    """

    exit_code = 1
    status = 500
    keeps_changes = False

    def __init__(
        self, code: str, message: str, hint: str, tool_hint: str | None = None, **details: object
    ) -> None:
        super().__init__(code, message, hint)
        self.code = code
        self.message = escape_surrogates(message)
        self.hint = hint
        self.tool_hint = tool_hint or hint
        self.details = details

    @staticmethod
    def unexpected(error: BaseException, owner: str | None = None) -> "InternalError":
        """Write a bug to the crash log, once, and return the error that names the log.

        The exception's message is left out, since it may quote a secret. `owner` is as for
        `set_crash_log`.
        """
        from treadle import crash_log

        if isinstance(reported := vars(error).get(_REPORTED), InternalError):
            return reported
        hint = "Run `treadle doctor` and `treadle audit`; if they find nothing, please report it."
        if _find_crash_log and isinstance(error, Exception):  # an interrupt is not a crash
            where = crash_log.record(error, _find_crash_log, owner or _crash_log_owner)
            hint = f"{where} {hint}"
        message = f"Treadle hit an unexpected {crash_log.summarize(error)}."
        vars(error)[_REPORTED] = reported = InternalError("internal_error", message, hint)
        return reported

    @staticmethod
    def from_exception(error: BaseException) -> "TreadleError":
        """Convert any exception to a `TreadleError`."""
        if isinstance(error, TreadleError):
            return error
        if isinstance(error, OSError):
            return Unavailable.from_os_error(error)
        return TreadleError.unexpected(error)

    @staticmethod
    def log_and_convert(error: Exception) -> "TreadleError":
        """Convert an exception to the error that a server returns, and log it if it is a bug."""
        if isinstance(error, TreadleError):
            return error
        import logging  # hooks load this module

        failure = TreadleError.unexpected(error)
        logging.getLogger(__name__).error("%s", str(failure))
        return failure

    @staticmethod
    def from_json(reply: "dict[str, Any]", status: int | None = None) -> "TreadleError":
        """Rebuild an error from `as_json` and its HTTP status, or from `for_forwarding`."""
        status = status or reply["status"]
        kinds = {400: BadInput, 413: BadInput, 404: NotFound, 500: InternalError}
        kinds |= dict.fromkeys((424, 503), Unavailable)
        details = dict(reply["error"])
        required = [str(details.pop(name)) for name in ("code", "message", "hint")]
        error = kinds.get(status, Refused)(*required, **details)
        if isinstance(error, Unavailable):
            error.sent_status = status
        return error

    @property
    def component(self) -> str | None:
        """`STORE`, `HUB` or `DISK`, if that is what has failed."""
        return COMPONENTS.get(self.code)

    def for_forwarding(self) -> dict[str, object]:
        """Return the JSON form with the HTTP status included, as `from_json` reads it."""
        return {**self.as_json(), "status": self.http_status()}

    def http_status(self) -> int:
        return _HTTP_STATUS_BY_CODE.get(self.code, self.status)

    def __str__(self) -> str:
        return f"{self.message} {self.hint}"

    def format_for_log(self) -> str:
        """Return what a log line says after the code."""
        return self.message

    def as_json(self, *, for_tools: bool = False) -> dict[str, object]:
        """Return the JSON form. With `for_tools`, the hint is the one for MCP clients."""
        hint = self.tool_hint if for_tools else self.hint
        return {"error": {"code": self.code, "message": self.message, "hint": hint, **self.details}}


class InternalError(TreadleError):
    """A bug in Treadle. Its hint says where the stack is."""

    def format_for_log(self) -> str:
        return str(self)


class BadInput(TreadleError):
    """The request, or a file that it depends on, is malformed."""

    exit_code = 2
    status = 400


class Refused(TreadleError):
    """The request is well formed, and a rule forbids it."""

    exit_code = 3
    status = 409


class RefusedAfterWrite(Refused):
    """A refusal that still commits what the request wrote before it was refused."""

    keeps_changes = True


class NotFound(TreadleError):
    """Something that the request names does not exist."""

    exit_code = 4
    status = 404


class Unavailable(TreadleError):
    """The store, the disk, the hub or a program that Treadle runs could not be used."""

    exit_code = 5
    sent_status: int | None = None
    """The HTTP status that a hub sent with this error. A newer hub may use unknown codes."""

    def http_status(self) -> int:
        """Return 503 if the store, hub or disk failed, and otherwise 424.

        Proxies and monitors take a 503 to mean that the hub is down, which a missing `gh` does not.
        """
        return self.sent_status or (503 if self.component else 424)

    @staticmethod
    def from_os_error(error: OSError) -> "Unavailable":
        """Convert an `OSError` to an `io_error`."""
        return Unavailable(
            "io_error",
            f"{error.filename or 'A file'} cannot be used: {error.strerror or error}.",
            "Check its permissions and the free disk space.",
        )


def set_crash_log(find_path: "Callable[[], str]", owner: str | None = None) -> None:
    """Choose this process's crash log. `find_path` is called only on a crash, and may raise.

    A process that answers others gives an `owner`, such as "the hub", and its errors then name no
    path. A program that uses the Python API has no crash log: it gets the exception itself.
    """
    global _find_crash_log, _crash_log_owner
    _find_crash_log, _crash_log_owner = find_path, owner


def report_uncaught_exceptions() -> None:
    """Report uncaught exceptions, in any thread, as errors instead of tracebacks."""
    import threading  # hooks load this module

    def report(error: BaseException | None) -> None:
        if isinstance(error, Exception):
            print(f"error: {TreadleError.from_exception(error)}", file=sys.stderr, flush=True)

    sys.excepthook = lambda kind, error, stack: report(error)
    threading.excepthook = lambda uncaught: report(uncaught.exc_value)
