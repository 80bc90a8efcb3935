"""Turning text into the terms that the index holds: stems, with identifiers whole and in parts."""

from __future__ import annotations

import re
import sqlite3

from treadle import words
from treadle.memory.vocabulary import GRAMMAR

_GRAMMAR = frozenset(GRAMMAR.split())
_NAME = re.compile(r"\w+(?:-\w+)*")
_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")


def stems(plain: list[str]) -> dict[str, str]:
    """SQLite has a Porter stemmer, but shows its work only through an index."""
    db = sqlite3.connect(":memory:")
    db.execute("CREATE VIRTUAL TABLE t USING fts5(x, tokenize='porter ascii', content='')")
    db.execute("CREATE VIRTUAL TABLE v USING fts5vocab(t, instance)")
    db.execute("INSERT INTO t VALUES (?)", [" ".join(plain)])
    found = {plain[at]: stem for stem, at in db.execute("SELECT term, offset FROM v")}
    db.close()
    return found


def _words(name: str) -> list[str]:
    parts = words.split(_HUMP.sub(" ", name))
    if len(parts) > 1 and name.isascii():
        parts.append("".join(parts)[:64])
    return [part for part in parts if part not in _GRAMMAR]


def of(texts: list[str]) -> list[list[str]]:
    names = [_NAME.findall(text) for text in texts]
    split = {name: _words(name) for name in set().union(*names)}
    stem = stems(list(set().union(*split.values())))
    return [[stem[word] for name in found for word in split[name]] for found in names]
