"""The kanban toolset, against the rules that pi-minimal-kanban states."""

import json

import pytest

from support.api import NEW_PROTOCOL, Mcp
from treadle.mcp import truncation

WORKFLOW = """
name: theirs
statuses:
  - new
  - {id: planning, active: true}
  - {id: working, active: true}
  - parked
  - {id: done, terminal: true}
transitions:
  new: [planning, working, parked, done]
  planning: [new, working]
  working: [planning, done]
  parked: [new]
  done: [working]
"""


class Kanban:
    """`kanban.move("ann", task=...)` calls kanban_move as ann."""

    def __init__(self, server):
        self.server = server

    def __getattr__(self, name):
        def call(agent=None, **arguments):
            arguments |= {"agent": agent} if agent else {}
            reply = self.server.call(f"kanban_{name}", **arguments)
            assert reply["ok"] == ("code" not in reply)
            return reply

        return call

    def new(self, agent="ann", **fields):
        return self.create(agent, title="A task", **fields)["task"]["id"]


@pytest.fixture
def kanban(local):
    local.write(".treadle/workflow.yaml", WORKFLOW)
    return Kanban(local.mcp("--toolset", "kanban"))


def history_of(reply):
    """The history, without its times."""
    items = reply["task"]["history"]
    return [(i["by"], *(v for k, v in i.items() if k not in ("at", "by"))) for i in items]


def error_details(reply):
    return {k: v for k, v in reply.items() if k not in ("ok", "error", "hint", "root", "dir")}


def test_a_task_goes_through_the_workflow_and_is_ours_too(engine, kanban, local):
    made = kanban.create("ann", title=" Fix the cart ", description="It *leaks*.")
    task = made["task"]["id"]
    assert (made["root"], made["dir"]) == (str(local.repo), "shop")
    assert set(made["task"]) == {
        *("id", "title", "status", "updated", "rev", "drifted", "active", "claimAgeMs"),
        *("description", "created", "history", "comments", "path"),
    }
    moved = kanban.move("ann", task=task, to="working", expectedRev=1)
    assert (moved["from"], moved["task"]["assignee"], moved["task"]["active"]) == (
        "new",
        "ann",
        True,
    )
    ours = local.client().task_show(task)
    assert (ours["title"], ours["body"], ours["rev"]) == ("Fix the cart", "It *leaks*.", 2)
    assert ours["claim"]["minutes"] is None
    local.idle("ann", 60 * 24 * 30)
    assert kanban.move("bob", task=task, to="done")["code"] == "wrong_owner"  # no lease ran out
    commented = kanban.comment("bob", task=task, body=" Nearly? ")
    assert (commented["comment"]["by"], commented["comment"]["body"], commented["task"]["rev"]) == (
        "bob",
        "Nearly?",
        3,
    )
    done = kanban.move("ann", task=task, to="done")
    assert "assignee" not in done["task"]
    assert history_of(done) == [
        ("ann", "create", "new"),
        ("ann", "move", "new", "working"),
        ("ann", "assign", "ann"),
        ("ann", "move", "working", "done"),
        ("ann", "unassign", "ann"),
    ]
    assert kanban.list(task=task)["tasks"][0]["comments"] == [commented["comment"]]
    assert local.ok("audit")["ok"]


def test_claims_and_assignments_follow_kanbans_rules(engine, kanban):
    task = kanban.new()
    assert error_details(kanban.assign("ann", task=task, assignee="bob")) == {
        "code": "wrong_owner",
        "task": task,
        "assignee": "bob",
        "agent": "ann",
    }
    given = kanban.assign("ann", task=task, assignee="bob", force=True, reason="His area")
    assert history_of(given)[-1] == ("ann", "force-assign", "bob", True, "His area")
    assert kanban.assign("cy", task=task, assignee="bob")["task"]["rev"] == given["task"]["rev"]
    assert kanban.assign("bob", task=task, assignee="cy")["code"] == "wrong_owner"
    assert error_details(kanban.assign("cy", task=task, assignee="cy")) == {
        "code": "already_assigned",
        "task": task,
        "assignee": "bob",
        "agent": "cy",
    }
    assert kanban.assign("cy", task=task, assignee=None)["code"] == "wrong_owner"
    for status in ("parked", "new"):  # neither end is active
        assert kanban.move("cy", task=task, to=status)["task"]["assignee"] == "bob"
    assert error_details(kanban.move("cy", task=task, to="planning")) == {
        "code": "wrong_owner",
        "task": task,
        "assignee": "bob",
        "agent": "cy",
        "to": "planning",
    }
    taken = kanban.move("cy", task=task, to="planning", force=True, reason="Bob left")
    assert history_of(taken)[-2:] == [
        ("cy", "force-assign", "cy", True, "Bob left"),
        ("cy", "move", "new", "planning"),
    ]
    back = kanban.move("ann", task=task, to="new", force=True)
    assert (back["task"]["assignee"], back["task"]["rev"]) == ("ann", taken["task"]["rev"] + 1)
    cleared = kanban.assign("bob", task=task, assignee=None, force=True)
    assert history_of(cleared)[-1][:4] == ("bob", "unassign", "ann", True)
    assert history_of(kanban.assign("bob", task=task, assignee="bob"))[-1] == (
        "bob",
        "assign",
        "bob",
    )
    kanban.move("bob", task=task, to="working")
    closed = kanban.move("cy", task=task, to="done", force=True)
    assert [item[1] for item in history_of(closed)[-3:]] == ["force-assign", "move", "unassign"]
    for assignee in ("cy", "bob"):
        refusal = kanban.assign("cy", task=task, assignee=assignee)
        assert error_details(refusal) == {"code": "terminal_task", "task": task, "status": "done"}


def test_each_refusal_has_their_code_and_details_and_changes_nothing(kanban, local):
    task = kanban.new()
    kanban.move("ann", task=task, to="working")
    before, move = local.snapshot(), {"task": task, "to": "done"}
    stale = kanban.move("bob", task=task, to="working", expectedRev=1)
    assert error_details(stale) == {
        "code": "stale",
        "task": task,
        "rev": 2,
        "expectedRev": 1,
        "status": "working",
    }
    assert (stale["root"], stale["dir"]) == (str(local.repo), "shop")
    assert "kanban_list" in stale["hint"]
    assert error_details(kanban.move("bob", task=task, to="new", force=True)) == {
        "code": "invalid_transition",
        "task": task,
        "from": "working",
        "to": "new",
        "allowed": ["planning", "done"],
    }
    assert error_details(kanban.move("bob", task=task, to="working")) == {
        "code": "already_in_status",
        "task": task,
        "to": "working",
        "assignee": "ann",
        "claimedByCaller": False,
    }
    assert error_details(kanban.list(task="T-0099")) == {"code": "no_such_task", "task": "T-0099"}
    for code, reply in [
        ("invalid_transition", kanban.move("ann", task=task, to="nowhere", expectedRev=1)),
        ("stale", kanban.comment("ann", task=task, body="Hm", expectedRev=1)),
        ("stale", kanban.assign("ann", task=task, assignee="bob", expectedRev=1)),
        ("invalid_id", kanban.move("ann", task="the cart", to="done")),
        ("invalid_handle", kanban.move("two words", **move)),
        ("invalid_handle", kanban.move("operator", **move)),
        ("invalid_handle", kanban.move("@ann", **move)),
        ("invalid_handle", kanban.assign("ann", task=task, assignee="", force=True)),
        ("invalid_handle", kanban.assign("ann", task=task, assignee="-x")),
        ("invalid_task", kanban.create("ann", title="Two\nlines")),
        ("invalid_task", kanban.create("ann", title="x" * 201)),
        ("invalid_task", kanban.comment("ann", task=task, body=" ")),
        ("invalid_task", kanban.comment("ann", task=task, body="So\n<!-- kanban:comment by=x -->")),
        ("invalid_argument", kanban.move("ann", **move, reason="No force")),
        ("invalid_argument", kanban.move("ann", **move, force=True, reason="x" * 201)),
        ("invalid_argument", kanban.move(**move)),
        ("invalid_argument", kanban.assign("ann", task=task)),  # leaving it out is not null
        ("invalid_argument", kanban.list(limit=501)),
        ("invalid_argument", kanban.list(project=7)),
        ("no_workflow", kanban.list(project="nowhere")),
        ("no_workflow", kanban.list(project=str(local.root / "home"))),
    ]:
        assert reply["code"] == code, reply
        assert "--" not in reply["error"] + reply["hint"]
        assert {"root", "dir"} <= set(reply)
    assert kanban.move("ann", task=task, to="")["allowed"] == ["planning", "done"]
    assert local.snapshot() == before
    local.write(".treadle/workflow.yaml", "statuses: []")
    broken = kanban.list()
    assert broken["code"] == "invalid_workflow"
    assert broken["workflowErrors"]


def test_lists_are_filtered_ordered_counted_and_briefed(engine, kanban, local):
    assert "working (active) -> planning, done" in kanban.list()["briefing"]
    first, second, third, fourth = local.add(4)
    local.client().task_update(fourth, priority=0)
    kanban.move("ann", task=first, to="done")
    kanban.move("bob", task=second, to="planning")

    def ids(**arguments):
        return [row["id"] for row in kanban.list(**arguments)["tasks"]]

    assert ids() == [third, fourth, second, first]
    assert ids(includeTerminal=False, offset=1) == [fourth, second]
    assert (ids(assignee="bob"), ids(status="done"), ids(status="x")) == ([second], [first], [])
    page = kanban.list(limit=2, offset=1)
    paging = [page[key] for key in ("total", "offset", "limit", "returned", "hasMore", "truncated")]
    assert paging == [4, 1, 2, 2, True, True]
    assert "briefing" not in page
    assert set(kanban.list(task=first)) == set(kanban.list(task="")) == set(page)
    assert set(kanban.list(briefing=True)) == {*page, "briefing"}
    assert page["workflow"]["statuses"][1] == {
        "id": "planning",
        "label": "planning",
        "active": True,
        "terminal": False,
    }
    summary = kanban.list(summary=True)
    assert (summary["tasks"], summary["hasMore"]) == ([], False)
    assert summary["counts"] == {"new": 2, "planning": 1, "working": 0, "parked": 0, "done": 1}
    briefed = kanban.list(briefing=True, task=first)
    assert (briefed["tasks"], briefed["total"], "force" in briefed["briefing"]) == ([], 4, True)
    local.sql("UPDATE tasks SET claimed_at = claimed_at - 3600000")
    local.write(".treadle/workflow.yaml", "statuses: [new, done]")
    drifted = kanban.list()["tasks"][-1]
    assert (drifted["id"], drifted["drifted"]) == (second, True)
    assert drifted["claimAgeMs"] >= 3_600_000
    assert kanban.move("bob", task=second, to="done")["ok"]


def test_an_agent_cannot_go_by_another_sessions_handle_or_hide_its_host(kanban, local):
    (task,), claude, codex = local.add(), local.session(), local.session("codex")
    claude.ok("claim", task)

    def release(agent):
        meta = {"sessionId": codex.id}
        return kanban.server.call("kanban_assign", meta, task=task, assignee=None, agent=agent)

    assert release("claude-1")["code"] == "invalid_handle"
    assert release("codex-1")["code"] == "wrong_owner"
    claude.kill()
    local.client().access_set("codex", "deny")
    assert release("ann")["code"] == release("claude-1")["code"] == "access_denied"


def test_a_project_is_named_by_id_or_by_path_for_one_call(kanban, local):
    other = local.make_repo("billing")
    local.client(folder=other).init()
    for project in ("billing", str(other / "src"), "../billing"):
        assert kanban.create("ann", title="There", project=project)["dir"] == "billing"
    assert local.client(folder=other).task_list()["total"] == 3
    assert (kanban.list()["total"], kanban.list()["dir"]) == (0, "shop")


def _read_in_parts(kanban, task, part):
    whole = kanban.list(task=task, part=part, offset=10**6)["tasks"][0][part]
    while piece := kanban.list(task=task, part=part, offset=len(whole))["tasks"][0][part]:
        assert len(kanban.server.last_text.encode()) <= truncation.MAX_BYTES
        whole += piece
    return whole


def test_all_that_is_truncated_can_be_fetched(kanban, local):
    description = "".join(f"línea {number}\n" for number in range(4_000))
    task, ann = kanban.new(description=description), local.client("ann")
    for number in range(30):
        ann.task_note(task, f"{number} {'word ' * 200}")
    last = kanban.comment("bob", task=task, body="The last")
    assert len(kanban.server.last_text.encode()) <= truncation.MAX_BYTES
    assert last["task"]["comments"][-1] == last["comment"]
    assert f"kanban_list with task={task}" in last["rest"]
    assert _read_in_parts(kanban, task, "description") == description
    assert len(_read_in_parts(kanban, task, "comments")) == 31
    for _ in range(60):
        ann.task_add("t" * 200)
    page = kanban.list(limit=500)
    assert (page["returned"], page["hasMore"]) == (len(page["tasks"]), True)
    assert page["rest"] == f"Call again with offset={page['returned']}."
    assert page["returned"] + kanban.list(limit=500, offset=page["returned"])["returned"] == 61


@pytest.mark.slow
def test_it_works_on_a_hub_and_from_a_logged_in_clone(team):
    machine = team.machine("ana")
    clone = Kanban(machine.mcp("--toolset", "kanban"))
    remote = Kanban(Mcp(team.hub, team.token("ben"), version=NEW_PROTOCOL, toolset="kanban"))
    description = "word " * 8_000
    task = clone.new("ann", description=description)
    moved = clone.move("ann", task=task, to="running")
    assert (moved["root"], moved["task"]["assignee"]) == (str(machine.repo), "ann")
    assert _read_in_parts(clone, task, "description") == description
    refusal = remote.move("bob", task=task, to="done")
    assert (refusal["code"], refusal["assignee"], refusal["root"]) == ("wrong_owner", "ann", "shop")
    assert remote.move("ann", task=task, to="done")["code"] == "invalid_handle"  # she is ana's
    assert clone.move("ann", task=task, to="running")["claimedByCaller"]
    assert str(team.world.repo) not in json.dumps(remote.list())
    assert remote.list(project=str(team.world.repo))["code"] == "invalid_argument"
    team.world.client(folder=team.world.make_repo("billing")).init()
    assert remote.list(project="billing")["code"] == "wrong_project"
    assert team.world.ok("task", "show", task)["status"] == "running"
    team.hub.kill()
    lost = clone.comment("ann", task=task, body="Anybody there?")
    assert (lost["code"], "key" in lost["hint"]) == ("io", False)
