"""A token for one project learns nothing of another, and changes nothing there."""

import json

import pytest

from support.api import NEW_PROTOCOL, Api, Mcp, examples, populate_project
from support.team import Team
from treadle.operations.registry import OPERATIONS

MARK = "zebra"
SESSION = {"sessionId": "anas-session"}
_MAY_FILL_ANY = ("query", "text", "search", "label", "status", "host", "customer")


def _attempts(own, theirs):
    """Every operation, on the token's own things and on the other project's, and searching."""
    yield from examples(own)
    yield from examples(theirs)
    for operation, arguments in examples({}):
        for name in set(_MAY_FILL_ANY) & set(operation.parameters):
            if not operation.writes:
                yield operation, arguments | {name: MARK}
    yield OPERATIONS["mail_send"], {"text": "Hello", "to": f"@{theirs['handle']}"}
    yield OPERATIONS["mail_send"], {"text": "Hello", "to": "project:nowhere"}
    yield OPERATIONS["mail_send"], {"text": "Hello", "to": "@nobody"}
    yield OPERATIONS["token_create"], {"name": "wider", "all_projects": True}


def _state(world):
    rows = [[row for row in table if MARK in row["project"]] for table in world.snapshot()]
    files = [path for path in (world.home / "memory").rglob("*.md") if MARK in path.read_text()]
    return rows, {path: path.read_text() for path in files}


def _work_in_both(team, theirs):
    """Ana's handle and her session also work in the other project, with a wider token of hers."""
    wide = team.token("ana-wide", "agent", "--all-projects", "--owner", "ana")
    there, other = (
        {"project": f"{MARK}-vault"},
        team.world.client(theirs["handle"], project=f"{MARK}-vault"),
    )
    for query in ({"as": "ana"}, {}):
        agent = Mcp(
            team.hub, wide, "codex-mcp-client", NEW_PROTOCOL, toolset="all", **there, **query
        )
        task = agent.call("task_add", SESSION, title=f"{MARK} of Ana's")["id"]
        handle = agent.call("claim", SESSION, task=task, touches=[f"{MARK}/"])["task"]["assignee"]
        agent.call("report", SESSION, stage=f"{MARK} stage")
        agent.call("ask", SESSION, text=f"{MARK}?")
        agent.call("memory_write", SESSION, text=f"{MARK} task", type="note", summary=MARK)
        other.mail_send(f"{MARK} for you", to=f"@{handle}")
        other.claim(task, force=True, reason=f"{MARK} needs it")


@pytest.mark.slow
def test_no_operation_shows_or_changes_another_project(local):
    theirs = populate_project(local, local.make_repo(f"{MARK}-vault"), MARK)
    own = populate_project(local, local.repo, "own")
    team = Team(local)
    callers = [
        Api(team.hub, team.token(name, role))
        for name, role in (("ana", "agent"), ("boss", "operator"))
    ]
    _work_in_both(team, theirs)
    session = Mcp(team.hub, callers[0].token, "codex-mcp-client", NEW_PROTOCOL, toolset="all")
    for tool in ("whoami", "who", "mail_inbox", "mail_directory", "status", "standup"):
        assert MARK not in json.dumps(session.call(tool, SESSION)), tool
    assert MARK not in callers[0].context(SESSION["sessionId"]).json["context"]
    before, leaks = _state(local), {}
    assert all([*before[0], before[1]])
    for operation, arguments in sorted(_attempts(own, theirs), key=lambda each: each[0].writes):
        if "detach" in operation.parameters:
            arguments = arguments | {
                "run" if "run" in arguments else "task": "nothing"
            }  # no worker
        for caller in callers:
            reply = caller.call(operation.name, **arguments)
            assert reply.status < 500, (operation.name, reply.body)
            body = reply.body.decode().lower()
            for given in sorted(json.dumps(arguments).lower().split('"'), key=len, reverse=True):
                if MARK in given and (reply.status != 200 or given != MARK):
                    body = body.replace(given.removeprefix("project:").removeprefix("@"), "")
            if MARK in body:
                leaks[operation.name, json.dumps(arguments)] = reply.body[:400]
    assert leaks == {}
    assert _state(local) == before
