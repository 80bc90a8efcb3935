"""Hypothesis settings and strategies: a few fixed examples, or many new ones under `make fuzz`."""

import os

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

TIMES = int(os.environ.get("FUZZ_TIMES", 0))
_ODD_CHARACTERS = [
    "\0",
    "\t",
    "\r",
    "\x85",
    "\u2028",
    "\ufeff",
    "\u200b",
    "\ud83d",
    "İ",
    "é",
    "²",
    "٣",
    "🙂",
]
"""Characters on which Python's string methods, its patterns and the codecs disagree."""


def examples(count):
    return settings(
        max_examples=count * (TIMES or 1),
        derandomize=not TIMES,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )


def text_from_pieces(pieces, max_size=12):
    """Generate text from a format's own pieces, which gets further into a parser than noise."""
    return st.lists(st.sampled_from([*pieces, *_ODD_CHARACTERS]), max_size=max_size).map("".join)


def values(words, keys):
    """Generate any JSON value, with these words and keys."""
    leaves = [*words, None, True, 0, 1, -1, 1.5, 10**30, float("nan"), float("inf"), "", "\ud83d\0"]
    return st.recursive(
        st.sampled_from(leaves),
        lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(keys), inner),
        max_leaves=4,
    )


def _paths(value):
    keys = range(len(value)) if isinstance(value, list) else value if type(value) is dict else ()
    for key in keys:
        yield (key,)
        yield from ((key, *rest) for rest in _paths(value[key]))


def _replaced(value, path, new):
    if not path:
        return new
    if path[:1] not in _paths(value):
        return value
    copy = value.copy()
    copy[path[0]] = _replaced(value[path[0]], path[1:], new)
    return copy


@st.composite
def mutated_json(draw, valid, others):
    """Generate a valid JSON value with up to three parts replaced by `others`."""
    changes = st.tuples(st.sampled_from(list(_paths(valid))), others)
    for path, new in draw(st.lists(changes, max_size=3)):
        valid = _replaced(valid, path, new)
    return valid


@st.composite
def mutated_text(draw, valid, pieces):
    """Generate a valid text with up to three spans replaced by a few of these pieces."""
    positions = st.sampled_from(range(len(valid)))
    changes = st.tuples(positions, st.sampled_from([0, 1, 4, 30]), text_from_pieces(pieces, 3))
    for at, length, new in draw(st.lists(changes, max_size=3)):
        valid = valid[:at] + new + valid[at + length :]
    return valid
