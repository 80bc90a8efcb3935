"""`treadle notice ...`"""

from typing import Any

import click

from treadle.cli import screen
from treadle.cli.screen import ago, block, line
from treadle.cli.shared import TEXT, Group, call, paged, show
from treadle.operations import notices, shapes


@click.group(cls=Group)
def notice() -> None:
    """Post short updates for every agent in the project."""


def _until(posted: notices.Notice) -> str:
    return f"until {screen.when(posted['expires'])} UTC"


@notice.command()
@click.argument("text", type=TEXT)
@click.option("--ttl", metavar="DURATION", help="How long it matters.  [default: 8h]")
def post(**arguments: Any) -> None:
    """Post a notice. Each session sees it once, at its next prompt.

    \b
    treadle notice post "User.name is now User.display_name" --ttl 2d
    """
    show(
        call(notices.notice_post, **arguments),
        lambda posted: line("Posted ", (posted["id"], "cyan"), (f" ({_until(posted)})", "dim")),
    )


@notice.command("list")
@paged
def list_notices(**arguments: Any) -> None:
    """List live notices, newest first."""

    def view(page: shapes.Page[notices.Notice]) -> None:
        for each in page["items"]:
            when = f"  {ago(each['at'])} ago, {_until(each)}"
            line((each["id"], "cyan"), (f"  {each['by']}", "bold"), (when, "dim"))
            block(each["text"], 4)
        if not page["total"]:
            line("No notices.")
        screen.rest_of(page, arguments["offset"])

    show(call(notices.notice_list, **arguments), view)
