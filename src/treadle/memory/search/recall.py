"""Recall: find the current entries that best answer a query."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from sqlite3 import Row

from treadle.memory import audience, revisions
from treadle.memory.indexing import refresh
from treadle.memory.indexing.index import Index
from treadle.memory.search import ranking
from treadle.memory.search.ranking import Match

Search = Callable[[int], list[Match]]
"""A search that returns the given number of best matches."""

_INITIAL_MATCHES = 30
_MAX_MATCHES = 5_000
_OTHER_PROJECT_FACTOR = 2 / 3
_BOOST_FACTORS = {"agent": 1.2, "project": 1.2 / _OTHER_PROJECT_FACTOR}
_RATING_FACTORS = {"high": 1.2, "low": 0.7}


def _rerank(index: Index, matches: list[Match], *, auto: bool) -> list[tuple[Match, Row]]:
    """Rerank matches by rating and project, replacing each with its current revision.

    Of duplicates, the operator's or the newest is kept.
    """
    ranked = []
    current = revisions.find_current_many(index, [match.num for match in matches])
    for match in matches:
        row = current.get(match.num)
        if row is None or (auto and not index.scope.is_in_audience(row)):
            continue
        score = match.score * _RATING_FACTORS.get(row["value"], 1)
        if row["audience"] != audience.ALL and not index.scope.is_own_project(row["project"]):
            score *= _OTHER_PROJECT_FACTOR
        ranked.append((Match(match.num, score, match.confidence), row))
    ranked.sort(key=lambda pair: (-pair[0].score, -pair[1]["at"]))
    best: dict[str, tuple[Match, Row]] = {}
    for match, row in ranked:
        first, duplicate = best.setdefault(row["digest"], (match, row))
        if row["by_operator"] and not duplicate["by_operator"]:
            best[row["digest"]] = first, row
    return list(best.values())


def _best_matches(
    index: Index, search: Search, limit: int, *, auto: bool
) -> list[tuple[Match, Row]]:
    count = max(_INITIAL_MATCHES, 2 * limit)
    while True:
        matches = search(count)
        if auto and all(match.confidence < 1 for match in matches):
            return []
        ranked = _rerank(index, matches, auto=auto)
        is_exhausted = len(matches) < count or count >= _MAX_MATCHES
        if len(ranked) >= limit or is_exhausted or (auto and matches[-1].confidence < 1):
            return ranked[:limit]
        count *= 8  # too many of the matches were duplicates or retired


def recall_explicit(index: Index, search: Search, limit: int) -> list[Row]:
    """Return the best entries for a search that the caller asked for."""
    return [row for _, row in _best_matches(index, search, limit, auto=False)]


def recall_with_boosts(
    index: Index, search: Search, limit: int, boosted: Mapping[str, str | None]
) -> list[tuple[float, Row]]:
    """Like `recall_explicit`, with scores, and boosting an agent's or project's entries."""

    def boost(match: Match) -> Match:
        score = match.score
        for row in index.select("num = ?", match.num):
            for column, name in boosted.items():
                if name and (row[column] or "").lower() == name.lower():
                    score *= _BOOST_FACTORS[column]
        return Match(match.num, score, match.confidence)

    ranked = _best_matches(index, lambda count: [*map(boost, search(count))], limit, auto=False)
    return [(match.score, row) for match, row in ranked]


def lexical_search(index: Index, text: str) -> Search:
    """Return a search by words alone."""
    return lambda count: ranking.search(index.db, text, count)


def recall_automatic(index: Index, text: str, limit: int) -> list[Row]:
    """Return only entries that clearly match and may be shown automatically.

    The index may lag, so the files of the matches are checked.
    """

    def search(count: int) -> list[Match]:
        return ranking.search(index.db, text, count, index.scope.audiences())

    for _ in range(2):
        ranked = _best_matches(index, search, limit, auto=True)
        confident = {
            match.num for match in ranking.filter_confident([match for match, _ in ranked])
        }
        rows = [row for match, row in ranked if match.num in confident]
        if refresh.refresh_rows(index, rows):
            break
    return rows
