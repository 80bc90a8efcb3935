"""Mail, notices and operator requests as our own export has them.

The field names are the export's format.
"""

from typing import Annotated, ClassVar, Literal

from msgspec import Meta, Struct

from treadle.board.history import Time

_Name = Annotated[str, Meta(pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]{0,63}\Z")]
_MessageId = Annotated[str, Meta(pattern=r"^m-[0-9a-z]{8}\Z")]
_Text = Annotated[str, Meta(max_length=200_000)]


class _BaseRecord(Struct, kw_only=True, tag_field="type", omit_defaults=True):
    """The fields that all of these records have."""

    TEXT_FIELDS: ClassVar[tuple[str, ...]]
    """The names of the fields that hold free text."""

    id: _Name
    at: Time
    by: _Name | None = None
    """The author. None for what Treadle wrote by itself, as "the clock"."""
    where: str = ""


def _without_none(**texts: str | None) -> dict[str, str]:
    return {name: text for name, text in texts.items() if text is not None}


class MailRequestRecord(Struct):
    """The state of a message that is a request."""

    state: Literal["open", "accepted", "completed", "failed", "cancelled", "expired"]
    deadline: Time
    accepted_by: _Name | None = None
    task: _Name | None = None


class MessageRecord(_BaseRecord, kw_only=True, tag="message"):
    """An exported message."""

    TEXT_FIELDS = ("subject", "body")

    id: _MessageId
    thread: _MessageId
    kind: _Name
    to: _Name | None = None
    """None for the whole project."""
    reply_to: _MessageId | None = None
    subject: _Text | None = None
    body: _Text | None = None
    """None once it is redacted."""
    is_open: bool = False
    """Whether a newcomer to the project gets it."""
    request: MailRequestRecord | None = None
    recipients: dict[_Name, Literal["stored", "shown", "acknowledged"]] = {}

    def texts(self) -> dict[str, str]:
        return _without_none(body=self.body or "", subject=self.subject)


class NoticeRecord(_BaseRecord, kw_only=True, tag="notice"):
    """An exported notice."""

    TEXT_FIELDS = ("text",)

    text: _Text
    expires: Time

    def texts(self) -> dict[str, str]:
        return {"notice": self.text}


class OperatorRequestRecord(_BaseRecord, kw_only=True, tag="petition"):
    """An exported question, or a request for approval if it has an `effect`."""

    TEXT_FIELDS = ("text", "options", "target")

    state: Literal[
        "open", "answered", "dismissed", "withdrawn", "approved", "denied", "used", "expired"
    ]
    text: _Text | None = None
    options: Annotated[tuple[_Text, ...], Meta(max_length=8)] = ()
    blocks: Annotated[tuple[_Name, ...], Meta(max_length=200)] = ()
    tasks: tuple[_Name, ...] = ()
    """The tasks that show it: those that it blocks, and those that its asker held."""
    chosen: Annotated[int, Meta(ge=1, le=8)] | None = None
    reply: _MessageId | None = None
    effect: Literal["spend", "delete", "publish"] | None = None
    target: _Text | None = None
    expires: Time | None = None

    def texts(self) -> dict[str, str]:
        if self.effect:
            return _without_none(target=self.target or "", why=self.text)
        return {"question": self.text or ""} | {f"option{n}": o for n, o in enumerate(self.options)}


AnyMessageRecord = MessageRecord | NoticeRecord | OperatorRequestRecord
