"""A record of what was acknowledged to callers, and checks of the store against it.

Each check yields a message for each problem that it finds.
"""

import itertools
import math
import re
import subprocess
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from treadle import Client

MARK = re.compile(r"mark \d+\b")
"""The unique marker in the text of each write."""
_PAGE = 500


class Write(NamedTuple):
    """An acknowledged write."""

    operation: str
    killed_at: float | None = None
    """When its first attempt was seen to be killed."""


class ClaimPeriod(NamedTuple):
    """The time from the reply to a claim until the request that releases it."""

    task: str
    since: float
    until: float
    holder: str


@dataclass
class Ledger:
    """Everything that the load's callers observed."""

    writes: dict[str, Write] = field(default_factory=dict)
    """The acknowledged writes, by their marks."""
    claims: list[ClaimPeriod] = field(default_factory=list)
    worker_tasks: list[str] = field(default_factory=list)
    lost_races: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    _numbers: Iterator[int] = field(default_factory=itertools.count)

    def new_mark(self) -> str:
        return f"mark {next(self._numbers)}"


def stored_marks(operator: Client) -> list[tuple[str, float]]:
    """Return each mark in memory or the journal, with its time. `audit` covers the tables."""
    found = []
    for offset in range(0, operator.log(limit=1)["total"], _PAGE):
        for event in operator.log(limit=_PAGE, offset=offset)["items"]:
            at = datetime.fromisoformat(event["at"]).timestamp()
            if event["kind"].startswith(("task.", "mail.", "notice.")):  # a run quotes its task
                found += [(mark, at) for mark in MARK.findall(" ".join(event["texts"].values()))]
    for offset in range(0, operator.memory_search("mark", limit=1)["total"], _PAGE):
        for entry in operator.memory_search("mark", limit=_PAGE, offset=offset)["items"]:
            lines = " ".join(match["text"] for match in entry["matches"])
            found += [(mark, math.inf) for mark in MARK.findall(lines)]
    return found


def lost_writes(ledger: Ledger, found: list[tuple[str, float]]) -> Iterator[str]:
    for mark in sorted(ledger.writes.keys() - dict(found).keys()):
        yield f"{ledger.writes[mark].operation} ({mark}) was acknowledged, and is not stored"


def duplicate_writes(ledger: Ledger, found: list[tuple[str, float]]) -> Iterator[str]:
    for mark, count in Counter(mark for mark, _ in found).items():
        if not (write := ledger.writes.get(mark)):
            yield f"{mark} is stored, and was never acknowledged"
        elif count > 1:
            yield f"{write.operation} ({mark}) is stored {count} times"


def overlapping_claims(ledger: Ledger) -> Iterator[str]:
    for first, second in itertools.pairwise(sorted(ledger.claims)):
        if first.task == second.task and second.since < first.until:
            yield f"{first.holder} and {second.holder} both held {first.task}"


def merge_problems(ledger: Ledger, repository: Path) -> Iterator[str]:
    command = ["git", "log", "--format=%(trailers:key=Treadle-Task,valueonly)"]
    merges = Counter(subprocess.check_output(command, cwd=repository, text=True).split())
    for task in ledger.worker_tasks:
        if merges[task] != 1:
            yield f"{task} was merged {merges[task]} times"


def audit_problems(operator: Client) -> Iterator[str]:
    for problem in operator.audit()["problems"]:
        yield f"{problem['code']}: {problem['message']}"
