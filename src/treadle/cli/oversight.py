"""`treadle ask` and `effect`, and the commands with which the operator answers."""

from typing import Any, get_args

import click

from treadle.cli import screen
from treadle.cli.screen import ago, block, line
from treadle.cli.shared import TEXT, Group, call, command, paged, show
from treadle.operations import oversight, shapes
from treadle.operations.petition_shapes import Petition
from treadle.text import some


@command
@click.argument("text", type=TEXT)
@click.option("--option", "options", multiple=True, metavar="TEXT", help="A choice. Repeatable.")
@click.option("--blocks", multiple=True, metavar="TASK", help="Waits for the answer. Repeatable.")
def ask(**arguments: Any) -> None:
    """Ask the operator a question. The answer comes as mail.

    \b
    treadle ask "Which queue?" --option Redis --option SQS --blocks T-0007
    """

    def view(asked: Petition) -> None:
        blocks = f", which blocks {some(asked['blocks'])}" if asked["blocks"] else ""
        line("Asked ", (asked["id"], "cyan"), f"{blocks}. The answer will come as mail.")

    show(call(oversight.ask, **arguments), view)


@click.group(cls=Group)
def effect() -> None:
    """Ask leave to spend, delete or publish."""


@effect.command()
@click.argument("effect", type=click.Choice(get_args(oversight.Effect)))
@click.argument("target", type=TEXT)
@click.option("--why", type=TEXT, help="What the operator needs to know.")
def request(**arguments: Any) -> None:
    """Exit 3 until the operator approves; then exit 0, once.

    \b
    treadle effect request publish "shop 1.4.0 to npm" && npm publish
    """
    show(
        call(oversight.effect_request, **arguments),
        lambda e: line(("Allowed, this once: ", "green"), f"{e['kind']} {e['target']} ({e['id']})"),
    )


def _need(need: oversight.Need) -> None:
    by = f" from {need['by']}" if need["by"] else ""
    line(
        (need["id"], "cyan"), (f"  {need['kind']}", "bold"), by, (f"  {ago(need['at'])} ago", "dim")
    )
    block(need["text"], 4)
    for number, option in enumerate(need["options"], 1):
        block(f"{number}. {option}", 6)
    blocks = f"Blocks {some(need['blocks'])}. " if need["blocks"] else ""
    block(f"{blocks}Next: `{need['next']}`", 2, "dim")


@command
@paged
def waiting(**arguments: Any) -> None:
    """List all that needs a person. For the operator."""

    def view(page: oversight.Needs) -> None:
        for need in page["items"]:
            _need(need)
        if not page["total"]:
            line("Nothing waits for you here.")
        screen.rest_of(page, arguments["offset"])
        for project, count in page["elsewhere"].items():
            line((f"{count:,} in {project}: `treadle waiting --project {project}`", "yellow"))

    show(call(oversight.waiting, **arguments), view)


def _decided(found: Petition) -> None:
    what = found["answer"] or (found["target"] and f"{found['kind']} {found['target']}") or ""
    until = f" (once, until {found['expires'][11:16]} UTC)" if found["expires"] else ""
    line(f"{found['state'].capitalize()} ", (found["id"], "cyan"), (until, "dim"))
    if what:
        block(what, 4)


@command
@click.argument("id")
@click.argument("text", type=TEXT, required=False)
@click.option("--option", type=int, metavar="N", help="Choose this option, instead of TEXT.")
@click.option("--verbatim", is_flag=True, help="Never take TEXT for an option's number.")
def answer(**arguments: Any) -> None:
    """Answer a question, in words or by an option's number.

    \b
    treadle answer Q-0001 --option 2
    treadle answer Q-0001 "Neither: keep the old queue"
    """
    show(call(oversight.answer, **arguments), _decided)


@command
@click.argument("id")
@click.option("--ttl", metavar="DURATION", help="How long the grant lasts.  [default: 1h]")
def approve(**arguments: Any) -> None:
    """Grant an effect request: once, for that exact target.

    \b
    treadle approve E-0003 --ttl 15m
    """
    show(call(oversight.approve, **arguments), _decided)


@command
@click.argument("id")
@click.option("--reason", type=TEXT, help="Goes to the agent.")
def deny(**arguments: Any) -> None:
    """Refuse an effect request, or dismiss a question.

    \b
    treadle deny E-0003 --reason "Not before the audit"
    """
    show(call(oversight.deny, **arguments), _decided)


def _host(record: oversight.Access) -> None:
    since = f"  {ago(record['since'])} ago" if record["since"] else ""
    line((record["host"], "bold"), f"  {record['state'] or 'cleared'}", (since, "dim"))
    screen.warn(record["warning"])


def _hosts(**arguments: Any) -> None:
    def view(page: shapes.Page[oversight.Access]) -> None:
        for record in page["items"]:
            _host(record)
        if not page["total"]:
            line("No host has asked, and none was allowed or denied.")
        screen.rest_of(page, arguments.get("offset"))

    show(call(oversight.access_list, **arguments), view)


@click.group(cls=Group, invoke_without_command=True)
@click.pass_context
def access(context: click.Context) -> None:
    """Decide which hosts may work in the project. For the operator."""
    if context.invoked_subcommand is None:
        _hosts()


@access.command("list")
@paged
def list_hosts(**arguments: Any) -> None:
    """List the hosts that are allowed, denied or waiting."""
    _hosts(**arguments)


def _decision(name: str, text: str) -> None:
    @access.command(name, help=f"{text}\n\n\b\ntreadle access {name} codex")
    @click.argument("host")
    def decide(host: str) -> None:
        show(call(oversight.access_set, host=host, decision=name), _host)


_decision("allow", "Let a host's sessions in.")
_decision("deny", "Keep a host's sessions out, until this is cleared.")
_decision("clear", "Forget the decision about a host.")
