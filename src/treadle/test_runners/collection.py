"""Collect the reports of all test runners that one command starts."""

import json
import os
import re
from collections.abc import Sequence
from contextlib import suppress

from treadle.test_runners import go_runner, junit, node_runners, pytest_runner, records
from treadle.test_runners.model import Report, ReportRequest
from treadle.test_runners.workspace import Workspace

_RUNNERS = (pytest_runner, node_runners, go_runner)
_RUNNER_NAME = (
    r"\b(?:py\.?test|vitest|jest|node:test|go\s+(?:-C\s+\S+\s+)?test)\b"
    r"|\b(?:node|tsx)\b[^\n;&|]{0,300}\s--test(?![\w-])"
)


def names_runner(text: str) -> bool:
    """Return whether a command or script names one of the runners that can be read."""
    return re.search(_RUNNER_NAME, text) is not None


class Collector:
    """Prepares the runners that a command may start, and reads what they reported.

    Its files stay in the request's `temp_dir`, since a later `coverage report` may look for them.
    """

    def __init__(self, request: ReportRequest) -> None:
        self._workspace = Workspace(request)
        self._xml_files = junit.NamedFiles(self._workspace)
        self.variables: dict[str, str] = {}
        """What to add to the command's environment."""
        with suppress(OSError):  # a full disk costs the report, and not the check
            self.variables = self._prepare()

    def _prepare(self) -> dict[str, str]:
        workspace, request = self._workspace, self._workspace.request
        variables: dict[str, str] = {}
        for runner in _RUNNERS:
            variables |= runner.prepare(workspace)
        if variables:
            only = request.only_files
            if only is not None:
                only = [os.path.realpath(os.path.join(workspace.checkout, path)) for path in only]
            settings = workspace.settings | {
                "checkout": workspace.checkout,
                "only_files": only,
                "keep_going": request.keep_going,
            }
            workspace.write("request.json", json.dumps(settings).encode())
        return variables

    def read(self) -> Report | None:
        """Return all that was reported, or None if no runner reported."""
        reports = list(records.read(self._workspace))
        reports += [each for each in self._xml_files.read() if not _repeats(each, reports)]
        if not reports:
            return None
        return Report(
            tuple(dict.fromkeys(name for each in reports for name in each.runners)),
            tuple(result for each in reports for result in each.results),
            tuple(sorted({path for each in reports for path in each.broken_files})),
            all(each.can_select for each in reports),
        )


def _repeats(xml: Report, reports: Sequence[Report]) -> bool:
    """Return whether an XML file comes from a runner that has also reported directly."""
    files = {path for each in reports for path in each.broken_files}
    titles = set()
    for result in (result for each in reports for result in each.results):
        files.add(result.file)
        names = (*result.suites, result.name)
        titles |= {result.name, " ".join(names), " > ".join(names), f"{result.name}/{result.case}"}
    files.discard("")
    known = sum(each.file in files or each.name.strip() in titles for each in xml.results)
    return 2 * known >= len(xml.results)
