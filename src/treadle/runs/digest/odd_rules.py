"""The rules by which work looks odd. Each says what it measured, and none stops anything.

To add one, write a function of a task's work that returns its words or None, and list it in
`_RULES`.
"""

import re
from collections.abc import Callable
from statistics import median
from typing import NamedTuple

from treadle.runs.digest import task_work
from treadle.runs.digest.task_work import TaskWork
from treadle.runs.gates.required import NO_CI, RESERVATIONS
from treadle.runs.model import COMPLETED, MERGED, OVERRIDE_KIND, PASSED
from treadle.runs.worker.worker_sessions import WorkerSession
from treadle.util.text import MINUTE, abbreviate_list, format_duration, plural

_MANY_ROUNDS, _MANY_RUNS = 4, 3
_MIN_DELETED_LINES, _DELETED_PER_ADDED = 50, 3
_OUTLIER_FACTOR, _MIN_SAMPLE = 4, 4
_CLAIMS_SUCCESS = (
    MERGED,
    COMPLETED,
    PASSED,
    task_work.IN_REVIEW,
    task_work.ACCEPTED,
    task_work.DONE,
)
_UNFINISHED = re.compile(
    r"\b(?:not (?:yet |fully )?(?:finished|done|completed?|implemented)|unfinished|is incomplete"
    r"|(?:could ?n[o']t|cannot|can't|unable to|did ?n[o']t) (?:finish|complete|fix|verify|run)"
    r"|still fail(?:s|ing)?|partially (?:done|implemented)|ran out of time|gave up)\b",
    re.IGNORECASE,
)
_REPORT_END_CHARS = 1_000
"""How much of a report's start and end is searched. That is where it says how the work went."""


class Oddity(NamedTuple):
    """A rule's name, and what it found."""

    rule: str
    text: str


def _overridden(work: TaskWork) -> str | None:
    overrides = [event for event in work.run_events if event.kind == OVERRIDE_KIND]
    # Every override has these two, whether it needed them or not.
    gates = {gate for event in overrides for gate in event.data["gates"]} - {RESERVATIONS, NO_CI}
    names = f": {abbreviate_list(sorted(gates))}" if gates else ""
    return f"gates overridden{names}" if overrides else None


def _no_checks(work: TaskWork) -> str | None:
    plans = (run.plan for run in work.runs if run.state == MERGED)
    is_unchecked = any(not plan.check_settings.checks and plan.deliver != "pr" for plan in plans)
    return "merged with no checks" if is_unchecked else None


def _tests_changed(work: TaskWork) -> str | None:
    is_unseen = work.run and work.run.state == MERGED and work.run.approved is None
    findings = work.list_findings() if is_unseen else []
    return f"merged without your approval, though {findings[0]}" if findings else None


def _changed_since_approval(work: TaskWork) -> str | None:
    run = work.run
    if run and (run.is_open() or run.state == MERGED) and run.has_changed_since_approval():
        return f"{run.id} changed after it was approved"
    return None


def _unfinished(work: TaskWork) -> str | None:
    report = work.report if work.report and work.outcome in _CLAIMS_SUCCESS else ""
    match = _UNFINISHED.search(report, 0, _REPORT_END_CHARS) or _UNFINISHED.search(
        report, max(len(report) - _REPORT_END_CHARS, _REPORT_END_CHARS // 2)
    )
    return f'its report says "{match[0]}"' if match else None


def _mostly_deletions(work: TaskWork) -> str | None:
    size = None if work.outcome == task_work.REVERTED else work.size
    if size and size.removed >= max(_MIN_DELETED_LINES, _DELETED_PER_ADDED * size.added):
        return f"removes {size.removed:,} lines and adds {size.added:,}"
    return None


def _many_rounds(work: TaskWork) -> str | None:
    runs = len(work.attempts)
    if work.rounds < _MANY_ROUNDS and runs < _MANY_RUNS:
        return None
    return f"took {plural(work.rounds, 'round')}" + (f" in {runs} runs" if runs > 1 else "")


def _worker_lost(work: TaskWork) -> str | None:
    was_lost = any(event.kind == "run.takeover" for event in work.run_events)
    return "its worker was lost, and another took over" if was_lost else None


_RULES: dict[str, Callable[[TaskWork], str | None]] = {
    "overridden": _overridden,
    "no_checks": _no_checks,
    "tests_changed": _tests_changed,
    "changed_since_approval": _changed_since_approval,
    "unfinished": _unfinished,
    "mostly_deletions": _mostly_deletions,
    "many_rounds": _many_rounds,
    "worker_lost": _worker_lost,
}


class _Measure(NamedTuple):
    """A quantity in which tasks are compared, and the least that is worth a mention."""

    of: Callable[[TaskWork], float | None]
    minimum: float
    format: Callable[[float], str]


_MEASURES = {
    "large": _Measure(
        lambda work: work.size and work.size.added + work.size.removed,
        300,
        lambda lines: plural(round(lines), "line"),
    ),
    # An interactive agent's time includes its waits for its user.
    "slow": _Measure(
        lambda work: None if work.hand_in else work.milliseconds,
        10 * MINUTE,
        lambda time: format_duration(round(time)),
    ),
    "expensive": _Measure(lambda work: work.usage.known_usd, 1, lambda usd: f"${usd:,.2f}"),
}


def find(works: list[TaskWork]) -> dict[int, list[Oddity]]:
    """Return what looks odd about each task. Nothing does once its run was dismissed."""
    found = {
        work.task.num: [Oddity(name, text) for name, rule in _RULES.items() if (text := rule(work))]
        for work in works
    }
    for name, measure in _MEASURES.items():
        values = {work.task.num: value for work in works if (value := measure.of(work))}
        if len(values) >= _MIN_SAMPLE:
            usual = median(values.values())
            for num, value in values.items():
                if value >= max(measure.minimum, _OUTLIER_FACTOR * usual):
                    text = f"{measure.format(value)} against a median of {measure.format(usual)}"
                    found[num].append(Oddity(name, text))
    return found | {work.task.num: [] for work in works if work.outcome == task_work.DISMISSED}


def for_worker(session: WorkerSession | None) -> list[Oddity]:
    """Return what looks odd about the way `treadle work` stopped."""
    if session is None or session.reason in (None, "idle"):
        return []
    if session.reason == "killed":
        return [Oddity("worker_killed", "`treadle work` was killed")]
    return [Oddity("worker_stopped", f"`treadle work` stopped early ({session.reason})")]
