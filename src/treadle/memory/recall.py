"""From a question to the entries that answer it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from sqlite3 import Row

from treadle.memory import audience, lineage, ranking, upkeep
from treadle.memory.index import Index
from treadle.memory.ranking import Match

Search = Callable[[int], list[Match]]
"""The best so many matches."""

_FIRST_ASKED_FOR = 30
_MOST_ASKED_FOR = 5_000
_ELSEWHERE = 2 / 3
_FAVOUR = {"agent": 1.2, "project": 1.2 / _ELSEWHERE}
_VALUES = {"high": 1.2, "low": 0.7}


def _weighed(index: Index, matches: list[Match], *, auto: bool) -> list[tuple[Match, Row]]:
    """A successor takes its forerunner's place. Of twins, the operator's or the newest is kept."""
    found = []
    standing = lineage.current_of(index, [match.num for match in matches])
    for match in matches:
        row = standing.get(match.num)
        if row is None or (auto and not index.scope.is_told(row)):
            continue
        score = match.score * _VALUES.get(row["value"], 1)
        if row["audience"] != audience.ALL and not index.scope.owns(row["project"]):
            score *= _ELSEWHERE
        found.append((Match(match.num, score, match.strength), row))
    found.sort(key=lambda each: (-each[0].score, -each[1]["at"]))
    best: dict[str, tuple[Match, Row]] = {}
    for match, row in found:
        first, twin = best.setdefault(row["digest"], (match, row))
        if row["by_operator"] and not twin["by_operator"]:
            best[row["digest"]] = first, row
    return list(best.values())


def _best(index: Index, search: Search, limit: int, *, auto: bool) -> list[tuple[Match, Row]]:
    count = max(_FIRST_ASKED_FOR, 2 * limit)
    while True:
        matches = search(count)
        if auto and all(match.strength < 1 for match in matches):
            return []
        found = _weighed(index, matches, auto=auto)
        is_all = len(matches) < count or count >= _MOST_ASKED_FOR
        if len(found) >= limit or is_all or (auto and matches[-1].strength < 1):
            return found[:limit]
        count *= 8  # twins and retired entries took up the places


def explicit(index: Index, search: Search, limit: int) -> list[Row]:
    return [row for _, row in _best(index, search, limit, auto=False)]


def scored(
    index: Index, search: Search, limit: int, favoured: Mapping[str, str | None]
) -> list[tuple[float, Row]]:
    """As `explicit`, but raising the entries of a `favoured` agent or project."""

    def tilted(match: Match) -> Match:
        score = match.score
        for row in index.rows("num = ?", match.num):
            for column, name in favoured.items():
                if name and (row[column] or "").lower() == name.lower():
                    score *= _FAVOUR[column]
        return Match(match.num, score, match.strength)

    found = _best(index, lambda count: [*map(tilted, search(count))], limit, auto=False)
    return [(match.score, row) for match, row in found]


def by_words(index: Index, text: str) -> Search:
    return lambda count: ranking.search(index.db, text, count)


def automatic(index: Index, text: str, limit: int) -> list[Row]:
    """Only what clearly matches, and may come unasked.

    The index may lag, so the files of the matches are checked.
    """

    def search(count: int) -> list[Match]:
        return ranking.search(index.db, text, count, index.scope.audiences())

    for _ in range(2):
        found = _best(index, search, limit, auto=True)
        clear = {match.num for match in ranking.confident([match for match, _ in found])}
        rows = [row for match, row in found if match.num in clear]
        if upkeep.confirm(index, rows):
            break
    return rows
