"""What a text asks for: its terms, and how much each of them counts in this folder."""

from __future__ import annotations

import math
from itertools import pairwise

from treadle.memory import terms
from treadle.memory.vocabulary import EVERYDAY, PARTICLES

_START, _END = 3000, 1000
"""Characters read of a long text. The question comes before what was pasted, or after it."""
_EVERYDAY_WEIGHT = 0.8
_LATER_LINE_WEIGHT = 0.4
_WEIGHED_TERMS = 32


def _is_filler(term: str) -> bool:
    if not terms.unspaced(term):
        return len(term) == 1 or (len(term) == 2 and term.isdigit())
    # A pair may straddle two words, so it is judged by its letters.
    return all(letter in EVERYDAY for letter in term) or any(
        letter in PARTICLES or "\u3041" <= letter <= "\u309f" for letter in term
    )


def _listed_like(asked: list[str]) -> list[str]:
    """The everyday words that could share a stem with these. Stemming them all is slow."""
    starts = {word[:length] for word in asked for length in (2, 3)}
    listed = [word for word in EVERYDAY.split() if word[: 3 if len(word) > 3 else 2] in starts]
    folded = terms.split([" ".join(word for word in listed if not word.isascii())])
    return listed + folded[0]


class Query:
    """Every term is `telling` or everyday. `neighbours` holds adjacent terms, both ways round."""

    def __init__(self, text: str) -> None:
        if len(text) > _START + _END:
            text = f"{text[:_START]}\n{text[-_END:]}"
        first_line, _, rest = text.strip().partition("\n")
        first, later = terms.split([first_line, rest])
        first, later, listed, identifiers = terms.stemmed(
            [first, later, _listed_like(first + later), terms.identifiers(text)]
        )
        self.identifiers = set(identifiers)
        self._leading = set(first)
        self.terms = {*first, *later}
        self.telling = {term for term in self.terms.difference(listed) if not _is_filler(term)}
        self.neighbours = {(a, b) for a, b in pairwise(first + later) if a != b}
        self.neighbours |= {(b, a) for a, b in self.neighbours}

    def weights(self, entries: int, holders: dict[str, int]) -> dict[str, float]:
        """The weightiest terms, in order, given how many of the folder's entries hold each."""
        weights = {}
        for term, count in holders.items():
            # Above zero even for a term in every entry, unlike the weight that FTS5 gives it.
            weight = math.log((entries + 1) / (count + 0.5))
            weight *= 1 if term in self.telling else _EVERYDAY_WEIGHT
            weights[term] = weight if term in self._leading else weight * _LATER_LINE_WEIGHT
        return dict(sorted(weights.items(), key=lambda item: -item[1])[:_WEIGHED_TERMS])
