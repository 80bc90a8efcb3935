"""Mail, notices and petitions, as our own export has them. The field names are its format."""

from typing import Annotated, ClassVar, Literal

from msgspec import Meta, Struct

from treadle.board.history import Time

_Name = Annotated[str, Meta(pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]{0,63}\Z")]
_MessageId = Annotated[str, Meta(pattern=r"^m-[0-9a-z]{8}\Z")]
_Text = Annotated[str, Meta(max_length=200_000)]


class _Said(Struct, kw_only=True, tag_field="type", omit_defaults=True):
    SHARED: ClassVar[tuple[str, ...]]
    """The fields that hold people's words."""

    id: _Name
    at: Time
    by: _Name | None = None
    """None for the clock."""
    where: str = ""


def _given(**texts: str | None) -> dict[str, str]:
    return {name: text for name, text in texts.items() if text is not None}


class Request(Struct):
    state: Literal["open", "accepted", "completed", "failed", "cancelled", "expired"]
    deadline: Time
    accepted_by: _Name | None = None
    task: _Name | None = None


class Message(_Said, kw_only=True, tag="message"):
    SHARED = ("subject", "body")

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
    request: Request | None = None
    recipients: dict[_Name, Literal["stored", "shown", "acknowledged"]] = {}

    def texts(self) -> dict[str, str]:
        return _given(body=self.body or "", subject=self.subject)


class Notice(_Said, kw_only=True, tag="notice"):
    SHARED = ("text",)

    text: _Text
    expires: Time

    def texts(self) -> dict[str, str]:
        return {"notice": self.text}


class Petition(_Said, kw_only=True, tag="petition"):
    """A question, unless it has an `effect`."""

    SHARED = ("text", "options", "target")

    state: Literal["open", "answered", "dismissed", "approved", "denied", "used", "expired"]
    text: _Text | None = None
    options: Annotated[tuple[_Text, ...], Meta(max_length=8)] = ()
    blocks: Annotated[tuple[_Name, ...], Meta(max_length=200)] = ()
    chosen: Annotated[int, Meta(ge=1, le=8)] | None = None
    reply: _MessageId | None = None
    effect: Literal["spend", "delete", "publish"] | None = None
    target: _Text | None = None
    expires: Time | None = None

    def texts(self) -> dict[str, str]:
        if self.effect:
            return _given(target=self.target or "", why=self.text)
        return {"question": self.text or ""} | {f"option{n}": o for n, o in enumerate(self.options)}
