"""How far an entry's overlap with a prompt is beyond what chance would give.

A word counts in full however many entries hold it: those that many share are the folder's subject.
"""

from __future__ import annotations

import math

from treadle.memory import terms
from treadle.memory.query import Query
from treadle.memory.scoring import Candidate

_FRAGMENT_WORTH = 0.4
_EVERYDAY_WORTH, _EVERYDAY_LIMIT = 0.3, 0.5
_PAIR_WORTH = 0.6
_RARITY_WORTH = 0.25
_IDENTIFIER_WORTH = 1.5
_ECHO_TERMS, _ECHO_SHARE = 4, 0.75

_LOWEST_BAR = 0.6
_BAR_FOR_UNSEEN = 0.5
_BAR_FOR_SIZE, _HALFWAY_SIZE = 1.4, 220


def bar(query: Query, entries: int, holders: dict[str, int]) -> float:
    """Higher with more entries to match by luck, and for words that the folder has never seen."""
    unseen = len(query.telling - holders.keys()) / max(len(query.telling), 1)
    size = entries / (entries + _HALFWAY_SIZE)
    return _LOWEST_BAR + _BAR_FOR_UNSEEN * unseen + _BAR_FOR_SIZE * size * (1 + unseen)


def _worth(term: str) -> float:
    """Two Chinese or Korean letters make a word. Two of katakana or Thai are only part of one."""
    return _FRAGMENT_WORTH if terms.unspaced(term) and term < "\u3400" else 1


def _is_phrase(query: Query, pair: tuple[str, str]) -> bool:
    # Pairs of letters overlap, so they are neighbours whatever they mean.
    return not query.telling.isdisjoint(pair) and not all(map(terms.unspaced, pair))


def _echoes(query: Query, candidate: Candidate) -> bool:
    """Whether the entry says most of the prompt, and much of it in the same order."""
    shared = sum(not terms.unspaced(term) for term in candidate.shared)
    return shared >= max(_ECHO_TERMS, len(query.terms) * _ECHO_SHARE) and len(candidate.pairs) > 1


def evidence(query: Query, entries: int, holders: dict[str, int], candidate: Candidate) -> float:
    """Roughly, the number of telling terms shared. Everyday ones alone count only as an echo."""
    shared = candidate.shared
    telling = {term: _worth(term) * shared[term] for term in shared if term in query.telling}
    if not telling:
        return _EVERYDAY_WORTH * len(shared) if _echoes(query, candidate) else 0
    everyday = sum(shared[term] for term in shared if term not in telling)
    rarities = sorted(worth * math.log(entries / holders[term]) for term, worth in telling.items())
    # Any prompt may share one rare word with a large folder. A second is seldom luck.
    second_rarest = rarities[-2] if len(rarities) > 1 else 0
    return (
        sum(telling.values())
        + min(_EVERYDAY_WORTH * everyday, _EVERYDAY_LIMIT)
        + _PAIR_WORTH * sum(_is_phrase(query, pair) for pair in candidate.pairs)
        + _RARITY_WORTH * second_rarest
        + _IDENTIFIER_WORTH * len(query.identifiers & telling.keys())
    )
