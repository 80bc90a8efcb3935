import json

import pytest

from support.secrets import TOKEN, WITHHELD, holds_token, without_credential_check
from support.world import refused

FALSE_ALARM = "The fixture has password=hunter2abc"


def test_no_text_of_a_task_takes_a_credential(local):
    ann = local.client("ann")
    ann.task_add("Plain")
    for name in ("title", "body", "source", "branch", "labels"):
        with refused("credential_found"):
            ann.task_update("1", key=name, **{name: [TOKEN] if name == "labels" else TOKEN})
    for write in (
        lambda: ann.task_add(f"Use {TOKEN}"),
        lambda: ann.task_add("Rotate", body=f"It is\n{TOKEN}"),
        lambda: ann.horizon_add("Track", goal=TOKEN),
    ):
        with refused("credential_found"):
            write()
    server = local.mcp("--toolset", "kanban")
    arguments = {"title": "Rotate", "description": TOKEN}
    reply = server.request("tools/call", name="kanban_create", arguments=arguments)
    assert reply["isError"]
    assert "credential" in str(reply)
    assert TOKEN not in str(reply)
    assert not holds_token(local)


def test_what_a_release_stored_is_withheld_everywhere(local):
    operator = local.client()
    with without_credential_check():
        operator.horizon_add(f"Track {TOKEN}", goal=TOKEN)
        operator.task_add(f"Use {TOKEN}", body=f"It is {TOKEN}", labels=[TOKEN], parent="1")
        operator.task_update("2", branch=TOKEN)
    ann = local.client("ann")
    answers = [ann.task_list(search="use"), ann.task_show("2"), ann.claim("2"), ann.whoami()]
    answers += [ann.board(), ann.standup(), ann.who(), ann.status(), ann.log()]
    answers += [ann.horizon_show("1"), ann.horizon_list(), ann.horizon_drift()]
    answers += [ann.release("2", done=True), operator.waiting(), ann.standup()]
    answers += [ann.task_show("2", part="body", offset=9)["body"].replace("ret withheld]", "")]
    assert [answer for answer in answers if TOKEN[6:] in json.dumps(answer)] == []
    assert ann.task_show("2")["body"] == f"It is {WITHHELD}"


def test_editing_a_task_never_saves_the_marker_over_its_text(local):
    operator = local.client()
    with without_credential_check():
        operator.task_add(f"Use {TOKEN}", body=f"It is {TOKEN}\r\nso", labels=[TOKEN])
    shown = operator.task_show("1")
    body = shown["body"].replace("\r", "")
    operator.task_update("1", title=shown["title"], body=body, priority=0, remove_labels=[TOKEN])
    with refused("withheld_text"):
        operator.task_update("1", body=f"{body} and more")
    assert local.sql("SELECT title, body, priority FROM tasks") == [
        {"title": f"Use {TOKEN}", "body": f"It is {TOKEN}\r\nso", "priority": 0}
    ]
    operator.task_update("1", body="It is <key>")
    assert operator.task_show("1")["body"] == "It is <key>"


def test_the_operator_passes_a_false_alarm_which_then_reads_as_written(world):
    ran = world.cli("task", "add", FALSE_ALARM)
    assert ran.status == 3
    assert "--allow-secrets" in ran.err
    assert world.ok("task", "add", FALSE_ALARM, "--allow-secrets")["title"] == FALSE_ALARM
    operator, ann = world.client(), world.client("ann")
    operator.mail_send("password=other3abc", to="@ann", allow_secrets=True)
    text = "password=third4abc"
    entry = operator.memory_write(text, type="note", summary="Fixture", allow_secrets=True)
    assert entry["body"] == ann.memory_show(entry["ref"])["body"] == text
    assert ann.task_show("1")["title"] == FALSE_ALARM
    assert ann.mail_inbox()["items"][0]["body"] == "password=other3abc"
    with refused("credential_found"):
        operator.task_note("1", FALSE_ALARM)
    assert operator.audit()["ok"]


def test_an_agent_cannot_pass_one(local):
    ann, server = local.client("ann"), local.mcp()
    with refused("operator_only"):
        ann.task_add(TOKEN, allow_secrets=True)
    with refused("operator_only"):
        ann.memory_write(TOKEN, type="note", summary="Key", allow_secrets=True)
    assert "allow_secrets" not in str(server.request("tools/list"))
    assert "allow" not in server.call("task_add", title=TOKEN)["error"]["hint"]
    assert "operator_only" in str(server.call("task_add", title=TOKEN, allow_secrets=True))
    assert not holds_token(local)


def test_a_hub_goes_by_the_role_of_the_token(team):
    boss, ann = team.machine("boss", "operator"), team.machine("ann")
    assert "operator" in ann.cli("task", "add", TOKEN, "--allow-secrets").err
    assert not holds_token(team.world)
    boss.ok("task", "add", FALSE_ALARM, "--allow-secrets")
    assert ann.ok("task", "show", "1")["title"] == FALSE_ALARM


@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_crlf_shows_no_carriage_return(local, ending):
    text, session, server = f"one\r\ntwo{ending}", local.session(), local.mcp()
    local.ok("task", "add", "-", "--body", text, stdin="Title\r\n")
    local.ok("task", "note", "1", "-", stdin=text)
    local.ok("notice", "post", text)
    local.ok("mail", "send", text, "--to", "project:shop")
    commands = ("task show 1", "log", "notice list", "mail inbox --sent", "whoami")
    shown = [local.cli(*command.split()).out for command in commands] + [session.prompt()]
    shown.append(json.dumps(server.call("task_show", task="1")))
    assert [each for each in shown if "\r" in each or "\\r" in each] == []
    assert "two" in shown[0]
    assert "two" in shown[-2]
    assert "two" in shown[-1]


def test_only_the_operators_own_export_holds_a_stored_credential(local):
    operator = local.client()
    with without_credential_check():
        operator.task_add(f"Rotate {TOKEN}", body=TOKEN, labels=[TOKEN])
    operator.task_add("Log in", body="password=hunter2abc", allow_secrets=True)
    operator.board_export("whole.jsonl")
    assert TOKEN in (local.repo / "whole.jsonl").read_text()
    operator.board_export("out", format="kanban")
    local.client("ada").board_export("ada.jsonl")
    for pattern in ("out/tasks/*.md", "ada.jsonl"):
        text = "".join(path.read_text() for path in local.repo.glob(pattern))
        assert TOKEN not in text
        assert "password=hunter2abc" in text
    for path in ("out", "ada.jsonl"):
        result = operator.board_import(path)
        assert (result["created"], result["updated"]) == (0, 0)
