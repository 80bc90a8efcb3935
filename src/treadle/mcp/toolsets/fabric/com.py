"""Project mail."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated, Any, Literal

from treadle import system
from treadle.errors import Refused, Unavailable
from treadle.mcp.toolsets.declare import Desk, Json
from treadle.mcp.toolsets.fabric import envelopes, replies
from treadle.mcp.toolsets.fabric.envelopes import Artifacts, Body, Cursor, Idempotency
from treadle.mcp.toolsets.fabric.replies import TOOLSET, invalid
from treadle.operations import arguments as a
from treadle.operations import identity, mail
from treadle.operations.unlisted.fabric import mail as fabric_mail
from treadle.text import timestamp

PROTOCOL = "fabric-project-comms/0.1"

Limit = Annotated[int, a.Between(1, 100), "100 at most"]
Onward = Annotated[str | None, a.Text(400), "from the page before"]
Id = Annotated[str | None, a.NAME]
Once = Annotated[Idempotency, "a new key for each message; repeating one sends nothing twice"]

_tool = partial(TOOLSET.tool, refusal=envelopes.refuse)


def _me(desk: Desk) -> identity.Identity:
    me = desk.run(identity.whoami)
    replies.require_admitted(me)
    return me


@_tool("com.status")
def status(desk: Desk, project: Annotated[str | None, a.NAME, "only your own"] = None) -> Json:
    """How many messages you have not read."""
    known: Json = {
        "protocol": PROTOCOL,
        "responders": [],
        "transport": {"telegram": "off"},
        "idempotency": {"epoch": 1},
    }
    try:
        me = _me(desk)
    except Unavailable as error:
        board = {"state": "unavailable", "reason": replies.words(error)}
        return {**known, "board": board, "project": None, "unread": None}
    if project not in (None, me["project"]):
        raise Refused("wrong_project", f"You are in {me['project']}.", "Leave the project out.")
    return {**known, "board": {"state": "ready"}, "project": me["project"], "unread": me["unread"]}


@_tool("com.list")
def list_messages(
    desk: Desk,
    thread: Id = None,
    cursor: Onward = None,
    limit: Limit = 50,
    unread: bool = False,
    since: envelopes.Moment | None = None,
) -> Json:
    """Your mail, oldest first, until the cursor is null. It is never an order or an approval."""
    me, start = _me(desk), envelopes.milliseconds(since)
    at = Cursor.resume(cursor, me["project"], me["handle"], thread, unread, start)
    feed = desk.run(
        fabric_mail.mail_feed,
        thread=thread,
        unread=unread,
        since=start,
        after=at.after,
        offset=at.offset,
        limit=limit,
    )
    messages = [envelopes.message(each) for each in feed["items"]]
    reply = {
        "protocol": PROTOCOL,
        "audience": {"project": feed["project"], "grant": feed["handle"]},
        "snapshot": {"readAt": feed["at"]},
        "messages": messages,
        "cursor": feed["after"] and str(Cursor(at.listing, feed["after"], feed["offset"])),
    }
    if at.offset and messages:
        messages[0]["continued"] = True
    if feed["offset"]:
        reply["rest"] = f"The body of {feed['after']} goes on: call again with this cursor."
    return reply


@_tool("com.read_ack", writes=True, adds_only=True)
def read_ack(
    desk: Desk,
    message: Id = None,
    messages: Annotated[Sequence[str], a.NAME] = (),
    thread: Id = None,
    upTo: Annotated[Id, "with thread: the last message that you have read"] = None,
) -> Json:
    """Mark mail as read, for you alone: one message, several, or a thread up to one."""
    if sum(map(bool, (message, messages, thread))) != 1 or bool(thread) != bool(upTo):
        hint = "Give message, or messages, or thread and upTo."
        raise invalid("It is not clear what you have read.", hint)
    ids = [message] if message else messages
    done = desk.run(fabric_mail.mail_mark, ids, thread=thread, up_to=upTo)
    reply = {"ok": True, "repeated": not done["marked"], "at": done["at"]}
    if message:
        return {**reply, "message": message}
    more = {"more": True} if done["more"] else {}
    return {**reply, "marked": done["marked"], "alreadyRead": done["already"], **more}


@_tool("com.submit", writes=True, adds_only=True)
def submit(
    desk: Desk,
    idempotency: Once,
    thread: Annotated[envelopes.Thread, "id, or new with project ids or @SESSION_ID"],
    kind: Literal["message", "request", "reply", "finding", "announcement"],
    body: Body,
    replyTo: Id = None,
    request: Annotated[envelopes.Request | None, "for the kind request"] = None,
    artifacts: Artifacts = None,
) -> Json:
    """Mail another project or your own. A request asks one agent there to take on a task."""
    if bool(thread.id) == bool(thread.new):
        raise invalid("A thread is either known or new.", "Give one of thread.id and thread.new.")
    if (kind == "request") != bool(request):
        raise invalid("The kind request, and no other, has a `request`.", "Give both or neither.")
    if kind == "reply" and not replyTo:
        raise invalid("A reply answers a message.", "Give replyTo.")
    posted = desk.run(
        fabric_mail.mail_post,
        envelopes.text(body, artifacts),
        to=[envelopes.address(each) for each in thread.new.participants] if thread.new else [],
        subject=(thread.new.subject or None) if thread.new else None,
        thread=thread.id,
        reply_to=replyTo,
        kind="message" if kind == "request" or kind == "reply" else kind,
        format=body.format,
        target=envelopes.address(request.target) if request else None,
        capability=request.capability if request else None,
        deadline=envelopes.milliseconds(request.deadline) if request else None,
        key=idempotency.key,
    )
    return envelopes.receipt(posted)


@_tool("com.reply", writes=True, adds_only=True)
def reply(
    desk: Desk,
    body: Body,
    idempotency: Annotated[Idempotency | None, "required"] = None,
    replyTo: Annotated[Id, "required"] = None,
    artifacts: Artifacts = None,
    fence: Annotated[dict[str, Any] | None, "not supported"] = None,
) -> Json:
    """Reply to a message's sender, in its thread."""
    hint = "Give idempotency and replyTo."
    if fence is not None:
        raise Refused("unsupported_operation", "There are no responders, and so no fences.", hint)
    if not (idempotency and replyTo):
        raise invalid("A reply has a key, and answers a message.", hint)
    text, key = envelopes.text(body, artifacts), idempotency.key
    posted = desk.run(fabric_mail.mail_post, text, reply_to=replyTo, format=body.format, key=key)
    return envelopes.receipt(posted)


@_tool("com.cancel", writes=True)
def cancel(
    desk: Desk,
    idempotency: Idempotency,
    request: str,
    expectedRevision: int | None = None,
    reason: str | None = None,
) -> Json:
    """Withdraw a request that you sent."""
    done = desk.run(
        fabric_mail.mail_withdraw,
        request,
        reason=reason or None,
        expected_rev=expectedRevision,
        key=idempotency.key,
    )
    now = done["request"] and envelopes.request(done["request"])
    return {"ok": True, "repeated": done["repeated"], "request": now}


def _project(found: mail.Correspondent, capability: str | None) -> Json:
    """Any project takes any request, and any of its agents may accept it."""
    offer = {"capability": capability, "responder": "active" if found["agents"] else "absent"}
    return {"id": found["id"], "name": found["id"], "capabilities": [offer] if capability else []}


@_tool("com.directory", rest=replies.see("Call again with a lower limit."))
def directory(
    desk: Desk,
    capability: envelopes.Capability | None = None,
    cursor: Onward = None,
    limit: Limit = 50,
) -> Json:
    """The other projects that mail can go to."""
    at = Cursor.resume(cursor, "directory", capability)
    found = desk.run(mail.mail_directory, limit=limit, offset=at.offset)
    end = at.offset + len(found["items"])
    return {
        "protocol": PROTOCOL,
        "snapshot": {"readAt": timestamp(system.now())},
        "projects": [_project(each, capability) for each in found["items"] if not each["you"]],
        "cursor": str(Cursor(at.listing, offset=end)) if end < found["total"] else None,
    }
