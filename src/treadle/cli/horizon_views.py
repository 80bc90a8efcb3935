"""How tracks, their deliverables and their plans look in a terminal."""

from __future__ import annotations

from itertools import groupby
from typing import TYPE_CHECKING

from treadle.cli import screen, task_views
from treadle.cli.screen import Part, block, cells, fit, line, pad
from treadle.cli.task_views import heading, labelled
from treadle.text import plural, some

if TYPE_CHECKING:
    from treadle.operations.horizon import TrackDetail
    from treadle.operations.horizon_closing import Drifted, Reconciled
    from treadle.operations.horizon_shapes import Deliverable, Plan, Seat, Track
    from treadle.operations.plan_gate import Gated
    from treadle.operations.shapes import Page, Task

_STYLES = {
    **dict.fromkeys(("pass", "merged", "ready"), "green"),
    **dict.fromkeys(("in_progress", "in_review"), "cyan"),
    **dict.fromkeys(("revise", "blocked", "abstain", "unreviewed", "stale"), "yellow"),
    **dict.fromkeys(("block", "infra_fail", "reverted", "unverified"), "red"),
}
_STATE = 13
_LEAST_TITLE = 16
_DEEPEST = 6


def _state(word: str, room: int = 0) -> tuple[str, str]:
    return word.ljust(room), _STYLES.get(word, "dim")


def _row(left: list[tuple[str, str]], title: str, right: list[tuple[str, str]]) -> None:
    """What stands to the right is left out where the title would have no room."""
    room = screen.width() - sum(cells(text) for text, _ in left)
    shown: list[Part] = []
    for text, style in right:
        if text and room - cells(text := fit(text, 30)) - 2 >= _LEAST_TITLE:
            shown.append((f"  {text}", style))
            room -= cells(text) + 2
    line(*left, pad(title, room), *shown)


def banded(task: Task) -> None:
    band = f" is in the band {task['band']}." if task["band"] else " is a plain task."
    line((task["id"], "cyan"), band)


def listing(page: Page[Track], offset: int | None) -> None:
    for band, tracks in groupby(page["items"], lambda track: track["band"] or ""):
        line((band.capitalize(), "bold"))
        for track in tracks:
            plan, before = track["plan_state"], track["waits_for"] + track["blocked_by"]
            right = [
                (f"after {some(before, 1)}" if before else "", "yellow"),
                ("" if plan == "none" else f"plan {plan}", _STYLES.get(plan, "")),
                (f"{track['done']}/{track['deliverables']}".rjust(5), "dim"),
            ]
            left = [(f"  {track['id']}  ", "cyan"), (pad(track["status"], 9) + " ", "dim")]
            _row(left, track["title"], right)
    if not page["total"]:
        line("No tracks match. Add one with `treadle horizon add TITLE`.")
    screen.rest_of(page, offset)


def _link(task: Deliverable) -> str:
    run = task["run"]
    pr = task["pr"] or (run and run["pr"])
    return f"#{pr}" if pr else task["branch"] or (run and run["branch"]) or ""


def _deliverable(task: Deliverable, right: list[tuple[str, str]], mark: str = " ") -> None:
    indent = "  " * min(task["depth"] - 1, _DEEPEST)
    left = [(f"{mark} ", "red"), _state(task["state"], _STATE), (f"{indent}{task['id']}  ", "cyan")]
    _row(left, task["title"], right)


def queue(page: Page[Deliverable], offset: int | None) -> None:
    for track, tasks in groupby(page["items"], lambda task: task["track"]):
        line((track, "bold"))
        told = set()
        for task in tasks:
            holder = f"@{task['assignee']}" if task["assignee"] else ""
            _deliverable(task, [(_link(task), ""), (holder, "dim")])
            for wait in task["waits"]:
                is_repeat = wait["kind"] in ("track", "plan") and wait["text"] in told
                told.add(wait["text"])
                text = f"Held back by {wait['id']}, as above." if is_repeat else wait["text"]
                block(text, _STATE + 2 * min(task["depth"], _DEEPEST + 1), "dim")
    if not page["total"]:
        line("No deliverables. Add one with `treadle task add TITLE --parent TRACK`.")
    screen.rest_of(page, offset)


def _seats(seats: list[Seat]) -> None:
    for seat in seats:
        cost = f"  ${seat['cost_usd']:,.2f}" if seat["cost_usd"] else ""
        line("  ", _state(seat["verdict"], 9), seat["lane"], (cost, "dim"))
        for finding in seat["findings"]:
            labelled("-".rjust(10), finding, 11)


def _scored(scored: int, seats: list[Seat], override: str | None) -> str:
    if override:
        return f"by the operator's override: {override}"
    return f"{scored} of {plural(len(seats), 'seat')} scored"


def _plan(plan: Plan) -> str:
    judged, words = plan["judgement"], [plan["state"]]
    if plan["sitting"]:
        words.append("the panel is sitting")
    if judged:
        words.append(_scored(judged["scored"], judged["seats"], judged["override"]))
    if plan["path"]:
        words.append(plan["path"] + (" was edited since" if plan["edited"] else ""))
    return "; ".join(words)


def detail(track: TrackDetail) -> None:
    _row([(f"{track['id']}  ", "cyan")], track["title"], [])
    line()
    facts = {
        "band": track["band"] or "",
        "status": track["status"],
        "done": f"{track['done']} of {plural(track['deliverables'], 'deliverable')}",
        "after": ", ".join(track["waits_for"] + track["blocked_by"]),
        "plan": _plan(track["plan"]),
    }
    for label, text in facts.items():
        if text:
            labelled(f"  {label}", text, 10)
    if track["goal"].strip():
        line()
        block(track["goal"], 2)
    if (judged := track["plan"]["judgement"]) and judged["seats"]:
        heading("Panel")
        _seats(judged["seats"])
    heading("Deliverables")
    critical = set(track["critical_path"])
    for task in track["tree"]:
        after = (f"after {some(task['after'], 2)}" if task["after"] else "", "dim")
        _deliverable(task, [after], "*" if task["id"] in critical else " ")
    if not track["tree"]:
        block(f"None yet: `treadle task add TITLE --parent {track['id']}`.", 2)
    if track["outside"]:
        heading("Outside the track")
        task_views.rows(track["outside"], 2, with_status=True)
    if critical:
        heading(f"* Critical path, {plural(len(critical), 'step')}")
        block(" -> ".join(track["critical_path"]), 2)


def drift(page: Page[Drifted], offset: int | None) -> None:
    for track in page["items"]:
        change = f"{track['declared']} -> {track['derived']}"
        _row([(f"{track['id']}  ", "cyan")], track["title"], [(change, "yellow")])
        block(track["detail"], len(track["id"]) + 2, "dim")
    if not page["total"]:
        line("No track has drifted.")
    screen.rest_of(page, offset)


def reconciled(found: Reconciled, offset: int | None) -> None:
    for item in found["items"]:
        left = [_state(item["outcome"], 12), (f"{item['id']}  ", "cyan")]
        _row(left, item["title"], [("track" if item["band"] else "", "bold")])
        block(item["detail"], 12, "dim")
    screen.rest_of(found, offset)
    merged = some(found["merged"], 10)
    if not merged:
        line("Nothing to close.")
    else:
        verb = "Moved" if found["applied"] else "--apply would move"
        block(f"{verb} {merged} to {found['status']}.", 0)


def gated(result: Gated) -> None:
    track, outcome = result["track"], result["outcome"]
    if outcome is None:
        line(f"The panel is sitting. `treadle horizon show {track}` will give its verdict.")
        return
    _seats(result["seats"])
    line(_state(outcome), ": ", _scored(result["scored"], result["seats"], result["override"]), ".")
    advice = {
        "revise": "No round is left: only the operator can call the panel again, or pass the plan."
        if result["last_round"]
        else "Edit the plan, and run this again.",
        "block": "A person has to decide: change the plan, or pass it with --force --reason TEXT.",
        "infra_fail": "The plan is not reviewed, and no round was used. Mend the seats and retry.",
    }
    if result["reused"]:
        block("This plan was judged before, so no seat was asked.", 0, "dim")
    if outcome in advice:
        block(advice[outcome], 0, "dim")
    for warning in result["warnings"]:
        screen.warn(warning)
