"""The arguments, responses, cursors and errors of the `com.*` tools."""

import base64
import hashlib
from datetime import datetime
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from treadle.errors import BadInput, NotFound, Refused, TreadleError, Unavailable
from treadle.mcp.compat.declare import ErrorReply, Json, ToolContext
from treadle.mcp.compat.fabric import toolset
from treadle.mcp.compat.fabric.arguments import StrictStruct, append_details
from treadle.operations.compat.fabric import mail
from treadle.operations.core.arguments import TooLong

AwareDatetime = Annotated[datetime, Meta(tz=True)]
Capability = Annotated[str, Meta(pattern="^[a-z][a-z0-9._-]{1,127}$")]

_STATES = {"open": "queued", "failed": "failed_known"}
_UNCHANGED_CODES = ("idempotency_conflict", "cursor_reset_required", "unsupported_operation")
_CODES = {
    **{code: code for code in _UNCHANGED_CODES},
    **dict.fromkeys(("request_closed", "request_expired"), "invalid_transition"),
    "credential_found": "invalid_arguments",
    "invalid_id": "not_authorized",
    "stale": "revision_conflict",
}


class Idempotency(StrictStruct):  # the key that makes a retry safe
    key: Annotated[str, Meta(pattern="^[A-Za-z0-9._:-]{8,128}$")]
    epoch: Annotated[int, Meta(ge=1)] | None = None


class Body(StrictStruct):  # a message's text
    text: str
    format: Literal["text/plain", "text/markdown"] | None = None


class Artifact(StrictStruct):  # a reference to an attachment
    id: str
    content_hash: Annotated[str, Meta(pattern="^sha256:[0-9a-f]{64}$")]
    label: str | None = None


class NewThread(StrictStruct):  # a thread to start
    participants: Annotated[list[str], Meta(min_length=1, max_length=16)]
    subject: str | None = None


class Thread(StrictStruct):  # an existing thread's id, or a new thread
    id: str | None = None
    new: NewThread | None = None


class Request(StrictStruct):  # the details of a message that asks for work
    target: str
    capability: Capability
    deadline: AwareDatetime | None = None


Artifacts = Annotated[list[Artifact], Meta(max_length=8)] | None


def format_body(body: Body, artifacts: list[Artifact] | None) -> str:
    """Return a message's text, with a line appended for each artifact."""
    lines = (f"{item.id} {item.content_hash} {item.label or ''}" for item in artifacts or ())
    return append_details(body.text, [("Artifact", line) for line in lines])


def to_address(participant: str) -> str:
    """Convert a participant to a mail address. A bare name is a project's."""
    return participant if participant.startswith(("@", "project:")) else f"project:{participant}"


def to_milliseconds(time: datetime | None) -> int | None:
    """Convert a time to milliseconds since 1970, at least 1."""
    return max(int(time.timestamp() * 1000), 1) if time else None


def request_response(request: mail.FabricRequest) -> Json:
    """Return a mail request, with Fabric's keys and states."""
    return {
        "id": request["id"],
        "target": request["target"],
        "capability": request["capability"],
        "state": _STATES.get(request["state"], request["state"]),
        "effect": "unknown" if request["task"] else "not_started",
        "deadline": request["deadline"],
        "revision": request["revision"],
    }


def receipt_response(posted: mail.PostResult) -> Json:
    """Return the receipt for posted mail. Messages after the first are its `copies`."""
    first, *copies = posted["receipts"]
    optional = {
        "request": first["request"] and request_response(first["request"]),
        "noResponder": bool(first["request"] and first["warning"]),
        "warning": " ".join(filter(None, (receipt["warning"] for receipt in posted["receipts"]))),
        "copies": [{"to": c["to"], "message": c["id"], "thread": c["thread"]} for c in copies],
    }
    return {
        "ok": True,
        "repeated": posted["repeated"],
        "message": first["id"],
        "thread": first["thread"],
        "at": first["at"],
        **{name: value for name, value in optional.items() if value},
    }


def _message_kind(message: mail.FeedItem) -> str:
    if message["kind"] in ("request", "finding", "announcement"):
        return message["kind"]
    return "reply" if message["reply_to"] else "message"


def message_response(message: mail.FeedItem) -> Json:
    """Return a message, with Fabric's keys."""
    sender_kind = "person" if message["from"] == "operator" else "agent"
    principal = {"kind": sender_kind, "id": message["from"], "provenance": "treadle"}
    body = {"text": message["body"], **({"format": message["format"]} if message["format"] else {})}
    optional = {
        "subject": message["subject"],
        "body": None if message["redacted"] else body,
        "replyTo": message["reply_to"],
        "redacted": message["redacted"],
        "request": message["asks"] and request_response(message["asks"]),
    }
    return {
        "id": message["id"],
        "thread": message["thread"],
        "kind": _message_kind(message),
        "sender": {"project": message["project"], "principal": principal},
        "at": message["at"],
        "digest": f"sha256:{message['digest']}",
        "read": not message["unread"],
        **{name: value for name, value in optional.items() if value},
    }


class Cursor(msgspec.Struct, array_like=True):
    """A position in a listing, which a tool returns as an opaque string."""

    listing_digest: str
    after: str | None = None
    offset: int = 0

    def __str__(self) -> str:
        return base64.urlsafe_b64encode(msgspec.json.encode(self)).decode().rstrip("=")

    @classmethod
    def parse(cls, encoded: str | None, *listing: object) -> "Cursor":
        """Decode a cursor, or return the start of the listing if there is none.

        `listing` is the reader and the filter. A cursor from any other listing is refused.
        """
        start = cls(hashlib.sha256(ascii(listing).encode()).hexdigest()[:12])
        if encoded is None:
            return start
        try:
            cursor = msgspec.json.decode(base64.urlsafe_b64decode(encoded + "=="), type=cls)
        except ValueError:
            cursor = None
        if cursor is None or cursor.listing_digest != start.listing_digest:
            cause = "The cursor belongs to another reader or filter."
            raise Refused("cursor_reset_required", cause, "List again without it.")
        return cursor


def _error_code(error: TreadleError) -> str:
    if error.code in _CODES:
        return _CODES[error.code]
    if isinstance(error, BadInput):
        is_body = isinstance(error, TooLong) and error.argument == "text"
        return "body_too_large" if is_body else "invalid_arguments"
    return "not_authorized" if isinstance(error, NotFound | Refused) else "not_available"


def translate_error(error: TreadleError, call: ToolContext) -> Json:
    """Translate an error into the error reply of the `com.*` tools."""
    retryable = isinstance(error, Unavailable) or error.code == "access_pending"
    problem = {
        "code": _error_code(error),
        "message": toolset.format_error(error),
        "retryable": retryable,
    }
    return ErrorReply(error=problem)
