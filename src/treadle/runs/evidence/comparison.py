"""Compare the tests that ran on a base with those that ran on a change.

A test that was moved or renamed is the same test.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from itertools import takewhile

from treadle.runs.evidence.suite_change import Change
from treadle.test_runners.model import Result

_LAYOUT = re.compile(r"""[\s'"`;,()]""")


@dataclass(frozen=True)
class Difference:
    """How the tests that ran differ. `removed` and `skipped` hold the base's results."""

    added: list[Result]
    removed: list[Result]
    skipped: list[Result]


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def find_definition(source: str, name: str) -> str | None:
    """Return the body of the test with this name, without its layout. None if it is not written."""
    spelled = r"\\?".join(map(re.escape, name))
    definition = rf"""\b(def|func|fun|void|fn) {spelled}\b|(?<=['"`]){spelled}['"`]"""
    match = re.search(definition, source) if name else None
    if match is None:
        return None
    depth = _indent(source[source.rfind("\n", 0, match.start()) + 1 : match.end()])
    first, *rest = source[match.end() :].split("\n")

    def is_inside(line: str) -> bool:
        return not line.strip() or _indent(line) > depth or line.lstrip().startswith(")")

    return _LAYOUT.sub("", first + "".join(takewhile(is_inside, rest)))


def _pair(
    old: list[Result],
    new: list[Result],
    old_key: Callable[[Result], Hashable],
    new_key: Callable[[Result], Hashable] | None = None,
) -> list[tuple[Result, Result]]:
    """Take the results with equal keys out of both lists, and return them. None is no key."""
    waiting: dict[Hashable, list[Result]] = defaultdict(list)
    for result in sorted(new, key=lambda result: result.outcome != "skipped"):
        waiting[(new_key or old_key)(result)].append(result)
    pairs, unpaired = [], []
    for result in sorted(old, key=lambda result: result.outcome == "skipped"):
        if (key := old_key(result)) is not None and waiting[key]:
            pairs.append((result, waiting[key].pop()))
        else:
            unpaired.append(result)
    old[:], new[:] = unpaired, [result for results in waiting.values() for result in results]
    return pairs


def _short_name(result: Result) -> str:
    """Return a test's name, without the module that a doctest's begins with."""
    return result.name if result.file or " " in result.name else result.name.rpartition(".")[2]


def _pair_by_source(
    change: Change, old: list[Result], new: list[Result]
) -> list[tuple[Result, Result]]:
    """Pair the tests that were renamed, and those whose names are computed."""

    def key_in(commit: str) -> Callable[[Result], Hashable]:
        bodies: dict[tuple[str, str], Hashable] = {}

        def key(result: Result) -> Hashable:
            if result.file and result.name and (result.file, result.name) not in bodies:
                body = find_definition(change.read(commit, result.file), result.name)
                bodies[result.file, result.name] = (
                    ("computed", result.file) if body is None else body
                )
            return bodies.get((result.file, result.name))

        return key

    return _pair(old, new, key_in(change.base), key_in(change.head)) if old and new else []


def compare(change: Change, before: Sequence[Result], after: Sequence[Result]) -> Difference:
    """Compare the base's results with the head's."""
    old, new = list(before), list(after)
    keys: list[Callable[[Result], Hashable]] = [
        lambda r: (r.file, r.suites, r.name, r.case),
        lambda r: (r.file, r.suites, r.name),  # a case may be named by its position or its value
        lambda r: (r.suites, r.name, r.case) if r.name else None,
        lambda r: (_short_name(r), r.case) if r.name else None,
        lambda r: _short_name(r) or None,
    ]
    pairs = [pair for key in keys for pair in _pair(old, new, key)]
    old = [result for result in old if result.outcome != "skipped"]
    pairs += _pair_by_source(change, old, new)
    skipped_files = {r.file for r in after if not r.name and r.outcome == "skipped"}
    skipped = [was for was, now in pairs if now.outcome == "skipped" != was.outcome]
    return Difference(
        added=[result for result in new if result.outcome != "skipped"],
        removed=[result for result in old if result.file not in skipped_files],
        skipped=skipped + [result for result in old if result.file in skipped_files],
    )


def is_written_on_base(change: Change, result: Result) -> bool:
    """Return whether the base has this test, as far as the source can tell without running it."""
    if result.file not in change.paths:
        return True
    body = find_definition(change.read(change.head, result.file), result.name)
    if body is None:  # its name is computed
        return not change.is_new(result.file)
    sources = {result.file, *filter(change.is_deleted, change.paths)}
    return any(
        find_definition(change.read(change.base, p), result.name) is not None for p in sources
    )
