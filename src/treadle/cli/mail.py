"""`treadle mail ...`"""

from typing import Any

import click

from treadle.cli import mail_views, screen
from treadle.cli.screen import line
from treadle.cli.shared import TEXT, Group, call, options, paged, show
from treadle.operations import mail as operations
from treadle.operations import shapes
from treadle.text import plural, some


@click.group(cls=Group)
def mail() -> None:
    """Write to agents and projects, and read what they wrote."""


@mail.command()
@click.argument("text", type=TEXT)
@click.option("--to", required=True, metavar="ADDRESS", help="@HANDLE or project:ID.")
@click.option("--subject", type=TEXT, help="One line.")
@click.option("--request", is_flag=True, help="Ask one agent there to take it on as a task.")
@click.option("--deadline", metavar="DURATION", help="To accept the request by.  [default: 7d]")
def send(**arguments: Any) -> None:
    """Send a message, or a request.

    \b
    treadle mail send "The schema is frozen until 5" --to @claude-1
    treadle mail send "Expose refunds" --to project:billing --request --deadline 2d
    """
    show(call(operations.mail_send, **arguments), mail_views.sent)


@mail.command()
@click.argument("message", metavar="ID")
@click.argument("text", type=TEXT)
def reply(**arguments: Any) -> None:
    """Reply to a message's sender, in its thread.

    \b
    treadle mail reply m-4k7x2p9d "Done, on the branch refunds"
    """
    show(call(operations.mail_reply, **arguments), mail_views.sent)


@mail.command()
@click.option("--all", is_flag=True, help="Acknowledged mail too.")
@click.option("--sent", is_flag=True, help="Your own mail, and how far each got.")
@click.option("--thread", metavar="ID", help="The thread that this message is in.")
@paged
def inbox(**arguments: Any) -> None:
    """List unread mail, newest first, at most 100 a page. It stays unread."""
    page = call(operations.mail_inbox, **arguments)
    show(page, lambda _: mail_views.listing(page, arguments))


@mail.command("show")
@click.argument("message", metavar="ID")
def show_message(message: str) -> None:
    """Show a message in its thread, and how far it got.

    \b
    treadle mail show m-4k7x2p9d
    """
    show(call(operations.mail_show, message=message), mail_views.conversation)


@mail.command()
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
def ack(ids: tuple[str, ...]) -> None:
    """Mark mail as read, for you alone.

    \b
    treadle mail ack m-4k7x2p9d m-8w3n5r6c
    """

    def view(result: operations.Acknowledged) -> None:
        count = plural(len(result["acknowledged"]), "message")
        line(f"Acknowledged {count}", (f" ({result['unread']:,} unread)", "dim"))

    show(call(operations.mail_ack, ids=ids), view)


@mail.command()
@click.argument("message", metavar="ID")
def accept(message: str) -> None:
    """Take on a request, which files a task. Only one agent can.

    \b
    treadle mail accept m-4k7x2p9d
    """

    def view(result: operations.Accepted) -> None:
        task = result["task"]
        line(f"Accepted {result['id']} as ", (task["id"], "cyan"), " ", task["title"])
        line((f"Start with `treadle claim {task['id']}`. Closing it tells the sender.", "dim"))

    show(call(operations.mail_accept, message=message), view)


@mail.command()
@click.argument("message", metavar="ID")
def cancel(message: str) -> None:
    """Withdraw a request that you sent.

    \b
    treadle mail cancel m-4k7x2p9d
    """
    show(call(operations.mail_cancel, message=message), lambda m: line(f"Cancelled {m['id']}"))


@mail.command()
@click.argument("message", metavar="ID")
def redact(message: str) -> None:
    """Remove a message's words for good. For the operator.

    To remove one value from wherever it is, use `treadle redact`.

    \b
    treadle mail redact m-4k7x2p9d
    """
    show(
        call(operations.mail_redact, message=message),
        lambda m: line(f"Redacted {m['id']}. Backups, and agents that read it, still have it."),
    )


@mail.command()
@paged
def directory(**arguments: Any) -> None:
    """List the projects that mail can go to."""

    def view(page: shapes.Page[operations.Correspondent]) -> None:
        room = max((len(project["address"]) for project in page["items"]), default=0)
        for project in page["items"]:
            agents = some(project["agents"], 6) or "no agent at work"
            here = " (this one)" if project["you"] else ""
            line((project["address"].ljust(room + 2), "cyan"), agents, (here, "dim"))
        screen.rest_of(page, arguments["offset"])

    show(call(operations.mail_directory, **arguments), view)


@mail.command()
@click.option(
    "--interval",
    type=click.FloatRange(0.05, 900),
    default=1,
    metavar="SECONDS",
    help="Between looks.  [default: 1]",
)
def watch(interval: float) -> None:
    """Print a line each time unread mail rises.

    It ends with its piped input, its parent or a signal.
    """
    from treadle.cli import mail_watch

    mail_watch.run(options(), interval)
