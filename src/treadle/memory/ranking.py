"""Ranking entries for a text with no model, and deciding which are worth saying unasked.

FTS5 finds the candidates, and `scoring` reads their stored terms to put them in order.
"""

from __future__ import annotations

import json
import sqlite3
from collections import Counter
from collections.abc import Collection

from treadle.memory import confidence, scoring, terms
from treadle.memory.query import Query
from treadle.store.database import marks

SCHEMA = [
    "CREATE VIRTUAL TABLE stems USING fts5(head, body, tokenize='ascii')",
    # FTS5 can count the entries that hold a term, but only by walking through them all.
    "CREATE TABLE stem_counts (term TEXT PRIMARY KEY, holders INTEGER NOT NULL) WITHOUT ROWID",
]
_COMPANION = 0.2
"""The strength that will do beside a match that is strong enough by itself."""
_INDEXED_CHARACTERS = 100_000
_TERMS_IN_ORDER, _LATER_TERMS = 300, 10_000
_CANDIDATES = 40
_ROWS_PER_CANDIDATE = 20
_ANY = ""
"""Counted as a term of every entry."""


class Match:
    """`score` orders the matches of one search. A `strength` of 1 is just enough to speak."""

    def __init__(self, num: int, score: float, strength: float) -> None:
        self.num = num
        self.score = score
        self.strength = strength


def _stored(found: list[str]) -> str:
    """Past the opening, each new term once: a search reads all that its candidates hold."""
    opening = found[:_TERMS_IN_ORDER]
    rest = found[_TERMS_IN_ORDER:]
    if not "".join(found).isascii():  # single letters too, for a search of one
        rest += [letter for term in found if terms.unspaced(term) for letter in term]
    seen = set(opening)
    later = [term for term in dict.fromkeys(rest) if term not in seen]
    return " ".join(opening + later[:_LATER_TERMS])


def _count(db: sqlite3.Connection, rows: list[tuple[int, str, str]], sign: int) -> list[str]:
    """Returns the terms whose counts moved."""
    holders: Counter[str] = Counter()
    for _, head, body in rows:
        holders.update({_ANY, *head.split(), *body.split()})
    sql = """
        INSERT INTO stem_counts SELECT key, value * ? FROM json_each(?) WHERE true
        ON CONFLICT DO UPDATE SET holders = holders + excluded.holders
    """
    db.execute(sql, [sign, json.dumps(holders, ensure_ascii=False, sort_keys=True)])
    return list(holders)


def add(db: sqlite3.Connection, entries: list[tuple[int, str, list[str], str]]) -> None:
    """Each is (num, summary, tags, body), with a num that the index does not hold."""
    texts = []
    for _, summary, tags, body in entries:
        texts += [" ".join([summary, *tags])[:_INDEXED_CHARACTERS], body[:_INDEXED_CHARACTERS]]
    stored = [_stored(found) for found in terms.stemmed(terms.split(texts))]
    rows = list(zip([num for num, *_ in entries], stored[::2], stored[1::2], strict=True))
    db.executemany("INSERT INTO stems (rowid, head, body) VALUES (?, ?, ?)", rows)
    _count(db, rows, 1)


def remove(db: sqlite3.Connection, nums: list[int]) -> None:
    for num in nums:
        rows = db.execute("SELECT rowid, head, body FROM stems WHERE rowid = ?", [num]).fetchall()
        db.execute("DELETE FROM stems WHERE rowid = ?", [num])
        moved = [(term,) for term in _count(db, rows, -1)]
        db.executemany("DELETE FROM stem_counts WHERE term = ? AND holders = 0", moved)


def erase(db: sqlite3.Connection) -> None:
    """FTS5 only marks the terms of a removed entry, until it merges its segments."""
    db.execute("INSERT INTO stems (stems) VALUES ('optimize')")


def _holders(db: sqlite3.Connection, wanted: set[str]) -> dict[str, int]:
    sql = "SELECT term, holders FROM stem_counts WHERE term IN (SELECT value FROM json_each(?))"
    return dict(db.execute(sql, [json.dumps(list(wanted), ensure_ascii=False)]))


def _sought(weightiest: list[str], holders: dict[str, int], count: int) -> list[str]:
    """FTS5 spends time on each row with any of the terms, so we stop once there are plenty."""
    rows = 0
    for at, term in enumerate(weightiest):
        if rows >= 2 * count and rows + holders[term] > _ROWS_PER_CANDIDATE * count:
            return weightiest[:at]
        rows += holders[term]
    return weightiest


def _rows(
    db: sqlite3.Connection, sought: list[str], count: int, audiences: Collection[str]
) -> list[tuple[int, str, str]]:
    audience = "SELECT audience FROM entries INDEXED BY audiences WHERE num = stems.rowid"
    among = f"AND ({audience}) IN {marks(audiences)}"
    sql = f"""
        SELECT rowid, head, body FROM stems WHERE rowid IN (
            SELECT rowid FROM stems WHERE stems MATCH ? {among if audiences else ""}
            ORDER BY bm25(stems, 2, 1), rowid DESC LIMIT ?
        )
    """
    any_term = " OR ".join(f'"{term}"' for term in sought)
    return db.execute(sql, [any_term, *audiences, count]).fetchall()


def _best_first(candidate: scoring.Candidate) -> tuple[float, int]:
    return -candidate.score, -candidate.num


def search(
    db: sqlite3.Connection, text: str, count: int, audiences: Collection[str] = ()
) -> list[Match]:
    """At most `count` entries that share a term with the text, best first.

    With `audiences`, only theirs, so that other projects' entries take up none of the places.
    """
    query = Query(text)
    holders = _holders(db, {_ANY, *query.terms})
    entries = holders.pop(_ANY, 0)
    if not holders:
        return []
    weights = query.weights(entries, holders)
    wanted = max(count, _CANDIDATES)
    rows = _rows(db, _sought(list(weights), holders, wanted), wanted, audiences)
    ranked = sorted((scoring.Candidate(query, weights, row) for row in rows), key=_best_first)
    scoring.favour_alike(ranked[:_CANDIDATES])
    bar = confidence.bar(query, entries, holders)
    matches = []
    for found in sorted(ranked, key=_best_first)[:count]:
        evidence = confidence.evidence(query, entries, holders, found)
        matches.append(Match(found.num, found.score, evidence / bar))
    return matches


def confident(matches: list[Match]) -> list[Match]:
    """Those worth saying unasked. One that shows the prompt is on the subject brings others."""
    if all(match.strength < 1 for match in matches):
        return []
    return [match for match in matches if match.strength >= _COMPANION]
