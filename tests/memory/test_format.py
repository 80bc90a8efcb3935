import json
import os
import re

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from support.memory import recalled, refs, write
from treadle.memory import header
from treadle.memory.entries import Entry
from treadle.memory.header import Header
from treadle.util import dates

CLEAN = """\
---
id: "01234567"
agent: "icarus"
timestamp: "2026-03-25T14:30:00Z"
type: "decision"
summary: "Caf\\u00e9 prices: cents --- see #12 \\ud83c\\udf89"
tags: ["money", "cart"]
---

Floats lose cents.

---

status: open
"""
SUMMARY = "Café prices: cents --- see #12 🎉"
UNQUOTED = re.sub("summary: .*", f"summary: {SUMMARY}", CLEAN.replace('"', ""))
LINKS = "<!-- ICARUS_OBSIDIAN_LINKS_START -->\n- [[zebra]]\n<!-- ICARUS_OBSIDIAN_LINKS_END -->\n"
AS_SAVED = {
    "clean": CLEAN.encode(),
    "unquoted": UNQUOTED.encode(),
    "bom": CLEAN.encode("utf-8-sig"),
    "crlf": UNQUOTED.replace("\n", "\r\n").encode(),
    "cr": UNQUOTED.replace("\n", "\r").encode(),
    "utf-16": UNQUOTED.replace("\n", "\r\n").encode("utf-16"),
    "blank lines first": b"\n\n" + CLEAN.encode(),
    "trailing spaces": CLEAN.replace('"\n', '"  \n').replace("---\n", "--- \n", 2).encode(),
    "no last newline": CLEAN.rstrip().encode(),
    "capitals": CLEAN.replace("type:", "Type :").replace("decision", "Decision").encode(),
    "comments": UNQUOTED.replace("decision", "decision  # final\n# checked").encode(),
    "block list": UNQUOTED.replace(" [money, cart]", "\n  - money\n  - cart").encode(),
    "bare list": UNQUOTED.replace("[money, cart]", "money, cart").encode(),
    "folded": UNQUOTED.replace("summary: Café ", "summary: >-\n  Café\n  ").encode(),
    "single quotes": UNQUOTED.replace(SUMMARY, f"'{SUMMARY}'").encode(),
    "nested key": UNQUOTED.replace("---\n\nF", "seen by:\n  agent: bob\n---\n\nF").encode(),
    "indented": re.sub(r"(?m)^(?=\w+: [\"[])", "  ", CLEAN).encode(),
    "obsidian links": f"{CLEAN}\n{LINKS}".encode(),
}
LINES = st.text(st.characters(exclude_categories=["Cs"]), min_size=1).map(str.split).map(" ".join)


@pytest.mark.parametrize("form", AS_SAVED)
def test_an_entry_reads_the_same_however_it_was_saved(form):
    entry = Entry(b"a.md", AS_SAVED[form], 0)
    assert (entry.ref, entry.type, entry.status) == ("icarus:01234567", "decision", "")
    assert (entry.summary, entry.tags, entry.at) == (SUMMARY, ["money", "cart"], 1774449000_000)
    assert (entry.body, entry.parse_warning) == ("Floats lose cents.\n\n---\n\nstatus: open", "")


@pytest.mark.parametrize("form", ["clean", "unquoted", "bom", "crlf", "utf-16", "block list"])
def test_curate_changes_one_line_and_indexing_none(blank, notes, form):
    path, codec = notes.save("a.md", AS_SAVED[form]), "utf-16" if form == "utf-16" else "utf-8"
    client, before = blank.client("ann"), notes.contents()
    assert recalled(client, "cents") == ["icarus:01234567"]
    assert notes.contents() == before
    for ref, value in (("01234567", "high"), ("icarus:0123", "low")):
        assert client.memory_curate(ref, value)["header"] == {"training_value": value}
        lines = path.read_bytes().decode(codec).splitlines(keepends=True)
        lines.remove(f'training_value: "{value}"' + lines[0].partition("---")[2])
        assert "".join(lines).encode(codec) == before[path]
    assert list(notes.contents()) == [path]


@pytest.mark.parametrize(
    "summary", ['"Fast" is "slow"', "[WIP] do [it]", "yes", "- a", "> b", "@x"]
)
def test_an_unquoted_summary_is_its_text(summary):
    assert Header(f"---\nsummary: {summary}\n---\n").text("summary") == summary


@given(LINES, st.lists(LINES.filter(bool), max_size=3), st.sampled_from([None, '"', "'", ">"]))
def test_what_a_yaml_editor_writes_is_read_as_it_meant(summary, tags, style):
    fields = {"summary": summary, "tags": [tag for tag in tags if len(tag.split()) == 1]}
    style = style if style != ">" or not fields["tags"] else None
    read = Header(f"---\n{yaml.safe_dump(fields, default_style=style, width=20)}---\n")
    assert (read.text("summary"), read.items("tags")) == (summary, fields["tags"])


@given(LINES.filter(bool) | st.just("a --- b ------ 🎉"), st.lists(LINES.filter(bool), min_size=1))
def test_what_we_write_is_both_yaml_and_json_and_survives_a_split_at_dashes(summary, tags):
    text = header.format_header({"summary": summary, "tags": tags})
    assert yaml.safe_load(text.split("---", 2)[1]) == {"summary": summary, "tags": tags}
    assert json.loads(text.split("\n")[1].removeprefix("summary: ")) == summary
    assert (Header(text).text("summary"), Header(text).items("tags")) == (summary, tags)


def test_a_new_file_has_the_name_and_the_keys_of_the_format(ann, notes):
    earlier = write(ann, "First")
    fields = {"review_of": earlier, "assign_to": "@bob", "customer": "acme", "outcome": "Ship"}
    entry = ann.memory_write(
        "Body\n", type="Review", summary="The Cart's total: é" + " x" * 30, tags=["a"], **fields
    )
    assert re.fullmatch(r"ann-review-the-cart-s-total(-x){12}-[0-9a-f]{4}\.md", entry["file"])
    start, head, body = (notes.path / entry["file"]).read_text().split("---")
    found = yaml.safe_load(head)
    assert (start, body) == ("", "\n\nBody\n")
    assert " ".join(found) == (
        "id agent platform timestamp type tier summary project_id session_id tags status outcome"
        " review_of customer_id assigned_to"
    )
    assert re.fullmatch("[0-9a-f]{8}", found["id"])
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", found["timestamp"])
    wanted = {"tier": "hot", "project_id": "shop", "status": "open", "assigned_to": "bob"}
    assert found.items() >= wanted.items()
    unsluggable = ann.memory_write("Да", type="note", summary="Цены")["file"]
    assert re.fullmatch(r"ann-note-\d{4}-\d\d-\d\dT\d{4}Z-[0-9a-f]{4}\.md", unsluggable)


def test_a_long_header_keeps_the_handoff_where_icarus_looks(ann, notes):
    entry = ann.memory_write(
        "x", type="task", summary="s " * 240, outcome="o " * 450, assign_to="b"
    )
    start = (notes.path / entry["file"]).read_text()[:800]
    assert 'status: "open"\n' in start
    assert 'assigned_to: "b"\n' in start


@pytest.mark.parametrize(
    "text",
    [
        *("2026-03-25T14:30:00.123456789Z", "2026-03-25 16:30:00+02:00", "2026-03-25T1430Z"),
        *("2026-03-25 14:30", "2026-03-25 14:30:00 UTC", "2026/3/25 14:30", "25.03.2026 14:30"),
        *("3/25/2026 2:30 PM", "25/03/2026, 14:30", "March 25th, 2026 at 2:30pm", "1774449000"),
        *("Wed, 25 Mar 2026 09:30:00 -0500", "Wed Mar 25 14:30:00 UTC 2026", "1774449000000"),
    ],
)
def test_dates_in_other_spellings(text):
    assert dates.parse_handwritten(text) == 1774449000_000


@pytest.mark.parametrize(
    "text", ["01/02/2026", "soon", "Dec 3, 2026 4:05 PM PST", "2026-13-45", "9" * 30, "0001-01-01"]
)
def test_a_date_that_is_unclear_is_named_and_not_guessed(text):
    entry = Entry(b"a.md", f"---\ntimestamp: {text}\n---\nText".encode(), 5_000)
    assert entry.at == 5_000
    assert text in entry.parse_warning


@pytest.mark.parametrize("start", ["", "\ufeff", "---\n\n"])
@pytest.mark.usefixtures("adopted")
def test_a_file_with_no_header_is_an_entry_and_keeps_its_id_when_curated(blank, notes, start):
    path = notes.save("mine.md", f"{start}# Deploys\r\n\r\nUse the blue pipeline.\r\n")
    client = blank.client("ann")
    (entry,) = client.memory_recall("pipeline")["items"]
    assert (entry["summary"], entry["body"]) == ("Deploys", "Use the blue pipeline.")
    curated = client.memory_curate(entry["ref"], "high")
    assert curated == entry | {"header": {"training_value": "high"}}
    assert path.read_bytes().endswith(b"# Deploys\r\n\r\nUse the blue pipeline.\r\n")


def test_prose_between_two_rules_is_no_header():
    entry = Entry(b"a.md", b"---\n\n# Deploys\n\nWarning: never on Fridays.\n\n---\nEnd", 0)
    assert (entry.summary, entry.body) == ("Deploys", "Warning: never on Fridays.\n\n---\nEnd")


def test_an_icarus_folder_works_as_it_is(blank, notes):
    hot = notes.add("Zebra crossings", f"Painted.\n\n{LINKS}")
    cold = notes.add("Zebra stripes", name="cold/old.md", status="open", assigned_to="ann")
    notes.add("Unrelated", LINKS)
    for name in ("daily/2026-03-25.md", ".obsidian/x.md", "._1.md", "zebra.txt"):
        notes.save(name, "- [[1]] Zebra crossings")
    client = blank.client("ann")
    assert sorted(recalled(client, "zebra")) == sorted(refs(client.memory_search("zebra")))
    assert sorted(recalled(client, "zebra")) == [hot, cold]
    assert client.memory_status()["warnings"] == []
    assert refs(client.memory_pending()) == []
    assert cold not in [entry["ref"] for entry in client.memory_brief()["others"]["entries"]]
    assert client.memory_curate(cold, "high")["file"] == "cold/old.md"
    assert write(client, "Seen", type="review", review_of=cold)


def test_a_broken_file_is_named_and_hides_no_other(blank, notes):
    good = notes.add("Zebra")
    odd = notes.add("Zebra too", name=os.fsdecode(b"caf\xe9.md"), **{"not a key\nx": "y"})
    (blank.root / "private.md").write_text("zebra")
    (notes.path / "link.md").symlink_to(blank.root / "private.md")
    os.mkfifo(notes.path / "pipe.md")
    broken = {
        "big.md": ("zebra " * 170_000, "larger than 1 MB"),
        "binary.md": (b"zebra\0\1", "not text"),
        "empty.md": ("\n", "no text"),
        "latin.md": (b"zebra\ncaf\xe9", "line 2 is not UTF-8"),
        "open.md": ("---\nsummary: zebra\n\nBody", "no closing ---"),
    }
    for name, (content, _) in broken.items():
        notes.save(name, content)
    ran = blank.cli("memory", "recall", "zebra")
    assert (ran.status, good in ran.out, odd in ran.out) == (0, True, True)
    assert "warning: big.md is skipped: it is larger than 1 MB.\n" in ran.err
    assert "3 more like these" in ran.err
    found = blank.client().memory_status()
    shown = {warning.split()[0]: warning for warning in found["warnings"]}
    assert (found["entries"], len(shown)) == (2, 8)
    assert all(why in shown[name] for name, (_, why) in broken.items())
    assert "line 8 is not `key: value`" in shown["caf\\udce9.md"]
