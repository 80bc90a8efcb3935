"""The pytest plugin. It runs in the project's Python, which may be 3.7 with pytest 6."""

from __future__ import annotations

import json
import os
import time
from contextlib import suppress
from typing import Any

import pytest

FOLDER = os.path.dirname(os.path.abspath(__file__))
# Taken now, since a test may mock them or fake the file system.
_open, _write, _close, _encode = os.open, os.write, os.close, json.JSONEncoder().encode


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: Any) -> None:
    with suppress(OSError, ValueError):
        with open(os.path.join(FOLDER, "request.json"), encoding="utf-8") as file:
            request = json.load(file)
        if hasattr(config, "workerinput"):  # a worker of xdist
            output = config.workerinput.get("treadle_output")
        elif os.environ.get("TREADLE_OUTER_RUNNER") == FOLDER:  # started by a test
            output = None
        elif any(_is_in(each, request["checkout"]) for each in (config.rootdir, os.getcwd())):
            output = os.path.join(FOLDER, f"{time.time_ns()}-{os.getpid()}.jsonl")
        else:
            output = None
        if output:
            config.pluginmanager.register(Reporter(config, request, output))


def _is_in(path: Any, folder: str) -> bool:
    return os.path.join(os.path.realpath(path), "").startswith(os.path.join(folder, ""))


def _path(node: Any) -> str:
    return os.path.realpath(str(getattr(node, "path", None) or node.fspath))


class Reporter:
    """Records each test's outcome, and limits the run to the files that were asked for."""

    def __init__(self, config: Any, request: dict[str, Any], output: str) -> None:
        self.request, self.output = request, output
        self.only = None if request["only_files"] is None else set(request["only_files"])
        self.tests: dict[str, dict[str, Any]] = {}
        self.item: Any = None
        self.outcome = "passed"
        self.write(runner="pytest", can_select=True)
        if request["keep_going"]:
            config.option.maxfail = 0
            config.option.continue_on_collection_errors = True
        coverage = config.pluginmanager.getplugin("_cov")
        if coverage and (request["keep_going"] or self.only is not None):
            coverage.options.cov_fail_under = 0

    def write(self, **record: Any) -> None:
        with suppress(OSError):
            descriptor = _open(self.output, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
            _write(descriptor, f"{_encode(record)}\n".encode())
            _close(descriptor)

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["treadle_output"] = self.output

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self, session: Any) -> None:
        """Hide this plugin from any pytest that a test starts, until this one has ended."""
        patch = pytest.MonkeyPatch()
        session.config.add_cleanup(patch.undo)
        patch.setenv("TREADLE_OUTER_RUNNER", FOLDER)
        paths = os.environ.get("PYTHONPATH", FOLDER).split(os.pathsep)
        patch.delenv("PYTHONPATH", raising=False)
        others = [path for path in paths if path != FOLDER]
        if others:
            patch.setenv("PYTHONPATH", os.pathsep.join(others))

    @pytest.hookimpl(tryfirst=True, specname="pytest_make_collect_report")
    def pytest_skip_file(self, collector: Any) -> Any:
        """Leave an unwanted file unloaded, unless pytest would then miss a test named to it."""
        if (
            self.only is not None
            and isinstance(collector, pytest.File)
            and not isinstance(collector, pytest.Package)
            and _path(collector) not in self.only
            and not any("::" in str(argument) for argument in collector.config.args)
        ):
            from _pytest.reports import CollectReport  # noqa: PLC0415 (public only since pytest 7)

            return CollectReport(collector.nodeid, "passed", None, [])
        return None

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector: Any) -> Any:
        result = yield
        report = None if result.excinfo else result.get_result()
        if report is not None and not report.passed:
            state = "broken" if report.failed else "skipped"
            self.write(key=collector.nodeid, file=_path(collector), outcome=state)

    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        if self.only is not None:
            items[:] = [item for item in items if _path(item) in self.only]
        self.tests = {item.nodeid: _describe(item) for item in items}

    def record(self, item: Any, outcome: str) -> None:
        test = self.tests.get(item.nodeid) or _describe(item)
        self.write(outcome=outcome, **test)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_setup(self, item: Any) -> Any:
        self.item, self.outcome = item, "passed"
        self.record(item, "failed")  # stands if the process ends during the test
        yield

    def pytest_runtest_logreport(self, report: Any) -> None:
        if self.item is None:  # xdist's controller, whose workers record the tests
            return
        is_subtest = hasattr(report, "context")
        if report.failed:
            self.outcome = "failed"
        elif self.outcome == "passed" and not is_subtest:
            self.outcome = "skipped" if report.skipped or hasattr(report, "wasxfail") else "passed"
        if report.when == "teardown":
            self.record(self.item, self.outcome)

    def pytest_sessionfinish(self, session: Any) -> None:
        if self.only is not None and session.exitstatus == 5:  # nothing was left to run
            session.exitstatus = 0


def _describe(item: Any) -> dict[str, Any]:
    if type(item).__name__ == "DoctestItem":
        return {"key": item.nodeid, "name": item.name}
    name = getattr(item, "originalname", None) or item.name
    return {
        "key": item.nodeid,
        "file": _path(item),
        "suites": [node.name for node in item.listchain() if isinstance(node, pytest.Class)],
        "name": name,
        "case": item.name[len(name) + 1 : -1],
    }
