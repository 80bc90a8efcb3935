"""Damage and excess, in the folders of both tools that keep a task in a Markdown file."""

import os
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.kanban import TAKEN_OVER, make, task
from support.parsed_boards import read
from support.world import refused
from treadle.errors import BadInput
from treadle.import_export.formats import backlog, kanban, kanban_checks
from treadle.import_export.parsing import markdown_files, source_files
from treadle.util import bounded_yaml

LAUGHS = "a0: &a0 [x, x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 20)
)
EXCESS = {
    "laughs": (LAUGHS, 6, "aliases repeat"),
    "merges": (LAUGHS.replace("[x, x]", "{x: y}").replace("[", "{<<: [").replace("]", "]}"), 6, ""),
    "itself": ("a: &a [*a]", 1, "aliases repeat"),
    "brackets": ("a: b\nc: " + "[" * 100_000, 2, "nested more than 32 deep"),
    "indents": ("".join(f"{' ' * n}a:\n" for n in range(99)), 33, "nested more than 32 deep"),
    "chain": ("a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(99)), 33, ""),
}


@pytest.mark.parametrize("reader", [kanban, backlog])
@pytest.mark.parametrize("name", EXCESS)
def test_yaml_past_a_limit_refuses_all_and_names_the_line(tmp_path, reader, name):
    more, line, cause = EXCESS[name]
    with refused("invalid_import") as caught:
        read(reader, make(tmp_path, {1: task(1), 2: task(2, more=more)}))
    assert f"T-0002.md:{line + 4}: " in caught.value.message
    assert cause in caught.value.message


def test_a_workflow_has_the_same_limits(tmp_path):
    with refused("invalid_workflow") as caught:
        read(kanban, make(tmp_path, {}, f"statuses: [a, b]\n{LAUGHS}"))
    assert "line 7: its aliases repeat" in caught.value.message


def test_modest_aliases_work_and_values_are_counted(monkeypatch):
    text = "a: &a {b: 7.10}\nc: {<<: *a, d: no}"
    assert bounded_yaml.load(text)["c"] == {"b": "7.10", "d": "no"}
    monkeypatch.setattr(bounded_yaml, "MAX_VALUES", 8)
    with pytest.raises(bounded_yaml.YamlLimitError, match="line 2: it has more than 8 values"):
        bounded_yaml.load(text)


@pytest.mark.parametrize("reader", [kanban, backlog])
@pytest.mark.parametrize(("text", "line"), [("", 1), (TAKEN_OVER[:50], 4)], ids=["empty", "cut"])
def test_a_file_cut_within_its_header_refuses_all(tmp_path, reader, text, line):
    with refused("invalid_import") as caught:
        read(reader, make(tmp_path, {1: task(1), 7: text}))
    assert f"T-0007.md:{line}: " in caught.value.message


@pytest.mark.parametrize("reader", [kanban, backlog])
def test_the_size_limit_is_on_the_whole_folder(tmp_path, reader):
    folder = make(tmp_path, {1: task(1), 2: task(2)})
    for path in (folder / "tasks").iterdir():
        os.truncate(path, 101_000_000)
    with refused("too_long") as caught:
        read(reader, folder)
    assert caught.value.message.startswith(f"{folder}: it has 202,000,000 bytes")


KEYS = "id title status assignee history treadle rev priority dependencies parent_task_id ? <<"
VALUES = ["", "@a", "[@a", "{a: [b]}", "[[], {}]", "&a b", "*a", "!!binary eA==", "!!set {a}", "|"]
VALUES += ['"\\ud800"', '"\\0"', "\0", "9" * 5000, "{steps: [{action: a, at: 1e99}], entries: 9}"]
MARKERS = ["---", "<!-- COMMENTS:BEGIN -->", "<!-- COMMENT:END -->", "<!-- COMMENTS:END -->"]
LINES = st.one_of(
    st.builds("{}: {}".format, st.sampled_from(KEYS.split()), st.sampled_from(VALUES)),
    st.sampled_from([*MARKERS, "<!-- kanban:comment at=x by=y -->"]),
    st.text(max_size=8),
)


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(st.lists(st.tuples(st.integers(0, 36), st.integers(0, 2), LINES), max_size=4))
def test_any_damaged_folder_is_parsed_or_refused(edits):
    lines = TAKEN_OVER.split("\n")
    for at, count, line in edits:
        lines[at : at + count] = [line]
    with tempfile.TemporaryDirectory() as root:
        folder = make(Path(root), {1: task(1), 7: "\n".join(lines)})
        kanban_checks.KanbanReport(str(folder), 1)
        for reader in (kanban, backlog):
            with suppress(BadInput):
                parsed = read(reader, folder)
                assert len(parsed.records) + len(parsed.skipped) == 2


def test_a_file_that_cannot_be_read_is_unusable_with_its_cause(tmp_path, monkeypatch):
    monkeypatch.setattr(source_files, "MAX_BYTES", 20)
    (tmp_path / "folder.md").mkdir()
    (tmp_path / "latin.md").write_bytes(b"---\n\xe9")
    (tmp_path / "large.md").write_bytes(b"x" * 21)
    for name, cause in {
        "folder.md": "it is not a regular file",
        "latin.md": "it is not UTF-8 text (byte 0xe9 on line 2)",
        "large.md": "it has 21 bytes; the limit is 0 MB",
    }.items():
        with pytest.raises(markdown_files.UnusableFile) as raised:
            markdown_files.read_file(str(tmp_path / name))
        assert raised.value.cause == cause
