"""`treadle memory` and its subcommands."""

from typing import Any

import click

from treadle.cli.shared import TEXT, Group, call, paging_options, show, store_global_option
from treadle.cli.terminal import print_line
from treadle.cli.views import memory_views
from treadle.operations.memory import adding, briefing, editing, listing, reading

_dir_option = click.option(
    "--dir",
    "memory_dir",
    metavar="DIR",
    help="Use this memory folder.",
    expose_value=False,
    callback=store_global_option,
)


@click.group(cls=Group, invoke_without_command=True, subcommand_metavar="[COMMAND]")
@_dir_option
def memory() -> None:
    """Record what was learned, and search it later.

    Without a subcommand, shows the memory folder, its number of entries, and what is pending.
    """
    if click.get_current_context().invoked_subcommand is None:
        show(call(reading.memory_status), memory_views.print_status)


@memory.command()
@click.argument("text", type=TEXT)
@click.option("--type", required=True, metavar="TYPE", help="decision, trap, note, task, review...")
@click.option("--summary", required=True, type=TEXT, help="A one-line summary.")
@click.option("--tag", "tags", multiple=True, metavar="TAG", help="Add a tag. Repeatable.")
@click.option(
    "--file", "files", multiple=True, metavar="PATH", help="A file that it is about. Repeatable."
)
@click.option("--revises", metavar="REF", help="The entry that it replaces.")
@click.option("--review-of", metavar="REF", help="The entry that it reviews.")
@click.option("--closes", metavar="REF", help="The handoff or review that it resolves.")
@click.option("--assign-to", metavar="HANDLE", help="Make it an open handoff to this agent.")
@click.option("--customer", metavar="ID", help="Its customer. With --assign-to, a ticket.")
@click.option(
    "--status", type=click.Choice(["open", "completed", "blocked"]), help="The state of the work."
)
@click.option("--outcome", type=TEXT, help="The outcome, in one line.")
@click.option("--all-projects", is_flag=True, help="Let hooks recall it in other projects too.")
@click.option("--pin", is_flag=True, help="Make it a rule for every session and run.")
@_dir_option
def write(**arguments: Any) -> None:
    """Add an entry, as a new file in the folder.

    \b
    treadle memory write "Floats lose cents." --type decision --summary "Prices are integers"
    treadle memory write - --type trap --summary "Totals are cached" --file src/cart.py
    """
    show(call(adding.memory_write, **arguments), lambda e: memory_views.print_summary("Wrote", e))


@memory.command()
@click.argument("words", type=TEXT, nargs=-1, required=True)
@click.option("--limit", type=int, metavar="N", help="Show at most N.  [default: 5]")
@click.option("--offset", type=int, metavar="N", help="Skip the first N.")
@click.option("--auto", is_flag=True, help="Show only what the prompt hook would recall.")
@_dir_option
def recall(words: tuple[str, ...], **arguments: Any) -> None:
    """Find the entries that best match some words.

    \b
    treadle memory recall why are prices integers
    """
    result = call(reading.memory_recall, query=" ".join(words), **arguments)
    show(
        result,
        lambda _: memory_views.print_list(
            result, "Nothing in memory matches.", arguments["offset"]
        ),
    )


@memory.command("list")
@click.option("--type", metavar="TYPE", help="Only entries of this type.")
@click.option("--pinned", is_flag=True, help="Only pinned entries, with their text.")
@click.option("--all-projects", is_flag=True, help="Include other projects' entries.")
@click.option("--superseded", is_flag=True, help="Include revised and retired entries.")
@paging_options
@_dir_option
def list_entries(**arguments: Any) -> None:
    """List this project's entries, newest first.

    \b
    treadle memory list --type decision
    treadle memory list --pinned
    """
    result = call(listing.memory_list, **arguments)
    offset, with_text = arguments["offset"], arguments["pinned"]
    show(result, lambda _: memory_views.print_entry_list(result, offset, with_text=with_text))


@memory.command("show")
@click.argument("ref")
@_dir_option
def show_entry(ref: str) -> None:
    """Show a whole entry. REF is its agent:id.

    \b
    treadle memory show claude-1:3fa85f64
    """
    show(call(reading.memory_show, ref=ref), memory_views.print_detail)


@memory.command()
@click.argument("text", type=TEXT)
@paging_options
@_dir_option
def search(**arguments: Any) -> None:
    """Search for exact text, ignoring case, and show the matching lines.

    \b
    treadle memory search "connection reset"
    """
    result = call(reading.memory_search, **arguments)
    show(
        result,
        lambda _: memory_views.print_list(result, "No entry contains it.", arguments["offset"]),
    )


@memory.command()
@click.option("--customer", metavar="ID", help="Only entries for this customer.")
@paging_options
@_dir_option
def pending(**arguments: Any) -> None:
    """List your handoffs, reviews of your work, and open tickets."""
    result = call(reading.memory_pending, **arguments)
    show(
        result,
        lambda _: memory_views.print_list(result, "Nothing is pending.", arguments["offset"]),
    )


@memory.command()
@_dir_option
def brief() -> None:
    """Show what is pending, recent activity, and what to do next."""
    show(call(briefing.memory_brief), memory_views.print_brief)


@memory.command()
@click.argument("ref")
@click.argument("value", type=click.Choice(["high", "normal", "low"]), required=False)
@click.option("--confirm", is_flag=True, help="Confirm that it is still true of its files.")
@click.option("--all-projects/--own-project", default=None, help="Where hooks may recall it.")
@click.option("--pin/--unpin", default=None, help="Whether every session and run gets it.")
@_dir_option
def curate(**arguments: Any) -> None:
    """Rate an entry, pin it, confirm it, or mark it for all projects.

    \b
    treadle memory curate claude-1:3fa85f64 high
    treadle memory curate claude-1:3fa85f64 --pin
    """
    show(
        call(editing.memory_curate, **arguments), lambda e: memory_views.print_summary("Curated", e)
    )


@memory.command()
@click.argument("ref")
@click.option("--retire", is_flag=True, help="It is wrong or outdated: stop recalling it.")
@click.option("--accept", is_flag=True, help="Accept this proposed revision or pin.")
@_dir_option
def close(**arguments: Any) -> None:
    """Mark an entry as resolved, or accept or decline a proposal.

    \b
    treadle memory close claude-1:3fa85f64
    treadle memory close claude-1:3fa85f64 --retire
    """
    entry = call(editing.memory_close, **arguments)
    is_closed = "closed_by" in entry["header"]
    verb = "Accepted" if arguments["accept"] else "Closed" if is_closed else "Declined the pin of"
    show(entry, lambda _: memory_views.print_summary(verb, entry))


@memory.command()
@click.argument("ref")
@_dir_option
def forget(ref: str) -> None:
    """Permanently delete an entry's file.

    \b
    treadle memory forget claude-1:3fa85f64
    """
    show(call(editing.memory_forget, ref=ref), lambda entry: print_line(f"Forgot {entry['ref']}"))


@memory.command()
@click.argument("refs", nargs=-1, metavar="[REF]...")
@click.option("--all", is_flag=True, help="Share every entry of this project.")
@click.option("--dry-run", is_flag=True, help="List them, and send nothing.")
@_dir_option
def share(**arguments: Any) -> None:
    """Copy entries from your own memory to the team's. Safe to repeat.

    \b
    treadle memory share --all --dry-run
    """
    from treadle.operations.memory.sharing import memory_share

    show(call(memory_share, **arguments), memory_views.print_share_result)
