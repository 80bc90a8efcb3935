"""`treadle mail` and its subcommands."""

from typing import Any

import click

from treadle.cli import terminal
from treadle.cli.shared import TEXT, Group, call, global_options, paging_options, show
from treadle.cli.terminal import print_line
from treadle.cli.views import mail_views
from treadle.operations.core import responses
from treadle.operations.mail import messaging
from treadle.util.text import abbreviate_list, plural


@click.group(cls=Group)
def mail() -> None:
    """Send and read messages between agents and projects."""


@mail.command()
@click.argument("text", type=TEXT)
@click.option("--to", required=True, metavar="ADDRESS", help="@HANDLE or project:ID.")
@click.option("--subject", type=TEXT, help="A one-line subject.")
@click.option("--request", is_flag=True, help="Ask one recipient to accept it as a task.")
@click.option("--deadline", metavar="DURATION", help="Time to accept the request.  [default: 7d]")
def send(**arguments: Any) -> None:
    """Send a message, or a request.

    \b
    treadle mail send "The schema is frozen until 5" --to @claude-1
    treadle mail send "Expose refunds" --to project:billing --request --deadline 2d
    """
    show(call(messaging.mail_send, **arguments), mail_views.print_sent)


@mail.command()
@click.argument("message", metavar="ID")
@click.argument("text", type=TEXT)
def reply(**arguments: Any) -> None:
    """Reply to a message's sender, in its thread.

    \b
    treadle mail reply m-4k7x2p9d "Done, on the branch refunds"
    """
    show(call(messaging.mail_reply, **arguments), mail_views.print_sent)


@mail.command()
@click.option("--all", is_flag=True, help="Include acknowledged mail.")
@click.option("--sent", is_flag=True, help="List mail you sent, with its delivery status.")
@click.option("--thread", metavar="ID", help="List the thread that contains this message.")
@paging_options
def inbox(**arguments: Any) -> None:
    """List unread mail, newest first, at most 100 a page. Does not mark it read."""
    page = call(messaging.mail_inbox, **arguments)
    show(page, lambda _: mail_views.print_list(page, arguments))


@mail.command("show")
@click.argument("message", metavar="ID")
def show_message(message: str) -> None:
    """Show a message with its thread and delivery status.

    \b
    treadle mail show m-4k7x2p9d
    """
    show(call(messaging.mail_show, message=message), mail_views.print_thread)


@mail.command()
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
def ack(ids: tuple[str, ...]) -> None:
    """Mark mail as read. Other recipients are not affected.

    \b
    treadle mail ack m-4k7x2p9d m-8w3n5r6c
    """

    def view(result: messaging.AckResult) -> None:
        count = plural(len(result["acknowledged"]), "message")
        print_line(f"Acknowledged {count}", (f" ({result['unread']:,} unread)", "dim"))

    show(call(messaging.mail_ack, ids=ids), view)


@mail.command()
@click.argument("message", metavar="ID")
def accept(message: str) -> None:
    """Accept a request, which creates a task. Only one agent can accept it.

    \b
    treadle mail accept m-4k7x2p9d
    """

    def view(result: messaging.AcceptedRequest) -> None:
        task = result["task"]
        print_line(f"Accepted {result['id']} as ", (task["id"], "cyan"), " ", task["title"])
        print_line(
            (f"Start with `treadle claim {task['id']}`. Closing it notifies the sender.", "dim")
        )

    show(call(messaging.mail_accept, message=message), view)


@mail.command()
@click.argument("message", metavar="ID")
def cancel(message: str) -> None:
    """Withdraw a request that you sent.

    \b
    treadle mail cancel m-4k7x2p9d
    """
    show(call(messaging.mail_cancel, message=message), lambda m: print_line(f"Cancelled {m['id']}"))


@mail.command()
@click.argument("message", metavar="ID")
def redact(message: str) -> None:
    """Permanently erase a message's text. Operator only.

    To erase one value from all stored text, use `treadle redact`.

    \b
    treadle mail redact m-4k7x2p9d
    """
    show(
        call(messaging.mail_redact, message=message),
        lambda m: print_line(
            f"Redacted {m['id']}. Backups, and agents that read it, still have it."
        ),
    )


@mail.command()
@paging_options
def directory(**arguments: Any) -> None:
    """List the projects that you can send mail to."""

    def view(page: responses.Page[messaging.DirectoryEntry]) -> None:
        address_width = max((len(project["address"]) for project in page["items"]), default=0)
        for project in page["items"]:
            agents = abbreviate_list(project["agents"], 6) or "no agent at work"
            here = " (this one)" if project["you"] else ""
            print_line((project["address"].ljust(address_width + 2), "cyan"), agents, (here, "dim"))
        terminal.print_paging_hint(page, arguments["offset"])

    show(call(messaging.mail_directory, **arguments), view)


@mail.command()
@click.option(
    "--interval",
    type=click.FloatRange(0.05, 900),
    default=1,
    metavar="SECONDS",
    help="Time between checks.  [default: 1]",
)
def watch(interval: float) -> None:
    """Print a line whenever the unread count rises.

    Exits when its piped input closes, when its parent exits, or on a signal.
    """
    from treadle.cli.commands import mail_watch

    mail_watch.run(global_options(), interval)
