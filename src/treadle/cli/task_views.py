"""How tasks look in a terminal."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from treadle.cli import screen
from treadle.cli.screen import Part, ago, block, cells, fit, line, pad, when
from treadle.operations import shapes
from treadle.text import some

if TYPE_CHECKING:  # most commands that show a task need not load what edits one
    from treadle.operations.petition_shapes import Petition
    from treadle.operations.tasks import TaskDetail

LIFE_STYLES = {"live": "green", "silent": "yellow", "lapsed": "red"}
_LEAST_TITLE = 16


def _aside(task: shapes.Task) -> tuple[str, str]:
    """The one thing most worth knowing beside a title."""
    if claim := task["claim"]:
        state = ago(claim["since"]) if claim["life"] == "live" else claim["life"]
        return f"@{fit(task['assignee'] or '', 16)} {state}", LIFE_STYLES[claim["life"]]
    if before := task["waits_for"] + task["blocked_by"]:
        more = len(before) - 1
        return f"after {before[0]}{f' +{more}' if more else ''}", "yellow"
    return f"track, {task['band']}" if task["band"] else "", "dim"


def rows(tasks: Sequence[shapes.Task], indent: int = 0, *, with_status: bool = False) -> None:
    """One line each. On a narrow screen the revision goes first, then the status and the aside."""
    id_width = max((len(task["id"]) for task in tasks), default=0)
    status_width = min(max((len(task["status"]) for task in tasks), default=0), 14)
    for task in tasks:
        room = screen.width() - indent - id_width - 2
        aside, style = _aside(task)
        status = pad(task["status"], status_width) + "  " if with_status else ""
        status = status if room - len(status) >= _LEAST_TITLE else ""
        room -= len(status)
        right: list[Part] = []
        for text, colour in ((aside, style), (f"rev {task['rev']}".rjust(6), "dim")):
            if text and room - len(text) - 2 >= _LEAST_TITLE:
                right.append((f"  {text}", colour))
                room -= len(text) + 2
        urgency = "" if task["priority"] == 2 else f"P{task['priority']} "
        line(
            " " * indent,
            (task["id"].ljust(id_width + 2), "cyan"),
            (status, "dim"),
            (urgency, "red" if task["priority"] < 2 else "dim"),
            pad(task["title"], room - len(urgency)),
            *right,
        )


def summary(task: shapes.Task, verb: str = "") -> None:
    """One line that confirms a write."""
    holder = f", held by {task['assignee']}" if task["assignee"] else ""
    state = f" ({task['status']}{holder}, rev {task['rev']})"
    line(f"{verb} " if verb else "", (task["id"], "cyan"), " ", task["title"], (state, "dim"))


def paths(claim: shapes.Claim) -> str:
    return f"{'reserves' if claim['exclusive'] else 'touches'} {some(claim['touches'], 8)}"


def happened(change: shapes.Change) -> str:
    parts = [change["action"]]
    if change["to"]:
        parts.append(f"{change['from']} -> {change['to']}" if change["from"] else change["to"])
    if change["former"] not in (None, change["by"]):
        parts.append(f"from @{change['former']}")
    if change["assignee"] not in (None, change["by"]):
        parts.append(f"to @{change['assignee']}")
    return " ".join([*parts, ", ".join(change["fields"])]).strip()


def heading(text: str) -> None:
    line()
    line((text, "bold"))


def mine(claims: list[shapes.Task], waiting: list[shapes.Waiting]) -> None:
    if claims:
        heading("You hold")
        rows(claims, 2, with_status=True)
    if waiting:
        heading("For you")
    for item in waiting:
        screen.block(item["message"], 2)


def handoffs(items: list[shapes.Handoff]) -> None:
    if items:
        heading("Handoffs")
    for item in items:
        block(f"{item['name']} (from {item['task']}, @{item['by']})", 2, "dim")
        block(item["text"], 4)


def petitions(title: str, items: list[Petition]) -> None:
    if items:
        heading(title)
    for item in items:
        block(f"{item['id']} (@{item['by']}, {item['state']})", 2, "dim")
        block(f"{item['kind']} {item['target']}" if item["target"] else item["text"] or "", 4)
        if item["answer"]:
            labelled("  answer", item["answer"], 10)


def _facts(task: TaskDetail) -> dict[str, str]:
    claim = task["claim"]
    after = [
        f"{other}{'' if other in task['blocked_by'] else ' (done)'}" for other in task["after"]
    ]
    return {
        "status": task["status"] + (" (ready)" if task["ready"] else ""),
        "assignee": f"@{task['assignee']} for {ago(claim['since'])}, {claim['life']}"
        if claim
        else "",
        "paths": paths(claim) if claim and claim["touches"] else "",
        "band": task["band"] or "",
        "priority": str(task["priority"]),
        "labels": ", ".join(task["labels"]),
        "after": ", ".join(after),
        "before": some(task["dependents"], 20),
        "parent": task["parent"] or "",
        "children": some(task["children"], 20),
        "aliases": some(task["aliases"]),
        **{field.name: "\n".join(lines) for field, lines in shapes.field_rows(task)},
        "created": f"{when(task['created'])} UTC",
        "updated": f"{when(task['updated'])} UTC, rev {task['rev']}",
        "next": ", ".join(task["next_statuses"]),
    }


def labelled(label: str, text: str, indent: int) -> None:
    for number, each in enumerate(screen.wrapped(text, screen.width() - indent)):
        line((("" if number else label).ljust(indent), "dim"), each)


def detail(task: TaskDetail) -> None:
    for number, each in enumerate(
        screen.wrapped(task["title"], screen.width() - cells(task["id"]) - 2)
    ):
        line((task["id"] if number == 0 else " " * len(task["id"]), "cyan"), "  ", (each, "bold"))
    line()
    facts = {f"  {label}": text for label, text in _facts(task).items() if text}
    indent = max(12, max(map(len, facts)) + 2)
    for label, text in facts.items():
        labelled(label, text, indent)
    if task["body"].strip():
        line()
        block(task["body"], 2)
    handoffs(task["handoffs"])
    petitions("Questions", task["questions"])
    heading("History")
    for change in task["history"]:
        labelled(f"  {when(change['at'])}", f"@{change['by']} {happened(change)}", 20)
        if change["why"]:
            labelled("why".rjust(18), change["why"], 20)
    if task["notes"]:
        heading("Notes")
    for note in task["notes"]:
        block(f"{when(note['at'])}  @{note['by']}", 2, "dim")
        block(note["text"], 4)


def listing(page: shapes.Page[shapes.Task], offset: int | None) -> None:
    rows(page["items"], with_status=True)
    if not page["items"]:
        line(
            "No tasks match."
            if page["total"] == 0
            else f"{page['total']:,} in all, and none on this page."
        )
    screen.rest_of(page, offset)
