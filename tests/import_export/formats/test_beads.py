import json
import random

import pytest

from support.parsed_boards import (
    SAMPLES,
    by_id,
    codes,
    needs_samples,
    read,
    ready,
    without_locations,
)
from treadle.board.history import TaskHistoryEntry
from treadle.errors import BadInput
from treadle.import_export.formats import beads

DAY = 1_770_940_800_000  # 13 February 2026
PAST, FUTURE = "2020-01-01T00:00:00Z", "2999-01-01T00:00:00Z"


def edge(kind, target, **metadata):
    return {"depends_on_id": target, "type": kind, "metadata": json.dumps(metadata)}


def issue(id, *edges, **more):
    return {"id": id, "title": f"Do {id}", "status": "open", "dependencies": list(edges)} | more


@pytest.fixture
def path(tmp_path):
    return tmp_path / "issues.jsonl"


@pytest.fixture
def load(path):
    def load(*lines):
        path.write_text("".join(json.dumps(line) + "\n" for line in lines))
        return read(beads, path)

    return load


def offered(lines):
    """`bd ready`, worked out in beads' own way: a blocked flag, raised until nothing changes."""
    issues = {line["id"]: line for line in lines if line["status"] != "tombstone"}
    edges = [
        (id, one["type"], one["depends_on_id"], json.loads(one.get("metadata") or "{}"))
        for id, line in issues.items()
        for one in line.get("dependencies", [])
        if one["depends_on_id"] in issues
    ]
    live = {id for id, line in issues.items() if line["status"] not in ("closed", "pinned")}
    family = [(child, parent) for child, kind, parent, _ in edges if kind == "parent-child"]
    blocked = set()
    for _ in range(20):
        for id, kind, target, gate in edges:
            if kind == "waits-for":
                children = {child for child, parent in family if parent == target}
                closed = any(issues[child]["status"] == "closed" for child in children)
                held = children & live and not (gate.get("gate") == "any-children" and closed)
                held = held or (gate.get("also_blocks") and target in live)
            elif kind == "parent-child":
                held = target in blocked
            else:
                held = kind in ("blocks", "conditional-blocks") and target in live
            if held and id in live:
                blocked.add(id)
    dated = {id for id, line in issues.items() if line.get("defer_until") == FUTURE}
    iced = dated | {id for id, line in issues.items() if line["status"] == "deferred"}
    hidden = blocked | dated | {child for child, parent in family if parent in iced}
    return {
        id
        for id, line in issues.items()
        if line["status"] == "open"
        and not (id in hidden or line.get("pinned") or line.get("ephemeral"))
        and line.get("issue_type") not in ("gate", "molecule", "message", "agent")
    }


@needs_samples
@pytest.mark.parametrize(
    ("name", "kept", "skipped", "free"), [("beads-large", 152, 552, 13), ("beads-small", 11, 1, 0)]
)
def test_samples(name, kept, skipped, free):
    path = SAMPLES / name / "issues.jsonl"
    parsed = read(beads, beads.find(str(path.parent)))
    assert (len(parsed.records), len(parsed.skipped)) == (kept, skipped)
    lines = [json.loads(line) for line in path.read_bytes().splitlines()]
    assert ready(parsed) == offered(lines)
    assert len(ready(parsed)) == free


def test_random_boards_have_the_ready_issues_that_beads_gives(load):
    chance = random.Random(8)
    traits = [{}] * 12 + [{"status": "closed"}] * 4 + [{"pinned": True}, {"ephemeral": True}]
    traits += [{"status": one} for one in ("pinned", "deferred", "hooked", "tombstone", "qa")]
    traits += [{"defer_until": FUTURE}, {"defer_until": PAST}, {"issue_type": "gate"}]
    kinds = [("blocks", {}), ("conditional-blocks", {}), ("related", {})]
    kinds += [("parent-child", {})] * 3
    gates = [{}, {"gate": "any-children"}, {"also_blocks": True}]
    lines = []
    for board in range(200):
        for n in range(8):
            edges = [
                edge(kind, f"b{board}-{chance.randrange(-1, n)}", **gate)
                for kind, gate in chance.sample(kinds, chance.randrange(3))
            ]
            if n == 7:  # outside the family, since one that waits for its children differs
                edges = [
                    edge("waits-for", f"b{board}-{chance.randrange(2)}", **chance.choice(gates))
                ]
            lines.append(issue(f"b{board}-{n}", *edges, **chance.choice(traits)))
    parsed = load(*lines)
    assert len(parsed.records) + len(parsed.skipped) == len(lines)
    assert 400 < len(offered(lines)) < 800
    assert ready(parsed) == offered(lines)


FULL = issue(
    "shop-k3x",
    edge("blocks", "shop-1"),
    edge("parent-child", "shop-2"),
    edge("discovered-from", "shop-1"),
    description="Prices\nare slow.",
    design="A cache.",
    acceptance_criteria="Fast.",
    notes="Ask Ana.",
    close_reason="Shipped",
    status="closed",
    priority=1,
    issue_type="bug",
    labels=["api"],
    assignee="Ana Ruiz",
    created_by="bo",
    owner="bo@example.com",
    external_ref="gh-9",
    metadata={"size": 3},
    created_at="2026-02-13T00:00:00Z",
    started_at="2026-02-13T01:00:01+01:00",
    closed_at="2026-02-13T00:00:03Z",
    updated_at="2026-02-13T00:00:04.123456789Z",
    comments=[{"id": 1, "author": "cy", "text": "Seen.", "created_at": "2026-02-13T00:00:02Z"}],
    comment_count=1,
)


def test_every_field_is_kept(load, path):
    parsed = load(FULL, issue("shop-1"), issue("shop-2"))
    record = parsed.records[0]
    assert (record.where, record.title, record.category) == (f"{path}:1", "Do shop-k3x", "done")
    assert (record.priority, record.labels) == (1, ("api", "type:bug"))
    assert (record.author, record.assignee) == ("bo", "Ana Ruiz")
    assert (record.created, record.updated) == (DAY, DAY + 4123)
    assert (record.parent, record.after) == ("shop-2", ("shop-1",))
    assert record.history == (
        TaskHistoryEntry("move", DAY + 1000, before="open", after="in_progress"),
        TaskHistoryEntry("note", DAY + 2000, "cy", note="Seen."),
        TaskHistoryEntry("move", DAY + 3000, before="in_progress", after="closed"),
    )
    assert record.body == (
        "Prices\nare slow.\n\n## Design\n\nA cache.\n\n## Acceptance criteria\n\nFast.\n\n"
        "## Notes\n\nAsk Ana.\n\n## Close reason\n\nShipped\n\n## Other fields\n\n"
        '- External ref: gh-9\n- Metadata: {"size": 3}\n- Owner: bo@example.com\n\n'
        "## Links\n\n- discovered-from: shop-1"
    )
    assert parsed.warnings == []


def test_other_spellings_give_the_same(load, path):
    plain = load(FULL, issue("shop-1", status="in_progress"), issue("shop-2"))
    respelled = FULL | {
        "description": "Prices\r\nare slow.",
        "status": "Closed",
        "priority": "P1",
        "issue_type": "BUG",
        "labels": "api",
        "created_at": "13 Feb 2026",
        "closed_at": DAY // 1000 + 3,
        "dependencies": [
            edge("Blocks", "SHOP-1"),
            edge("PARENT_CHILD", "Shop-2"),
            edge("Discovered-From", "SHOP-1"),
        ],
    }
    lines = [respelled, issue("shop-1", status="In Progress"), issue("shop-2")]
    shouted = [json.dumps({key.upper(): value for key, value in one.items()}) for one in lines]
    path.write_bytes(("\ufeff\r\n" + "\r\n \r\n".join(shouted)).encode())
    assert without_locations(read(beads, path)) == without_locations(plain)


def test_priorities_are_mapped(load):
    parsed = load(issue("a"), issue("b", priority="low"), issue("c", priority=9))
    assert [record.priority for record in parsed.records] == [0, 3, None]
    assert codes(parsed.warnings) == [("invalid_priority", "c")]


@pytest.mark.parametrize(
    ("traits", "status", "warnings"),
    [
        ({"pinned": True}, "pinned", []),
        ({"is_template": True}, "template", []),
        ({"issue_type": "merge-request"}, "not_work", []),
        ({"status": "deferred"}, "deferred", []),
        ({"defer_until": FUTURE}, "deferred", [("deferred", "a")]),
        ({"status": "Icebox"}, "icebox", []),
    ],
)
def test_what_is_not_offered_is_parked_and_still_blocks(load, traits, status, warnings):
    parsed = load(issue("a", **traits), issue("b", edge("blocks", "a")))
    assert (parsed.records[0].status, parsed.records[0].category) == (status, "parked")
    assert ready(parsed) == set()
    assert codes(parsed.warnings) == warnings


def test_a_deferral_that_has_run_out_is_over(load):
    assert ready(load(issue("a", status="deferred", defer_until=PAST))) == {"a"}


def test_descendants_wait_for_what_their_ancestors_wait_for(load):
    parsed = load(
        issue("leaf", parent="mid"),
        issue("mid", edge("parent-child", "epic")),
        issue("epic", edge("blocks", "open"), edge("blocks", "shut"), edge("blocks", "leaf")),
        issue("open"),
        issue("shut", status="closed"),
    )
    assert by_id(parsed)["leaf"].after == by_id(parsed)["mid"].after == ("open",)
    assert codes(parsed.warnings) == [("waits_for_children", "epic")]


def test_edges_that_mean_something_else_here_are_reported(load):
    parsed = load(
        issue("epic"),
        issue("one", parent="epic"),
        issue("two", parent="epic"),
        issue("wisp", wisp=True),
        issue("any", edge("waits-for", "epic", gate="any-children")),
        issue("else", edge("conditional-blocks", "one")),
        issue("held", edge("blocks", "wisp")),
        issue("lost", edge("blocks", "gone"), edge("tracks", "away")),
    )
    assert codes(parsed.warnings) == [
        ("waits_for_any", "any"),
        ("conditional_edge", "else"),
        ("held", "held"),
        ("dangling_edge", "lost"),
    ]
    found = by_id(parsed)
    assert (found["any"].after, found["lost"].after) == (("one", "two"), ("gone",))
    assert found["held"].status == "blocked"
    assert found["lost"].body == "## Links\n\n- blocked-by: gone\n- tracks: away"


def test_long_chains_and_loops_of_parents_imply_a_bounded_number_of_edges(load):
    blockers = [issue(f"b{n}") for n in range(5)]
    edges = [edge("blocks", one["id"]) for one in blockers]
    loop = [issue(f"p{n}", *edges, parent=f"p{(n + 1) % 100}") for n in range(100)]
    parsed = load(*blockers, *loop)
    assert ready(parsed) == {one["id"] for one in blockers}
    assert parsed.warnings == []
    many = [issue(f"c{n}", parent="epic") for n in range(300)]
    parsed = load(issue("last", edge("waits-for", "epic")), issue("epic"), *many)
    assert len(parsed.records[0].after) == 200
    assert codes(parsed.warnings) == [("too_many", "last")]


def test_each_line_is_imported_or_skipped(load, path):
    parsed = load(
        {"_type": "memory", "key": "style", "value": "Tabs."},
        issue("a", title="New", updated_at="2026-02-14"),
        issue("A", title="Old", updated_at="2026-02-13"),
        issue("b"),
        issue("b", status="tombstone"),
        issue("c", ephemeral=True),
        {"title": "Whose?"},
        {"id": "d", "description": "Half an emoji: \ud83d"},
    )
    assert [(record.id, record.title) for record in parsed.records] == [("a", "New"), ("d", "d")]
    assert sorted((remark.where, remark.code) for remark in parsed.skipped) == [
        (f"{path}:1", "not_a_task"),
        (f"{path}:3", "duplicate_id"),
        (f"{path}:4", "duplicate_id"),
        (f"{path}:5", "deleted"),
        (f"{path}:6", "ephemeral"),
        (f"{path}:7", "no_id"),
    ]


GOOD = json.dumps(issue("a")) + "\n"
REFUSED = {
    "2: its JSON is cut short": GOOD + GOOD[:20],
    "3: it holds a merge conflict": GOOD + "\n<<<<<<< HEAD\n",
    "2: it is not a beads issue": GOOD + "7\n",
    "1: it is not a beads issue": '{"id": 7, "title": "From GitHub", "state": "open"}',
    "1: it is a list": f"[\n{GOOD}]",
    "1: it is not valid JSON": "id,title\n",
    "1: it is empty": "\n",
    "2: its JSON is nested more than 100": GOOD + '{"a":' * 100_000,
    "1: its JSON is nested more than 100": '{"id":"a","title":' + "[" * 100 + "]" * 100 + "}",
    "1: a number has thousands": '{"id":' + "9" * 5000 + "}",
}


@pytest.mark.parametrize("cause", REFUSED)
def test_refusals_name_the_line(path, cause):
    path.write_text(REFUSED[cause])
    with pytest.raises(BadInput) as refusal:
        read(beads, path)
    assert refusal.value.message.startswith(f"{path}:{cause}")


def test_the_file_is_found_at_or_near_a_path(tmp_path):
    assert beads.find(str(tmp_path)) is None
    inner = tmp_path / ".beads/dolt"
    inner.mkdir(parents=True)
    with pytest.raises(BadInput, match="bd export"):
        read(beads, beads.find(str(tmp_path)))
    export = inner.parent / "issues.jsonl"
    export.write_text(GOOD)
    for place in (tmp_path, inner.parent, inner, export):
        assert beads.find(str(place)) == str(export)
    other = tmp_path / "saved.txt"
    for text, ours in [(f"\ufeff\n{GOOD}", True), (GOOD[:20], True), ('{"tasks": []}', False)]:
        other.write_text(text)
        assert beads.find(str(other)) == (str(other) if ours else None)
