"""What a worker did not get through is tried again at longer and longer intervals."""

import time

from treadle.runs.model import Run

_SHORTEST, _LONGEST = 2, 60


def name_of(run: Run) -> str:
    """A person who queues a run again clears its reason, and should not wait for its rest."""
    return f"{run.id} {run.reason}"


class Rests:
    def __init__(self) -> None:
        self._rests: dict[str, tuple[float, float]] = {}

    def begin(self, name: str) -> None:
        length = min(self._rests.get(name, (0, _SHORTEST / 2))[1] * 2, _LONGEST)
        self._rests[name] = time.monotonic() + length, length

    def note(self, back: list[Run]) -> None:
        """The end of one run may be what the others were waiting for."""
        for run in back:
            if run.step:
                self.begin(name_of(run))
        if any(run.ended_at for run in back):
            self._rests.clear()

    def __contains__(self, name: str) -> bool:
        return name in self._rests and time.monotonic() < self._rests[name][0]
