"""Terminal output for runs, their plans and lanes."""

from __future__ import annotations

import sys
import textwrap
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from treadle.cli import terminal
from treadle.cli.terminal import (
    format_age,
    pad,
    print_block,
    print_heading,
    print_labelled,
    print_line,
)
from treadle.platform import system
from treadle.util.text import format_duration, plural

if TYPE_CHECKING:
    from treadle.operations.core import responses
    from treadle.operations.runs import details, listing, plan_responses, run_responses
    from treadle.operations.runs.evidence_responses import EvidenceResponse
    from treadle.operations.runs.flakes import FlakyTest
    from treadle.operations.runs.steer import CleanResult

STYLES = dict.fromkeys(("merged", "completed", "passed", "pass"), "green")
STYLES |= dict.fromkeys(("failed", "block", "revise", "unavailable"), "red")
STYLES |= dict.fromkeys(
    ("cancelled", "owed", "overridden", "sent", "waits", "waiting", "warning"), "yellow"
)
_REASONS_AGENT_CANNOT_FIX = ("review_unavailable", "credential_found")
_LABEL_WIDTH = 14
_MAX_ARGUMENT_WIDTH = 200
"""The width at which a command's arguments are truncated; --json has them in full.

Codex takes whole tables of settings as arguments.
"""
_MAX_FINDING_LINES = 12
_MAX_DIFFERENCE_LINES = 60


def _print_row(label: str, text: str | None) -> None:
    if text:
        print_labelled(f"  {label}", text, _LABEL_WIDTH)


def format_cost(usage: Mapping[str, Any]) -> str:
    """Format a cost in dollars, marking any part that is unknown."""
    known_usd = usage["known_cost_usd"]
    amount = f"${known_usd:,.2f}" if known_usd >= 0.01 or not known_usd else f"${known_usd:.4f}"
    if usage["cost_usd"] is not None:
        return amount
    return f"{amount} + unknown" if known_usd else "unknown"


def format_spent(worker_session: Mapping[str, Any]) -> str:
    """Format what a worker has charged to its budget, estimates included."""
    return f" Spent ${worker_session['spent_usd']:,.2f}." if worker_session["spent_usd"] else ""


def _format_usage(usage: Mapping[str, Any]) -> str:
    if usage["input_tokens"] is None or usage["output_tokens"] is None:
        return f"{format_cost(usage)}; tokens unknown"
    tokens = f"{usage['input_tokens']:,} tokens in, {usage['output_tokens']:,} out"
    return f"{format_cost(usage)}; {tokens}"


def format_bytes(count: float) -> str:
    """Format a size in the smallest unit in which it rounds to less than 1000."""
    for unit in ("bytes", "kB", "MB"):
        if round(count) < 1000:
            return f"{count:.0f} {unit}"
        count /= 1000
    return f"{count:,.1f} GB"


def format_lane(lane: Mapping[str, Any]) -> str:
    """Format a lane's name, with its host and model where they differ from the name."""
    details = [value for value in (lane["host"], lane["model"]) if value and value != lane["lane"]]
    return str(lane["lane"]) + (f" ({', '.join(details)})" if details else "")


def format_delivery(plan: Mapping[str, Any]) -> str:
    """Describe where and when a run's work will be merged."""
    templates = {"pr": "by pull request into {}", "push": "into {} at origin"}
    destination = templates.get(plan["deliver"], "into {}").format(plan["target"])
    when = "as soon as it passes" if plan["merge"] == "auto" else "when you say so"
    return f"{destination}, {when}"


def format_deadline(limits: Mapping[str, Any]) -> str:
    return f"{format_duration(limits['deadline_seconds'] * 1000)} for each program"


def format_sandbox(status: Mapping[str, Any]) -> str:
    return f"{status['summary']}. {status['hint']}" if status["hint"] else str(status["summary"])


def _print_plan(plan: plan_responses.PlanResponse) -> None:
    limits = plan["limits"]
    _print_row("lane", plan["lane"] or "none: the branch is judged as it is")
    _print_row("model", plan["lane"] and (plan["model"] or "the lane's own default"))
    _print_row("billing", plan["billing"])
    words = [terminal.truncate(word, _MAX_ARGUMENT_WIDTH) for word in plan["command"]]
    _print_row("command", system.shell_command(words))
    _print_row("permissions", plan["permissions"])
    _print_row("sandbox", format_sandbox(plan["sandbox"]))
    _print_row("variables", ", ".join(plan["env"]))
    continuing = f", continuing {plan['continues']}" if plan["continues"] else ""
    _print_row("base", f"{plan['base'][:10]} of {plan['target']}{continuing}")
    if plan["touches"]:
        _print_row("paths", ", ".join(plan["touches"]) + " (exclusive)" * plan["exclusive"])
    _print_row("setup", plan["setup"])
    _print_row("copy", ", ".join(plan["copy"]))
    _print_row("gates", ", ".join(plan["gates"]) or "none: it owes a report")
    for name, command in plan["checks"].items() if plan["gates"] else ():
        _print_row("check", f"{name}: {command}")
    for number, command in enumerate(plan["task_checks"], 1):
        _print_row("check", f"task#{number}: {command}")
    for reviewer in plan["reviewers"]:
        _print_row("reviewer", f"{format_lane(reviewer)}; billing: {reviewer['billing']}")
    _print_row("merge", None if plan["read_only"] else format_delivery(plan))
    _print_row("limits", f"{plural(limits['rounds'], 'round')}; {format_deadline(limits)}")
    _print_row("digest", plan["digest"][:16])


def print_staged(result: Mapping[str, Any]) -> None:
    """Print the plan of a staged run or of a dry run."""
    is_dry_run = "dry_run" in result
    print_line(
        ("Dry run" if is_dry_run else f"Staged {result['id']}", "bold"),
        f" for {result['task']}  {result['title']}",
    )
    _print_plan(result if is_dry_run else result["plan"])  # type: ignore[arg-type]
    for warning in result["warnings"]:
        terminal.warn(warning)
    print_line(
        "Nothing was started." if is_dry_run else f"Fire it with `treadle run fire {result['id']}`."
    )


def _styled_state(run: run_responses.RunResponse) -> tuple[str, str]:
    reason = f" ({run['reason']})" if run["reason"] else ""
    return run["state"] + reason, STYLES.get(run["state"], "")


def _next_step_hint(run: run_responses.RunResponse, is_detached: bool) -> str | None:
    """Return the command to suggest for a run in this state, if any."""
    name = run["id"]
    if run["state"] == "staged":
        return f"`treadle run fire {name}`"
    if run["state"] == "waiting":
        return None  # the run's `detail` says what it waits for
    if run["state"] == "failed" and run["is_hand_in"]:
        return (
            f"`treadle run logs {name}`; if the work is not at fault, `treadle run recheck {name}`"
        )
    if run["state"] == "failed" and (
        run["lane"] is None or run["reason"] in _REASONS_AGENT_CANNOT_FIX
    ):
        return f"`treadle run logs {name}`; once that is fixed, `treadle run recheck {name}`"
    if run["state"] == "failed":
        return f"`treadle run logs {name}`, or send it back with `treadle run revise {name} TEXT`"
    follow = f"`treadle run logs {name} --follow`"
    if run["has_worker"]:
        return follow
    if run["reason"] in ("no_worker", "plan_unverified"):
        return None  # the run's `detail` already says what to do
    if not run["ended"] and run["state"] != "passed":
        if is_detached:  # its worker is still starting
            return follow
        return f"`treadle work`, or for this run only, `treadle work --run {name}`"
    return None


def print_summary(run: run_responses.RunResponse, *, is_detached: bool = False) -> None:
    """Print a run's state, branch, cost and next step."""
    print_line((run["id"], "bold"), " ", _styled_state(run), f"  {run['task']}  ", run["title"])
    if run["detail"]:
        print_block(run["detail"], 2)
    has_own_branch = run["head"] != run["base"] and not run["is_hand_in"]
    _print_row("branch", run["branch"] if has_own_branch else None)
    _print_row("cost", _format_usage(run) if run["cost_usd"] != 0 else None)
    if run["unread"]:
        unread = plural(run["unread"], "message")
        is_idle = run["state"] == "passed" and not (run["has_worker"] or run["needs_worker"])
        how = f"only by `treadle run revise {run['id']} TEXT`" if is_idle else "before any merge"
        _print_row("unread", f"{unread}, which its agent gets {how}")
    _print_row("next", _next_step_hint(run, is_detached))


def print_rows(runs: list[run_responses.RunResponse]) -> None:
    states, costs = [_styled_state(run) for run in runs], [format_cost(run) for run in runs]
    state_width, cost_width = max(len(text) for text, _ in states), max(map(len, costs))
    for run, (state, style), amount in zip(runs, states, costs, strict=True):
        age = format_age(run["ended"] or run["created"])
        columns = f"  {amount:>{cost_width}}  {age:>3}  {run['task']}  "
        title = terminal.truncate(
            run["title"], max(terminal.width() - len(run["id"] + columns) - state_width - 2, 10)
        )
        print_line(
            (run["id"], "bold"), "  ", (pad(state, state_width), style), (columns, "dim"), title
        )


def print_list(page: responses.Page[run_responses.RunResponse], offset: int | None) -> None:
    if page["items"]:
        print_rows(page["items"])
    else:
        print_line("No runs. Start one with `treadle run start TASK`.")
    terminal.print_paging_hint(page, offset)


def print_finding(text: str) -> None:
    """Print a finding's first line and its last few lines."""
    first, *rest = text.strip().split("\n")
    if len(rest) > _MAX_FINDING_LINES:
        rest = ["...", *rest[-_MAX_FINDING_LINES:]]
    print_block("\n".join([first, *rest]), 6)


def _print_evidence(evidence: EvidenceResponse) -> None:
    if evidence["summary"] or evidence["findings"]:
        print_heading("Evidence")
    for sentence in evidence["summary"]:
        print_block(sentence, 2)
    for finding in evidence["findings"]:
        headline, _, rest = finding["text"].partition("\n")
        print_block(headline, 2, "yellow")
        terminal.print_verbatim(textwrap.indent(rest, "    "))
    if evidence["edits"]:
        print_heading("Its edits to those tests")
        terminal.print_verbatim(evidence["edits"])


def print_detail(run: details.RunDetail) -> None:
    """Print a run with its gates, launches, report, plan and history."""
    print_summary(run)
    _print_row("lane", run["lane"] and f"{run['lane']}, round {run['round']} of {run['rounds']}")
    if run["head"] != run["base"]:
        _print_row("commits", f"{run['base'][:10]}..{run['head'][:10]}")
    _print_row("owner", None if (run["owner"] or "home:").startswith("home:") else run["owner"])
    _print_row("PR", f"#{run['pr']}" if run["pr"] else None)
    _print_row("worktree", run["worktree"])
    if run["gates"]:
        print_heading("Gates")
        for gate in run["gates"]:
            outcome = pad(gate["outcome"], _LABEL_WIDTH - 2), STYLES.get(gate["outcome"], "")
            print_line("  ", outcome, gate["name"])
            for finding in gate["findings"]:
                print_finding(finding)
        print_line(f"  Still owed: {', '.join(run['owed']) or 'nothing'}.")
    if run["evidence"]:
        _print_evidence(run["evidence"])
    if len(run["launches"]) > 1:
        print_heading("Launches")
        for launch in run["launches"]:
            _print_row(launch["role"], f"{launch['lane']}: {_format_usage(launch)}")
    if run["report"]:
        print_heading("The agent's report")
        print_block(run["report"], 2)
    if run["plan"]:
        print_heading("Plan")
        _print_plan(run["plan"])
    if run["history"]:
        print_heading("History")
    for event in run["history"] or []:
        fields = " ".join(
            f"{key}={str(value)[:24]}" for key, value in event["data"].items() if value is not None
        )
        print_line(
            (f"  {event['at'][11:19]} ", "dim"), f"{event['by']} {event['kind']} ", (fields, "dim")
        )
        for text in event["texts"]:
            print_finding(text)


def print_change_since_approval(result: listing.DiffResponse, run: str) -> None:
    print_heading("Changed since you approved it")
    lines = result["diff"].splitlines(keepends=True)
    terminal.print_verbatim(
        "".join(lines[:_MAX_DIFFERENCE_LINES]) or "  Only its commits differ.\n"
    )
    if len(lines) > _MAX_DIFFERENCE_LINES:
        print_line((f"`treadle run diff {run} --since-approval` has the rest.", "dim"))


def print_diff(result: Mapping[str, Any]) -> None:
    terminal.print_verbatim(result["diff"])
    if result["cut"]:
        git_command = f"`git diff {result['base'][:10]} {result['head'][:10]}`"
        print_line(
            (f"The diff is cut short. {git_command} shows all, perhaps after a fetch.", "yellow"),
            stream=sys.stderr,
        )


def print_status(result: responses.RunsOverview) -> None:
    """Print the lines about runs in `treadle status`."""
    reasons = ", ".join(f"{count} {reason}" for reason, count in result["reasons"].items())
    counts = [
        f"{count:,} {state}" + (f" ({reasons})" if state == "failed" else "")
        for state, count in result["states"].items()
    ]
    print_labelled(
        "  runs", f"{', '.join(counts) or 'none'} in the last {format_age(result['since'])}", 10
    )
    print_labelled("  cost", _format_usage(result), 10)
    print_labelled("  disk", f"{format_bytes(result['disk_bytes'])} in worktrees and logs", 10)
    if worker := result["work"]:
        verb = "stopped" if worker["stopped"] else "began"
        when = f"{verb} {format_age(worker['stopped'] or worker['began'])} ago"
        when += f" ({worker['reason']})" if worker["reason"] else ""
        print_labelled(
            "  work", f"{when}. {worker['detail'].splitlines()[0]}{format_spent(worker)}", 10
        )


def print_clean_result(result: CleanResult) -> None:
    print_line(
        f"Removed {plural(len(result['removed']), 'worktree')} and freed "
        f"{format_bytes(result['freed_bytes'])}; {format_bytes(result['disk_bytes'])} is left."
    )
    for kept in result["kept"]:
        print_line(f"Kept {kept['run']}: {kept['why']}.")


def print_flakes(page: responses.Page[FlakyTest], offset: int | None) -> None:
    for item in page["items"]:
        counts = f"{plural(item['count'], 'flake')}, {item['on_target']:,} on the target"
        print_line(item["test"] or f"the check {item['check']}, as a whole")
        print_line((f"  {counts}; last {format_age(item['last'])} ago, in {item['check']}", "dim"))
    if not page["total"]:
        print_line("No check has flaked in the last 30 days.")
    terminal.print_paging_hint(page, offset)


def print_lanes(page: responses.Page[listing.LaneState]) -> None:
    for lane in page["items"]:
        until = lane["paused_until"]
        paused = f"  paused until {terminal.format_utc(until)}" if until else ""
        print_line(
            (format_lane(lane), "bold"), ("  default" * lane["default"], "dim"), (paused, "yellow")
        )
        _print_row("billing", lane["billing"])
        _print_row("permissions", lane["permissions"])
