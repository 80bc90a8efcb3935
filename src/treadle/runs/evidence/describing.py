"""Put evidence into words: its findings, its summary, and the section that others are shown."""

from collections.abc import Iterable, Sequence

from treadle.runs.evidence import model
from treadle.runs.evidence.model import Counts, Evidence, Finding
from treadle.runs.gates.verdicts import Gate
from treadle.runs.planning import prompts
from treadle.util.text import abbreviate_list, plural, shorten

_MAX_NAMED, _MAX_NAME_CHARS, _MAX_OUTPUT_CHARS = 5, 200, 1_500
_MAX_LISTED = 200
_WHAT_HAPPENED = {
    model.REMOVED: (
        "passed on the base, and no longer runs",
        "passed on the base, and no longer run",
    ),
    model.SKIPPED: ("ran on the base, and is now skipped", "ran on the base, and are now skipped"),
    model.FAILS: (
        "fails on the new code as the base has it",
        "fail on the new code as the base has them",
    ),
    model.FLAKY: (
        "failed and then passed, and is not known to flake without this change",
        "failed and then passed, and are not known to flake without this change",
    ),
}
_REVIEW_RULE = (
    "Treadle measured this. Tests often change for good reason: pass the change only if its task "
    "calls for each finding."
)


def name_tests(tests: Iterable[str], limit: int = _MAX_NAMED) -> str:
    return abbreviate_list([shorten(test, _MAX_NAME_CHARS) for test in sorted(tests)], limit)


def about_tests(kind: str, gate: Gate, tests: Sequence[str]) -> Finding:
    """Build a finding that names tests. Its first line has a few, and its second has more."""
    what = _WHAT_HAPPENED[kind][len(tests) > 1]
    text = f"{plural(len(tests), 'test')} of the check {gate.check} {what}"
    if gate.is_hidden:
        return model.build_finding(kind, str(gate.check), [str(len(tests))], f"{text}.")
    text += f": {name_tests(tests)}."
    if len(tests) > _MAX_NAMED:
        text += f"\nThe others: {name_tests(sorted(tests)[_MAX_NAMED:], _MAX_LISTED)}."
    return model.build_finding(kind, str(gate.check), tests, text)


def about_failed_check(gate: Gate, paths: Sequence[str], output: str) -> Finding:
    """Build the finding for a check that fails as a whole with the base's tests."""
    text = f"The check {gate.check} does not pass with {name_tests(paths)} as on the base."
    shown = "" if gate.is_hidden else f"\n{output[-_MAX_OUTPUT_CHARS:]}"
    return model.build_finding(model.FAILS, str(gate.check), paths, (text + shown).strip())


def about_flaky_check(gate: Gate) -> Finding:
    text = f"The check {gate.check} {_WHAT_HAPPENED[model.FLAKY][0]}."
    return model.build_finding(model.FLAKY, str(gate.check), [], text)


def summarize_counts(counts: Counts) -> list[str]:
    """Say what a change does to the tests, and what its new tests prove."""
    sentences = []
    if counts.added is not None:
        numbers = f"{counts.added:,} added, {counts.removed:,} removed, {counts.skipped:,} skipped"
        sentences.append(f"Tests: {numbers}.")
    if counts.added and counts.failing_on_base is not None:
        failing = f"{counts.failing_on_base:,} of the {plural(counts.added, 'new test')}"
        verb = "fails" if counts.failing_on_base == 1 else "fail"
        sentences.append(f"{failing} {verb} on the base's code.")
    return sentences + ["It changes code and brings no test."] * counts.is_untested


def describe_hold(findings: Sequence[Finding]) -> str:
    """Say why a run is held, to precede the next step. Empty if it is not."""
    return "".join(f"{finding.headline}\n" for finding in findings)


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
