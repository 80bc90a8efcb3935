"""Any program as a lane: the prompt on standard input, and its report on standard output."""

import json
from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import suppress

from treadle.hosts.headless.base import Completion, Headless, Launch, Reader, Request, Role

_OUT_OF_QUOTA = 75
"""EX_TEMPFAIL."""
_KEPT = 64_000


class _Reader(Reader):
    """Keeps the end of the output, apart from any line that gives the usage."""

    def __init__(self) -> None:
        self.completion = Completion()
        self._lines: deque[str] = deque()
        self._size = 0

    def _take_usage(self, usage: Mapping[str, float]) -> None:
        for name in ("input_tokens", "output_tokens", "cost_usd"):
            if type(value := usage.get(name, "")) in (int, float) and 0 <= float(value) < 1e15:
                setattr(self.completion, name, value)

    def feed(self, line: str) -> str:
        if line.startswith('{"usage"'):
            with suppress(ValueError, AttributeError, OverflowError, RecursionError):
                self._take_usage(json.loads(line)["usage"])
                return line
        self._lines.append(line)
        self._size += len(line) + 1
        while self._size > _KEPT and len(self._lines) > 1:
            self._size -= len(self._lines.popleft()) + 1
        return line

    def finish(self, status: int | None) -> Completion:
        self.completion.text = "\n".join(self._lines)
        self.completion.is_out_of_quota = status == _OUT_OF_QUOTA
        return self.completion


class Command(Headless):
    name = "command"
    variables = ()
    reports_cost = False

    def __init__(self, words: Sequence[str]) -> None:
        self._words = words

    def launch(self, request: Request) -> Launch:
        chosen = {"TREADLE_MODEL": request.model, "TREADLE_BASE_URL": request.base_url}
        variables = {name: value for name, value in chosen.items() if value}
        return Launch([*self._words, *request.arguments], request.prompt, variables, {})

    def reader(self) -> Reader:
        return _Reader()

    def billing(self, environment: Mapping[str, str], base_url: str | None) -> str:
        return "whatever the command uses"

    def permissions(self, role: Role) -> str:
        return "runs its command"
