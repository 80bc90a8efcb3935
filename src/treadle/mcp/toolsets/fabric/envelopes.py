"""The shapes of the `com.*` tools: their arguments, messages, cursors and errors."""

import base64
import hashlib
from datetime import datetime
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from treadle.errors import BadInput, NotFound, Refused, TreadleError, Unavailable
from treadle.mcp.toolsets.declare import Desk, Failure, Json
from treadle.mcp.toolsets.fabric import replies
from treadle.mcp.toolsets.fabric.arguments import Strict, with_details
from treadle.operations.arguments import TooLong
from treadle.operations.unlisted.fabric import mail

Moment = Annotated[datetime, Meta(tz=True)]
Capability = Annotated[str, Meta(pattern="^[a-z][a-z0-9._-]{1,127}$")]

_STATES = {"open": "queued", "failed": "failed_known"}
_SAME = ("idempotency_conflict", "cursor_reset_required", "unsupported_operation")
_CODES = {
    **{code: code for code in _SAME},
    **dict.fromkeys(("request_closed", "request_expired"), "invalid_transition"),
    "credential_found": "invalid_arguments",
    "invalid_id": "not_authorized",
    "stale": "revision_conflict",
}


class Idempotency(Strict):
    key: Annotated[str, Meta(pattern="^[A-Za-z0-9._:-]{8,128}$")]
    epoch: Annotated[int, Meta(ge=1)] | None = None


class Body(Strict):
    text: str
    format: Literal["text/plain", "text/markdown"] | None = None


class Artifact(Strict):
    id: str
    content_hash: Annotated[str, Meta(pattern="^sha256:[0-9a-f]{64}$")]
    label: str | None = None


class NewThread(Strict):
    participants: Annotated[list[str], Meta(min_length=1, max_length=16)]
    subject: str | None = None


class Thread(Strict):
    id: str | None = None
    new: NewThread | None = None


class Request(Strict):
    target: str
    capability: Capability
    deadline: Moment | None = None


Artifacts = Annotated[list[Artifact], Meta(max_length=8)] | None


def text(body: Body, artifacts: list[Artifact] | None) -> str:
    lines = (f"{each.id} {each.content_hash} {each.label or ''}" for each in artifacts or ())
    return with_details(body.text, [("Artifact", line) for line in lines])


def address(participant: str) -> str:
    return participant if participant.startswith(("@", "project:")) else f"project:{participant}"


def milliseconds(moment: datetime | None) -> int | None:
    return max(int(moment.timestamp() * 1000), 1) if moment else None


def request(found: mail.Request) -> Json:
    return {
        "id": found["id"],
        "target": found["target"],
        "capability": found["capability"],
        "state": _STATES.get(found["state"], found["state"]),
        "effect": "unknown" if found["task"] else "not_started",
        "deadline": found["deadline"],
        "revision": found["revision"],
    }


def receipt(posted: mail.Posted) -> Json:
    first, *copies = posted["receipts"]
    optional = {
        "request": first["request"] and request(first["request"]),
        "noResponder": bool(first["request"] and first["warning"]),
        "warning": " ".join(filter(None, (each["warning"] for each in posted["receipts"]))),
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


def _kind(found: mail.FeedItem) -> str:
    if found["kind"] in ("request", "finding", "announcement"):
        return found["kind"]
    return "reply" if found["reply_to"] else "message"


def message(found: mail.FeedItem) -> Json:
    who = "person" if found["from"] == "operator" else "agent"
    principal = {"kind": who, "id": found["from"], "provenance": "treadle"}
    body = {"text": found["body"], **({"format": found["format"]} if found["format"] else {})}
    optional = {
        "subject": found["subject"],
        "body": None if found["redacted"] else body,
        "replyTo": found["reply_to"],
        "redacted": found["redacted"],
        "request": found["asks"] and request(found["asks"]),
    }
    return {
        "id": found["id"],
        "thread": found["thread"],
        "kind": _kind(found),
        "sender": {"project": found["project"], "principal": principal},
        "at": found["at"],
        "digest": f"sha256:{found['digest']}",
        "read": not found["unread"],
        **{name: value for name, value in optional.items() if value},
    }


class Cursor(msgspec.Struct, array_like=True):
    listing: str
    after: str | None = None
    offset: int = 0

    def __str__(self) -> str:
        return base64.urlsafe_b64encode(msgspec.json.encode(self)).decode().rstrip("=")

    @classmethod
    def resume(cls, given: str | None, *listing: object) -> "Cursor":
        """`listing` is the reader and the filter. A cursor serves no other."""
        start = cls(hashlib.sha256(ascii(listing).encode()).hexdigest()[:12])
        if given is None:
            return start
        try:
            found = msgspec.json.decode(base64.urlsafe_b64decode(given + "=="), type=cls)
        except ValueError:
            found = None
        if found is None or found.listing != start.listing:
            cause = "The cursor is not one of this reader's, with this filter."
            raise Refused("cursor_reset_required", cause, "List again without it.")
        return found


def _code(error: TreadleError) -> str:
    if error.code in _CODES:
        return _CODES[error.code]
    if isinstance(error, BadInput):
        is_body = isinstance(error, TooLong) and error.argument == "text"
        return "body_too_large" if is_body else "invalid_arguments"
    return "not_authorized" if isinstance(error, NotFound | Refused) else "not_available"


def refuse(error: TreadleError, desk: Desk) -> Json:
    retryable = isinstance(error, Unavailable) or error.code == "access_pending"
    problem = {"code": _code(error), "message": replies.words(error), "retryable": retryable}
    return Failure(error=problem)
