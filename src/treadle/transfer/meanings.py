"""What the source's statuses mean: as the user says, or else by their names. None is guessed."""

import re
import shlex
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import cache, lru_cache

from treadle.errors import BadInput
from treadle.text import inert, plural, some
from treadle.transfer import withholding
from treadle.transfer.records import Reading, Remark, Stage
from treadle.transfer.status_names import NAMES

_CHOICES = "waiting, parked (open, but not ready), active, review, done or cancelled"
_MOST_FLAGS = 20


@lru_cache(maxsize=1024)
def folded(status: str) -> str:
    """Without the letter case, spacing and punctuation in which spellings of one status differ."""
    plain = unicodedata.normalize("NFKC", status).casefold()
    return re.sub(r"[\s_'’.-]", "", plain) or plain


def unaccented(text: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))


def _letters(status: str) -> str:
    """Also without accents, and the emoji that decorate a column."""
    return re.sub(r"[\W_]", "", unaccented(folded(status)))


@cache
def _usual() -> dict[str, Stage]:
    return {_letters(name): stage for stage, names in NAMES.items() for name in names.split(",")}


@lru_cache(maxsize=1024)
def by_name(status: str) -> Stage | None:
    """None unless the name is a usual one, or ends as `Design Review` and `Dev in Progress` do."""
    if stage := _usual().get(_letters(status)):
        return stage
    ending = re.search(r"(?i)(?<!not)[ _-](review|in[ _-]progress)$", status[-40:])
    return by_name(ending[1]) if ending else None


def _parsed(written: str) -> tuple[str, Stage]:
    name, _, meaning = (part.strip() for part in written.rpartition("="))
    stage = next((each for each in NAMES if each == meaning.lower()), None) or by_name(meaning)
    if not (name and stage):
        message = f"{written[:100]!r} does not map a status."
        raise BadInput("invalid_argument", message, f"Write NAME=MEANING, one of {_CHOICES}.")
    return name, stage


class Meanings:
    """For one reading. `given` are the user's, each as `NAME=MEANING`."""

    def __init__(self, given: Iterable[str] = ()) -> None:
        self._given = {folded(name): (name, stage) for name, stage in map(_parsed, given)}
        self._unknown = Counter[str]()
        self._used: set[str] = set()

    def given(self, status: str) -> Stage | None:
        if not self._given or (key := folded(status)) not in self._given:
            return None
        self._used.add(key)
        return self._given[key][1]

    def known(self, status: str) -> Stage | None:
        return self.given(status) or by_name(status)

    def of_a_task(self, status: str, stage: Stage | None) -> Stage:
        """`stage` is what its reader makes of it. If neither knows, `settle` will refuse."""
        stage = self.given(status) or stage
        if stage is None:
            self._unknown[status] += 1
        return stage or "parked"

    def _refusal(self, path: str) -> BadInput:
        names, counts = dict[str, str](), Counter[str]()
        for status, count in self._unknown.items():
            name = inert(withholding.mask(status)[:200])
            counts[names.setdefault(folded(status), name)] += count
        listed = some([f"{name!r} ({plural(n, 'task')})" for name, n in counts.items()], 5)
        wanted = [f"{name}={stage}" for name, stage in self._given.values()]
        wanted += [f"{name}=MEANING" for name in list(counts)[:_MOST_FLAGS]]
        flags = " ".join(f"--status {shlex.quote(each)}" for each in wanted)
        return BadInput(
            "unknown_status",
            f"{path} does not say what these statuses mean: {listed}. Nothing was imported.",
            f"Import it again with {flags}, where MEANING is {_CHOICES}.",
            f"Import it again with statuses={wanted!r}, where MEANING is {_CHOICES}.",
            statuses=list(counts),
        )

    def settle(self, reading: Reading) -> None:
        """Refuse the reading if a task's status has no meaning."""
        if self._unknown:
            raise self._refusal(reading.path)
        reading.mapped = sorted(self._used)
        for key, (name, _) in self._given.items():
            if key not in self._used:
                reading.warnings.append(Remark("unused_status", f"No task is in {name!r}."))
