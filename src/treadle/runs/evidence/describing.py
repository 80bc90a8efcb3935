"""Put evidence into words: its findings, its summary, and the section that others are shown."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from treadle.runs.evidence import model
from treadle.runs.evidence.model import Counts, Evidence, Finding
from treadle.runs.gates.verdicts import Gate
from treadle.runs.planning import prompts
from treadle.util.text import abbreviate_list, shorten, truncate

_MAX_NAMED, _MAX_NAME_CHARS, _MAX_OUTPUT_CHARS = 3, 200, 1_500
_MAX_LISTED, _MAX_FILE_LINES, _MAX_EDITS_CHARS = 100, 40, 6_000
_FLAKED = "failed and then passed, with no flake known without this change"
_WHAT_HAPPENED = {
    model.REMOVED: ("1 test no longer runs", "{:,} tests no longer run"),
    model.SKIPPED: ("1 test is now skipped", "{:,} tests are now skipped"),
    model.FAILS: (
        "1 of the base's tests fails on the new code",
        "{:,} of the base's tests fail on the new code",
    ),
    model.FLAKY: (f"1 test {_FLAKED}", f"{{:,}} tests {_FLAKED}"),
}
_REVIEW_RULE = (
    "Treadle measured this. Tests often change for good reason: pass the change only if its task "
    "calls for each finding."
)


def _count_cases(tests: Iterable[str]) -> Counter[str]:
    """Count the cases of each test, by its id without the case."""
    return Counter(
        shorten(re.sub(r"(?s)(?<=\w)\[.*\]$", "", t), _MAX_NAME_CHARS) for t in sorted(tests)
    )


def name_tests(tests: Iterable[str]) -> str:
    """Name a few tests from each of a few files."""
    by_file = defaultdict(list)
    for test in _count_cases(tests):
        file, _, name = test.partition("::")
        by_file[file].append(name)
    parts = [
        "::".join(filter(None, [file, abbreviate_list(names, _MAX_NAMED)]))
        for file, names in by_file.items()
    ]
    more = f"; and {len(parts) - _MAX_NAMED:,} more files" if len(parts) > _MAX_NAMED else ""
    return "; ".join(parts[:_MAX_NAMED]) + more


def about_tests(kind: str, gate: Gate, tests: Sequence[str]) -> Finding:
    """Build a finding that names tests. Its first line has a few, and the others list more."""
    text = f"{_WHAT_HAPPENED[kind][len(tests) > 1].format(len(tests))} ({gate.name})"
    if gate.is_hidden:
        return model.build_finding(kind, str(gate.check), [str(len(tests))], f"{text}.")
    lines, cases = [f"{text}: {name_tests(tests)}."], _count_cases(tests)
    if len(cases) > _MAX_NAMED:
        lines += [
            f"{name} ({count:,} cases)" if count > 1 else name for name, count in cases.items()
        ]
    more = [f"and {len(cases) - _MAX_LISTED:,} more"] if len(cases) > _MAX_LISTED else []
    return model.build_finding(
        kind, str(gate.check), tests, "\n".join(lines[: _MAX_LISTED + 1] + more)
    )


def about_failed_check(gate: Gate, paths: Sequence[str], output: str) -> Finding:
    """Build the finding for a check that fails as a whole with the base's tests."""
    named = "test files" if gate.is_hidden else abbreviate_list([*paths])
    text = f"With the base's {named}, the check {gate.check} does not pass."
    shown = "" if gate.is_hidden else f"\n{output[-_MAX_OUTPUT_CHARS:]}"
    return model.build_finding(model.FAILS, str(gate.check), paths, (text + shown).strip())


def about_flaky_check(gate: Gate) -> Finding:
    text = f"The check {gate.check} {_FLAKED}."
    return model.build_finding(model.FLAKY, str(gate.check), [], text)


def cut_edits(diff: str, *, is_cut: bool) -> str:
    """Return the start of each file's part of a diff, and only the name of a large deleted file."""
    parts: list[str] = []
    for part in re.split(r"(?m)^(?=diff --git )", diff):
        lines = part.splitlines(keepends=True)
        if len(lines) > _MAX_FILE_LINES:
            lines, is_cut = lines[: 2 if "deleted file" in lines[1] else _MAX_FILE_LINES], True
        parts += lines
    text = "".join(parts)
    is_cut = is_cut or len(text) > _MAX_EDITS_CHARS
    return truncate(text, _MAX_EDITS_CHARS, "\n") + "[`treadle run diff` has the rest.]\n" * is_cut


def summarize_counts(counts: Counts) -> list[str]:
    """Say what a change does to the tests, and what its new tests prove."""
    sentences = []
    if counts.added is not None:
        numbers = f"{counts.added:,} added, {counts.removed:,} removed, {counts.skipped:,} skipped"
        sentences.append(f"Tests: {numbers}.")
    if counts.added and counts.failing_on_base is not None:
        failing = f"{counts.failing_on_base:,} of {counts.added:,}"
        sentences.append(f"New tests that fail on the base's code: {failing}.")
    return sentences + ["It changes code and brings no test."] * counts.is_untested


def describe_hold(run: str, findings: Sequence[Finding]) -> str:
    """Say why a run is held, to precede the next step. Empty if it is not."""
    lines = [finding.headline for finding in findings]
    return (
        "\n".join([*lines, f"It is held for that: see `treadle run show {run}`. "]) if lines else ""
    )


def format_section(evidence: Evidence | None) -> str:
    """Format the evidence as a section of a prompt or a pull request, if there is any."""
    if evidence is None:
        return ""
    items = [("Summary", "\n".join(evidence.summary))] if evidence.summary else []
    items += [("Finding", finding.text) for finding in evidence.findings]
    items += [("Its edits to those tests", evidence.edits)] if evidence.edits else []
    return prompts.format_section("Evidence", items)


def format_for_review(evidence: Evidence | None) -> str:
    """Format the evidence for a reviewer, with what to make of its findings."""
    rule = f"\n\n{_REVIEW_RULE}" if evidence and evidence.findings else ""
    return format_section(evidence) + rule
