"""Turn text into index terms: stems, with identifiers both whole and in parts."""

from __future__ import annotations

import re
import sqlite3
from functools import lru_cache
from itertools import chain, groupby

from treadle.memory.search.word_lists import RUSSIAN_ENDINGS, STOP_WORDS
from treadle.util import words

_STOP_WORDS = frozenset(STOP_WORDS.split())
_RUSSIAN_ENDINGS = frozenset(RUSSIAN_ENDINGS.split())
_TOKEN = re.compile(
    r"v?[0-9]{1,9}(?:\.[0-9]{1,9}){1,3}"
    r"|\w[\w\u0300-\u036f\u0e31-\u0ece]*(?:-(?![0-9]+\.[0-9])\w+)*"
)
"""A version, or a word or identifier. Accents and Thai vowels are marks, which `\\w` leaves out."""
_CAMEL_CASE_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z0-9])(?=[A-Z][a-z]{2})")
_MAX_IDENTIFIER_LENGTH = 64


def is_unspaced_script(text: str) -> bool:
    """Return whether the text starts in a script without spaces between words.

    The terms of such a script are pairs of letters.
    """
    return text >= "\u3040" or "\u0e00" <= text < "\u0f00"


def _version_terms(name: str) -> list[str]:
    """Return a version's terms, so that 3.4.1 matches 3.4 and not 4.3.

    They hold no dot, at which FTS5's tokenizer would split.
    """
    numbers = name.lstrip("v").split(".")
    return ["x".join(numbers[:end]) for end in range(2, len(numbers) + 1)]


def _strip_russian_ending(word: str) -> str:
    for cut in range(max(3, len(word) - 4), len(word)):
        if word[cut:] in _RUSSIAN_ENDINGS:
            return word[:cut]
    return word


def _word_parts(name: str) -> list[str]:
    parts = words.split(_CAMEL_CASE_BOUNDARY.sub(" ", name))
    terms = [part for part in parts if part not in _STOP_WORDS]
    for part in parts:
        letters = part.rstrip("0123456789")
        if 3 <= len(letters) < len(part) and letters.isalpha():
            terms.append(letters)  # so that "oauth" finds "oauth2"
    if len(parts) > 1:
        terms.append("".join(parts)[:_MAX_IDENTIFIER_LENGTH])
    return terms


def _bigrams(run: str) -> list[str]:
    pieces = words.split(run)
    return [term for term in pieces if len(term) > 1] or pieces


@lru_cache(maxsize=20_000)
def _token_words(name: str) -> list[str]:
    if "." in name:
        return _version_terms(name)
    if name.isascii():
        return _word_parts(name)
    terms: list[str] = []
    for is_unspaced, letters in groupby(name, is_unspaced_script):
        run = "".join(letters)
        terms += _bigrams(run) if is_unspaced else map(_strip_russian_ending, _word_parts(run))
    return terms


def tokenize(texts: list[str]) -> list[list[str]]:
    """Return each text's words, in order. Their only ASCII is small letters and digits."""
    return [list(chain.from_iterable(map(_token_words, _TOKEN.findall(text)))) for text in texts]


def _is_identifier(name: str) -> bool:
    """Return whether a name looks like an identifier from code.

    Brands use camel case too, but mostly with one boundary, after a capital or a single letter.
    """
    boundaries = len(_CAMEL_CASE_BOUNDARY.findall(name))
    return "_" in name.strip("_") or boundaries > 1 or (boundaries == 1 and name[:2].islower())


def find_identifiers(text: str) -> list[str]:
    """Return the words of `tokenize` that are whole identifiers from code."""
    names = {name for name in _TOKEN.findall(text) if name.isascii()}
    return [word for name in filter(_is_identifier, names) for word in _token_words(name)[-1:]]


def stem_words(texts: list[list[str]]) -> list[list[str]]:
    """Return each text's words as Porter stems.

    SQLite has a stemmer, but exposes its output only through an index.
    """
    plain = list(set().union(*texts))
    db = sqlite3.connect(":memory:")
    db.execute("CREATE VIRTUAL TABLE t USING fts5(x, tokenize='porter ascii', content='')")
    db.execute("CREATE VIRTUAL TABLE v USING fts5vocab(t, instance)")
    db.execute("INSERT INTO t VALUES (?)", [" ".join(plain)])
    stems = {plain[at]: stem for stem, at in db.execute("SELECT term, offset FROM v")}
    db.close()
    return [list(map(stems.__getitem__, text)) for text in texts]
