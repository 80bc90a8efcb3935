"""How far an entry's overlap with a prompt is beyond what chance would give.

A word counts in full however many entries hold it: those that many share are the folder's subject.
"""

from __future__ import annotations

import math

from treadle.memory import terms
from treadle.memory.query import Query
from treadle.memory.scoring import Candidate

_FRAGMENT_EVIDENCE = 0.4
_COMMON_TERM_EVIDENCE, _MAX_COMMON_TERM_EVIDENCE = 0.3, 0.5
_PHRASE_EVIDENCE = 0.6
_RARITY_EVIDENCE = 0.25
_IDENTIFIER_EVIDENCE = 1.5
_MIN_REPEATED_TERMS, _MIN_REPEATED_SHARE = 4, 0.75

_MIN_THRESHOLD = 0.6
_THRESHOLD_FOR_UNSEEN = 0.5
_THRESHOLD_FOR_SIZE, _HALFWAY_SIZE = 1.4, 220


def evidence_threshold(query: Query, entry_count: int, frequencies: dict[str, int]) -> float:
    """Return the evidence that a match needs to count as more than chance.

    It rises with the number of entries that could match by luck, and with the share of the query's
    words that the folder has never seen.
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
