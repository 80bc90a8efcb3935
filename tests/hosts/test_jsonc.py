"""Editing JSON with comments."""

import json
import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from treadle.hosts import jsonc

KEYS = st.sampled_from(["a", "b", "c", "//", '"/*'])
VALUES = st.recursive(
    st.none() | st.integers(0, 2) | KEYS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
)
OBJECTS = st.dictionaries(KEYS, VALUES)


@pytest.mark.slow
@settings(deadline=None, max_examples=300, suppress_health_check=list(HealthCheck))
@given(OBJECTS, OBJECTS, st.data())
def test_any_change_means_what_it_should_and_keeps_every_comment(old, new, data):
    gaps = st.sampled_from(["", " ", "\n", '// note{}, "]\n', "/* note{},\n: */"])
    tokens = re.findall(r'"(?:\\.|[^"\\])*"|\w+|\S', json.dumps(old))
    text = "".join(data.draw(gaps).format(n) + token for n, token in enumerate([*tokens, ""]))
    assert jsonc.dump(old, text, "  ") == text
    written = jsonc.dump(new, text, "  ")
    assert json.loads(jsonc.strip_comments(written)) == new
    assert re.findall(r"note\d+", written) == re.findall(r"note\d+", text)
