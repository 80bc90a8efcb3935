"""Read the lines that the injected plugins and reporters write."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import Literal

import msgspec

from treadle.test_runners.model import MAX_REPORT_BYTES, Outcome, Report, Result
from treadle.test_runners.workspace import Workspace


class _Record(msgspec.Struct):
    """The start of a runner, the outcome of a test, or a file that could not be loaded."""

    runner: Literal["pytest", "node", "vitest", "jest", "go", None] = None
    can_select: bool = False
    key: str | None = None
    """A later record with the same key replaces this one."""
    file: str = ""
    """An absolute path."""
    suites: tuple[str, ...] = ()
    name: str = ""
    case: str = ""
    outcome: Outcome | Literal["broken", None] = None


def _read_lines(path: str) -> Iterator[_Record]:
    decoder = msgspec.json.Decoder(_Record)
    with suppress(OSError), open(path, "rb") as file:
        while (line := file.readline(1_000_000)) and file.tell() <= MAX_REPORT_BYTES:
            with suppress(ValueError, msgspec.DecodeError, RecursionError):  # cut short by a kill
                yield decoder.decode(line)


def read(workspace: Workspace) -> Iterator[Report]:
    """Yield a report for each start of a runner."""
    git_path, clean = cache(workspace.git_path), workspace.without_location
    names = []
    with suppress(OSError), os.scandir(workspace.folder) as entries:
        names = [each.path for each in entries if each.name.endswith(".jsonl") and each.is_file()]
    for path in sorted(names):
        start, records = None, dict[str | int, _Record]()
        for number, record in enumerate(_read_lines(path)):
            if record.runner:
                start = record
            else:
                records[number if record.key is None else record.key] = record
        if start is None or start.runner is None:
            continue
        results, broken = [], []
        for each in records.values():
            if each.outcome == "broken":
                broken.append(git_path(each.file))
            elif each.outcome:
                title = tuple(map(clean, each.suites)), clean(each.name), clean(each.case)
                results.append(Result(git_path(each.file), *title, each.outcome))
        # A compiled test cannot be selected by the name of its source.
        files = {result.file for result in results if result.name} - {""}
        can_select = start.can_select and all(file in workspace.request.files for file in files)
        yield Report((start.runner,), tuple(results), tuple(filter(None, broken)), can_select)
