"""Turning text into the terms that the index holds: stems, with identifiers whole and in parts."""

from __future__ import annotations

import re
import sqlite3
from functools import lru_cache
from itertools import chain, groupby

from treadle import words
from treadle.memory.vocabulary import GRAMMAR, RUSSIAN_ENDINGS

_GRAMMAR = frozenset(GRAMMAR.split())
_ENDINGS = frozenset(RUSSIAN_ENDINGS.split())
_NAME = re.compile(
    r"v?[0-9]{1,9}(?:\.[0-9]{1,9}){1,3}"
    r"|\w[\w\u0300-\u036f\u0e31-\u0ece]*(?:-(?![0-9]+\.[0-9])\w+)*"
)
"""A version, or a word or identifier. Accents and Thai vowels are marks, which `\\w` leaves out."""
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z0-9])(?=[A-Z][a-z]{2})")
_LONGEST_NAME = 64


def unspaced(text: str) -> bool:
    """Whether it starts in a script where words run together, and terms are pairs of letters."""
    return text >= "\u3040" or "\u0e00" <= text < "\u0f00"


def _version(name: str) -> list[str]:
    """3.4.1 is also 3.4, and no kin of 4.3. The tokenizer would split at a dot."""
    numbers = name.lstrip("v").split(".")
    return ["x".join(numbers[:end]) for end in range(2, len(numbers) + 1)]


def _without_ending(word: str) -> str:
    for cut in range(max(3, len(word) - 4), len(word)):
        if word[cut:] in _ENDINGS:
            return word[:cut]
    return word


def _spaced(name: str) -> list[str]:
    parts = words.split(_HUMP.sub(" ", name))
    found = [part for part in parts if part not in _GRAMMAR]
    for part in parts:
        letters = part.rstrip("0123456789")
        if 3 <= len(letters) < len(part) and letters.isalpha():
            found.append(letters)  # so that "oauth" finds "oauth2"
    if len(parts) > 1:
        found.append("".join(parts)[:_LONGEST_NAME])
    return found


def _pairs(run: str) -> list[str]:
    found = words.split(run)
    return [term for term in found if len(term) > 1] or found


@lru_cache(maxsize=20_000)
def _words(name: str) -> list[str]:
    if "." in name:
        return _version(name)
    if name.isascii():
        return _spaced(name)
    found: list[str] = []
    for paired, letters in groupby(name, unspaced):
        run = "".join(letters)
        found += _pairs(run) if paired else map(_without_ending, _spaced(run))
    return found


def split(texts: list[str]) -> list[list[str]]:
    """Each text's words, in order. They hold no ASCII but small letters and digits."""
    return [list(chain.from_iterable(map(_words, _NAME.findall(text)))) for text in texts]


def _is_identifier(name: str) -> bool:
    """Brands have humps too, but mostly one, and after a capital or a single letter."""
    humps = len(_HUMP.findall(name))
    return "_" in name.strip("_") or humps > 1 or (humps == 1 and name[:2].islower())


def identifiers(text: str) -> list[str]:
    """The words of `split` that are whole names from code."""
    names = {name for name in _NAME.findall(text) if name.isascii()}
    return [word for name in filter(_is_identifier, names) for word in _words(name)[-1:]]


def stemmed(texts: list[list[str]]) -> list[list[str]]:
    """SQLite has a Porter stemmer, but shows its work only through an index."""
    plain = list(set().union(*texts))
    db = sqlite3.connect(":memory:")
    db.execute("CREATE VIRTUAL TABLE t USING fts5(x, tokenize='porter ascii', content='')")
    db.execute("CREATE VIRTUAL TABLE v USING fts5vocab(t, instance)")
    db.execute("INSERT INTO t VALUES (?)", [" ".join(plain)])
    stems = {plain[at]: stem for stem, at in db.execute("SELECT term, offset FROM v")}
    db.close()
    return [list(map(stems.__getitem__, text)) for text in texts]
