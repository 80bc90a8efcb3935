"""Terminal output for tasks."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from treadle.cli import terminal
from treadle.cli.terminal import (
    Span,
    display_width,
    format_age,
    format_timestamp,
    format_utc,
    pad,
    print_block,
    print_heading,
    print_labelled,
    print_line,
    truncate,
)
from treadle.cli.views import review_views
from treadle.operations.core import responses
from treadle.util.text import abbreviate_list

if TYPE_CHECKING:  # most commands that show a task need not load what edits one
    from treadle.operations.approvals.request_responses import OperatorRequestResponse
    from treadle.operations.tasks.tasks import TaskDetail

LIVENESS_STYLES = {"live": "green", "silent": "yellow", "lapsed": "red"}
_MIN_TITLE_WIDTH = 16


def _annotation(task: responses.TaskResponse) -> tuple[str, str]:
    """Return the text and style shown beside a title: the holder, a blocker or the band."""
    if claim := task["claim"]:
        state = format_age(claim["since"]) if claim["life"] == "live" else claim["life"]
        return f"@{truncate(task['assignee'] or '', 16)} {state}", LIVENESS_STYLES[claim["life"]]
    if blockers := task["waits_for"] + task["blocked_by"]:
        more = len(blockers) - 1
        return f"after {blockers[0]}{f' +{more}' if more else ''}", "yellow"
    return f"track, {task['band']}" if task["band"] else "", "dim"


def print_rows(
    tasks: Sequence[responses.TaskResponse], indent: int = 0, *, with_status: bool = False
) -> None:
    """Print one line for each task.

    A narrow terminal drops the revision first, then the status and the annotation.
    """
    id_width = max((len(task["id"]) for task in tasks), default=0)
    status_width = min(max((len(task["status"]) for task in tasks), default=0), 14)
    for task in tasks:
        remaining = terminal.width() - indent - id_width - 2
        annotation, style = _annotation(task)
        status = pad(task["status"], status_width) + "  " if with_status else ""
        status = status if remaining - len(status) >= _MIN_TITLE_WIDTH else ""
        remaining -= len(status)
        right: list[Span] = []
        for text, colour in ((annotation, style), (f"rev {task['rev']}".rjust(6), "dim")):
            if text and remaining - len(text) - 2 >= _MIN_TITLE_WIDTH:
                right.append((f"  {text}", colour))
                remaining -= len(text) + 2
        priority = "" if task["priority"] == 2 else f"P{task['priority']} "
        print_line(
            " " * indent,
            (task["id"].ljust(id_width + 2), "cyan"),
            (status, "dim"),
            (priority, "red" if task["priority"] < 2 else "dim"),
            pad(task["title"], remaining - len(priority)),
            *right,
        )


def print_summary(task: responses.TaskResponse, verb: str = "") -> None:
    """Print the one line that confirms a write to a task."""
    holder = f", held by {task['assignee']}" if task["assignee"] else ""
    state = f" ({task['status']}{holder}, rev {task['rev']})"
    print_line(f"{verb} " if verb else "", (task["id"], "cyan"), " ", task["title"], (state, "dim"))


def format_paths(claim: responses.ClaimResponse) -> str:
    """Format a claim's paths as "reserves ..." or "touches ..."."""
    verb = "reserves" if claim["exclusive"] else "touches"
    return f"{verb} {abbreviate_list(claim['touches'], 8)}"


def format_change(change: responses.ChangeResponse) -> str:
    """Format one entry of a task's history."""
    parts = [change["action"]]
    if change["to"]:
        parts.append(f"{change['from']} -> {change['to']}" if change["from"] else change["to"])
    if change["former"] not in (None, change["by"]):
        parts.append(f"from @{change['former']}")
    if change["assignee"] not in (None, change["by"]):
        parts.append(f"to @{change['assignee']}")
    return " ".join([*parts, ", ".join(change["fields"])]).strip()


def print_own_work(
    claims: list[responses.TaskResponse], waiting: list[responses.AlertResponse]
) -> None:
    """Print the tasks that the caller holds, and what is waiting for the caller."""
    if claims:
        print_heading("You hold")
        print_rows(claims, 2, with_status=True)
    if waiting:
        print_heading("For you")
    for item in waiting:
        terminal.print_block(item["message"], 2)


def print_handoffs(items: list[responses.HandoffResponse]) -> None:
    if items:
        print_heading("Handoffs")
    for item in items:
        print_block(f"{item['name']} (from {item['task']}, @{item['by']})", 2, "dim")
        print_block(item["text"], 4)


def print_operator_requests(title: str, items: list[OperatorRequestResponse]) -> None:
    """Print questions and effect requests under a heading, if there are any."""
    if items:
        print_heading(title)
    for item in items:
        print_block(f"{item['id']} (@{item['by']}, {item['state']})", 2, "dim")
        print_block(f"{item['kind']} {item['target']}" if item["target"] else item["text"] or "", 4)
        if item["answer"]:
            print_labelled("  answer", item["answer"], 10)


def _detail_fields(task: TaskDetail) -> dict[str, str]:
    claim = task["claim"]
    after = [
        f"{other}{'' if other in task['blocked_by'] else ' (done)'}" for other in task["after"]
    ]
    holder = claim and f"@{task['assignee']} for {format_age(claim['since'])}, {claim['life']}"
    return {
        "status": task["status"] + (" (ready)" if task["ready"] else ""),
        "assignee": holder or "",
        "paths": format_paths(claim) if claim and claim["touches"] else "",
        "band": task["band"] or "",
        "priority": str(task["priority"]),
        "labels": ", ".join(task["labels"]),
        "after": ", ".join(after),
        "before": abbreviate_list(task["dependents"], 20),
        "parent": task["parent"] or "",
        "children": abbreviate_list(task["children"], 20),
        "aliases": abbreviate_list(task["aliases"]),
        **{field.name: "\n".join(lines) for field, lines in responses.field_rows(task)},
        "created": format_utc(task["created"]),
        "updated": f"{format_utc(task['updated'])}, rev {task['rev']}",
        "next": ", ".join(task["next_statuses"]),
    }


def print_detail(task: TaskDetail) -> None:
    """Print a task's fields, body, handoffs, questions, history and notes."""
    title = terminal.wrap(task["title"], terminal.width() - display_width(task["id"]) - 2)
    for number, line in enumerate(title):
        print_line((" " * len(task["id"]) if number else task["id"], "cyan"), "  ", (line, "bold"))
    print_line()
    fields = {f"  {label}": text for label, text in _detail_fields(task).items() if text}
    indent = max(12, max(map(len, fields)) + 2)
    for label, text in fields.items():
        print_labelled(label, text, indent)
    if task["body"].strip():
        print_line()
        print_block(task["body"], 2)
    print_handoffs(task["handoffs"])
    print_operator_requests("Questions", task["questions"])
    review_views.print_hand_in(task["hand_in"])
    print_heading("History")
    for change in task["history"]:
        print_labelled(
            f"  {format_timestamp(change['at'])}", f"@{change['by']} {format_change(change)}", 20
        )
        if change["why"]:
            print_labelled("why".rjust(18), change["why"], 20)
    print_notes(task["notes"])


def print_notes(notes: list[responses.NoteResponse]) -> None:
    if notes:
        print_heading("Notes")
    for note in notes:
        print_block(f"{format_timestamp(note['at'])}  @{note['by']}", 2, "dim")
        print_block(note["text"], 4)


def print_list(page: responses.Page[responses.TaskResponse], offset: int | None) -> None:
    print_rows(page["items"], with_status=True)
    if not page["total"]:
        print_line("No tasks match.")
    elif not page["items"]:
        print_line(f"{page['total']:,} in all, and none on this page.")
    terminal.print_paging_hint(page, offset)
