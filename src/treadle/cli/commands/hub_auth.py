"""`treadle hub token`, `login` and `logout`."""

import os
import sys
from typing import Any

import click

from treadle.cli import terminal
from treadle.cli.shared import TEXT, Group, call, command, paging_options, show, stdin_is_terminal
from treadle.cli.terminal import format_utc, print_line
from treadle.errors import BadInput
from treadle.operations.admin import hub_login, hub_tokens
from treadle.operations.core import responses
from treadle.remote.tokens import format_lifetime


@click.group(cls=Group)
def token() -> None:
    """Create, list and revoke the tokens that hubs accept."""


def _format_projects(record: hub_tokens.TokenResponse) -> str:
    return ", ".join(record["projects"] or ["all projects"])


def _format_expiry(record: hub_tokens.TokenResponse) -> str:
    if record["revoked"]:
        return f"revoked {record['revoked'][:10]}"
    if record["expired"]:
        reason = "" if record["expired"] == record["expires"] else ", for lack of use"
        return f"expired {format_utc(record['expired'])}{reason}"
    conditions = [format_utc(record["expires"])] if record["expires"] else []
    if idle := record["max_idle_seconds"]:
        conditions.append(f"after {format_lifetime(idle * 1000)} unused")
    return f"expires {' or '.join(conditions)}" if conditions else "never expires"


@token.command()
@click.argument("name")
@click.option(
    "--role", type=click.Choice(["agent", "operator"]), help="What it may do.  [default: agent]"
)
@click.option("--for", "projects", multiple=True, metavar="ID", help="A project. Repeatable.")
@click.option("--all-projects", is_flag=True, help="For all projects, present and future.")
@click.option("--owner", metavar="PERSON", help="The token's owner.  [default: NAME]")
@click.option("--expires", metavar="TIME", help="How long it lasts, such as 30d.  [default: never]")
@click.option(
    "--max-idle", metavar="TIME", help="Expire after this long unused, or `never`.  [default: 90d]"
)
def create(**arguments: object) -> None:
    """Create a token for this project. It is printed once, alone on standard output.

    \b
    treadle hub token create ana
    treadle hub token create contractor --expires 30d
    treadle hub token create ana-operator --owner ana --role operator
    """

    def view(created: hub_tokens.NewToken) -> None:
        subject = f"The {created['role']} token {created['name']}, for {_format_projects(created)}"
        print_line(f"{subject}, {_format_expiry(created)}. Keep it now:", stream=sys.stderr)
        print_line(created["token"])
        terminal.warn(created["warning"], sys.stderr)

    show(call(hub_tokens.token_create, **arguments), view)


@token.command("list")
@click.option("--all", is_flag=True, help="Include revoked and replaced tokens.")
@paging_options
def list_tokens(**arguments: Any) -> None:
    """List the tokens, without their secrets."""

    def view(page: responses.Page[hub_tokens.TokenResponse]) -> None:
        width = max((len(record["name"]) for record in page["items"]), default=0)
        for record in page["items"]:
            details = f"  {record['role']:8}  {record['owner']}, for {_format_projects(record)}  "
            print_line(
                (record["name"].ljust(width), "bold"), details, (record["created"][:10], "dim")
            )
            last_used = record["last_used"]
            used = f"last used {last_used[:10]}" if last_used else "no use recorded"
            style = "yellow" if record["expired"] else "dim"
            print_line(" " * (width + 2), (f"{used}; {_format_expiry(record)}", style))
        if not page["total"]:
            print_line("There are no tokens. Make one with `treadle hub token create NAME`.")
        terminal.print_paging_hint(page, arguments["offset"])

    show(call(hub_tokens.token_list, **arguments), view)


@token.command()
@click.argument("name")
def revoke(name: str) -> None:
    """Revoke a token immediately, on every hub.

    \b
    treadle hub token revoke ana
    """
    show(
        call(hub_tokens.token_revoke, name=name),
        lambda record: print_line(f"Revoked {record['name']}."),
    )


def read_token(option_value: str | None) -> str:
    """Return the token from the option, TREADLE_TOKEN, a prompt or standard input."""
    if secret := option_value or os.environ.get("TREADLE_TOKEN"):
        return secret
    if stdin_is_terminal():
        return str(click.prompt("Token", hide_input=True, err=True))
    if sys.stdin and (piped := sys.stdin.readline(1_000).strip()):
        return piped
    hint = "Give it on standard input, in TREADLE_TOKEN or with --token."
    raise BadInput("token_required", "Logging in takes a token from the hub's operator.", hint)


@command
@click.argument("url")
@click.option("--token", type=TEXT, help="Defaults to TREADLE_TOKEN, or else a prompt.")
def login(url: str, token: str | None) -> None:
    """Connect this clone to its project on a team's hub.

    \b
    treadle hub login https://treadle.example.com
    """

    def view(result: hub_login.LoginResult) -> None:
        project = result["project"], "bold"
        print_line(
            "This clone now uses ", project, f" at {result['url']}. You are {result['handle']}."
        )
        terminal.warn(result["warning"], sys.stderr)

    show(call(hub_login.hub_login, url=url, token=read_token(token)), view)


@command
def logout() -> None:
    """Disconnect this clone from its hub, and forget the token."""
    show(
        call(hub_login.hub_logout),
        lambda result: print_line(f"This clone no longer uses {result['url']}."),
    )
