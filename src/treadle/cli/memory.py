"""`treadle memory ...`"""

from typing import Any

import click

from treadle.cli import memory_views
from treadle.cli.screen import line
from treadle.cli.shared import TEXT, Group, call, keep, paged, show
from treadle.operations import memory as reading
from treadle.operations import memory_adding, memory_brief, memory_changes

_in_folder = click.option(
    "--dir",
    "memory_dir",
    metavar="DIR",
    help="Use this memory folder.",
    expose_value=False,
    callback=keep,
)


@click.group(cls=Group, invoke_without_command=True, subcommand_metavar="[COMMAND]")
@_in_folder
def memory() -> None:
    """Keep what was learned, and find it again.

    Alone, it shows where the folder is, how many entries it has, and what waits.
    """
    if click.get_current_context().invoked_subcommand is None:
        show(call(reading.memory_status), memory_views.overview)


@memory.command()
@click.argument("text", type=TEXT)
@click.option("--type", required=True, metavar="TYPE", help="decision, trap, note, task, review...")
@click.option("--summary", required=True, type=TEXT, help="One line.")
@click.option("--tag", "tags", multiple=True, metavar="TAG", help="May be repeated.")
@click.option(
    "--file", "files", multiple=True, metavar="PATH", help="A file that it is about; repeatable."
)
@click.option("--revises", metavar="REF", help="The entry that it replaces.")
@click.option("--review-of", metavar="REF", help="The entry that it reviews.")
@click.option("--closes", metavar="REF", help="The handoff or review that it deals with.")
@click.option("--assign-to", metavar="HANDLE", help="Make it an open handoff to this agent.")
@click.option("--customer", metavar="ID", help="Whom it concerns. With --assign-to, a ticket.")
@click.option("--status", type=click.Choice(["open", "completed", "blocked"]))
@click.option("--outcome", type=TEXT, help="What came of it, in one line.")
@click.option("--all-projects", is_flag=True, help="Let hooks bring it to other projects too.")
@_in_folder
def write(**arguments: Any) -> None:
    """Add an entry, as a new file in the folder.

    \b
    treadle memory write "Floats lose cents." --type decision --summary "Prices are integers"
    treadle memory write - --type trap --summary "Totals are cached" --file src/cart.py
    """
    show(call(memory_adding.memory_write, **arguments), lambda e: memory_views.done("Wrote", e))


@memory.command()
@click.argument("words", type=TEXT, nargs=-1, required=True)
@click.option("--limit", type=int, metavar="N", help="At most this many.  [default: 5]")
@click.option("--offset", type=int, metavar="N", help="Skip this many.")
@click.option("--auto", is_flag=True, help="Only what the prompt hook would say.")
@_in_folder
def recall(words: tuple[str, ...], **arguments: Any) -> None:
    """Find the entries that best match some words.

    \b
    treadle memory recall why are prices integers
    """
    found = call(reading.memory_recall, query=" ".join(words), **arguments)
    show(
        found,
        lambda _: memory_views.listing(found, "Nothing in memory matches.", arguments["offset"]),
    )


@memory.command("show")
@click.argument("ref")
@_in_folder
def show_entry(ref: str) -> None:
    """Show an entry whole, by its agent:id.

    \b
    treadle memory show claude-1:3fa85f64
    """
    show(call(reading.memory_show, ref=ref), memory_views.whole)


@memory.command()
@click.argument("text", type=TEXT)
@paged
@_in_folder
def search(**arguments: Any) -> None:
    """Find exact text, in any case, and show the lines that hold it.

    \b
    treadle memory search "connection reset"
    """
    found = call(reading.memory_search, **arguments)
    show(found, lambda _: memory_views.listing(found, "No entry holds it.", arguments["offset"]))


@memory.command()
@click.option("--customer", metavar="ID", help="Only this customer's.")
@paged
@_in_folder
def pending(**arguments: Any) -> None:
    """List your handoffs, reviews of your work, and open tickets."""
    found = call(reading.memory_pending, **arguments)
    show(found, lambda _: memory_views.listing(found, "Nothing waits.", arguments["offset"]))


@memory.command()
@_in_folder
def brief() -> None:
    """Show what waits, who did what lately, and what to do next."""
    show(call(memory_brief.memory_brief), memory_views.brief)


@memory.command()
@click.argument("ref")
@click.argument("value", type=click.Choice(["high", "normal", "low"]), required=False)
@click.option("--confirm", is_flag=True, help="It still holds for its files as they are now.")
@click.option(
    "--all-projects/--own-project", default=None, help="Where hooks may bring it unasked."
)
@_in_folder
def curate(**arguments: Any) -> None:
    """Rate an entry, confirm it, or mark it for all projects. Each changes one line of its file.

    \b
    treadle memory curate claude-1:3fa85f64 high
    """
    show(call(memory_changes.memory_curate, **arguments), lambda e: memory_views.done("Curated", e))


@memory.command()
@click.argument("ref")
@click.option("--retire", is_flag=True, help="It is wrong or outdated: recall it no more.")
@click.option("--accept", is_flag=True, help="Let this proposal replace your entry.")
@_in_folder
def close(**arguments: Any) -> None:
    """Mark an entry as dealt with, or decide on a proposal.

    \b
    treadle memory close claude-1:3fa85f64
    treadle memory close claude-1:3fa85f64 --retire
    """
    verb = "Accepted" if arguments["accept"] else "Closed"
    show(call(memory_changes.memory_close, **arguments), lambda e: memory_views.done(verb, e))


@memory.command()
@click.argument("ref")
@_in_folder
def forget(ref: str) -> None:
    """Delete an entry's file for good.

    \b
    treadle memory forget claude-1:3fa85f64
    """
    show(call(memory_changes.memory_forget, ref=ref), lambda gone: line(f"Forgot {gone['ref']}"))


@memory.command()
@click.argument("refs", nargs=-1, metavar="[REF]...")
@click.option("--all", is_flag=True, help="Every entry that is filed under this project.")
@click.option("--dry-run", is_flag=True, help="List them, and send nothing.")
@_in_folder
def share(**arguments: Any) -> None:
    """Copy entries of your own memory to the team's. Repeating it does no harm.

    \b
    treadle memory share --all --dry-run
    """
    from treadle.operations.memory_sharing import memory_share

    show(call(memory_share, **arguments), memory_views.sharing)
