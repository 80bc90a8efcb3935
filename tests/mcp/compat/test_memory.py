"""The memory toolset, with the arguments and result keys of the icarus plugin."""

import re
from pathlib import Path

import yaml

from support.api import NEW_PROTOCOL, Mcp
from treadle.mcp import truncation

EVERYTHING = {
    "type": "resolution",
    "content": "The limiter now counts by account.",
    "summary": "Rate limiter fixed",
    "tags": "limits, api",
    "status": "completed",
    "outcome": "No more 429s",
    "customer_id": "acme",
    "assigned_to": "bob",
    "training_value": "high",
    "verified": "true",
    "evidence": "tests pass",
    "source_tool": "bash",
}


def serve(world, handle, **options):
    return world.mcp("--toolset", "memory", "--as", handle, **options)


def write(server, summary, **fields):
    fields = {"type": "note", "content": f"About {summary}.", **fields}
    return server.call("fabric_write", summary=summary, **fields)


def test_every_key_is_written_and_recalled_with_no_project_and_no_store(blank):
    folder = blank.root / "notes"
    server = serve(blank, "ann", cwd=blank.root / "tmp", env={"FABRIC_DIR": str(folder)})
    written = server.call("fabric_write", **EVERYTHING, artifact_paths="gone.ts, b.ts", revises="")
    path = Path(written["path"])
    assert (written["status"], path.parent) == ("written", folder)
    header = yaml.safe_load(path.read_text().split("---")[1])
    expected = {**EVERYTHING, "tags": ["limits", "api"], "artifact_paths": ["gone.ts", "b.ts"]}
    body = expected.pop("content")
    assert header.items() >= {**expected, "agent": "ann", "tier": "hot"}.items()
    found = server.call("fabric_recall", query="limiter")
    (entry,) = found["entries"]
    assert (found["query"], found["count"]) == ("limiter", 1)
    assert entry.items() >= {**header, "_body": body, "_file": path.name}.items()
    assert entry["score"] > 0
    assert server.call("fabric_search", query="BY ACCOUNT")["results"] == [
        {
            "file": path.name,
            "id": header["id"],
            "agent": "ann",
            "summary": "Rate limiter fixed",
            "matches": [body],
        }
    ]
    curated = server.call("fabric_curate", entry_id=header["id"], training_value="low")
    assert curated == {"status": "updated", "file": path.name, "training_value": "low"}
    assert 'training_value: "low"' in path.read_text()
    assert not list(blank.home.glob("*.db"))

    for code, words, reply in [
        ("invalid_argument", "assigned_to", write(server, "Open", status="open")),
        ("invalid_argument", "review_of", write(server, "Judged", type="review")),
        ("no_such_entry", "fabric_recall", write(server, "Again", revises="ann:ffff0000")),
        ("invalid_argument", "training_value", write(server, "Rated", training_value="vast")),
        ("invalid_argument", "content", write(server, "Empty", content=" ")),
        ("invalid_argument", "query", server.call("fabric_recall", query="")),
    ]:
        assert (reply["code"], words in reply["error"]) == (code, True), reply
    assert list(folder.glob("*.md")) == [path]


def test_lists_are_taken_too_and_a_plain_client_does_not_name_its_machine(local):
    server = local.mcp("--toolset", "memory")
    write(server, "Carts", tags=["a", "b"], artifact_paths=["src/cart.py"])
    write(server, "More carts")
    entries = server.call("fabric_recall", query="carts")["entries"]
    assert [(e["tags"], e["artifact_paths"]) for e in entries if "tags" in e] == [
        (["a", "b"], ["src/cart.py"])
    ]
    (session,) = {entry["session_id"] for entry in entries}
    assert re.fullmatch("sess-[0-9a-f]{8}", session)


def test_work_is_handed_over_reviewed_and_closed(local):
    ann, bob = serve(local, "ann"), serve(local, "bob")
    assert bob.call("fabric_brief")["suggested_action"].startswith("No pending work")
    paths = f"src/cart.py, {local.repo}/build/out.js"
    own = write(bob, "Cart rewrite", artifact_paths=paths, verified=True)
    review = write(ann, "Needs tests", type="review", review_of=own["ref"])
    handed = {"type": "task", "status": "open", "assigned_to": "bob"}
    task = write(ann, "Refund order 7", **handed, customer_id="acme")
    write(bob, "Call back", **handed, customer_id="zenith")
    write(ann, "Musing")

    def waiting(**arguments):
        reply = bob.call("fabric_pending", **arguments)
        lists = [reply[name] for name in ("open_tasks", "reviews_of_my_work", "open_tickets")]
        assert reply["total"] == sum(map(len, lists))
        return [[item["summary"] for item in items] for items in lists]

    assert waiting() == [["Refund order 7"], ["Needs tests"], ["Call back"]]
    assert waiting(customer_id="zenith") == [[], ["Needs tests"], ["Call back"]]
    brief = bob.call("fabric_brief")
    items = brief["pending"].pop("items")
    assert brief["pending"] == {"open_tasks": 1, "reviews_of_my_work": 1, "open_tickets": 1}
    assert items[1] == {
        "from": "ann",
        "summary": "Needs tests",
        "type": "review",
        "id": review["ref"].partition(":")[2],
        "review_of": own["ref"],
    }
    assert {work["summary"] for work in brief["recent_work"]} == {"Cart rewrite", "Call back"}
    assert brief["from_others"] == ["ann: Needs tests"]
    assert brief["suggested_action"] == f"Pick up: Refund order 7 ({task['ref']})"
    write(bob, "Refunded", closes=task["ref"])
    assert waiting()[0] == []

    local.write("src/cart.py", "two\n")  # the path that exists is tied to, as by our own tools
    ours = local.client().memory_show(own["ref"])
    assert (ours["files"], ours["stale"]) == (["src/cart.py", "build/out.js"], True)
    assert ours["header"]["verified"] == "true"


def test_recall_favours_an_agent_or_a_project_and_replies_are_bounded(local):
    for agent, project, word in (("ann", "billing", "red"), ("bob", "shop", "tan")):
        client = local.client(agent, local.root / "tmp", project=project)
        client.memory_write(f"Retry the {word} queue.", type="note", summary=f"Queue {word}")
    server = serve(local, "cy")

    def best(**favoured):
        (entry,) = server.call("fabric_recall", query="queue", max_results=1, **favoured)["entries"]
        return entry["agent"]

    assert (best(), best(project="Billing")) == ("bob", "ann")
    local.client("di").memory_write("Retry the big queue.", type="note", summary="Queue big")
    assert (best(agent="bob"), best(agent="di")) == ("bob", "di")

    ann = local.client("ann")
    for number in range(32):
        text, summary = f"Ledger {number}. " * 2_000, f"Ledger {number} {'é' * 400}"
        ann.memory_write(text, type="task", summary=summary, assign_to="cy")
    cut = server.call("fabric_recall", query="ledger", max_results=20)
    assert len(server.last_text.encode()) <= truncation.MAX_BYTES
    assert cut["count"] == len(cut["entries"])
    assert "agent:id as the query" in cut["rest"]
    first = cut["entries"][0]
    (longer,) = server.call("fabric_recall", query=f"ann:{first['id']}")["entries"]
    assert len(longer["_body"]) > len(first["_body"])
    for tool, key, arguments in [
        ("fabric_pending", "open_tasks", {}),
        ("fabric_search", "results", {"query": "ledger"}),
    ]:
        seen, reply = [], {"rest": "offset=0"}
        while "rest" in reply:
            assert f"offset={len(seen)}" in reply["rest"]
            reply = server.call(tool, offset=len(seen), **arguments)
            assert len(server.last_text.encode()) <= truncation.MAX_BYTES
            seen += [item["id"] for item in reply[key]]
        assert len(set(seen)) == len(seen) == 32


def test_it_works_on_a_hub_and_from_a_logged_in_clone(engine, team):
    machine = team.machine("ana")
    clone = serve(machine, "ann")
    remote = Mcp(team.hub, team.token("ben"), version=NEW_PROTOCOL, toolset="memory")
    paths = "src/cart.py, nowhere.txt"
    written = clone.call(
        "fabric_write",
        **EVERYTHING | {"status": "open", "assigned_to": "ben"},
        artifact_paths=paths,
    )
    assert "/" not in written["path"]  # the hub's folders are its own business
    (task,) = remote.call("fabric_pending")["open_tasks"]
    assert (task["file"], task["evidence"]) == (written["path"], "tests pass")
    assert task["artifact_paths"] == paths
    assert remote.call("fabric_brief")["pending"]["open_tasks"] == 1
    machine.write("src/cart.py", "two\n")
    (entry,) = clone.call("fabric_recall", query="limiter", agent="ann")["entries"]
    assert "src/cart.py changed" in entry["warning"]


def test_a_truncated_pending_entry_offers_a_next_page_only_if_there_is_one(local):
    ann, bob = serve(local, "ann"), serve(local, "bob")
    paths = [f"gone/{number}/{'x' * 200}" for number in range(100)]
    for summary in ("One", "Two"):
        write(ann, summary, type="task", status="open", assigned_to="bob", artifact_paths=paths)
    first, last = (bob.call("fabric_pending", offset=offset) for offset in (0, 1))
    assert first["rest"] == "Call again with offset=1. `treadle memory show ID` has it all."
    assert last["rest"] == "`treadle memory show ID` has it all."
