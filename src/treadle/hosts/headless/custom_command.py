"""Run any program as a lane, with the prompt on stdin and its report on stdout."""

import json
from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import suppress

from treadle.hosts.headless.base import (
    HeadlessHost,
    LaunchRequest,
    LaunchResult,
    LaunchSpec,
    OutputParser,
    Role,
)

_EXIT_OUT_OF_QUOTA = 75
"""The exit status by which a command reports a usage limit: EX_TEMPFAIL."""
_MAX_OUTPUT_CHARS = 64_000


class _CommandParser(OutputParser):
    """A parser that keeps the end of the output, apart from any line that reports usage."""

    def __init__(self) -> None:
        self.result = LaunchResult()
        self._lines: deque[str] = deque()
        self._size = 0

    def _record_usage(self, usage: Mapping[str, float]) -> None:
        for name in ("input_tokens", "output_tokens", "cost_usd"):
            if type(value := usage.get(name, "")) in (int, float) and 0 <= float(value) < 1e15:
                setattr(self.result, name, value)

    def feed(self, line: str) -> str:
        if line.startswith('{"usage"'):
            with suppress(ValueError, AttributeError, OverflowError, RecursionError):
                self._record_usage(json.loads(line)["usage"])
                return line
        self._lines.append(line)
        self._size += len(line) + 1
        while self._size > _MAX_OUTPUT_CHARS and len(self._lines) > 1:
            self._size -= len(self._lines.popleft()) + 1
        return line

    def finish(self, status: int | None) -> LaunchResult:
        self.result.text = "\n".join(self._lines)
        self.result.is_out_of_quota = status == _EXIT_OUT_OF_QUOTA
        return self.result


class HeadlessCommand(HeadlessHost):
    """A user's own command as a lane."""

    name = "command"
    variables = ()
    reports_cost = False

    def __init__(self, argv: Sequence[str]) -> None:
        self._argv = argv

    def build_launch(self, request: LaunchRequest) -> LaunchSpec:
        chosen = {"TREADLE_MODEL": request.model, "TREADLE_BASE_URL": request.base_url}
        variables = {name: value for name, value in chosen.items() if value}
        return LaunchSpec([*self._argv, *request.arguments], request.prompt, variables, {})

    def create_parser(self) -> OutputParser:
        return _CommandParser()

    def describe_billing(self, environment: Mapping[str, str], base_url: str | None) -> str:
        return "whatever the command uses"

    def describe_permissions(self, role: Role) -> str:
        return "runs its command"
