"""Terminal output for memory. Entries are indented, so that none can imitate a heading."""

import sys
from typing import TYPE_CHECKING

from treadle.cli import terminal
from treadle.cli.terminal import format_age, print_block, print_heading, print_labelled, print_line
from treadle.cli.views import task_views
from treadle.operations.memory.briefing import Activity, Brief
from treadle.operations.memory.listing import EntryList
from treadle.operations.memory.memory_responses import EntryPage, EntryResponse
from treadle.operations.memory.reading import MemoryStatus
from treadle.platform.system import shell_command
from treadle.util.text import abbreviate_list, plural

if TYPE_CHECKING:
    from treadle.operations.memory.sharing import ShareResult


def _print_warnings(warnings: list[str]) -> None:
    for warning in warnings:
        terminal.warn(warning, stream=sys.stderr)


def print_summary(verb: str, entry: EntryResponse) -> None:
    """Print the line that confirms a write to an entry, and any warning."""
    print_line(f"{verb} ", (entry["ref"], "cyan"), (f" ({entry['file']})", "dim"))
    if entry["pinned"]:
        is_for_all = entry["header"].get("all_projects") in ("true", "yes")
        where = "all projects" if is_for_all else entry["project"]
        print_line(f"It is pinned for every session and run of {where}.")
    if entry["warning"]:
        print_line(("note: ", "yellow"), entry["warning"])


def _print_title(entry: EntryResponse, indent: int = 0) -> None:
    kind, age = entry.get("kind") or entry["type"], f"{format_age(entry['at'])} ago"
    pinned = "pinned" if entry["pinned"] else None
    details = ", ".join(filter(None, (pinned, kind, age, entry["project"])))
    print_line(" " * indent, (entry["ref"], "cyan"), (f"  {details}", "dim"))
    print_block(entry["summary"], indent + 2, "bold")
    if entry["warning"]:
        print_block(f"({entry['warning']})", indent + 2, "yellow")


def _print_entry(entry: EntryResponse) -> None:
    _print_title(entry)
    if "matches" in entry:
        for match in entry["matches"]:
            print_labelled(f"{match['line']:>6}", match["text"], 8)
        return
    if entry["body"]:
        print_block(entry["body"] + "..." * entry["cut"], 4)
    if entry["cut"]:
        print_block(f"The rest: `treadle memory show {shell_command([entry['ref']])}`", 2, "dim")


def print_detail(entry: EntryResponse) -> None:
    """Print an entry with all of its header fields."""
    _print_entry(entry)
    print_line()
    fields = {"status": entry["status"], "tags": ", ".join(entry["tags"])}
    fields |= {"about": ", ".join(entry["files"]), **entry["header"], "file": entry["file"]}
    for label, text in fields.items():
        if text:
            print_labelled(f"  {label}", text, 18)


def print_list(result: EntryPage, empty_message: str, offset: int | None = None) -> None:
    _print_warnings(result["warnings"])
    for number, entry in enumerate(result["items"]):
        if number:
            print_line()
        _print_entry(entry)
    if not result["total"]:
        print_line(empty_message)
    terminal.print_paging_hint(result, offset)
    kinds = {entry.get("kind") for entry in result["items"]} - {None}
    if kinds:
        print_line()
        print_block("To mark one as resolved: `treadle memory close REF`", 0, "dim")
    if "proposal" in kinds:
        print_block("That declines a proposal, unless you add --accept.", 0, "dim")


def print_entry_list(result: EntryList, offset: int | None, *, with_text: bool) -> None:
    _print_warnings(result["warnings"])
    for entry in result["items"]:
        (_print_entry if with_text else _print_title)(entry)
    if not result["total"]:
        print_line("No entries.")
    terminal.print_paging_hint(result, offset)


def print_status(result: MemoryStatus) -> None:
    _print_warnings(result["warnings"])
    print_line((result["dir"], "bold"), f"  {plural(result['entries'], 'entry', 'entries')}")
    print_labelled("  you", result["agent"] or "no name yet: a write needs --as NAME", 11)
    print_labelled("  project", result["project"] or "none", 11)
    method = "by words and meaning" if result["semantic"] else "by words"
    print_labelled(
        "  recall", f"{method}; {'also' if result['auto'] else 'not'} before each prompt", 11
    )
    counts = ", ".join(plural(count, kind) for kind, count in result["pending"].items() if count)
    print_labelled("  waiting", f"{counts}: `treadle memory pending`" if counts else "nothing", 11)


def print_share_result(result: "ShareResult") -> None:
    verb = "Would share" if result["dry_run"] else "Shared"
    outcomes = [copy["outcome"] for copy in result["items"]]
    for copy in result["items"]:
        if copy["outcome"] != "already_there":
            renamed = f" as {copy['team_ref']}" * (copy["team_ref"] not in (None, copy["ref"]))
            print_line((copy["ref"], "cyan"), (renamed, "dim"), f"  {copy['summary']}")
        if copy["reason"]:
            print_block(f"Refused: {copy['reason']}", 2, "yellow")
    other_counts = [
        ("already there", outcomes.count("already_there")),
        ("refused", outcomes.count("refused")),
    ]
    shared = plural(outcomes.count("shared"), "entry", "entries")
    print_line(
        f"{verb} {shared} from {result['dir']}",
        *(f"; {n:,} {label}" for label, n in other_counts if n),
        ".",
    )


def _print_activity(title: str, activity: Activity) -> None:
    if activity["entries"] or activity["tasks"]:
        print_heading(title)
    for entry in activity["entries"]:
        _print_title(entry, 2)
    for move in activity["tasks"]:
        description = f"  {move['by']} moved it to {move['to']}"
        print_line(
            "  ", (move["task"], "cyan"), description, (f", {format_age(move['at'])} ago", "dim")
        )


def print_brief(result: Brief) -> None:
    _print_warnings(result["warnings"])
    board, pending = result["board"], result["pending"]
    print_line((result["agent"] or "You", "bold"), f" in {board['project']}" if board else "")
    if board:
        print_labelled("  board", f"{plural(board['ready'], 'task')} ready", 10)
        print_labelled("  mail", plural(board["unread"], "unread message"), 10)
        print_labelled("  agents", abbreviate_list(board["agents"], 8) or "none", 10)
    print_labelled("  memory", f"{pending['total']:,} waiting", 10)
    if board:
        task_views.print_own_work(board["claims"], board["waiting"])
    if pending["items"]:
        print_heading("Waiting in memory")
    for entry in pending["items"]:
        _print_title(entry, 2)
    _print_activity("Your recent activity", result["mine"])
    _print_activity("Others' recent activity", result["others"])
    print_line()
    print_line(("Next: ", "bold"), result["next"])
