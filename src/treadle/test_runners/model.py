"""A test runner's report, and the request for one."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Literal

from msgspec import Struct

Outcome = Literal["passed", "failed", "skipped"]
"""An expected failure and a test that is still to do count as skipped."""
MAX_REPORT_BYTES = 200_000_000
"""How much of one report file is read."""


class Result(Struct, frozen=True, array_like=True):
    """The outcome of one test. Nothing in it depends on where the checkout is."""

    file: str
    """The git path of its test file. Empty if that is unknown, or is source, as for a doctest."""
    suites: tuple[str, ...]
    """The classes or `describe` blocks around it, outermost first."""
    name: str
    """Its function's name or its title."""
    case: str
    """Its parameters or its subtest, where the runner tells them apart from the name."""
    outcome: Outcome

    @property
    def id(self) -> str:
        """The name that people see, such as `tests/test_cart.py::Cart::test_total[2-3]`."""
        name = f"{self.name}[{self.case}]" if self.case else self.name
        return "::".join(filter(None, (self.file, *self.suites, name)))


class Report(Struct, frozen=True):
    """All that the test runners of one command reported."""

    runners: tuple[str, ...]
    """Their names: `pytest`, `node`, `vitest`, `jest`, `go` or `junit`."""
    results: tuple[Result, ...]
    broken_files: tuple[str, ...] = ()
    """The test files that could not be loaded or compiled, and so have no results."""
    can_select: bool = False
    """Whether the same command can be limited to some files, and still reaches each of them."""


@dataclass(frozen=True)
class ReportRequest:
    """A command that is about to run in a checkout, and whose report is wanted."""

    checkout: str
    files: Collection[str]
    """The checkout's tracked paths."""
    temp_dir: str
    """A folder outside the checkout that the command can read and write, in a sandbox too."""
    command: str
    scripts: Mapping[str, str]
    """The texts of the repository's scripts that the command runs, by path."""
    variables: Mapping[str, str]
    """The environment that the command would get."""
    only_files: Collection[str] | None = None
    """The test files to run, if not all. A runner may add those that it cannot separate."""
    keep_going: bool = False
    """Whether to run every test, although one has failed or a file cannot be loaded."""
