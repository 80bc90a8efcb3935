"""`treadle ask` and `effect`, and the operator's commands for questions, effects and access.

`waiting`, `answer`, `approve` and `deny` respond to agents; `access` allows or denies hosts.
"""

from typing import Any, get_args

import click

from treadle.cli import terminal
from treadle.cli.shared import TEXT, Group, call, command, paging_options, show
from treadle.cli.terminal import format_age, print_block, print_line
from treadle.operations.approvals import operator_decisions
from treadle.operations.approvals.request_responses import OperatorRequestResponse
from treadle.operations.core import responses
from treadle.util.text import abbreviate_list


@command
@click.argument("text", type=TEXT, required=False)
@click.option(
    "--option", "options", multiple=True, metavar="TEXT", help="A possible answer. Repeatable."
)
@click.option("--blocks", multiple=True, metavar="TASK", help="A task it blocks. Repeatable.")
@click.option("--withdraw", metavar="ID", help="Withdraw this question of yours. TEXT says why.")
def ask(**arguments: Any) -> None:
    """Ask the operator a question. The answer comes as mail.

    \b
    treadle ask "Which queue?" --option Redis --option SQS --blocks T-0007
    treadle ask --withdraw Q-0003 "The README has the answer"
    """
    if arguments["text"] is None and arguments["withdraw"]:
        arguments["text"] = "No longer needed."

    def view(question: OperatorRequestResponse) -> None:
        if question["state"] == "withdrawn":
            _print_decision(question)
            return
        tasks = question["blocks"]
        blocks = f", which blocks {abbreviate_list(tasks)}" if tasks else ""
        print_line("Asked ", (question["id"], "cyan"), f"{blocks}. The answer will come as mail.")

    show(call(operator_decisions.ask, **arguments), view)


@click.group(cls=Group)
def effect() -> None:
    """Request approval to spend, delete or publish."""


@effect.command()
@click.argument("effect", type=click.Choice(get_args(operator_decisions.Effect)))
@click.argument("target", type=TEXT)
@click.option("--why", type=TEXT, help="What the operator needs to know.")
def request(**arguments: Any) -> None:
    """Request approval. Exits 3 until the operator approves, then 0 once.

    \b
    treadle effect request publish "shop 1.4.0 to npm" && npm publish
    """
    show(
        call(operator_decisions.effect_request, **arguments),
        lambda grant: print_line(
            ("Allowed, this once: ", "green"), f"{grant['kind']} {grant['target']} ({grant['id']})"
        ),
    )


def _print_waiting_item(item: operator_decisions.WaitingItemResponse) -> None:
    by = f" from {item['by']}" if item["by"] else ""
    print_line(
        (item["id"], "cyan"),
        (f"  {item['kind']}", "bold"),
        by,
        (f"  {format_age(item['at'])} ago", "dim"),
    )
    print_block(item["text"], 4)
    if item["edits"]:
        print_block(item["edits"], 6, "dim")
    for number, option in enumerate(item["options"], 1):
        print_block(f"{number}. {option}", 6)
    blocks = f"Blocks {abbreviate_list(item['blocks'])}. " if item["blocks"] else ""
    print_block(f"{blocks}Next: `{item['next']}`", 2, "dim")


@command
@paging_options
def waiting(**arguments: Any) -> None:
    """List everything that is waiting for a person. Operator only."""

    def view(page: operator_decisions.WaitingResult) -> None:
        for item in page["items"]:
            _print_waiting_item(item)
        if not page["total"]:
            print_line("Nothing waits for you here.")
        terminal.print_paging_hint(page, arguments["offset"])
        for project, count in page["elsewhere"].items():
            print_line((f"{count:,} in {project}: `treadle waiting --project {project}`", "yellow"))

    show(call(operator_decisions.waiting, **arguments), view)


def _print_decision(decided: OperatorRequestResponse) -> None:
    detail = decided["answer"] or (decided["target"] and f"{decided['kind']} {decided['target']}")
    until = f" (once, until {decided['expires'][11:16]} UTC)" if decided["expires"] else ""
    print_line(f"{decided['state'].capitalize()} ", (decided["id"], "cyan"), (until, "dim"))
    if detail:
        print_block(detail, 4)
    if runs := decided["resumed"]:
        follow = f": `treadle run logs {runs[0]} --follow`"
        how = " once you run `treadle work`" if decided["needs_worker"] else follow
        print_line(f"{abbreviate_list(runs)} will go on{how}.")


@command
@click.argument("id")
@click.argument("text", type=TEXT, required=False)
@click.option("--option", type=int, metavar="N", help="Choose this option, instead of TEXT.")
@click.option("--verbatim", is_flag=True, help="Never read TEXT as an option's number.")
def answer(**arguments: Any) -> None:
    """Answer a question, with text or an option's number.

    \b
    treadle answer Q-0001 --option 2
    treadle answer Q-0001 "Neither: keep the old queue"
    """
    show(call(operator_decisions.answer, **arguments), _print_decision)


@command
@click.argument("id")
@click.option("--ttl", metavar="DURATION", help="How long the grant lasts.  [default: 1h]")
def approve(**arguments: Any) -> None:
    """Approve an effect request, for one use on that exact target.

    \b
    treadle approve E-0003 --ttl 15m
    """
    show(call(operator_decisions.approve, **arguments), _print_decision)


@command
@click.argument("id")
@click.option("--reason", type=TEXT, help="The reason to send to the agent.")
def deny(**arguments: Any) -> None:
    """Deny an effect request, or dismiss a question.

    \b
    treadle deny E-0003 --reason "Not before the audit"
    """
    show(call(operator_decisions.deny, **arguments), _print_decision)


def _print_host_access(record: operator_decisions.HostAccess) -> None:
    since = f"  {format_age(record['since'])} ago" if record["since"] else ""
    print_line((record["host"], "bold"), f"  {record['state'] or 'cleared'}", (since, "dim"))
    terminal.warn(record["warning"])


def _list_host_access(**arguments: Any) -> None:
    def view(page: responses.Page[operator_decisions.HostAccess]) -> None:
        for record in page["items"]:
            _print_host_access(record)
        if not page["total"]:
            print_line("No host has asked, and none was allowed or denied.")
        terminal.print_paging_hint(page, arguments.get("offset"))

    show(call(operator_decisions.access_list, **arguments), view)


@click.group(cls=Group, invoke_without_command=True)
@click.pass_context
def access(context: click.Context) -> None:
    """Control which agent CLIs may use the project. Operator only."""
    if context.invoked_subcommand is None:
        _list_host_access()


@access.command("list")
@paging_options
def list_hosts(**arguments: Any) -> None:
    """List the hosts that are allowed, denied or waiting."""
    _list_host_access(**arguments)


def _add_access_command(decision: str, summary: str) -> None:
    """Register the subcommand of `access` that records `decision` for a host."""

    @access.command(decision, help=f"{summary}\n\n\b\ntreadle access {decision} codex")
    @click.argument("host")
    def decide(host: str) -> None:
        show(call(operator_decisions.access_set, host=host, decision=decision), _print_host_access)


_add_access_command("allow", "Allow a host's sessions to use the project.")
_add_access_command("deny", "Deny a host's sessions until this is cleared.")
_add_access_command("clear", "Clear the decision about a host.")
