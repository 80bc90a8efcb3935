"""Runs as people read them."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from treadle import system
from treadle.cli import screen
from treadle.cli.screen import ago, block, line, pad
from treadle.cli.task_views import heading, labelled
from treadle.text import age, plural

if TYPE_CHECKING:
    from treadle.operations import plan_shapes, run_details, run_shapes, runs, shapes
    from treadle.operations.run_steering import Cleaned

STYLES = dict.fromkeys(("merged", "completed", "passed", "pass"), "green")
STYLES |= dict.fromkeys(("failed", "block", "revise", "unavailable"), "red")
STYLES |= dict.fromkeys(("cancelled", "owed", "overridden", "sent", "waits", "warning"), "yellow")
_NOT_FOR_AN_AGENT = ("review_unavailable", "credential_found")
_LABEL = 14
_LONGEST_WORD = 200
"""Codex takes whole tables of settings as arguments. --json has them in full."""
_LINES_OF_A_FINDING = 12


def _row(label: str, text: str | None) -> None:
    if text:
        labelled(f"  {label}", text, _LABEL)


def cost(usage: Mapping[str, Any]) -> str:
    known = usage["known_cost_usd"]
    amount = f"${known:,.2f}" if known >= 0.01 or not known else f"${known:.4f}"
    if usage["cost_usd"] is not None:
        return amount
    return f"{amount} + unknown" if known else "unknown"


def spent(shift: Mapping[str, Any]) -> str:
    """What a worker has charged to its budget, estimates included."""
    return f" Spent ${shift['spent_usd']:,.2f}." if shift["spent_usd"] else ""


def _usage(usage: Mapping[str, Any]) -> str:
    if usage["input_tokens"] is None or usage["output_tokens"] is None:
        return f"{cost(usage)}; tokens unknown"
    return f"{cost(usage)}; {usage['input_tokens']:,} tokens in, {usage['output_tokens']:,} out"


def size(count: float) -> str:
    for unit in ("bytes", "kB", "MB"):
        if count < 1000:
            return f"{count:.0f} {unit}"
        count /= 1000
    return f"{count:,.1f} GB"


def lane_name(lane: Mapping[str, Any]) -> str:
    facts = [fact for fact in (lane["host"], lane["model"]) if fact and fact != lane["lane"]]
    return str(lane["lane"]) + (f" ({', '.join(facts)})" if facts else "")


def delivery(plan: Mapping[str, Any]) -> str:
    ways = {"pr": "by pull request into {}", "push": "into {} at origin"}
    way = ways.get(plan["deliver"], "into {}").format(plan["target"])
    return f"{way}, {'as soon as it passes' if plan['merge'] == 'auto' else 'when you say so'}"


def deadline(limits: Mapping[str, Any]) -> str:
    return f"{age(limits['deadline_seconds'] * 1000)} for each program"


def sandbox(status: Mapping[str, Any]) -> str:
    return f"{status['summary']}. {status['hint']}" if status["hint"] else str(status["summary"])


def _plan(plan: plan_shapes.Plan) -> None:
    limits = plan["limits"]
    _row("lane", plan["lane"] or "none: the branch is judged as it is")
    _row("model", plan["lane"] and (plan["model"] or "the lane's own default"))
    _row("billing", plan["billing"])
    words = [screen.fit(word, _LONGEST_WORD) for word in plan["command"]]
    _row("command", system.shell_command(words))
    _row("permissions", plan["permissions"])
    _row("sandbox", sandbox(plan["sandbox"]))
    _row("variables", ", ".join(plan["env"]))
    continuing = f", continuing {plan['continues']}" if plan["continues"] else ""
    _row("base", f"{plan['base'][:10]} of {plan['target']}{continuing}")
    if plan["touches"]:
        _row("paths", ", ".join(plan["touches"]) + " (exclusive)" * plan["exclusive"])
    _row("setup", plan["setup"])
    _row("copy", ", ".join(plan["copy"]))
    _row("gates", ", ".join(plan["gates"]) or "none: it owes a report")
    for name, command in plan["checks"].items() if plan["gates"] else ():
        _row("check", f"{name}: {command}")
    for reviewer in plan["reviewers"]:
        _row("reviewer", f"{lane_name(reviewer)}; billing: {reviewer['billing']}")
    _row("merge", None if plan["read_only"] else delivery(plan))
    _row("limits", f"{plural(limits['rounds'], 'round')}; {deadline(limits)}")
    _row("digest", plan["digest"][:16])


def staged(found: Mapping[str, Any]) -> None:
    is_dry = "dry_run" in found
    line(
        ("Dry run" if is_dry else f"Staged {found['id']}", "bold"),
        f" for {found['task']}  {found['title']}",
    )
    _plan(found if is_dry else found["plan"])  # type: ignore[arg-type]
    for warning in found["warnings"]:
        screen.warn(warning)
    line("Nothing was started." if is_dry else f"Fire it with `treadle run fire {found['id']}`.")


def _state(run: run_shapes.Run) -> tuple[str, str]:
    why = f" ({run['reason']})" if run["reason"] else ""
    return run["state"] + why, STYLES.get(run["state"], "")


def _next(run: run_shapes.Run, is_detached: bool) -> str | None:
    name = run["id"]
    if run["state"] == "staged":
        return f"`treadle run fire {name}`"
    if run["state"] == "failed" and (run["lane"] is None or run["reason"] in _NOT_FOR_AN_AGENT):
        return f"`treadle run logs {name}`; once that is put right, `treadle run recheck {name}`"
    if run["state"] == "failed":
        return f"`treadle run logs {name}`, or send it back with `treadle run revise {name} TEXT`"
    follow = f"`treadle run logs {name} --follow`"
    if run["has_worker"]:
        return follow
    if run["reason"] in ("no_worker", "plan_unverified"):
        return None  # its detail says what to do
    if not run["ended"] and run["state"] != "passed":
        if is_detached:  # its worker is still starting
            return follow
        return f"`treadle work` takes it, or `treadle work --run {name}`"
    return None


def outcome(run: run_shapes.Run, *, is_detached: bool = False) -> None:
    line((run["id"], "bold"), " ", _state(run), f"  {run['task']}  ", run["title"])
    if run["detail"]:
        block(run["detail"], 2)
    _row("branch", run["branch"] if run["head"] != run["base"] else None)
    _row("cost", _usage(run) if run["cost_usd"] != 0 else None)
    _row("next", _next(run, is_detached))


def rows(found: list[run_shapes.Run]) -> None:
    states, costs = [_state(run) for run in found], [cost(run) for run in found]
    wide, dear = max(len(text) for text, _ in states), max(map(len, costs))
    for run, (state, style), amount in zip(found, states, costs, strict=True):
        facts = f"  {amount:>{dear}}  {ago(run['ended'] or run['created']):>3}  {run['task']}  "
        title = screen.fit(
            run["title"], max(screen.width() - len(run["id"] + facts) - wide - 2, 10)
        )
        line((run["id"], "bold"), "  ", (pad(state, wide), style), (facts, "dim"), title)


def table(page: shapes.Page[run_shapes.Run], offset: int | None) -> None:
    if page["items"]:
        rows(page["items"])
    else:
        line("No runs. Start one with `treadle run start TASK`.")
    screen.rest_of(page, offset)


def print_finding(text: str) -> None:
    first, *rest = text.strip().split("\n")
    if len(rest) > _LINES_OF_A_FINDING:
        rest = ["...", *rest[-_LINES_OF_A_FINDING:]]
    block("\n".join([first, *rest]), 6)


def detail(run: run_details.RunDetail) -> None:
    outcome(run)
    _row("lane", run["lane"] and f"{run['lane']}, round {run['round']} of {run['rounds']}")
    if run["head"] != run["base"]:
        _row("commits", f"{run['base'][:10]}..{run['head'][:10]}")
    _row("owner", None if (run["owner"] or "home:").startswith("home:") else run["owner"])
    _row("PR", f"#{run['pr']}" if run["pr"] else None)
    _row("worktree", run["worktree"])
    if run["gates"]:
        heading("Gates")
        for gate in run["gates"]:
            said = gate["outcome"]
            line("  ", (pad(said, _LABEL - 2), STYLES.get(said, "")), gate["name"])
            for finding in gate["findings"]:
                print_finding(finding)
        line(f"  Still owed: {', '.join(run['owed']) or 'nothing'}.")
    if len(run["launches"]) > 1:
        heading("Launches")
        for launch in run["launches"]:
            _row(launch["role"], f"{launch['lane']}: {_usage(launch)}")
    if run["report"]:
        heading("The agent's report")
        block(run["report"], 2)
    if run["plan"]:
        heading("Plan")
        _plan(run["plan"])
    if run["history"]:
        heading("History")
    for step in run["history"] or []:
        facts = " ".join(
            f"{name}={str(value)[:24]}" for name, value in step["data"].items() if value is not None
        )
        line((f"  {step['at'][11:19]} ", "dim"), f"{step['by']} {step['kind']} ", (facts, "dim"))
        for text in step["texts"]:
            print_finding(text)


def diff(found: runs.Diff) -> None:
    screen.verbatim(found["diff"])
    if found["cut"]:
        whole = f"`git diff {found['base'][:10]} {found['head'][:10]}`"
        line(
            (f"It is cut short here. {whole} has all, perhaps after a fetch.", "yellow"),
            stream=sys.stderr,
        )


def overview(found: shapes.RunsOverview) -> None:
    """The lines that runs add to `treadle status`."""
    why = ", ".join(f"{count} {reason}" for reason, count in found["reasons"].items())
    counts = [
        f"{count:,} {state}" + (f" ({why})" if state == "failed" else "")
        for state, count in found["states"].items()
    ]
    labelled("  runs", f"{', '.join(counts) or 'none'} in the last {ago(found['since'])}", 10)
    labelled("  cost", _usage(found), 10)
    labelled("  disk", f"{size(found['disk_bytes'])} in worktrees and logs", 10)
    if work := found["work"]:
        when = (
            f"stopped {ago(work['stopped'])} ago"
            if work["stopped"]
            else f"began {ago(work['began'])} ago"
        )
        when += f" ({work['reason']})" if work["reason"] else ""
        labelled("  work", f"{when}. {work['detail'].splitlines()[0]}{spent(work)}", 10)


def cleaned(found: Cleaned) -> None:
    line(
        f"Removed {plural(len(found['removed']), 'worktree')} and freed "
        f"{size(found['freed_bytes'])}; {size(found['disk_bytes'])} is left."
    )
    for kept in found["kept"]:
        line(f"Kept {kept['run']}: {kept['why']}.")


def lanes(page: shapes.Page[runs.LaneState]) -> None:
    for lane in page["items"]:
        paused = (
            f"  paused until {screen.when(until)} UTC" if (until := lane["paused_until"]) else ""
        )
        line((lane_name(lane), "bold"), ("  default" * lane["default"], "dim"), (paused, "yellow"))
        _row("billing", lane["billing"])
        _row("permissions", lane["permissions"])
