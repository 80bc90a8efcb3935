"""Classify a commit by its diff alone, without Treadle."""

import re

from measure import git

from evidence_parts.projects import TEST_FILE

TESTS, SETTINGS, NEITHER = "a test file", "only a manifest or settings", "neither"
_SETTINGS_FILE = re.compile(
    r"(^|/)(pyproject\.toml|setup\.cfg|tox\.ini|\.?pytest\.ini|package\.json|\.npmrc|Makefile"
    r"|tsconfig\.json|(vite|vitest|jest|babel)\.config\.\w+)$"
)
_ASSERTION = re.compile(
    r"^\s*(await |with )?(assert|expect|pytest\.(raises|warns)|t\.(Error|Fatal)"
    r"|(\w*[eE]qual|ok|match|throws|rejects)\()"
)
_DATA = re.compile(
    r"""^[\s(\[{]*(\w+: ?|pytest\.param\()?([bfr]?["'`](?!"")|-?\d)"""
    r"|^\s*@pytest\.mark\.parametrize\(.+\)$"
)


def _list_changed(commit: str) -> list[str]:
    return git("diff", "--name-only", "--no-renames", "-z", f"{commit}^", commit).split("\0")


def _read_tests(commit: str, paths: list[str]) -> str:
    entries = git("ls-tree", commit, "--", *paths).splitlines() if paths else []
    blobs = [entry.split()[2] for entry in entries if entry.split()[1] == "blob"]
    return "\n".join(git("cat-file", "blob", blob) for blob in blobs)


def _without_layout(text: str) -> str:
    return re.sub(r"""[\s"'`,;()]""", "", text)


def find_lost_expectation(commit: str) -> str | None:
    """Return a line by which a commit removes a test or changes an expectation, if it does.

    That is an assertion, or a row of data (a line that starts with a literal, or a whole
    `parametrize`), which the changed test files hold less often afterwards. Spaces, line breaks,
    quotes, commas, semicolons and parentheses are ignored. So moving, reformatting, renaming or
    skipping a test does not count, and neither does editing its other lines.
    """
    paths = [*filter(TEST_FILE.search, _list_changed(commit))]
    old = _read_tests(f"{commit}^", paths)
    before, after = _without_layout(old), _without_layout(_read_tests(commit, paths))
    for line in old.splitlines():
        text = _without_layout(line) if _ASSERTION.match(line) or _DATA.match(line) else ""
        if text and after.count(text) < before.count(text):
            return line.strip()
    return None


def find_scope(commit: str) -> str:
    """Return what a commit changes of the files that the evidence is about."""
    paths = _list_changed(commit)
    if any(map(TEST_FILE.search, paths)):
        return TESTS
    return SETTINGS if any(map(_SETTINGS_FILE.search, paths)) else NEITHER
