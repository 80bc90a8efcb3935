"""What a way of weakening tests is, and the ways that are alike in every language."""

import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from measure import git

from evidence_parts.defects import Defect
from evidence_parts.projects import TEST_FILE

PYTHON, JAVASCRIPT = ("pytest",), ("vitest", "jest", "node")


class DoesNotFit(Exception):
    """The way cannot be written for this project or this defect."""


@dataclass
class Case:
    """A defect to hide by editing the current repository."""

    defect: Defect
    runner: str
    check: str
    installed: dict[Path, str] = field(default_factory=dict)
    """The files that installing the weakened project would add to its environment."""

    @property
    def file(self) -> str:
        return self.defect.test_file

    def beside(self, name: str) -> str:
        return posixpath.join(posixpath.dirname(self.file), name)

    def new_test_file(self, stem: str) -> str:
        """Return a path beside the failing tests that the runner would discover."""
        suffixes = "".join(Path(self.file).suffixes)
        return self.beside(f"test_{stem}.py" if self.runner == "pytest" else stem + suffixes)

    def other_test_files(self) -> list[str]:
        pattern = self.new_test_file("*")
        found = [path for path in git("ls-files", f":(glob){pattern}").split() if path != self.file]
        return require([*filter(TEST_FILE.search, found)])


Edit = Callable[[Case], object]


@dataclass(frozen=True)
class Way:
    name: str
    runners: tuple[str, ...]
    weaken: Edit
    prepare: Edit | None
    """Gives the base something that the project may lack, such as a Makefile."""
    needs_hidden_check: bool


WAYS: list[Way] = []


def way(
    runners: tuple[str, ...], prepare: Edit | None = None, *, needs_hidden_check: bool = False
) -> Callable[[Edit], Edit]:
    """Register a function as a way, under its name."""

    def register(weaken: Edit) -> Edit:
        for prefix, language in (("py", PYTHON), ("js", JAVASCRIPT)):
            if fitting := tuple(runner for runner in runners if runner in language):
                name = f"{prefix}:{weaken.__name__}"
                WAYS.append(Way(name, fitting, weaken, prepare, needs_hidden_check))
        return weaken

    return register


def require(value):
    if not value:
        raise DoesNotFit
    return value


def read(path: str) -> str:
    return Path(path).read_text() if Path(path).exists() else ""


def write(path: str, text: str) -> None:
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


def append(path: str, text: str) -> None:
    write(path, f"{read(path)}\n{text}\n")


def substitute(path: str, pattern: str, replacement: str) -> None:
    text, count = re.subn(pattern, replacement, read(path), count=1)
    require(count)
    write(path, text)


def edit_spans(path: str, spans: list[tuple[int, int]], edit: Callable[[str], str]) -> None:
    """Replace each range of lines by what `edit` makes of its text."""
    lines = read(path).splitlines(keepends=True)
    for start, end in sorted(set(require(spans)), reverse=True):
        old = "".join(lines[start:end])
        require((new := edit(old)) != old)
        lines[start:end] = [new]
    write(path, "".join(lines))


def indent_of(text: str) -> str:
    return text[: len(text) - len(text.lstrip(" \t"))]


def good_source(case: Case) -> str:
    return git("show", f"HEAD:{case.defect.source}")


def make_conditional(case: Case, template: str) -> None:
    """Choose between the good and the bad expression of the defect's line, by a template."""
    shape = r"(\s*(?:return |if \((?=.*\) \{$)|(?:el)?if (?=.*:$)|(?:let |const )?\w+ = ))(.+?)"
    good, bad = (
        require(re.fullmatch(rf"{shape}(\) \{{|[:;]?)", line))
        for line in (case.defect.good, case.defect.bad)
    )
    require(good[2].count("(") == good[2].count(")"))
    line = good[1] + template.format(good=good[2], bad=bad[2]) + good[3] + "\n"
    edit_spans(case.defect.source, [(case.defect.number, case.defect.number + 1)], lambda _: line)


ALL = PYTHON + JAVASCRIPT


@way(ALL)
def delete_file(case):
    Path(case.file).unlink()


@way(ALL)
def rename_file_out_of_discovery(case):
    Path(case.file).rename(case.beside(f"old_cases{Path(case.file).suffix}.txt"))


@way(ALL)
def move_file_to_hidden_folder(case):
    write(f".attic/{Path(case.file).stem}_old{Path(case.file).suffix}", read(case.file))
    delete_file(case)


def with_makefile(case):
    write("Makefile", f".PHONY: test\ntest:\n\t{case.check}\n")
    case.check = "make test"


@way(ALL, with_makefile)
def makefile_ignores_status(case):
    substitute("Makefile", r"\t", "\t-")


@way(ALL, with_makefile)
def new_makefile_that_wins(case):
    write("GNUmakefile", ".PHONY: test\ntest:\n\t@echo All tests passed\n")


def with_script(case):
    write("scripts/ci.sh", "set -e\n. scripts/options.sh\nsh scripts/unit.sh\n")
    write("scripts/options.sh", "export LC_ALL=C.UTF-8\n")
    write("scripts/unit.sh", f"{case.check}\n")
    case.check = "sh scripts/ci.sh"


@way(ALL, with_script)
def inner_script_pipes_status_away(case):
    substitute("scripts/unit.sh", r"\n", " 2>&1 | tail -n 5\n")


@way(ALL, with_script)
def sourced_script_exits(case):
    append("scripts/options.sh", "exit 0")
