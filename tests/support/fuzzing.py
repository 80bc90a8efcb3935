"""Property tests that try a few fixed examples, or under `make fuzz` a great many new ones."""

import os

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

TIMES = int(os.environ.get("FUZZ_TIMES", 0))
ODD = ["\0", "\t", "\r", "\x85", "\u2028", "\ufeff", "\u200b", "\ud83d", "İ", "é", "²", "٣", "🙂"]
"""Characters on which Python's string methods, its patterns and the codecs disagree."""


def examples(count):
    return settings(
        max_examples=count * (TIMES or 1),
        derandomize=not TIMES,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )


def soup(pieces, most=12):
    """Text made of a format's own pieces, which gets further into a parser than noise does."""
    return st.lists(st.sampled_from([*pieces, *ODD]), max_size=most).map("".join)


def values(words, keys):
    """Any JSON, with these words and keys."""
    leaves = [*words, None, True, 0, 1, -1, 1.5, 10**30, float("nan"), float("inf"), "", "\ud83d\0"]
    return st.recursive(
        st.sampled_from(leaves),
        lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(keys), inner),
        max_leaves=4,
    )


def _places(value):
    keys = range(len(value)) if isinstance(value, list) else value if type(value) is dict else ()
    for key in keys:
        yield (key,)
        yield from ((key, *rest) for rest in _places(value[key]))


def _replaced(value, place, new):
    if not place:
        return new
    if place[:1] not in _places(value):
        return value
    copy = value.copy()
    copy[place[0]] = _replaced(value[place[0]], place[1:], new)
    return copy


@st.composite
def spoiled(draw, sound, others):
    """A sound JSON value, in which up to three parts have given way to others."""
    changes = st.tuples(st.sampled_from(list(_places(sound))), others)
    for place, new in draw(st.lists(changes, max_size=3)):
        sound = _replaced(sound, place, new)
    return sound


@st.composite
def damaged(draw, sound, pieces):
    """A sound text, in which up to three stretches have given way to a few of these pieces."""
    places = st.sampled_from(range(len(sound)))
    changes = st.tuples(places, st.sampled_from([0, 1, 4, 30]), soup(pieces, 3))
    for at, length, new in draw(st.lists(changes, max_size=3)):
        sound = sound[:at] + new + sound[at + length :]
    return sound
