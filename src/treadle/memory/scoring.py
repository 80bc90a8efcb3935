"""How well an entry answers a query: BM25, words that stay together, and likeness to the best."""

from __future__ import annotations

import math
from collections import Counter
from itertools import chain

from treadle.memory.query import Query

_K1, _B, _USUAL_LENGTH = 1.2, 0.6, 80
_HEAD_COUNTS = 2
_NEAR = 3
_PAIR_WEIGHT = 0.2
_LEADERS = 3
_LIKENESS_WEIGHT = 0.5


class Candidate:
    """`shared` gives each term of the query that it holds a presence, between 0 and 1.

    `pairs` are neighbours in the query that are near each other here too.
    """

    def __init__(self, query: Query, weights: dict[str, float], row: tuple[int, str, str]) -> None:
        self.num, head, body = row
        in_head = head.split()
        self.terms = in_head + body.split()
        hits = [(at, term) for at, term in enumerate(self.terms) if term in weights]
        self.shared = _presence(hits, len(in_head), len(self.terms))
        self.pairs = _pairs(hits, query.neighbours)
        alone = sum(weights[term] * presence for term, presence in self.shared.items())
        together = sum(min(weights[a], weights[b]) for a, b in self.pairs)
        self.score = alone + _PAIR_WEIGHT * together


def _presence(hits: list[tuple[int, str]], head: int, length: int) -> dict[str, float]:
    counts: dict[str, int] = {}
    for at, term in hits:
        counts[term] = counts.get(term, 0) + (_HEAD_COUNTS if at < head else 1)
    damping = _K1 * (1 - _B + _B * length / _USUAL_LENGTH)
    return {term: count / (count + damping) for term, count in counts.items()}


def _pairs(hits: list[tuple[int, str]], wanted: set[tuple[str, str]]) -> list[tuple[str, str]]:
    near = {
        (a, b)
        for step in range(1, _NEAR + 1)
        for (start, a), (end, b) in zip(hits, hits[step:], strict=False)
        if end - start <= _NEAR
    }
    return sorted({(min(pair), max(pair)) for pair in near & wanted})


def _likeness(
    own: set[str], leaders: list[tuple[float, set[str]]], rarity: dict[str, float]
) -> float:
    """A mean by score, since a leader is compared with one fewer than the rest."""
    others = [(score, theirs) for score, theirs in leaders if theirs is not own]
    shared = sum(
        score * math.fsum(map(rarity.__getitem__, own & theirs)) for score, theirs in others
    )
    return shared / sum(score for score, _ in others) / (len(own) + _USUAL_LENGTH)


def favour_alike(ranked: list[Candidate]) -> None:
    """Raises those that share unusual terms with the leaders, which are likely on the subject.

    Unusual means among these candidates, so that the index is not asked again.
    """
    if len(ranked) <= 2:
        return
    held = [set(candidate.terms) for candidate in ranked]
    holders = Counter(chain.from_iterable(held))
    leaders = [(leader.score, own) for leader, own in zip(ranked[:_LEADERS], held, strict=False)]
    rarity = {
        term: math.log((len(ranked) + 1) / holders[term]) for term in set().union(*held[:_LEADERS])
    }
    likeness = [_likeness(own, leaders, rarity) for own in held]
    most, bonus = max(likeness) or 1, _LIKENESS_WEIGHT * ranked[0].score
    for candidate, alike in zip(ranked, likeness, strict=True):
        candidate.score += bonus * round(alike / most, 6)  # rounded, so that equals still tie
