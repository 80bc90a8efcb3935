"""The text of a hidden check reaches nobody but the operator."""

import json

import pytest

from support.api import Api, examples, populate_project
from support.secrets import TOKEN
from support.team import Team
from support.world import refused
from treadle.errors import TreadleError
from treadle.hub.dashboard.views import VIEWS
from treadle.operations.admin.local_hub import LOGIN_LINK_PATH

MARK = "zebra"
HIDDEN = f"echo {MARK}; test -f {MARK}.txt"
_NOT_CALLED = (
    *("hub_start", "hub_stop", "hub_status", "hub_login", "hub_logout", "health"),
    *("work", "rotate", "rotation_start"),
)
"""They start processes that outlive the call, or look at the machine's hubs and hosts."""


def _fill(shop):
    """Give hidden checks to a task in each stage, and return the ids to call operations with."""
    world, operator, hidden = shop.world, shop.operator, {"hidden_checks": [HIDDEN]}
    ids = populate_project(world, world.repo, "own")
    shop.configure(merge="manual", reviewers=["judge"])
    operator.task_update(ids["task"], force=True, reason="more", **hidden)
    operator.task_update(ids["track"], **hidden)
    ran = shop.task("echo fine > a.txt", **hidden)
    staged, handed_in = (shop.task(":", parent=ids["track"], **hidden) for _ in range(2))
    tree = world.worktree("ana")
    author = world.client("own-agent", tree)
    author.claim(handed_in)
    world.write("b.txt", "fine\n", tree)
    world.commit(tree)
    author.release(handed_in, done=True)
    return [
        ids | {"task": staged, "handle": None, "run": operator.run_stage(staged)["id"]},
        ids | {"task": ran, "run": shop.start(ran)["id"]},
        ids | {"task": handed_in},
        ids,
    ]


def _calls(all_ids):
    """Return every operation with each of these ids, readers before and after the writers."""
    calls = {}
    for operation, arguments in (each for ids in all_ids for each in examples(ids)):
        if operation.name not in _NOT_CALLED:
            arguments = arguments | ({"dry_run": True} if operation.name == "run_start" else {})
            calls[operation.name, json.dumps(arguments)] = operation, arguments
    readers = [call for call in calls.values() if not call[0].writes]
    return [*readers, *(call for call in calls.values() if call[0].writes), *readers]


def _leaks(calls, call):
    """Return the names of the operations whose result or error has the mark."""
    replies = [(operation.name, call(operation, arguments)) for operation, arguments in calls]
    counted = {name for name, reply in replies if "(hidden)" in reply}
    assert {"task_show", "task_list", "claim", "log"} <= counted
    return {name for name, reply in replies if MARK in reply}


def _call_as(client):
    def call(operation, arguments):
        try:
            return json.dumps(client._executor.run(operation, arguments))
        except TreadleError as error:
            return f"{error} {vars(error)}"

    return call


@pytest.mark.slow
def test_no_operation_file_or_prompt_of_an_agent_has_it(engine, shop):
    world, calls = shop.world, _calls(_fill(shop))
    agent, session = world.client("own-agent"), world.session()
    assert _leaks(calls, _call_as(agent)) == set()
    assert agent.task_list(search=MARK, all=True)["total"] == 0
    session.ok("claim", task := shop.task(":"))
    shop.operator.task_update(task, hidden_checks=[HIDDEN], force=True, reason="one more")
    said = session.prompt() + session.hook_context("SessionStart", source="compact")
    assert task in said
    assert MARK not in said

    (out := world.root / "out").mkdir()
    agent.board_export(str(out))
    shop.operator.board_export(str(out / "kanban"), format="kanban")
    with refused("operator_only"):
        agent.backup(str(out))
    files = [path for folder in (out, shop.folder) for path in folder.rglob("*") if path.is_file()]
    assert [path for path in files if MARK in path.read_text()] == []
    assert shop.operator.task_show(task)["hidden_checks"] == [HIDDEN]
    assert MARK in json.dumps(shop.operator.log(task=task))


def _pages(hub, token, all_ids):
    code = hub.request("POST", LOGIN_LINK_PATH, token=token).json["code"]
    cookie = hub.request("GET", f"/login?code={code}").headers["Set-Cookie"].partition(";")[0]
    paths = {
        f"/p/shop{view.replace('{run}', ids['run'])}?task={ids['task']}"
        for view in VIEWS
        for ids in all_ids
    }
    return "".join(hub.request("GET", p, headers={"Cookie": cookie}).body.decode() for p in paths)


@pytest.mark.slow
def test_no_route_or_page_of_a_hub_gives_it_to_an_agents_token(engine, shop):
    all_ids, team = _fill(shop), Team(shop.world)
    api = Api(team.hub, team.token("bob"))
    pages = _pages(team.hub, api.token, all_ids)
    assert "(hidden)" in pages
    assert MARK not in pages
    assert HIDDEN in _pages(team.hub, team.hub.token, all_ids[:1])

    def call(operation, arguments):
        return api.call(operation.name, **arguments).body.decode()

    assert _leaks(_calls(all_ids), call) == set()
    assert MARK not in api.context("a-session").body.decode()


@pytest.mark.slow
def test_no_call_from_an_agents_clone_gets_it_through_a_hub(engine, shop):
    all_ids, machine = _fill(shop), Team(shop.world).machine("ana")
    assert _leaks(_calls(all_ids), _call_as(machine.client())) == set()
    path = machine.root / "export.jsonl"
    assert machine.ok("export", str(path))["tasks"]
    assert MARK not in path.read_text()
    # The hub drafts the plan, so an agent's run has the checks that the agent never saw.
    run = machine.ok("run", "stage", shop.task(":", hidden_checks=[HIDDEN]))
    assert run["plan"]["hidden_check_count"] == 1
    assert MARK not in json.dumps(run)


def test_no_compatibility_tool_has_it(local):
    (task,) = local.add(hidden_checks=[HIDDEN])
    mcp, replies = local.mcp("--toolset", "kanban", "--toolset", "fabric"), ""
    for tool in mcp.request("tools/list")["tools"]:
        properties = tool["inputSchema"].get("properties", {})
        if "kanban" in tool["name"] or "task" in tool["name"] or "claim" in tool["name"]:
            known = {"id": task, "task": task, "taskId": task, "agent": "ana"}
            arguments = dict.fromkeys(tool["inputSchema"].get("required", ()), "todo")
            arguments |= {name: known[name] for name in known if name in properties}
            replies += json.dumps(mcp.request("tools/call", name=tool["name"], arguments=arguments))
    assert "Task 1" in replies
    assert MARK not in replies


@pytest.mark.slow
def test_a_runs_agent_cannot_read_or_set_one(shop, is_sandboxed):
    unset = "unset $(env | sed -n 's/^\\(TREADLE_[A-Z_]*\\)=.*/\\1/p')"
    tries = "treadle task show 1; treadle log --json; treadle task add Mine --check 'touch x'"
    script = f'({tries}) > "$SHOP/own" 2>&1; ({unset}; {tries}) > "$SHOP/unset" 2>&1; echo > a.txt'
    shop.start(shop.task(script, hidden_checks=[HIDDEN]))
    own, unset = ((shop.folder / name).read_text() for name in ("own", "unset"))
    assert "(hidden)" in own
    assert "Only the operator can set" in own
    assert MARK not in own + unset + shop.prompt(), unset
    assert shop.operator.task_list(all=True)["total"] == 1


def test_the_journal_confirms_no_guess_and_shows_no_allowed_part(local):
    (task,), operator = local.add(), local.client()
    operator.task_update(task, hidden_checks=[f"login {TOKEN}"], allow_secrets=True)
    seen = local.client("ana").log()["items"]
    assert TOKEN not in json.dumps(seen)
    edits = [
        next(e for e in log if e["kind"] == "task.edit") for log in (seen, operator.log()["items"])
    ]
    assert ["salt" in event["data"] for event in edits] == [False, True]
    assert operator.audit()["problems"] == []
