"""Terminal output for tracks, their deliverables and their plans."""

from __future__ import annotations

from itertools import groupby
from typing import TYPE_CHECKING

from treadle.cli import terminal
from treadle.cli.terminal import (
    Span,
    display_width,
    pad,
    print_block,
    print_heading,
    print_labelled,
    print_line,
    truncate,
)
from treadle.cli.views import task_views
from treadle.util.text import abbreviate_list, plural

if TYPE_CHECKING:
    from treadle.operations.core.responses import Page, TaskResponse
    from treadle.operations.horizon.plan_review import PlanGateResult
    from treadle.operations.horizon.reconciliation import DriftedTrack, ReconcileResult
    from treadle.operations.horizon.track_responses import (
        Deliverable,
        SeatResponse,
        TrackPlanResponse,
        TrackResponse,
    )
    from treadle.operations.horizon.tracks import TrackDetail

_STYLES = {
    **dict.fromkeys(("pass", "merged", "ready"), "green"),
    **dict.fromkeys(("in_progress", "in_review"), "cyan"),
    **dict.fromkeys(("revise", "blocked", "abstain", "unreviewed", "stale"), "yellow"),
    **dict.fromkeys(("block", "infra_fail", "reverted", "unverified"), "red"),
}
_STATE_WIDTH = 13
_MIN_TITLE_WIDTH = 16
_MAX_INDENT_DEPTH = 6


def _styled_state(state: str, width: int = 0) -> tuple[str, str]:
    return state.ljust(width), _STYLES.get(state, "dim")


def _print_row(left: list[tuple[str, str]], title: str, right: list[tuple[str, str]]) -> None:
    """Print a title between two groups of columns, omitting right-hand ones that do not fit."""
    remaining = terminal.width() - sum(display_width(text) for text, _ in left)
    shown: list[Span] = []
    for text, style in right:
        if text and remaining - display_width(text := truncate(text, 30)) - 2 >= _MIN_TITLE_WIDTH:
            shown.append((f"  {text}", style))
            remaining -= display_width(text) + 2
    print_line(*left, pad(title, remaining), *shown)


def print_band(task: TaskResponse) -> None:
    band = f" is in the band {task['band']}." if task["band"] else " is a plain task."
    print_line((task["id"], "cyan"), band)


def print_list(page: Page[TrackResponse], offset: int | None) -> None:
    for band, tracks in groupby(page["items"], lambda track: track["band"] or ""):
        print_line((band.capitalize(), "bold"))
        for track in tracks:
            plan, blockers = track["plan_state"], track["waits_for"] + track["blocked_by"]
            right = [
                (f"after {abbreviate_list(blockers, 1)}" if blockers else "", "yellow"),
                ("" if plan == "none" else f"plan {plan}", _STYLES.get(plan, "")),
                (f"{track['done']}/{track['deliverables']}".rjust(5), "dim"),
            ]
            left = [(f"  {track['id']}  ", "cyan"), (pad(track["status"], 9) + " ", "dim")]
            _print_row(left, track["title"], right)
    if not page["total"]:
        print_line("No tracks match. Add one with `treadle horizon add TITLE`.")
    terminal.print_paging_hint(page, offset)


def _format_pr_or_branch(task: Deliverable) -> str:
    run = task["run"]
    pr = task["pr"] or (run and run["pr"])
    return f"#{pr}" if pr else task["branch"] or (run and run["branch"]) or ""


def _print_deliverable(task: Deliverable, right: list[tuple[str, str]], mark: str = " ") -> None:
    indent = "  " * min(task["depth"] - 1, _MAX_INDENT_DEPTH)
    left = [
        (f"{mark} ", "red"),
        _styled_state(task["state"], _STATE_WIDTH),
        (f"{indent}{task['id']}  ", "cyan"),
    ]
    _print_row(left, task["title"], right)


def print_queue(page: Page[Deliverable], offset: int | None) -> None:
    """Print deliverables by track, with what each is waiting for."""
    for track, tasks in groupby(page["items"], lambda task: task["track"]):
        print_line((track, "bold"))
        printed = set()
        for task in tasks:
            holder = f"@{task['assignee']}" if task["assignee"] else ""
            _print_deliverable(task, [(_format_pr_or_branch(task), ""), (holder, "dim")])
            for wait in task["waits"]:
                is_repeat = wait["kind"] in ("track", "plan") and wait["text"] in printed
                printed.add(wait["text"])
                text = f"Held back by {wait['id']}, as above." if is_repeat else wait["text"]
                print_block(
                    text, _STATE_WIDTH + 2 * min(task["depth"], _MAX_INDENT_DEPTH + 1), "dim"
                )
    if not page["total"]:
        print_line("No deliverables. Add one with `treadle task add TITLE --parent TRACK`.")
    terminal.print_paging_hint(page, offset)


def _print_seats(seats: list[SeatResponse]) -> None:
    for seat in seats:
        cost = f"  ${seat['cost_usd']:,.2f}" if seat["cost_usd"] else ""
        print_line("  ", _styled_state(seat["verdict"], 9), seat["lane"], (cost, "dim"))
        for finding in seat["findings"]:
            print_labelled("-".rjust(10), finding, 11)


def _format_score(scored: int, seats: list[SeatResponse], override: str | None) -> str:
    if override:
        return f"by the operator's override: {override}"
    return f"{scored} of {plural(len(seats), 'seat')} scored"


def _format_plan_state(plan: TrackPlanResponse) -> str:
    judgement, parts = plan["judgement"], [plan["state"]]
    if plan["sitting"]:
        parts.append("the panel is reviewing it")
    if judgement:
        parts.append(_format_score(judgement["scored"], judgement["seats"], judgement["override"]))
    if plan["path"]:
        parts.append(plan["path"] + (" was edited since" if plan["edited"] else ""))
    return "; ".join(parts)


def print_detail(track: TrackDetail) -> None:
    _print_row([(f"{track['id']}  ", "cyan")], track["title"], [])
    print_line()
    fields = {
        "band": track["band"] or "",
        "status": track["status"],
        "done": f"{track['done']} of {plural(track['deliverables'], 'deliverable')}",
        "after": ", ".join(track["waits_for"] + track["blocked_by"]),
        "plan": _format_plan_state(track["plan"]),
    }
    for label, text in fields.items():
        if text:
            print_labelled(f"  {label}", text, 10)
    if track["goal"].strip():
        print_line()
        print_block(track["goal"], 2)
    if (judgement := track["plan"]["judgement"]) and judgement["seats"]:
        print_heading("Panel")
        _print_seats(judgement["seats"])
    print_heading("Deliverables")
    critical = set(track["critical_path"])
    for task in track["tree"]:
        after = (f"after {abbreviate_list(task['after'], 2)}" if task["after"] else "", "dim")
        _print_deliverable(task, [after], "*" if task["id"] in critical else " ")
    if not track["tree"]:
        print_block(f"None yet: `treadle task add TITLE --parent {track['id']}`.", 2)
    if track["outside"]:
        print_heading("Outside the track")
        task_views.print_rows(track["outside"], 2, with_status=True)
    if critical:
        print_heading(f"* Critical path, {plural(len(critical), 'step')}")
        print_block(" -> ".join(track["critical_path"]), 2)


def print_drift(page: Page[DriftedTrack], offset: int | None) -> None:
    for track in page["items"]:
        change = f"{track['declared']} -> {track['derived']}"
        _print_row([(f"{track['id']}  ", "cyan")], track["title"], [(change, "yellow")])
        print_block(track["detail"], len(track["id"]) + 2, "dim")
    if not page["total"]:
        print_line("No track has drifted.")
    terminal.print_paging_hint(page, offset)


def print_reconcile_result(result: ReconcileResult, offset: int | None) -> None:
    for item in result["items"]:
        left = [_styled_state(item["outcome"], 12), (f"{item['id']}  ", "cyan")]
        _print_row(left, item["title"], [("track" if item["band"] else "", "bold")])
        print_block(item["detail"], 12, "dim")
    terminal.print_paging_hint(result, offset)
    merged = abbreviate_list(result["merged"], 10)
    if not merged:
        print_line("Nothing to close.")
    else:
        verb = "Moved" if result["applied"] else "--apply would move"
        print_block(f"{verb} {merged} to {result['status']}.", 0)


def print_plan_gate_result(result: PlanGateResult) -> None:
    """Print each seat's verdict, the panel's outcome, and what to do next."""
    track, outcome = result["track"], result["outcome"]
    if outcome is None:
        print_line(f"The panel is reviewing. `treadle horizon show {track}` will give its verdict.")
        return
    _print_seats(result["seats"])
    score = _format_score(result["scored"], result["seats"], result["override"])
    print_line(_styled_state(outcome), f": {score}.")
    advice = {
        "revise": "No round is left: only the operator can call the panel again, or pass the plan."
        if result["last_round"]
        else "Edit the plan, and run this again.",
        "block": "A person has to decide: change the plan, or pass it with --force --reason TEXT.",
        "infra_fail": "The plan is not reviewed, and no round was used. Fix the lanes and retry.",
    }
    if result["reused"]:
        print_block("This plan already has a verdict, so it was not reviewed again.", 0, "dim")
    if outcome in advice:
        print_block(advice[outcome], 0, "dim")
    for warning in result["warnings"]:
        terminal.warn(warning)
