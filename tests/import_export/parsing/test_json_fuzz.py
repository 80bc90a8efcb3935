"""Whatever a file holds, a reader returns a valid board or refuses it."""

import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from support.parsed_boards import read
from treadle.errors import BadInput
from treadle.import_export.formats import beads, taskmaster

KEYS = [
    "id",
    "title",
    "status",
    "priority",
    "dependencies",
    "subtasks",
    "tasks",
    "metadata",
    "labels",
    "tags",
    "comments",
    "type",
    "depends_on_id",
    "parent",
    "created_at",
    "defer_until",
    "updated",
    "text",
    "ephemeral",
    "gate",
    "_type",
]
WORDS = ["1", "1.1", "1-2", "a", "A", "", "closed", "done", "deferred", "waits-for", "parent-child"]
WORDS += ["2026-02-13", "13 Feb 99999 25:61", "\ud83d\0", "{", "memory"]
values = st.recursive(
    st.sampled_from([*WORDS, None, True, 0, 1, -1, 1.1, 10**30, float("nan")]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner),
    max_leaves=5,
)
records = st.dictionaries(st.sampled_from(KEYS), values, max_size=5).map(
    lambda more: {"id": "1", "title": "T"} | more
)


@pytest.mark.parametrize("reader", [beads, taskmaster])
@settings(derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(records, min_size=1, max_size=3), st.none() | st.integers(0, 200))
def test_any_input_is_parsed_or_refused(tmp_path, reader, found, cut):
    path = tmp_path / "board"
    text = "\n".join(map(json.dumps, found)) if reader is beads else json.dumps({"tasks": found})
    path.write_text(text[:cut])
    reader.find(str(path))
    try:
        parsed = read(reader, path)
    except BadInput as refusal:
        message = refusal.message
    else:
        assert len({record.id.lower() for record in parsed.records}) == len(parsed.records)
        assert cut or len(parsed.records) + len(parsed.skipped) >= len(found)
        return
    assert message.startswith(f"{path}:")
