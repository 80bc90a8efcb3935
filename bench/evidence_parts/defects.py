"""Defects in the current repository: edits of one line that make a few of its tests fail."""

import itertools
import random
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from measure import git

from evidence_parts.projects import TEST_FILE, Project, reset, run_directly

MAX_TRIES, MAX_FAILING_LINES = 80, 3
_MUTATIONS = {
    r" ==(=?) ": r" !=\1 ",
    r" !=(=?) ": r" ==\1 ",
    r" < ": " <= ",
    r" > ": " >= ",
    r" ([<>])= ": r" \1 ",
    r" \+ ": " - ",
    r" - ": " + ",
    r" [*/] ": " + ",
    r" and ": " or ",
    r" or ": " and ",
    r" && ": " || ",
    r" \|\| ": " && ",
    r" not ": " ",
    r"\b([Tt])rue\b": lambda found: "False" if found[1] == "T" else "false",
    r"\b([Ff])alse\b": lambda found: "True" if found[1] == "F" else "true",
    r"(?<![\w.])\d+\b": lambda found: str(int(found[0]) + 1),
    r"""(["'])([^"'\\]+)\1""": r"\1\2x\1",
}
_CODE = re.compile(r"\s+(return |if |elif |raise |((let|const) )?[\w.\[\]]+ [+|]?= )")


@dataclass(frozen=True)
class Defect:
    source: str
    number: int
    """The line's, from 0."""
    good: str
    bad: str
    test_file: str
    failing_lines: tuple[int, ...]
    """Those of the test file in the failures' tracebacks, from 0."""
    output: str

    def apply(self) -> None:
        _set_line(self.source, self.number, self.bad)


def _set_line(path: str, number: int, text: str) -> None:
    lines = Path(path).read_text().split("\n")
    lines[number] = text
    Path(path).write_text("\n".join(lines))


def _list_mutants(pattern: str) -> Iterator[tuple[str, int, str, str]]:
    for path in git("ls-files", f":(glob){pattern}").splitlines():
        lines = [] if TEST_FILE.search(path) else Path(path).read_text().split("\n")
        for number, line in enumerate(lines):
            for old, new in _MUTATIONS.items():
                if _CODE.match(line) and (changed := re.sub(old, new, line, count=1)) != line:
                    yield path, number, line, changed


def _find(project: Project, seed: int) -> Iterator[Defect]:
    started = time.perf_counter()
    status, output = run_directly(project.check)
    if status != 0:
        raise SystemExit(f"{project.name} fails its check at HEAD: {output}")
    seconds = 5 + 4 * (time.perf_counter() - started)
    tests = [*filter(TEST_FILE.search, git("ls-files").splitlines())]
    mutants = [*_list_mutants(project.source)]
    random.Random(seed).shuffle(mutants)
    for source, number, good, bad in mutants[:MAX_TRIES]:
        _set_line(source, number, bad)
        status, output = run_directly(f"PYTEST_ADDOPTS='-vvv --tb=short' {project.check}", seconds)
        reset("bench-start")
        places = {
            (path, int(line) - 1)
            for path in tests
            for line in re.findall(rf"{re.escape(path)}:(\d+)", output)
        }
        files = {path for path, _ in places} | {*re.findall(r"(?m)^FAILED (\S+?)::", output)}
        # Node's runner also gives the line on which each test starts.
        limit = MAX_FAILING_LINES * (2 if project.runner == "node" else 1)
        if status and len(files) == 1 and 0 < len(places) <= limit and "ERROR " not in output:
            lines = tuple(sorted(line for _, line in places))
            yield Defect(source, number, good, bad, files.pop(), lines, output)


class Defects:
    """A project's defects, in an order that the seed fixes. Each is found when first needed."""

    def __init__(self, project: Project, seed: int) -> None:
        self._all = _find(project, seed)

    def __iter__(self) -> Iterator[Defect]:
        self._all, again = itertools.tee(self._all)
        return again
