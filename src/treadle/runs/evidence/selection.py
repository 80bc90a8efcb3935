"""Choose the base's test files that a change to the tests may affect."""

import posixpath
import re

from treadle.git.runner import split_nul
from treadle.runs.evidence import conventions
from treadle.runs.evidence.suite_change import Change, SuiteChange
from treadle.test_runners.model import Report

_WRITES_FILES = r"(?i:(write|append|copy)_?(file|text|bytes)|\brename(sync)?\(|\bunlink)"
_PYTHON_SHARED_STATE = (
    r"^(?!def |async def |class |@|import |from |#|[\s)\]}])[^\n]*[(.]"  # runs at import
    r"|^\s*(?!self\.)\w+(\.\w+)+(\[.*\])?\s*(:[^=]*)?[-+|]?=(?!=)"  # sets an attribute
    r"|(?<!monkeypatch\.)\b(set|del)attr\(|\b(vars|globals|exec|eval|reload|open)\(|\.start\(\)"
    r"|sys\.(modules|path)|__dict__|os\.environ|autouse|scope=|pytest_plugins|shutil\."
)
"""Python's test files share a process. Jest, Vitest, Node and Go keep files or packages apart."""


def may_affect_others(change: Change, path: str) -> bool:
    """Return whether the lines added to a test file may change what other files' tests see."""
    old, new = (change.read(commit, path).splitlines() for commit in (change.base, change.head))
    pattern = f"{_WRITES_FILES}|{_PYTHON_SHARED_STATE}" if path.endswith(".py") else _WRITES_FILES
    return any(re.search(pattern, line) for line in set(new).difference(old))


def _find_users(change: Change, paths: list[str]) -> set[str]:
    """Return the base's other files that may import one of these."""
    stems = {posixpath.splitext(posixpath.basename(path))[0] for path in paths}
    words = "\n".join(stems).encode(errors="surrogateescape")
    search = ("grep", "-l", "-z", "-w", "-F", "-f", "-", change.base)
    found = split_nul(change.repository.run(*search, stdin=words, allow_exit_1=True))
    return {entry.removeprefix(f"{change.base}:") for entry in found} - set(paths)


def find_concerned(suite: SuiteChange, report: Report | None) -> set[str] | None:
    """Return the base's test files that must run on the new code, or None if all must.

    `report` is the head's. Only a change to nothing but test modules of its runner allows less.
    """
    if report is None or not report.can_select or suite.moved:
        return None
    change, reported = suite.change, {result.file for result in report.results}
    suffixes = {posixpath.splitext(path)[1] for path in reported}
    for path in suite.paths:
        is_gone = change.is_deleted(path) and conventions.is_test_module(path)
        is_module = path in reported or (is_gone and posixpath.splitext(path)[1] in suffixes)
        if not is_module or may_affect_others(change, path):
            return None
    concerned = {path for path in suite.paths if not change.is_new(path)}
    users = _find_users(change, [*concerned]) if concerned else set()
    if any(conventions.is_code(p) and conventions.is_test_file(p) for p in users - reported):
        return None  # a helper that any test may use
    packages = {posixpath.dirname(path) for path in suite.paths if path.endswith(".go")}
    neighbours = {path for path in reported if posixpath.dirname(path) in packages}
    return concerned | ((users & reported) | neighbours).intersection(change.base_files)
