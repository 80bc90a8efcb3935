"""A search query: its terms, and the weight of each in this folder."""

from __future__ import annotations

import math
from itertools import pairwise

from treadle.memory.search import terms
from treadle.memory.search.word_lists import COMMON_WORDS, PARTICLES

_HEAD_CHARACTERS, _TAIL_CHARACTERS = 3000, 1000
"""Characters read of a long text. The question comes before what was pasted, or after it."""
_COMMON_TERM_WEIGHT = 0.8
_LATER_LINE_WEIGHT = 0.4
_MAX_WEIGHTED_TERMS = 32


def _is_filler(term: str) -> bool:
    if not terms.is_unspaced_script(term):
        return len(term) == 1 or (len(term) == 2 and term.isdigit())
    # A pair may straddle two words, so it is judged by its letters.
    return all(letter in COMMON_WORDS for letter in term) or any(
        letter in PARTICLES or "\u3041" <= letter <= "\u309f" for letter in term
    )


def _similar_common_words(query_words: list[str]) -> list[str]:
    """Return the common words that could share a stem with these. Stemming all is slow."""
    starts = {word[:length] for word in query_words for length in (2, 3)}
    common = [word for word in COMMON_WORDS.split() if word[: 3 if len(word) > 3 else 2] in starts]
    folded = terms.tokenize([" ".join(word for word in common if not word.isascii())])
    return common + folded[0]


class Query:
    """The terms of a search text, each either `distinctive` or common.

    `adjacent_pairs` holds adjacent terms, in both orders.
    """

    def __init__(self, text: str) -> None:
        if len(text) > _HEAD_CHARACTERS + _TAIL_CHARACTERS:
            text = f"{text[:_HEAD_CHARACTERS]}\n{text[-_TAIL_CHARACTERS:]}"
        first_line, _, rest = text.strip().partition("\n")
        first, later = terms.tokenize([first_line, rest])
        first, later, common, identifiers = terms.stem_words(
            [first, later, _similar_common_words(first + later), terms.find_identifiers(text)]
        )
        self.identifiers = set(identifiers)
        self._first_line_terms = set(first)
        self.terms = {*first, *later}
        self.distinctive = {term for term in self.terms.difference(common) if not _is_filler(term)}
        self.adjacent_pairs = {(a, b) for a, b in pairwise(first + later) if a != b}
        self.adjacent_pairs |= {(b, a) for a, b in self.adjacent_pairs}

    def weights(self, entry_count: int, frequencies: dict[str, int]) -> dict[str, float]:
        """Return the highest term weights, in order, given how many entries hold each term."""
        weights = {}
        for term, count in frequencies.items():
            # Above zero even for a term in every entry, unlike the weight that FTS5 gives it.
            weight = math.log((entry_count + 1) / (count + 0.5))
            weight *= 1 if term in self.distinctive else _COMMON_TERM_WEIGHT
            weights[term] = (
                weight if term in self._first_line_terms else weight * _LATER_LINE_WEIGHT
            )
        return dict(sorted(weights.items(), key=lambda item: -item[1])[:_MAX_WEIGHTED_TERMS])
