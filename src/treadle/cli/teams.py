"""`treadle hub token`, `login` and `logout`."""

import os
import sys
from typing import Any

import click

from treadle.cli import screen
from treadle.cli.screen import line
from treadle.cli.shared import TEXT, Group, call, command, is_at_terminal, paged, show
from treadle.errors import BadInput
from treadle.operations import joining, shapes, teams
from treadle.remote.tokens import span


@click.group(cls=Group)
def token() -> None:
    """Make, list and revoke the tokens that hubs accept."""


def _scope(found: teams.Token) -> str:
    return ", ".join(found["projects"] or ["all projects"])


def _minute(at: str) -> str:
    return f"{at[:10]} {at[11:16]} UTC"


def _lifetime(found: teams.Token) -> str:
    if found["revoked"]:
        return f"revoked {found['revoked'][:10]}"
    if found["expired"]:
        why = "" if found["expired"] == found["expires"] else ", for lack of use"
        return f"expired {_minute(found['expired'])}{why}"
    ends = [_minute(found["expires"])] if found["expires"] else []
    if idle := found["max_idle_seconds"]:
        ends.append(f"after {span(idle * 1000)} unused")
    return f"expires {' or '.join(ends)}" if ends else "never expires"


@token.command()
@click.argument("name")
@click.option("--role", type=click.Choice(["agent", "operator"]), help="[default: agent]")
@click.option("--for", "projects", multiple=True, metavar="ID", help="A project; may be repeated.")
@click.option("--all-projects", is_flag=True, help="For all projects, present and future.")
@click.option("--owner", metavar="PERSON", help="Whose it is.  [default: NAME]")
@click.option("--expires", metavar="TIME", help="How long it lasts, such as 30d.  [default: never]")
@click.option(
    "--max-idle", metavar="TIME", help="It expires after so long unused; or never.  [default: 90d]"
)
def create(**arguments: object) -> None:
    """Make a token for this project. It is shown once, alone on standard output.

    \b
    treadle hub token create ana
    treadle hub token create contractor --expires 30d
    treadle hub token create ana-operator --owner ana --role operator
    """

    def view(made: teams.NewToken) -> None:
        words = f"The {made['role']} token {made['name']}, for {_scope(made)}"
        line(f"{words}, {_lifetime(made)}. Keep it now:", stream=sys.stderr)
        line(made["token"])
        screen.warn(made["warning"], sys.stderr)

    show(call(teams.token_create, **arguments), view)


@token.command("list")
@click.option("--all", is_flag=True, help="Revoked and replaced ones too.")
@paged
def list_tokens(**arguments: Any) -> None:
    """List the tokens, without their secrets."""

    def view(page: shapes.Page[teams.Token]) -> None:
        width = max((len(found["name"]) for found in page["items"]), default=0)
        for found in page["items"]:
            facts = f"  {found['role']:8}  {found['owner']}, for {_scope(found)}  "
            line((found["name"].ljust(width), "bold"), facts, (found["created"][:10], "dim"))
            used = (
                f"last used {found['last_used'][:10]}" if found["last_used"] else "no use recorded"
            )
            tone = "yellow" if found["expired"] else "dim"
            line(" " * (width + 2), (f"{used}; {_lifetime(found)}", tone))
        if not page["total"]:
            line("There are no tokens. Make one with `treadle hub token create NAME`.")
        screen.rest_of(page, arguments["offset"])

    show(call(teams.token_list, **arguments), view)


@token.command()
@click.argument("name")
def revoke(name: str) -> None:
    """End a token at once, on every hub.

    \b
    treadle hub token revoke ana
    """
    show(call(teams.token_revoke, name=name), lambda found: line(f"Revoked {found['name']}."))


def given_token(typed: str | None) -> str:
    """From the option, else the environment, else whoever or whatever is at standard input."""
    if found := typed or os.environ.get("TREADLE_TOKEN"):
        return found
    if is_at_terminal():
        return str(click.prompt("Token", hide_input=True, err=True))
    if sys.stdin and (piped := sys.stdin.readline(1_000).strip()):
        return piped
    hint = "Give it on standard input, in TREADLE_TOKEN or with --token."
    raise BadInput("token_required", "Logging in takes a token from the hub's operator.", hint)


@command
@click.argument("url")
@click.option("--token", type=TEXT, help="By default TREADLE_TOKEN, or else it is asked for.")
def login(url: str, token: str | None) -> None:
    """Tie this clone to its project on a team's hub.

    \b
    treadle hub login https://treadle.example.com
    """

    def view(done: joining.Login) -> None:
        project = done["project"], "bold"
        line("This clone now uses ", project, f" at {done['url']}. You are {done['handle']}.")
        screen.warn(done["warning"], sys.stderr)

    show(call(joining.hub_login, url=url, token=given_token(token)), view)


@command
def logout() -> None:
    """Untie this clone from its hub, and forget the token."""
    show(call(joining.hub_logout), lambda was: line(f"This clone no longer uses {was['url']}."))
