"""Lexical search: rank entries for a text, and decide which to show automatically.

It uses no model. FTS5 finds the candidates, and `scoring` orders them by their stored terms.
"""

from __future__ import annotations

import json
import sqlite3
from collections import Counter
from collections.abc import Collection

from treadle.memory.search import scoring, terms
from treadle.memory.search.query import Query
from treadle.store.database import placeholders

SCHEMA = [
    "CREATE VIRTUAL TABLE stems USING fts5(head, body, tokenize='ascii')",
    # FTS5 can count the entries that hold a term, but only by walking through them all.
    "CREATE TABLE stem_counts (term TEXT PRIMARY KEY, holders INTEGER NOT NULL) WITHOUT ROWID",
]
_MIN_SECONDARY_CONFIDENCE = 0.2
"""The confidence that a match needs when another match is confident by itself."""
_INDEXED_CHARACTERS = 100_000
_TERMS_IN_ORDER, _MAX_LATER_TERMS = 300, 10_000
_CANDIDATES = 40
_ROWS_PER_CANDIDATE = 20
_UNIVERSAL_TERM = ""
"""A term that every entry is counted as holding, so its count is the number of entries."""


class Match:
    """A search result.

    `score` orders the matches of one search. A `confidence` of 1 is just enough to show it
    automatically.
    """

    def __init__(self, num: int, score: float, confidence: float) -> None:
        self.num = num
        self.score = score
        self.confidence = confidence


def _format_terms(stems: list[str]) -> str:
    """Format terms for the index: the opening in order, then each new term once.

    This keeps rows short, since a search reads all that its candidates hold.
    """
    opening = stems[:_TERMS_IN_ORDER]
    rest = stems[_TERMS_IN_ORDER:]
    if not "".join(stems).isascii():  # single letters too, for a search of one
        rest += [letter for term in stems if terms.is_unspaced_script(term) for letter in term]
    seen = set(opening)
    later = [term for term in dict.fromkeys(rest) if term not in seen]
    return " ".join(opening + later[:_MAX_LATER_TERMS])


def _update_frequencies(
    db: sqlite3.Connection, rows: list[tuple[int, str, str]], sign: int
) -> list[str]:
    """Update how many entries hold each term, and return the terms whose counts changed."""
    frequencies: Counter[str] = Counter()
    for _, head, body in rows:
        frequencies.update({_UNIVERSAL_TERM, *head.split(), *body.split()})
    sql = """
        INSERT INTO stem_counts SELECT key, value * ? FROM json_each(?) WHERE true
        ON CONFLICT DO UPDATE SET holders = holders + excluded.holders
    """
    db.execute(sql, [sign, json.dumps(frequencies, ensure_ascii=False, sort_keys=True)])
    return list(frequencies)


def add_entries(db: sqlite3.Connection, entries: list[tuple[int, str, list[str], str]]) -> None:
    """Index entries, each (num, summary, tags, body) with a num that is not indexed yet."""
    texts = []
    for _, summary, tags, body in entries:
        texts += [" ".join([summary, *tags])[:_INDEXED_CHARACTERS], body[:_INDEXED_CHARACTERS]]
    stored = [_format_terms(stems) for stems in terms.stem_words(terms.tokenize(texts))]
    rows = list(zip([num for num, *_ in entries], stored[::2], stored[1::2], strict=True))
    db.executemany("INSERT INTO stems (rowid, head, body) VALUES (?, ?, ?)", rows)
    _update_frequencies(db, rows, 1)


def remove_entries(db: sqlite3.Connection, nums: list[int]) -> None:
    for num in nums:
        rows = db.execute("SELECT rowid, head, body FROM stems WHERE rowid = ?", [num]).fetchall()
        db.execute("DELETE FROM stems WHERE rowid = ?", [num])
        changed_terms = [(term,) for term in _update_frequencies(db, rows, -1)]
        db.executemany("DELETE FROM stem_counts WHERE term = ? AND holders = 0", changed_terms)


def purge_removed(db: sqlite3.Connection) -> None:
    """Purge removed entries' terms, which FTS5 only marks until it merges its segments."""
    db.execute("INSERT INTO stems (stems) VALUES ('optimize')")


def _load_frequencies(db: sqlite3.Connection, wanted: set[str]) -> dict[str, int]:
    sql = "SELECT term, holders FROM stem_counts WHERE term IN (SELECT value FROM json_each(?))"
    return dict(db.execute(sql, [json.dumps(list(wanted), ensure_ascii=False)]))


def _terms_to_search(
    terms_by_weight: list[str], frequencies: dict[str, int], count: int
) -> list[str]:
    """Return the highest-weighted terms, stopping once they match enough rows.

    FTS5 spends time on each row that has any of the terms.
    """
    rows = 0
    for at, term in enumerate(terms_by_weight):
        if rows >= 2 * count and rows + frequencies[term] > _ROWS_PER_CANDIDATE * count:
            return terms_by_weight[:at]
        rows += frequencies[term]
    return terms_by_weight


def _fetch_candidates(
    db: sqlite3.Connection, search_terms: list[str], count: int, audiences: Collection[str]
) -> list[tuple[int, str, str]]:
    audience = "SELECT audience FROM entries INDEXED BY audiences WHERE num = stems.rowid"
    audience_filter = f"AND ({audience}) IN {placeholders(audiences)}"
    sql = f"""
        SELECT rowid, head, body FROM stems WHERE rowid IN (
            SELECT rowid FROM stems WHERE stems MATCH ? {audience_filter if audiences else ""}
            ORDER BY bm25(stems, 2, 1), rowid DESC LIMIT ?
        )
    """
    any_term = " OR ".join(f'"{term}"' for term in search_terms)
    return db.execute(sql, [any_term, *audiences, count]).fetchall()


def _best_first(candidate: scoring.Candidate) -> tuple[float, int]:
    return -candidate.score, -candidate.num


def search(
    db: sqlite3.Connection, text: str, count: int, audiences: Collection[str] = ()
) -> list[Match]:
    """Return at most `count` entries that share a term with the text, best first.

    `audiences` limits the search, so that other projects' entries do not count towards `count`.
    """
    query = Query(text)
    frequencies = _load_frequencies(db, {_UNIVERSAL_TERM, *query.terms})
    entry_count = frequencies.pop(_UNIVERSAL_TERM, 0)
    if not frequencies:
        return []
    weights = query.weights(entry_count, frequencies)
    candidate_count = max(count, _CANDIDATES)
    rows = _fetch_candidates(
        db,
        _terms_to_search(list(weights), frequencies, candidate_count),
        candidate_count,
        audiences,
    )
    ranked = sorted((scoring.Candidate(query, weights, row) for row in rows), key=_best_first)
    scoring.boost_similar(ranked[:_CANDIDATES])
    threshold = scoring.evidence_threshold(query, entry_count, frequencies)
    matches = []
    for candidate in sorted(ranked, key=_best_first)[:count]:
        evidence = scoring.match_evidence(query, entry_count, frequencies, candidate)
        matches.append(Match(candidate.num, candidate.score, evidence / threshold))
    return matches


def filter_confident(matches: list[Match]) -> list[Match]:
    """Return the matches that are worth showing automatically.

    One confident match shows that the prompt is on the subject, so weaker ones come with it.
    """
    if all(match.confidence < 1 for match in matches):
        return []
    return [match for match in matches if match.confidence >= _MIN_SECONDARY_CONFIDENCE]
