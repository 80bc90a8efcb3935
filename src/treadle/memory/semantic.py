"""The optional extra: explicit recall that weighs what an entry means as well as its words."""

import math
import sqlite3
import time
from collections.abc import Callable
from importlib.util import find_spec

from treadle.memory.index import Index, Progress
from treadle.memory.model import Array, Model, load, prose
from treadle.memory.ranking import Match

LEXICAL = 100
"""How many lexical matches `fuse` wants."""

_LIBRARIES = ("onnxruntime", "tokenizers", "huggingface_hub", "numpy")
_BATCH = 16
_STORED = "<f2"
_NOT_ENGLISH = b""
"""Stored in place of a vector, so that the entry is not read again."""

# The model finds any two texts in another language alike, so below these it is not asked.
# A query is short, and one piece of jargon is a larger share of it.
_FAMILIAR_ENTRY = 0.5
_FAMILIAR_QUERY = 0.25

_SHARE_OF_WORDS = 0.6
_FAR_CLOSER = 0.2

Read = Callable[[int], tuple[str, str] | None]


def is_installed() -> bool:
    return all(find_spec(name) for name in _LIBRARIES)


def _missing(db: sqlite3.Connection, lexical: list[Match]) -> list[tuple[int, str]]:
    """The entries that have no vector: lexical matches first, then the last to be indexed."""
    rows = db.execute(
        "SELECT num, digest FROM entries"
        " WHERE reason IS NULL AND digest NOT IN (SELECT digest FROM vectors) ORDER BY num DESC"
    )
    places = {match.num: place for place, match in enumerate(lexical)}
    return sorted(rows, key=lambda row: places.get(row[0], len(places)))


def _store(index: Index, model: Model, texts: dict[str, str]) -> None:
    english = [key for key, text in texts.items() if model.familiarity(text) >= _FAMILIAR_ENTRY]
    blobs = dict.fromkeys(texts, _NOT_ENGLISH)
    for digest, vector in zip(english, model.embed_all([texts[d] for d in english]), strict=True):
        blobs[digest] = vector.astype(_STORED).tobytes()
    with index.transaction():
        index.db.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", blobs.items())


def _has_vector(db: sqlite3.Connection, digest: str) -> bool:
    return bool(db.execute("SELECT 1 FROM vectors WHERE digest = ?", [digest]).fetchall())


def _catch_up(
    index: Index,
    model: Model,
    missing: list[tuple[int, str]],
    read: Read,
    progress: Progress,
    deadline: float,
) -> None:
    """Embed one batch however late it is, so that repeated recalls always get there."""
    for start in range(0, len(missing), _BATCH):
        texts = {}
        for num, digest in missing[start : start + _BATCH]:
            # A twin, or another process, may have got there since the list was made.
            if not _has_vector(index.db, digest) and (entry := read(num)):
                texts[digest] = prose("\n".join(entry))
        _store(index, model, texts)
        if len(missing) > _BATCH:
            progress("Embedding entries", min(start + _BATCH, len(missing)), len(missing))
        if time.monotonic() >= deadline:
            return


def _floor(entries: int) -> float:
    """The cosine that an entry with none of the query's words needs.

    The best that an unrelated query gets by chance rises with the size of the folder.
    """
    return 0.25 + 0.015 * math.log(entries)


def _rescue_paraphrase(scores: Array, cosines: Array) -> None:
    """Give second place to the entry that is closest in meaning, if it is so by far.

    The best lexical match counts in full even where all it shares is one word, by chance.
    """
    closest = cosines.argmax()
    if cosines[closest] - cosines[scores.argmax()] > _FAR_CLOSER:
        scores[closest] = math.nextafter(sorted(scores)[-2], math.inf)


def _scores(db: sqlite3.Connection, query: Array, words: dict[int, float]) -> dict[int, float]:
    """A blend of `words` (1 for the best match) and the cosine, for each related entry."""
    import numpy

    rows = db.execute(
        "SELECT num, vector FROM entries JOIN vectors USING (digest)"
        " WHERE reason IS NULL AND length(vector) = ?",
        [query.astype(_STORED).nbytes],
    ).fetchall()
    if not rows:
        return {}
    nums = numpy.array([num for num, _ in rows])
    vectors = numpy.frombuffer(b"".join(blob for _, blob in rows), _STORED)
    vectors = vectors.reshape(len(rows), -1).astype(numpy.float32)
    lexical = numpy.array([words.get(num, 0.0) for num, _ in rows])
    cosines = vectors @ query
    related = (lexical > 0) | (cosines >= _floor(len(rows)))
    if not related.any():
        return {}
    scores = (_SHARE_OF_WORDS * lexical + (1 - _SHARE_OF_WORDS) * cosines.clip(min=0))[related]
    _rescue_paraphrase(scores, cosines[related])
    return dict(zip(nums[related].tolist(), scores.tolist(), strict=True))


def _merge(scores: dict[int, float], lexical: list[Match]) -> list[Match]:
    """Best first. A match with no vector keeps the place that its words gave it."""
    strengths = {match.num: match.strength for match in lexical}
    ranked = sorted(scores, key=lambda num: (-scores[num], -num))
    matches = [Match(num, scores[num], strengths.get(num, 0.0)) for num in ranked]
    for place, match in enumerate(lexical):
        if match.num not in scores:
            score = matches[min(place, len(matches) - 1)].score
            matches.insert(place, Match(match.num, score, match.strength))
    return matches


def fuse(
    index: Index,
    text: str,
    lexical: list[Match],
    count: int,
    *,
    read: Read,
    progress: Progress,
    seconds: float | None,
) -> tuple[list[Match], int]:
    """The best matches by words and meaning, and how many entries still await a vector.

    `read` gives an entry's summary and body, or None if its file has gone. Entries are embedded
    for about `seconds`, or until none is left.
    """
    db = index.db
    if not db.execute("SELECT 1 FROM entries WHERE reason IS NULL LIMIT 1").fetchall():
        return [], 0
    deadline = time.monotonic() + (math.inf if seconds is None else seconds)
    model = load(progress)
    _catch_up(index, model, _missing(db, lexical), read, progress, deadline)
    text = prose(text)
    scores = {}
    if model.familiarity(text) >= _FAMILIAR_QUERY:
        words = {match.num: match.score / lexical[0].score for match in lexical}
        scores = _scores(db, model.embed(text), words)
    matches = _merge(scores, lexical) if scores else lexical
    return matches[:count], len(_missing(db, []))
