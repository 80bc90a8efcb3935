"""Terminal output for mail. Bodies are indented, so that none can imitate a heading."""

from collections.abc import Mapping
from typing import Any

from treadle.cli import terminal
from treadle.cli.terminal import format_age, print_block, print_line
from treadle.operations.core import responses
from treadle.operations.mail import messaging
from treadle.operations.mail.mail_responses import MailRequestResponse, MessageResponse
from treadle.util.text import abbreviate_list

_MAX_PREVIEW_LINES = 12


def print_sent(message: messaging.SentMessage) -> None:
    to = message["to"]
    if to.startswith("project:") and message["recipients"]:
        to += f" ({abbreviate_list([r['handle'] for r in message['recipients']], 5)})"
    print_line(
        "Sent the request " if message["request"] else "Sent ", (message["id"], "cyan"), f" to {to}"
    )
    terminal.warn(message["warning"])


def _format_request_state(request: MailRequestResponse) -> str:
    if request["state"] == "open":
        return f"open until {terminal.format_utc(request['deadline'])}"
    acceptance = f": {request['task']}, by {request['accepted_by']}" if request["task"] else ""
    return request["state"] + acceptance


def _print_message(message: MessageResponse, *, full_body: bool, with_delivery: bool) -> None:
    print_line(
        (message["id"], "cyan"),
        (f"  {message['from']}", "bold"),
        f" of {message['project']} to {message['to']}",
        (f"  {format_age(message['at'])} ago", "dim"),
        ("  unread" if message["unread"] else "", "yellow"),
    )
    if message["subject"]:
        print_block(("Re: " if message["reply_to"] else "") + message["subject"], 2, "bold")
    if message["request"]:
        print_block(f"Request, {_format_request_state(message['request'])}", 2, "green")
    lines = terminal.wrap(message["body"], terminal.width() - 4)
    for line in lines if full_body else lines[:_MAX_PREVIEW_LINES]:
        print_line("    ", line)
    if message["redacted"]:
        print_block("(redacted)", 4, "dim")
    if not full_body and len(lines) > _MAX_PREVIEW_LINES:
        print_block(f"The rest: `treadle mail show {message['id']}`", 2, "dim")
    if with_delivery:
        deliveries = [f"{each['handle']}: {each['delivery']}" for each in message["recipients"]]
        print_block(abbreviate_list(deliveries, 20) or "stored; no agent has it yet", 2, "dim")


def print_list(page: responses.Page[MessageResponse], arguments: Mapping[str, Any]) -> None:
    """Print a page of messages. `arguments` are those given to `mail inbox`."""
    for number, message in enumerate(page["items"]):
        if number:
            print_line()
        _print_message(message, full_body=False, with_delivery=arguments["sent"])
    if page["total"] == 0:
        print_line("No mail." if arguments["all"] or arguments["sent"] else "No unread mail.")
    elif not page["items"]:
        print_line(f"{page['total']:,} in all, and none on this page.")
    elif any(message["unread"] for message in page["items"]):
        print_line()
        print_line(("Mark mail as read: `treadle mail ack ID...`", "dim"))
    terminal.print_paging_hint(page, arguments["offset"])


def print_thread(message: messaging.MessageDetail) -> None:
    """Print a message's thread, oldest first, with that message's delivery status."""
    others = message["conversation"]
    if omitted := others["total"] - len(others["items"]):
        print_line((f"{omitted:,} earlier: `treadle mail inbox --thread {message['id']}`", "dim"))
    for number, item in enumerate(sorted([*others["items"], message], key=lambda m: m["at"])):
        if number:
            print_line()
        _print_message(item, full_body=True, with_delivery=item is message)
