"""`treadle notice` and its subcommands."""

from typing import Any

import click

from treadle.cli import terminal
from treadle.cli.shared import TEXT, Group, call, paging_options, show
from treadle.cli.terminal import format_age, print_block, print_line
from treadle.operations.core import responses
from treadle.operations.mail import notices


@click.group(cls=Group)
def notice() -> None:
    """Post short updates for every agent in the project."""


def _format_expiry(posted: notices.NoticeResponse) -> str:
    return f"until {terminal.format_utc(posted['expires'])}"


@notice.command()
@click.argument("text", type=TEXT)
@click.option("--ttl", metavar="DURATION", help="Time until it expires.  [default: 8h]")
def post(**arguments: Any) -> None:
    """Post a notice. Each session sees it once, at its next prompt.

    \b
    treadle notice post "User.name is now User.display_name" --ttl 2d
    """
    show(
        call(notices.notice_post, **arguments),
        lambda posted: print_line(
            "Posted ", (posted["id"], "cyan"), (f" ({_format_expiry(posted)})", "dim")
        ),
    )


@notice.command("list")
@paging_options
def list_notices(**arguments: Any) -> None:
    """List unexpired notices, newest first."""

    def view(page: responses.Page[notices.NoticeResponse]) -> None:
        for posted in page["items"]:
            when = f"  {format_age(posted['at'])} ago, {_format_expiry(posted)}"
            print_line((posted["id"], "cyan"), (f"  {posted['by']}", "bold"), (when, "dim"))
            print_block(posted["text"], 4)
        if not page["total"]:
            print_line("No notices.")
        terminal.print_paging_hint(page, arguments["offset"])

    show(call(notices.notice_list, **arguments), view)
