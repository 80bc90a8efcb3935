"""Terminal output for `why` and `revert`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from treadle.cli import terminal
from treadle.cli.terminal import print_block, print_heading, print_labelled, print_line
from treadle.cli.views import run_views
from treadle.util.text import abbreviate_list

if TYPE_CHECKING:
    from treadle.operations.runs.revert import RevertResult
    from treadle.operations.runs.why import Provenance

_LABEL_WIDTH = 14
_OUTCOMES = {
    "unmerged": "This line is not merged yet.",
    "uncommitted": "This line is not committed, so Treadle did not merge it.",
    "not_by_treadle": "Treadle did not merge this line.",
    "other_store": "This project's Treadle did not merge this line.",
    "unknown": "This clone is too shallow to tell who wrote this line.",
}
_APPROVERS = {
    "automatic": "merged automatically",
    "by_hand": "merged by hand, with git",
    "github": "merged by someone on GitHub",
}


def _print_row(label: str, text: str | None) -> None:
    if text:
        print_labelled(f"  {label}", text, _LABEL_WIDTH)


def _print_run(result: Provenance) -> None:
    if evidence := result["evidence"]:
        findings = (finding["text"] for finding in evidence["findings"])
        _print_row("evidence", "\n".join([*evidence["summary"], *findings]))
    _print_row("gates", ", ".join(f"{g['name']} {g['outcome']}" for g in result["gates"]))
    for gate in result["gates"]:
        for finding in gate["findings"]:
            _print_row("finding", f"{gate['name']}: {finding}")
    for override in result["overrides"]:
        gates = f" of {', '.join(override['gates'])}" if override["gates"] else ""
        _print_row("override", f"by {override['by']}{gates}: {override['reason'] or '(redacted)'}")
    if approver := result["approver"]:
        _print_row("approver", approver["name"] or _APPROVERS[approver["kind"]])


def print_provenance(result: Provenance) -> None:
    place = f"{result['path']}:{result['line']}"
    room = max(terminal.width() - terminal.display_width(place) - 2, 20)
    print_line((place, "bold"), "  ", terminal.truncate(result["text"].expandtabs().strip(), room))
    if result["run"]:
        merge = f", merged as {result['merge_commit'][:10]}" if result["merge_commit"] else ""
        _print_row("task", f"{result['task']}  {result['title']}")
        _print_row("run", result["run"] + merge + (f" (#{result['pr']})" if result["pr"] else ""))
    else:
        print_block(_OUTCOMES[result["outcome"]], 2, "yellow")
    _print_row("commit", result["commit"] and f"{result['commit'][:10]}  {result['subject']}")
    if agent := result["agent"]:
        detail = "a hand-in" if agent["kind"] == "hand_in" else agent["model"]
        label = "author" if agent["kind"] == "git" else "agent"
        _print_row(label, agent["name"] + (f" ({detail})" if detail else ""))
    _print_run(result)
    for note in result["notes"]:
        _print_row("note", note)


def print_revert(result: RevertResult, *, is_detached: bool) -> None:
    run, task = result["run"], result["task"]
    if result["next"]:
        print_line(
            (run["id"], "bold"), " ", (f"failed ({run['reason']})", "red"), "  ", run["title"]
        )
        print_block(run["detail"] or "", 2)
        _print_row("details", f"treadle run show {run['id']}")
        _print_row("next", result["next"])
    else:
        run_views.print_summary(run, is_detached=is_detached)
    if run["state"] == "merged":
        print_line(f"{result['reverts']} is reverted, and {task['id']} is {task['status']}.")
    else:
        yet = "" if run["ended"] else " yet"
        print_line(
            f"{result['reverts']} is not reverted{yet}: {task['id']} stays {task['status']}."
        )
    if result["built_on"]:
        print_heading(f"Built on {result['reverts']}")
    for each in result["built_on"]:
        print_line("  ", (each["task"], "cyan"), f"  {each['status']}  {each['title']}")
        causes = [f"it comes after {task['id']}"] if each["depends"] else []
        if each["runs"]:
            causes.append(f"{', '.join(each['runs'])} changed {abbreviate_list(each['files'], 5)}")
        print_block("; ".join(causes), 4, "dim")
