"""The optional `semantic` extra: explicit recall by meaning as well as by words."""

import math
import sqlite3
import time
from collections.abc import Callable
from importlib.util import find_spec

from treadle.memory.indexing.index import Index, Progress
from treadle.memory.search.embedding_model import Array, EmbeddingModel, load_model, prepare_text
from treadle.memory.search.ranking import Match

LEXICAL_MATCHES = 100
"""How many lexical matches to pass to `hybrid_search`."""

_LIBRARIES = ("onnxruntime", "tokenizers", "huggingface_hub", "numpy")
_BATCH_SIZE = 16
_VECTOR_DTYPE = "<f2"
_NOT_ENGLISH = b""
"""Stored in place of a vector, so that the entry is not read again."""

# The model finds any two texts in another language alike, so below these it is not used.
# A query is short, and one piece of jargon is a larger share of it.
_MIN_KNOWN_IN_ENTRY = 0.5
_MIN_KNOWN_IN_QUERY = 0.25

_LEXICAL_WEIGHT = 0.6
_PARAPHRASE_MARGIN = 0.2

EntryReader = Callable[[int], tuple[str, str] | None]


def is_installed() -> bool:
    return all(find_spec(name) for name in _LIBRARIES)


def _entries_without_vector(db: sqlite3.Connection, lexical: list[Match]) -> list[tuple[int, str]]:
    """Return the entries with no vector: lexical matches first, then the latest indexed."""
    rows = db.execute(
        "SELECT num, digest FROM entries"
        " WHERE reason IS NULL AND digest NOT IN (SELECT digest FROM vectors) ORDER BY num DESC"
    )
    ranks = {match.num: rank for rank, match in enumerate(lexical)}
    return sorted(rows, key=lambda row: ranks.get(row[0], len(ranks)))


def _embed_and_store(index: Index, model: EmbeddingModel, texts: dict[str, str]) -> None:
    english = [
        key for key, text in texts.items() if model.known_word_share(text) >= _MIN_KNOWN_IN_ENTRY
    ]
    blobs = dict.fromkeys(texts, _NOT_ENGLISH)
    for digest, vector in zip(english, model.embed_all([texts[d] for d in english]), strict=True):
        blobs[digest] = vector.astype(_VECTOR_DTYPE).tobytes()
    with index.transaction():
        index.db.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", blobs.items())


def _has_vector(db: sqlite3.Connection, digest: str) -> bool:
    return bool(db.execute("SELECT 1 FROM vectors WHERE digest = ?", [digest]).fetchall())


def _embed_missing(
    index: Index,
    model: EmbeddingModel,
    missing: list[tuple[int, str]],
    read: EntryReader,
    progress: Progress,
    deadline: float,
) -> None:
    """Embed entries until the deadline.

    One batch is always done, so that repeated recalls finish the job.
    """
    for start in range(0, len(missing), _BATCH_SIZE):
        texts = {}
        for num, digest in missing[start : start + _BATCH_SIZE]:
            # A duplicate, or another process, may have added it since the list was made.
            if not _has_vector(index.db, digest) and (entry := read(num)):
                texts[digest] = prepare_text("\n".join(entry))
        _embed_and_store(index, model, texts)
        if len(missing) > _BATCH_SIZE:
            progress("Embedding entries", min(start + _BATCH_SIZE, len(missing)), len(missing))
        if time.monotonic() >= deadline:
            return


def _min_cosine(entry_count: int) -> float:
    """Return the cosine that an entry with none of the query's words needs.

    The best that an unrelated query gets by chance rises with the size of the folder.
    """
    return 0.25 + 0.015 * math.log(entry_count)


def _promote_paraphrase(scores: Array, cosines: Array) -> None:
    """Give second place to the entry that is closest in meaning, if it is so by far.

    The best lexical match counts in full even where all it shares is one word, by chance.
    """
    closest = cosines.argmax()
    if cosines[closest] - cosines[scores.argmax()] > _PARAPHRASE_MARGIN:
        scores[closest] = math.nextafter(sorted(scores)[-2], math.inf)


def _blend_scores(
    db: sqlite3.Connection, query: Array, lexical_scores: dict[int, float]
) -> dict[int, float]:
    """Blend each related entry's lexical score (1 for the best match) with its cosine."""
    import numpy

    rows = db.execute(
        "SELECT num, vector FROM entries JOIN vectors USING (digest)"
        " WHERE reason IS NULL AND length(vector) = ?",
        [query.astype(_VECTOR_DTYPE).nbytes],
    ).fetchall()
    if not rows:
        return {}
    nums = numpy.array([num for num, _ in rows])
    vectors = numpy.frombuffer(b"".join(blob for _, blob in rows), _VECTOR_DTYPE)
    vectors = vectors.reshape(len(rows), -1).astype(numpy.float32)
    lexical = numpy.array([lexical_scores.get(num, 0.0) for num, _ in rows])
    cosines = vectors @ query
    related = (lexical > 0) | (cosines >= _min_cosine(len(rows)))
    if not related.any():
        return {}
    scores = (_LEXICAL_WEIGHT * lexical + (1 - _LEXICAL_WEIGHT) * cosines.clip(min=0))[related]
    _promote_paraphrase(scores, cosines[related])
    return dict(zip(nums[related].tolist(), scores.tolist(), strict=True))


def _merge(scores: dict[int, float], lexical: list[Match]) -> list[Match]:
    """Return the matches, best first. One with no vector keeps its lexical rank."""
    confidences = {match.num: match.confidence for match in lexical}
    ranked = sorted(scores, key=lambda num: (-scores[num], -num))
    matches = [Match(num, scores[num], confidences.get(num, 0.0)) for num in ranked]
    for rank, match in enumerate(lexical):
        if match.num not in scores:
            score = matches[min(rank, len(matches) - 1)].score
            matches.insert(rank, Match(match.num, score, match.confidence))
    return matches


def hybrid_search(
    index: Index,
    text: str,
    lexical: list[Match],
    count: int,
    *,
    read: EntryReader,
    progress: Progress,
    seconds: float | None,
) -> tuple[list[Match], int]:
    """Return the best matches by words and meaning, and how many entries lack a vector.

    `read` gives an entry's summary and body, or None if its file has gone. Entries are embedded for
    about `seconds`, or until none is left.
    """
    db = index.db
    if not db.execute("SELECT 1 FROM entries WHERE reason IS NULL LIMIT 1").fetchall():
        return [], 0
    deadline = time.monotonic() + (math.inf if seconds is None else seconds)
    model = load_model(progress)
    _embed_missing(index, model, _entries_without_vector(db, lexical), read, progress, deadline)
    text = prepare_text(text)
    scores = {}
    if model.known_word_share(text) >= _MIN_KNOWN_IN_QUERY:
        lexical_scores = {match.num: match.score / lexical[0].score for match in lexical}
        scores = _blend_scores(db, model.embed(text), lexical_scores)
    matches = _merge(scores, lexical) if scores else lexical
    return matches[:count], len(_entries_without_vector(db, []))
