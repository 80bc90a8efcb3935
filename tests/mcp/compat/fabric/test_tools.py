import json
import os
import re
import signal
import uuid

import pytest

from support.fabric import Caller, caller, code, key
from treadle.home import Home
from treadle.remote import hub_files as remote_hub_files

ROW = {"repository": "shop", "path": "docs/backlog.md", "id": "B-12"}
# fmt: off
TOOLS = {
    "fabric_": [
        "whoami", "work_list", "work_claim", "work_release", "tasks_list", "leases_list",
        "task_create", "task_claim", "task_release", "task_note", "task_handoff", "stage_report",
        "heartbeat", "memory_search", "memory_remember", "question_ask", "question_check",
        "effect_request",
    ],
    "com.": ["status", "list", "read_ack", "submit", "reply", "cancel", "directory"],
    "lifecycle_": ["list", "ensure_running", "operation_get"],
}
# fmt: on


def refusal_code(reply, flag):
    assert reply[flag] is False
    assert not re.search(r"\w\(", reply["reason"]), "it names a tool of another set"
    return reply["code"]


def test_the_tools_and_their_schemas(blank):
    me = caller(blank)
    tools = {tool["name"]: tool for tool in me.server.request("tools/list")["tools"]}
    assert set(tools) == {start + name for start, names in TOOLS.items() for name in names}
    assert "$ref" not in json.dumps(tools)
    assert len(me.server.hello["instructions"]) <= 250
    assert tools["fabric_task_create"]["inputSchema"]["required"] == ["title"]
    submit = tools["com.submit"]["inputSchema"]["properties"]
    assert submit["idempotency"]["required"] == ["key"]
    assert me.whoami()["fabric"] == {"state": "no-project"}
    assert code(me.work_claim(title="Anything")) == "no-project"
    assert code(me.com("status")) == "not_authorized"


def work_a_day(ann, bob, operator, repo):
    """What Fabric's skill has an agent do, from its first call to its last."""
    me = ann.whoami()
    assert (me["project"]["id"], me["task"]) == ("shop", None)
    assert me["repositories"] == [{"path": "shop", "is_primary": True}]
    assert ann.com("status")["unread"] == 0
    assert ann.work_list()["claims"] == ann.memory_search(query="cart")["facts"] == []

    (repo / "docs").mkdir()
    (repo / "docs/backlog.md").write_text("| B-12 | Totals are wrong |\n")
    wanted = {"source": ROW, "touches": ["src/cart.py"], "idempotencyKey": "first-claim"}
    claim = ann.work_claim(**wanted)
    assert (claim["filed"], claim["same_claim"], claim["task_moved_to"]) == (True, False, "running")
    assert (claim["source"], claim["task_id"]) == (ROW, "T-0001")
    assert ann.work_claim(**wanted) == claim | {"same_claim": True}
    assert refusal_code(ann.work_claim(**wanted, minutes=5), "claimed") == "idempotency_conflict"
    held = bob.work_claim(taskId="T-0001", askHandover=True, note="I know that code")
    assert (refusal_code(held, "claimed"), held["held_by"]) == ("held", me["session_id"])
    near = bob.work_claim(title="Tidy", origin={"kind": "person", "ref": "chat"}, touches=["src"])
    assert [(r["kind"], r["task_id"]) for r in near["related"]] == [("paths", "T-0001")]
    assert "src/cart.py" in near["warning"]
    assert near["task"]["body"] == "Origin (person): chat"

    assert ann.stage_report(stage="Testing", step=2, ofSteps=3) == {"recorded": True, "as": "claim"}
    listed = ann.work_list()
    mine, theirs = listed["claims"]
    assert (mine["claim_id"], mine["is_you"], theirs["is_you"]) == (claim["claim_id"], True, False)
    assert (mine["handover_requested"], theirs["handover_requested"]) == (True, False)
    assert mine["since"] < mine["until"] > listed["read_at"]
    assert theirs["related"][0]["session_id"] == listed["you"]
    assert listed["sessions"][0]["report"]["stage"] == "Testing (2 of 3)"
    (asked,) = listed["handover_requests"]
    assert asked["text"].endswith("hand over T-0001. They said: «I know that code»")

    question = {"commandId": str(uuid.uuid4()), "text": "Round how?", "whyBlocked": "No rule"}
    question["options"] = [{"id": "up", "label": "Upwards", "consequence": "Dearer"}]
    assert ann.question_ask(**question) == {
        "asked": True,
        "repeated": False,
        "question_id": "Q-0001",
    }
    assert ann.question_ask(**question)["repeated"]
    assert ann.question_check(questionId="Q-0001")["status"] == "open"
    shown = operator.answer("Q-0001", "1")["text"]
    assert shown == 'Round how?\n\nBlocked because: No rule\nIf "Upwards": Dearer'
    answer = ann.question_check(questionId="Q-0001")
    assert (answer["answer"], answer["chosen_option"]) == ("Upwards", "up")

    sent = bob.send("Mind the tax", "shop")
    assert ann.com("status")["unread"] == 2
    ids = [message["id"] for message in ann.com("list", unread=True)["messages"]]
    assert ids[1] == sent["message"]
    assert ann.com("read_ack", messages=ids)["marked"] == 2
    assert ann.com("reply", idempotency=key(), replyTo=ids[1], body={"text": "Will do"})["ok"]
    assert bob.texts() == ["Mind the tax", "Will do"]
    bob.send("é" * 20_000, "shop")
    assert ann.texts(unread=True) == ["é" * 20_000]

    fact = ann.memory_remember(claim="The cart rounds upwards.", kind="decision", sourceRef="Q-1")
    (found,) = bob.memory_search(query="cart")["facts"]
    assert (found["id"], found["recorded_by"]) == (fact["id"], me["session_id"])
    assert (found["claim"], found["source_ref"]) == ("The cart rounds upwards.", "Q-1")

    effect = {"actionClass": "npm", "floorClass": "publication", "target": "cart@2", "why": "Done"}
    assert "treadle approve E-0001" in ann.effect_request(**effect)["needs"]
    operator.approve("E-0001")
    assert not bob.effect_request(**effect)["allowed"]
    assert ann.effect_request(**effect)["effect_id"] == "E-0001"
    assert not ann.effect_request(**effect)["allowed"]

    assert ann.task_note(taskId="T-0001", body="Tax is left")["noted"]
    assert ann.task_handoff(taskId="T-0001", name="rule", value="Round up")["recorded"]
    passed = ann.work_release(
        claimId=claim["claim_id"], how="handed-over", to=theirs["session_id"], note="Yours"
    )
    assert (passed["handed_to"], passed["task_moved_to"]) == (theirs["session_id"], None)
    assert [each["kind"] for each in bob.work_list()["waiting_for_you"]] == ["given"]
    taken = bob.work_claim(taskId="T-0001")
    assert taken["task"]["handoffs"][0]["text"] == "Round up"
    assert bob.work_release(claimId=taken["claim_id"], how="done")["task_moved_to"] == "review"
    ended = bob.work_release(claims="session", outcome="let-go", reason="The session ended")
    assert [(c["claim_id"], c["task_moved_to"]) for c in ended["claims"]] == [
        (near["claim_id"], "backlog")
    ]
    assert ann.leases_list()["held"] == []
    assert operator.audit()["ok"]


def test_a_working_day(world):
    work_a_day(caller(world), caller(world), world.client(), world.repo)


@pytest.mark.slow
def test_a_working_day_in_a_clone_that_is_logged_in_to_a_hub(team):
    ana = team.machine("ana")
    ann = caller(ana)
    work_a_day(ann, ann.another(), team.world.client(), ana.repo)

    team.world.client().task_add("Long", body="x" * 50_000)
    assert "treadle task show" in ann.work_claim(taskId="T-0003")["rest"]
    wanted = {"targetId": "treadle.hub", "requestId": "r1"}
    found = ann.call("lifecycle_ensure_running", **wanted)
    assert (found["state"], found["origin"]) == ("already_ready", team.hub.url)
    team.hub.kill()
    assert ann.call("lifecycle_ensure_running", **wanted)["state"] == "unavailable"
    assert not ana.ok("hub", "status")["running"]
    assert ann.whoami()["fabric"] == {"state": "not-running"}
    assert code(ann.work_list()) == code(ann.work_claim(title="Lost")) == "hub-unavailable"
    status = ann.com("status")
    assert (status["board"]["state"], status["unread"]) == ("unavailable", None)
    error = ann.com("list")["error"]
    assert (error["code"], error["retryable"]) == ("not_available", True)


def test_a_hubs_own_endpoint_is_ready_and_keeps_to_its_token(team):
    team.world.client(folder=team.world.make_repo("billing")).init()
    headers = {"Accept": "application/json, text/event-stream"}
    token = team.token("ana", "agent", "--project", "shop")

    def call(tool, **arguments):
        params = {"name": tool, "arguments": arguments}
        body = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
        reply = team.hub.request("POST", "/mcp?toolset=fabric", body, token, headers)
        return json.loads(reply.json["result"]["content"][0]["text"])

    started = call("lifecycle_ensure_running", targetId="treadle.hub", requestId="r1")
    assert (started["state"], started["managed"]) == ("already_ready", False)
    assert call("fabric_work_claim", title="Over HTTP")["filed"]
    assert call("com.directory")["projects"] == []
    thread = {"new": {"participants": ["billing"]}}
    sent = call("com.submit", idempotency=key(), thread=thread, kind="message", body={"text": "Hi"})
    assert code(sent) == "not_authorized"
    assert team.hub.request("POST", "/api/v1/work_claim", {}, token).status == 404


def test_claims_that_are_refused(local):
    ann, operator = caller(local), local.client()
    bob = ann.another()
    local.write("docs/backlog.md", "B-12\n")
    first, closed = local.add(2)
    later = operator.task_add("Later", after=[first])["id"]
    operator.task_update(closed, status="cancelled")
    before, leaky = local.snapshot()[0], {"kind": "document", "ref": f"ghp_{'a1B2' * 9}"}
    for arguments, expected in [
        ({}, "bad-input"),
        ({"taskId": str(uuid.uuid4())}, "not-in-project"),
        ({"title": "New", "origin": leaky}, "credential-found"),
        ({"taskId": first, "minutes": 241}, "bad-input"),
        ({"title": "New", "touches": ["../elsewhere"]}, "bad-input"),
        ({"title": "New", "origin": {"kind": "dream", "ref": "x"}}, "bad-input"),
        ({"taskId": "T-0099"}, "not-in-project"),
        ({"taskId": closed}, "closed"),
        ({"taskId": later}, "blocked"),
    ]:
        assert refusal_code(ann.work_claim(**arguments), "claimed") == expected, arguments
    for part in ROW:
        reply = ann.work_claim(source=ROW | {part: "other"})
        assert (refusal_code(reply, "claimed"), reply["part"]) == ("source-unresolved", part)
    assert local.snapshot()[0] == before

    assert ann.task_claim(taskId=first, source=ROW, writeScopes=["src"], minutes=5)["claimed"]
    assert refusal_code(bob.work_claim(source=ROW), "claimed") == "held"
    assert refusal_code(bob.task_claim(taskId=first), "claimed") == "held"
    asked = bob.work_claim(taskId=first, askHandover=True)
    assert (asked["handover_requested"], "askHandover" in asked["reason"]) == (True, False)
    assert bob.task_create(title="Long", section="s" * 65)["reason"].startswith("The section ")
    assert refusal_code(bob.task_handoff(taskId=first, name="n", value="v"), "recorded") == "held"
    assert ann.work_claim(source=ROW)["same_claim"]
    other = bob.task_create(title="Other", section="ui")
    assert other == {"created": True, "id": "T-0004", "status": "backlog"}
    assert operator.task_show("T-0004")["labels"] == ["ui"]
    (conflict,) = bob.task_claim(taskId="T-0004", writeScopes=["src/*.py"])["scope_conflicts"]
    assert (conflict["task_id"], conflict["paths"]) == (first, ["src/**"])

    local.idle(ann.whoami()["session_id"], 6)
    assert [(h["is_you"], h["expired"]) for h in bob.leases_list()["held"]] == [
        (True, False),
        (False, True),
    ]
    operator.task_update(first, status="cancelled", force=True, reason="Wrong")
    again = bob.work_claim(source=ROW, title="Again")
    assert (again["filed"], again["task"]["title"]) == (True, "Again")


def test_releases_that_are_refused(local):
    ann, operator = caller(local), local.client()
    bob = ann.another()
    one, two, free = local.add(3)
    first, second = (ann.work_claim(taskId=task)["claim_id"] for task in (one, two))
    for arguments in [
        {"how": "done"},
        {"claimId": first},
        {"claimId": first, "claims": "session", "how": "done"},
        {"claimId": first, "how": "let-go"},
        {"claimId": first, "how": "done", "outcome": "let-go"},
        {"claimId": first, "how": "done", "to": "bob"},
    ]:
        assert refusal_code(ann.work_release(**arguments), "released") == "bad-input", arguments
    assert refusal_code(bob.work_release(claimId=first, how="done"), "released") == "not-yours"
    assert refusal_code(bob.task_release(taskId=one, outcome="failed"), "released") == "not-yours"
    for named in ({"taskId": free}, {"taskId": "T-0099"}, {"claimId": str(uuid.uuid4())}):
        assert refusal_code(ann.work_release(**named, how="done"), "released") == "not-held"
    assert bob.work_release(claims="session", how="done") == {"released": True, "claims": []}

    done = {"claimId": first, "how": "done", "idempotencyKey": "once"}
    assert ann.work_release(**done) == ann.work_release(**done)
    assert (
        refusal_code(ann.work_release(claimId=first, how="done"), "released") == "already-released"
    )
    operator.release(two, let_go=True, force=True, reason="Not now")
    assert [each["task_id"] for each in ann.work_list()["released_by_operator"]] == [two]
    ousted = ann.work_release(claimId=second, how="done")
    assert refusal_code(ousted, "released") == "released-by-operator"
    for outcome, status in [("failed", "backlog"), ("succeeded", "review")]:
        ann.task_claim(taskId=free)
        assert ann.task_release(taskId=free, outcome=outcome)["task_moved_to"] == status


def test_a_claim_id_outlives_a_resume(local):
    session = local.session()
    ann = Caller(local.mcp("--toolset", "fabric", env=session.shell, client="claude-code"))
    ann.meta = {}
    claim = ann.work_claim(title="Slow")
    session.hook("SessionEnd", reason="other")
    session.hook("SessionStart", source="resume")
    assert ann.whoami()["task"]["claim_id"] == claim["claim_id"]
    assert ann.work_release(claimId=claim["claim_id"], how="done")["released"]


def test_long_lists_say_how_to_get_the_rest(local):
    ann, holder = caller(local), local.client("holder")
    for number in range(60):
        task = holder.task_add(f"{number} {'é' * 190}")["id"]
        holder.claim(task, touches=[f"src/{number}/{'x' * 250}"])
    for tool, name, arguments in [
        (ann.tasks_list, "tasks", {"limit": 50}),
        (ann.leases_list, "held", {}),
    ]:
        items = []
        while "rest" in (page := tool(offset=len(items), **arguments)):
            items += page[name]
            assert page["rest"] == f"Call again with offset={len(items)}."
        assert 0 < len(items) < len({json.dumps(item) for item in items + page[name]}) == 60
    assert len(ann.tasks_list()["tasks"]) == 10
    assert "fabric_leases_list" in ann.work_list()["rest"]


def test_a_heartbeat_is_recorded_only_when_it_changes(local):
    ann = caller(local)

    def beat(phase, **arguments):
        seq = ann.heartbeat(beatSeq=1, phase=phase, **arguments)["receipt_seq"]
        report = ann.work_list()["sessions"][0]["report"]
        return seq, report["stage"], report["note"]

    assert beat("reading") == beat("reading")
    ann.stage_report(stage="s" * 120, step=1)
    assert beat("working")[1] == "s" * 111 + " (step 1)"
    awaited = {"waitingOn": {"kind": "question", "id": "Q-0001"}}
    assert beat("blocked", **awaited)[1:] == ("blocked", "On the question Q-0001.")
    assert beat("working")[1:] == ("working", None)
    assert (
        refusal_code(ann.heartbeat(beatSeq=2, phase="working", **awaited), "accepted")
        == "bad-input"
    )


def test_facts_are_corrected_but_not_a_persons(local):
    ann = caller(local)
    long = "Prices are kept in cents. " * 20 + "\nAlways."
    old = ann.memory_remember(claim=long, about={"namespace": "db", "key": "price"})
    assert old["correction"]["status"] == "not_requested"
    new = ann.memory_remember(claim="Prices are decimals.", supersedes=old["id"])
    assert new["correction"] == {"status": "superseded", "reason": None, "previousRef": old["id"]}
    for query in (None, "prices"):
        assert [fact["id"] for fact in ann.memory_search(query=query)["facts"]] == [new["id"]]
        found = ann.memory_search(query=query, includeSuperseded=True)["facts"]
        assert {(f["claim"], f["superseded"], f.get("about")) for f in found} == {
            ("Prices are decimals.", False, None),
            (long, True, "db/price"),
        }

    rule = local.client().memory_write("Ask first.", type="decision", summary="No deploys")["ref"]
    proposed = ann.memory_remember(claim="Deploys are fine.", supersedes=rule)
    assert proposed["correction"]["status"] == "conflict_proposed"
    claims = [fact["claim"] for fact in ann.memory_search(query="deploys")["facts"]]
    assert "No deploys\n\nAsk first." in claims
    lost = ann.memory_remember(claim="Tax is separate.", supersedes="nobody:12345678")
    assert (lost["recorded"], lost["correction"]["status"]) == (True, "rejected")
    assert refusal_code(ann.memory_remember(claim="x" * 601), "recorded") == "bad-input"
    local.client(folder=(billing := local.make_repo("billing"))).init()
    assert caller(local, billing).memory_search()["facts"] == []


def test_the_operators_refusals_reach_the_agent(local):
    ann, operator, (task,) = caller(local), local.client(), local.add()
    ann.question_ask(commandId="one", text="May I?", blocks=[task])
    assert refusal_code(ann.task_claim(taskId=task), "claimed") == "blocked"
    assert (
        refusal_code(ann.question_ask(commandId="one", text="No"), "asked")
        == "idempotency_conflict"
    )
    operator.deny("Q-0001")
    assert ann.question_check(questionId="Q-0001")["status"] == "dismissed"
    effect = {"actionClass": "rm", "floorClass": "deletion", "target": "logs", "why": "Full"}
    ann.effect_request(**effect)
    operator.deny("E-0001")
    assert "denied" in ann.effect_request(**effect)["reason"]
    for missing in ("Q-0002", "E-0001", str(uuid.uuid4())):
        assert ann.question_check(questionId=missing)["found"] is False
    assert refusal_code(ann.task_note(taskId="T-0009", body="Hi"), "noted") == "not-in-project"
    assert refusal_code(ann.task_create(title=" "), "created") == "bad-input"

    operator.access_set("codex", "deny")
    assert ann.whoami()["fabric"] == {"state": "denied"}
    assert code(ann.task_create(title="Kept out")) == "access-denied"
    assert code(ann.com("status")) == "not_authorized"


@pytest.fixture
def hub_files(local):
    found = remote_hub_files.HubFiles(Home())
    yield found
    if card := found.find_running():
        os.kill(card.pid, signal.SIGKILL)


def test_an_agent_starts_the_hub_on_a_lease_unless_the_operator_stopped_it(local, hub_files):
    ann = caller(local)

    def ensure(target="fabric.desktop"):
        revisions = {"expectedPolicyRevision": 1, "grantRevision": 1}
        return ann.call("lifecycle_ensure_running", targetId=target, requestId="r:1", **revisions)

    (target,) = ann.call("lifecycle_list")["targets"]
    assert (target["targetId"], target["state"]) == ("treadle.hub", "stopped")
    assert code(ensure("anything.else")) == "unknown-target"
    started = ensure()
    assert (started["state"], started["origin"]) == ("ready", hub_files.find_running().origin)
    assert started["until"]
    assert ensure()["state"] == "already_ready"
    asked = {"operationId": started["operationId"]}
    assert ann.call("lifecycle_operation_get", **asked)["state"] == "ready"
    local.client().hub_stop()
    assert ensure()["state"] == ann.call("lifecycle_operation_get", **asked)["state"] == "held_off"
    assert not hub_files.find_running()
    assert code(ann.call("lifecycle_operation_get", operationId="x")) == "unknown-operation"
