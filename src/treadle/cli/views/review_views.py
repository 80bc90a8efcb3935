"""Terminal output for a task's hand-in, and for the rest of its account in a claim."""

from __future__ import annotations

from typing import TYPE_CHECKING

from treadle.cli.terminal import format_age, print_block, print_heading
from treadle.util.text import abbreviate_list, plural

if TYPE_CHECKING:
    from treadle.operations.tasks.claims import ClaimResult
    from treadle.operations.tasks.hand_in_responses import HandInResponse


def describe_work(hand_in: HandInResponse) -> str:
    work = hand_in["work"]
    if work is None:
        return "no code" if hand_in["is_recorded"] else "its code was not recorded"
    return f"{work['summary']} ({work['head'][:10]})"


def print_hand_in(hand_in: HandInResponse | None) -> None:
    """Print who handed a task in, and what."""
    if hand_in is None:
        return
    state = {"returned": ", and sent back", "closed": ""}.get(hand_in["state"], "")
    print_heading("Handed in")
    print_block(f"By @{hand_in['by']}, {format_age(hand_in['at'])} ago{state}", 2, "dim")
    print_block(describe_work(hand_in), 4)
    if (work := hand_in["work"]) and work["uncommitted"]:
        print_block(f"Left uncommitted: {abbreviate_list(work['uncommitted'], 8)}", 4, "yellow")


def print_goals(claim: ClaimResult) -> None:
    if claim["task"]["criteria"]:
        print_heading("Acceptance criteria")
    for criterion in claim["task"]["criteria"]:
        print_block(f"- {criterion}", 2)
    checks, hidden = claim["task"]["checks"], len(claim["task"]["hidden_checks"])
    if checks or hidden:
        print_heading("Checks that the result must pass")
    for command in checks:
        print_block(command, 2)
    if hidden:
        print_block(f"{plural(hidden, 'hidden check')}, which no agent is shown", 2, "dim")
    for goal in claim["parents"]:
        print_heading(f"Part of {goal['task']}")
        print_block(f"{goal['title']}\n{goal['body']}".strip(), 2)


def print_runs_and_memory(claim: ClaimResult) -> None:
    if claim["runs"]:
        print_heading("Earlier runs")
    for run in claim["runs"]:
        print_block(f"{run['run']} {run['outcome']}", 2, "dim")
        for text in filter(None, [run["report"], *run["findings"]]):
            print_block(text, 4)
    if claim["memory"]:
        print_heading("Memory")
    for entry in claim["memory"]:
        flags = [name for name in ("pinned", "stale") if entry.get(name)]
        flags += ["only a proposal"] if entry["is_proposal"] else []
        print_block(f"{entry['ref']} ({', '.join([entry['type'], *flags])})", 2, "dim")
        print_block(f"{entry['summary']}\n{entry['text']}".strip(), 4)
