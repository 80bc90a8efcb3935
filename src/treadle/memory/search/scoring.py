"""Score a candidate entry against a query.

Relevance orders the matches: BM25, terms that are near each other, and similarity to the top
matches. Evidence measures how far the overlap with a prompt exceeds what chance would give.
"""

from __future__ import annotations

import math
from collections import Counter
from itertools import chain

from treadle.memory.search import terms
from treadle.memory.search.query import Query

_K1, _B, _AVERAGE_LENGTH = 1.2, 0.6, 80
_HEAD_TERM_WEIGHT = 2
_MAX_PAIR_DISTANCE = 3
_PAIR_WEIGHT = 0.2
_TOP_MATCHES = 3
_SIMILARITY_WEIGHT = 0.5

_FRAGMENT_EVIDENCE = 0.4
_COMMON_TERM_EVIDENCE, _MAX_COMMON_TERM_EVIDENCE = 0.3, 0.5
_PHRASE_EVIDENCE = 0.6
_RARITY_EVIDENCE = 0.25
_IDENTIFIER_EVIDENCE = 1.5
_MIN_REPEATED_TERMS, _MIN_REPEATED_SHARE = 4, 0.75

_MIN_THRESHOLD = 0.6
_THRESHOLD_FOR_UNSEEN = 0.5
_THRESHOLD_FOR_SIZE, _HALFWAY_SIZE = 1.4, 220


class Candidate:
    """An entry that FTS5 found for a query, with its relevance score.

    `shared` maps each query term that it holds to a saturated frequency between 0 and 1. `pairs`
    are terms that are adjacent in the query and near each other here too.
    """

    def __init__(self, query: Query, weights: dict[str, float], row: tuple[int, str, str]) -> None:
        self.num, head, body = row
        in_head = head.split()
        self.terms = in_head + body.split()
        hits = [(at, term) for at, term in enumerate(self.terms) if term in weights]
        self.shared = _saturated_frequencies(hits, len(in_head), len(self.terms))
        self.pairs = _nearby_pairs(hits, query.adjacent_pairs)
        term_score = sum(weights[term] * presence for term, presence in self.shared.items())
        pair_score = sum(min(weights[a], weights[b]) for a, b in self.pairs)
        self.score = term_score + _PAIR_WEIGHT * pair_score


def _saturated_frequencies(hits: list[tuple[int, str]], head: int, length: int) -> dict[str, float]:
    counts: dict[str, int] = {}
    for at, term in hits:
        counts[term] = counts.get(term, 0) + (_HEAD_TERM_WEIGHT if at < head else 1)
    damping = _K1 * (1 - _B + _B * length / _AVERAGE_LENGTH)
    return {term: count / (count + damping) for term, count in counts.items()}


def _nearby_pairs(
    hits: list[tuple[int, str]], wanted: set[tuple[str, str]]
) -> list[tuple[str, str]]:
    near = {
        (a, b)
        for step in range(1, _MAX_PAIR_DISTANCE + 1)
        for (start, a), (end, b) in zip(hits, hits[step:], strict=False)
        if end - start <= _MAX_PAIR_DISTANCE
    }
    return sorted({(min(pair), max(pair)) for pair in near & wanted})


def _similarity(
    term_set: set[str], top_matches: list[tuple[float, set[str]]], rarity: dict[str, float]
) -> float:
    """Return an entry's similarity to the top matches.

    It is a mean weighted by score, since a top match is compared with one fewer than the rest.
    """
    others = [(score, top_terms) for score, top_terms in top_matches if top_terms is not term_set]
    shared = sum(
        score * math.fsum(map(rarity.__getitem__, term_set & top_terms))
        for score, top_terms in others
    )
    return shared / sum(score for score, _ in others) / (len(term_set) + _AVERAGE_LENGTH)


def boost_similar(ranked: list[Candidate]) -> None:
    """Boost candidates that share rare terms with the top matches.

    Such entries are likely on the same subject. Rarity is measured among these candidates, so that
    the index is not queried again.
    """
    if len(ranked) <= 2:
        return
    term_sets = [set(candidate.terms) for candidate in ranked]
    frequencies = Counter(chain.from_iterable(term_sets))
    top_matches = [
        (leader.score, term_set)
        for leader, term_set in zip(ranked[:_TOP_MATCHES], term_sets, strict=False)
    ]
    rarity = {
        term: math.log((len(ranked) + 1) / frequencies[term])
        for term in set().union(*term_sets[:_TOP_MATCHES])
    }
    similarities = [_similarity(term_set, top_matches, rarity) for term_set in term_sets]
    highest, bonus = max(similarities) or 1, _SIMILARITY_WEIGHT * ranked[0].score
    for candidate, similarity in zip(ranked, similarities, strict=True):
        # Rounded, so that equals still tie.
        candidate.score += bonus * round(similarity / highest, 6)


def evidence_threshold(query: Query, entry_count: int, frequencies: dict[str, int]) -> float:
    """Return the evidence that a match needs to count as more than chance.

    It rises with the number of entries that could match by luck, and with the share of the query's
    words that no entry holds.
    """
    unseen = len(query.distinctive - frequencies.keys()) / max(len(query.distinctive), 1)
    size = entry_count / (entry_count + _HALFWAY_SIZE)
    return (
        _MIN_THRESHOLD + _THRESHOLD_FOR_UNSEEN * unseen + _THRESHOLD_FOR_SIZE * size * (1 + unseen)
    )


def _term_evidence(term: str) -> float:
    """Return the evidence that one shared term gives.

    Two Chinese or Korean letters make a word. Two of katakana or Thai are only part of one.
    """
    return _FRAGMENT_EVIDENCE if terms.is_unspaced_script(term) and term < "\u3400" else 1


def _is_phrase(query: Query, pair: tuple[str, str]) -> bool:
    # Pairs of letters overlap, so they are neighbours whatever they mean.
    return not query.distinctive.isdisjoint(pair) and not all(map(terms.is_unspaced_script, pair))


def _repeats_query(query: Query, candidate: Candidate) -> bool:
    """Return whether the entry has most of the prompt's words, many in the same order."""
    shared = sum(not terms.is_unspaced_script(term) for term in candidate.shared)
    return (
        shared >= max(_MIN_REPEATED_TERMS, len(query.terms) * _MIN_REPEATED_SHARE)
        and len(candidate.pairs) > 1
    )


def match_evidence(
    query: Query, entry_count: int, frequencies: dict[str, int], candidate: Candidate
) -> float:
    """Return the evidence for a match: roughly, the number of distinctive terms shared.

    Common terms alone count only if the entry repeats the prompt. A word counts in full however
    many entries hold it: words that many share are the folder's subject.
    """
    shared = candidate.shared
    distinctive = {
        term: _term_evidence(term) * shared[term] for term in shared if term in query.distinctive
    }
    if not distinctive:
        return _COMMON_TERM_EVIDENCE * len(shared) if _repeats_query(query, candidate) else 0
    common = sum(shared[term] for term in shared if term not in distinctive)
    rarities = sorted(
        worth * math.log(entry_count / frequencies[term]) for term, worth in distinctive.items()
    )
    # Any prompt may share one rare word with a large folder. A second is seldom luck.
    second_rarest = rarities[-2] if len(rarities) > 1 else 0
    return (
        sum(distinctive.values())
        + min(_COMMON_TERM_EVIDENCE * common, _MAX_COMMON_TERM_EVIDENCE)
        + _PHRASE_EVIDENCE * sum(_is_phrase(query, pair) for pair in candidate.pairs)
        + _RARITY_EVIDENCE * second_rarest
        + _IDENTIFIER_EVIDENCE * len(query.identifiers & distinctive.keys())
    )
