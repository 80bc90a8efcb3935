"""How memory looks in a terminal. Entries' words are indented, so none can pass for a heading."""

import sys
from typing import TYPE_CHECKING

from treadle.cli import screen, task_views
from treadle.cli.screen import ago, block, line
from treadle.cli.task_views import heading, labelled
from treadle.operations.memory import Overview
from treadle.operations.memory_brief import Activity, Brief
from treadle.operations.memory_shapes import Entries, Entry
from treadle.system import shell_command
from treadle.text import plural, some

if TYPE_CHECKING:
    from treadle.operations.memory_sharing import Sharing


def _warn(warnings: list[str]) -> None:
    for warning in warnings:
        screen.warn(warning, stream=sys.stderr)


def done(verb: str, entry: Entry) -> None:
    line(f"{verb} ", (entry["ref"], "cyan"), (f" ({entry['file']})", "dim"))
    if entry["warning"]:
        line(("note: ", "yellow"), entry["warning"])


def _title(entry: Entry, indent: int = 0) -> None:
    facts = [entry.get("kind") or entry["type"], f"{ago(entry['at'])} ago", entry["project"]]
    line(" " * indent, (entry["ref"], "cyan"), (f"  {', '.join(filter(None, facts))}", "dim"))
    block(entry["summary"], indent + 2, "bold")
    if entry["warning"]:
        block(f"({entry['warning']})", indent + 2, "yellow")


def _entry(entry: Entry) -> None:
    _title(entry)
    if "matches" in entry:
        for match in entry["matches"]:
            labelled(f"{match['line']:>6}", match["text"], 8)
        return
    if entry["body"]:
        block(entry["body"] + "..." * entry["cut"], 4)
    if entry["cut"]:
        block(f"The rest: `treadle memory show {shell_command([entry['ref']])}`", 2, "dim")


def whole(entry: Entry) -> None:
    _entry(entry)
    line()
    facts = {"status": entry["status"], "tags": ", ".join(entry["tags"])}
    facts |= {"about": ", ".join(entry["files"]), **entry["header"], "file": entry["file"]}
    for label, text in facts.items():
        if text:
            labelled(f"  {label}", text, 18)


def listing(found: Entries, otherwise: str, offset: int | None = None) -> None:
    _warn(found["warnings"])
    for number, entry in enumerate(found["items"]):
        if number:
            line()
        _entry(entry)
    if not found["total"]:
        line(otherwise)
    screen.rest_of(found, offset)
    kinds = {entry.get("kind") for entry in found["items"]} - {None}
    if kinds:
        line()
        block("When one is dealt with: `treadle memory close REF`", 0, "dim")
    if "proposal" in kinds:
        block("That declines a proposal, unless you add --accept.", 0, "dim")


def overview(found: Overview) -> None:
    _warn(found["warnings"])
    line((found["dir"], "bold"), f"  {plural(found['entries'], 'entry', 'entries')}")
    labelled("  you", found["agent"] or "no name yet: a write needs --as NAME", 11)
    labelled("  project", found["project"] or "none", 11)
    how = "by words and meaning" if found["semantic"] else "by words"
    labelled("  recall", f"{how}; {'also' if found['auto'] else 'not'} before each prompt", 11)
    counts = ", ".join(plural(count, kind) for kind, count in found["pending"].items() if count)
    labelled("  waiting", f"{counts}: `treadle memory pending`" if counts else "nothing", 11)


def sharing(found: "Sharing") -> None:
    verb = "Would share" if found["dry_run"] else "Shared"
    outcomes = [copy["outcome"] for copy in found["items"]]
    for copy in found["items"]:
        if copy["outcome"] != "already_there":
            renamed = f" as {copy['team_ref']}" * (copy["team_ref"] not in (None, copy["ref"]))
            line((copy["ref"], "cyan"), (renamed, "dim"), f"  {copy['summary']}")
        if copy["reason"]:
            block(f"Refused: {copy['reason']}", 2, "yellow")
    rest = [
        ("already there", outcomes.count("already_there")),
        ("refused", outcomes.count("refused")),
    ]
    shared = plural(outcomes.count("shared"), "entry", "entries")
    line(f"{verb} {shared} from {found['dir']}", *(f"; {n:,} {what}" for what, n in rest if n), ".")


def _activity(title: str, activity: Activity) -> None:
    if activity["entries"] or activity["tasks"]:
        heading(title)
    for entry in activity["entries"]:
        _title(entry, 2)
    for move in activity["tasks"]:
        said = f"  {move['by']} moved it to {move['to']}"
        line("  ", (move["task"], "cyan"), said, (f", {ago(move['at'])} ago", "dim"))


def brief(found: Brief) -> None:
    _warn(found["warnings"])
    board, pending = found["board"], found["pending"]
    line((found["agent"] or "You", "bold"), f" in {board['project']}" if board else "")
    if board:
        labelled("  board", f"{plural(board['ready'], 'task')} ready", 10)
        labelled("  mail", plural(board["unread"], "unread message"), 10)
        labelled("  agents", some(board["agents"], 8) or "none", 10)
    labelled("  memory", f"{pending['total']:,} waiting", 10)
    if board:
        task_views.mine(board["claims"], board["waiting"])
    if pending["items"]:
        heading("Waiting in memory")
    for entry in pending["items"]:
        _title(entry, 2)
    _activity("You, lately", found["mine"])
    _activity("Others, lately", found["others"])
    line()
    line(("Next: ", "bold"), found["next"])
