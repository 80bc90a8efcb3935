"""How mail looks in a terminal. Bodies are indented, so none can pass for a heading."""

from collections.abc import Mapping
from typing import Any

from treadle.cli import screen
from treadle.cli.screen import ago, block, line
from treadle.operations import mail, shapes
from treadle.operations.mail_shapes import Message, Request
from treadle.text import some

_LINES_LISTED = 12


def sent(message: mail.Sent) -> None:
    to = message["to"]
    if to.startswith("project:") and message["recipients"]:
        to += f" ({some([each['handle'] for each in message['recipients']], 5)})"
    line(
        "Sent the request " if message["request"] else "Sent ", (message["id"], "cyan"), f" to {to}"
    )
    screen.warn(message["warning"])


def _state(request: Request) -> str:
    if request["state"] == "open":
        return f"open until {screen.when(request['deadline'])} UTC"
    taken = f": {request['task']}, by {request['accepted_by']}" if request["task"] else ""
    return request["state"] + taken


def _message(message: Message, *, whole: bool, with_delivery: bool) -> None:
    line(
        (message["id"], "cyan"),
        (f"  {message['from']}", "bold"),
        f" of {message['project']} to {message['to']}",
        (f"  {ago(message['at'])} ago", "dim"),
        ("  unread" if message["unread"] else "", "yellow"),
    )
    if message["subject"]:
        block(("Re: " if message["reply_to"] else "") + message["subject"], 2, "bold")
    if message["request"]:
        block(f"Request, {_state(message['request'])}", 2, "green")
    lines = screen.wrapped(message["body"], screen.width() - 4)
    for each in lines if whole else lines[:_LINES_LISTED]:
        line("    ", each)
    if message["redacted"]:
        block("(redacted)", 4, "dim")
    if not whole and len(lines) > _LINES_LISTED:
        block(f"The rest: `treadle mail show {message['id']}`", 2, "dim")
    if with_delivery:
        steps = [f"{each['handle']}: {each['delivery']}" for each in message["recipients"]]
        block(some(steps, 20) or "stored; no agent has it yet", 2, "dim")


def listing(page: shapes.Page[Message], asked: Mapping[str, Any]) -> None:
    for number, message in enumerate(page["items"]):
        if number:
            line()
        _message(message, whole=False, with_delivery=asked["sent"])
    if page["total"] == 0:
        line("No mail." if asked["all"] or asked["sent"] else "No unread mail.")
    elif not page["items"]:
        line(f"{page['total']:,} in all, and none on this page.")
    elif any(message["unread"] for message in page["items"]):
        line()
        line(("Mark what you have dealt with: `treadle mail ack ID...`", "dim"))
    screen.rest_of(page, asked["offset"])


def conversation(message: mail.MessageDetail) -> None:
    others = message["conversation"]
    if left_out := others["total"] - len(others["items"]):
        line((f"{left_out:,} earlier: `treadle mail inbox --thread {message['id']}`", "dim"))
    for number, each in enumerate(sorted([*others["items"], message], key=lambda m: m["at"])):
        if number:
            line()
        _message(each, whole=True, with_delivery=each is message)
