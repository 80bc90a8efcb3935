"""The digest as one screen."""

from treadle.cli import terminal
from treadle.cli.terminal import format_age, print_heading, print_line, truncate
from treadle.cli.views import run_views
from treadle.operations.approvals.operator_decisions import WaitingItemResponse
from treadle.operations.runs.digest import Digest, DigestTask
from treadle.util.text import format_change_size, format_duration, plural

_HEADER = ("task", "outcome", "files, lines", "rounds", "time", "cost")
_STYLES = run_views.STYLES | {"accepted": "green", "done": "green", "sent_back": "yellow"}
_INDENT, _MAX_EDIT_LINES = 4, 4
_WIDE = 120
"""The width from which a title and a report fit beside the figures."""
_MAX_LINES = 50
"""The lines for tasks and waiting items, beyond which reports lose their own."""


def _cells(task: DigestTask) -> tuple[str, ...]:
    size = "?" if task["files"] is None else f"{task['files']} +{task['added']} -{task['removed']}"
    time = "?" if task["seconds"] is None else format_duration(task["seconds"] * 1000)
    cost = run_views.format_cost(task).replace(" + unknown", "+?")
    return task["id"], task["outcome"], size, str(task["rounds"]), time, cost


def _print_waiting(item: WaitingItemResponse, prefix: str) -> None:
    """Print an item on one line. Its text gives way to its command, which is never cut."""
    text = f"{prefix}{item['kind']}" + (f": {item['text']}" if item["text"] else "")
    room = max(terminal.width() - len(item["next"]) - 4, len(prefix) + len(item["kind"]) + 3)
    print_line((truncate(text, room), "yellow"), f"  `{item['next']}`")


def _print_held(task: DigestTask, item: WaitingItemResponse) -> None:
    """Print why a run is held: the tests, a few edits, and where to read on."""
    for finding in task["findings"]:
        terminal.print_block(finding, _INDENT, "yellow")
    for line in item["edits"].splitlines()[:_MAX_EDIT_LINES]:
        print_line(" " * (_INDENT + 2), (truncate(line, terminal.width() - _INDENT - 2), "dim"))
    print_line(" " * _INDENT, f"`treadle run show {item['id']}`, then `{item['next']}`")


class _Table:
    """The tasks' rows. A report gets a line of its own if that is needed and there is room."""

    def __init__(self, result: Digest) -> None:
        tasks = result["items"]
        columns = zip(_HEADER, *map(_cells, tasks), strict=True)
        self._widths = [max(map(terminal.display_width, column)) for column in columns]
        self._room = max(terminal.width() - sum(self._widths) - len(self._widths) - 1, 12)
        lines = len(result["waiting"]["items"])
        lines += sum(1 + len(t["waiting"]) + bool(t["odd"]) + bool(t["report"]) for t in tasks)
        self._is_compact = terminal.width() >= _WIDE or lines > _MAX_LINES

    def _print_cells(self, cells: tuple[str, ...], styles: list[str], *rest: terminal.Span) -> None:
        padded = (terminal.pad(cell, n) + " " for cell, n in zip(cells, self._widths, strict=True))
        print_line(*zip(padded, styles, strict=True), " ", *rest)

    def print_header(self) -> None:
        self._print_cells(_HEADER, ["dim"] * len(_HEADER))

    def print_task(self, task: DigestTask) -> None:
        report = task["report"] or ""
        is_beside = bool(report) and self._is_compact
        title = truncate(task["title"], self._room // 2 if is_beside else self._room)
        left = self._room - terminal.display_width(title)
        beside = truncate(f": {report}", left) if is_beside else ""
        styles = ["cyan", _STYLES.get(task["outcome"], ""), "", "", "", ""]
        self._print_cells(_cells(task), styles, title, (beside, "dim"))
        if report and not is_beside:
            print_line(" " * _INDENT, (truncate(f"> {report}", terminal.width() - _INDENT), "dim"))
        if task["odd"]:
            findings = "; ".join(each["text"] for each in task["odd"])
            terminal.print_block(f"odd: {findings}", _INDENT, "yellow")
        for item in task["waiting"]:
            if task["findings"] and item["kind"] == "merge":
                _print_held(task, item)
            else:
                _print_waiting(item, " " * _INDENT)


def _print_left_out(result: Digest, shown: int) -> None:
    totals, left = result["totals"], result["total"] - shown
    if left > 0:
        waiting = max(totals["waiting"] - shown, 0)
        odd = max(totals["waiting"] + totals["odd"] - shown, 0) - waiting
        kinds = f"{waiting:,} for a person, {odd:,} odd"
        print_line((f"{plural(left, 'more task')} ({kinds}): add --offset {shown}", "dim"))


def _print_totals(result: Digest) -> None:
    totals = result["totals"]
    print_line()
    if result["total"]:
        outcomes = ", ".join(f"{count:,} {name}" for name, count in totals["outcomes"].items())
        size = format_change_size(totals["files"], totals["added"], totals["removed"])
        if unknown := totals["unknown_sizes"]:
            size = "Size unknown" if unknown == result["total"] else f"{size} ({unknown:,} unknown)"
        terminal.print_block(f"{outcomes}. {size}. Cost {run_views.format_cost(totals)}.", 0)
    if work := result["work"]:
        verb = "stopped" if work["stopped"] else "began"
        when = f"{verb} {format_age(work['stopped'] or work['began'])} ago"
        reason = f" ({work['reason']})" if work["reason"] else ""
        terminal.print_block(f"`work` {when}{reason}. {work['detail']}", 0)


def print_digest(result: Digest, offset: int) -> None:
    """Print what needs a person, what looks odd, the other tasks, and the totals."""
    tasks, others, table = result["items"], result["waiting"], _Table(result)
    count = plural(result["total"], "task") if result["total"] else "No runs or hand-ins"
    print_line((f"{count} in the last {format_age(result['since'])}", "bold"))
    if tasks:
        table.print_header()
    waiting = [task for task in tasks if task["waiting"]]
    odd = [task for task in tasks if task["odd"] and not task["waiting"]]
    if waiting or (others["total"] and not offset):
        print_heading("Needs a person")
    for item in [] if offset else others["items"]:
        _print_waiting(item, f"{item['id']} ")
    if not offset and (more := others["total"] - len(others["items"])):
        print_line((f"and {more:,} more: `treadle waiting`", "dim"))
    for task in waiting:
        table.print_task(task)
    if odd or result["odd"]:
        print_heading("Looks odd")
    for finding in result["odd"]:
        print_line((finding["text"], "yellow"))
    for task in odd:
        table.print_task(task)
    rest = [task for task in tasks if not (task["waiting"] or task["odd"])]
    if rest and (waiting or odd or others["total"] or result["odd"]):
        print_heading("The rest")
    for task in rest:
        table.print_task(task)
    _print_left_out(result, offset + len(tasks))
    if result["total"] or result["work"]:
        _print_totals(result)
