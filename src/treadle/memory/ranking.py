"""Ranking entries for a text with no model, and deciding which are worth saying unasked."""

from __future__ import annotations

import math
import sqlite3

from treadle.memory import terms
from treadle.memory.vocabulary import EVERYDAY

SCHEMA = [
    "CREATE VIRTUAL TABLE stems USING fts5(head, body, tokenize='ascii')",
    "CREATE VIRTUAL TABLE stem_counts USING fts5vocab(stems, row)",
]
FOREIGN = 1.5
"""How much stronger another project's entry must be."""
_READ = 20_000


class Match:
    """`score` orders the matches of one search. A `strength` of 1 is just enough to speak."""

    def __init__(self, num: int, score: float, strength: float) -> None:
        self.num = num
        self.score = score
        self.strength = strength


def add(db: sqlite3.Connection, entries: list[tuple[int, str, list[str], str]]) -> None:
    heads = terms.of([" ".join([summary, *tags])[:_READ] for _, summary, tags, _ in entries])
    bodies = terms.of([body[:_READ] for *_, body in entries])
    for entry, head, body in zip(entries, heads, bodies, strict=True):
        row = entry[0], " ".join(head), " ".join(body)
        db.execute("INSERT INTO stems (rowid, head, body) VALUES (?, ?, ?)", row)


def remove(db: sqlite3.Connection, nums: list[int]) -> None:
    db.executemany("DELETE FROM stems WHERE rowid = ?", [(num,) for num in nums])


def erase(db: sqlite3.Connection) -> None:
    db.execute("INSERT INTO stems (stems) VALUES ('optimize')")


def search(db: sqlite3.Connection, text: str, count: int) -> list[Match]:
    asked, everyday = map(set, terms.of([text[:_READ], EVERYDAY]))
    (total,) = db.execute("SELECT count(*) FROM stems_docsize").fetchone()
    weights = {}
    for term in sorted(asked):
        for (held,) in db.execute("SELECT doc FROM stem_counts WHERE term = ?", [term]):
            weights[term] = math.log((total + 1) / (held + 0.5)) * (0.6 if term in everyday else 1)
    if not weights:
        return []
    query = " OR ".join(f'"{term}"' for term in sorted(weights, key=lambda t: -weights[t])[:32])
    sql = "SELECT rowid, head, body FROM stems WHERE stems MATCH ? ORDER BY rank LIMIT ?"
    matches = []
    for num, head, body in db.execute(sql, [query, max(count, 60)]):
        found = f"{head} {head} {body}".split()
        damping = 0.3 + 0.9 * len(found) / 100
        shared = {term: found.count(term) for term in weights.keys() & found}
        score = sum(weights[term] * n / (n + damping) for term, n in sorted(shared.items()))
        strength = sum(0.15 if term in everyday else 0.5 for term in shared)
        matches.append(Match(num, score, strength))
    return sorted(matches, key=lambda match: (-match.score, -match.num))[:count]


def confident(matches: list[Match]) -> list[Match]:
    return [match for match in matches if match.strength >= 1]
