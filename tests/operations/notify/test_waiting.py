"""What is announced, how often, and from which process."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.notifications import SECRET_PATH, notifiers
from support.team import Hub
from support.world import TREADLE
from treadle.client import Client
from treadle.processes import notifier

pytestmark = pytest.mark.slow


def hand_in(world, task, handle="ann"):
    with Client(world.repo, handle=handle) as agent:
        agent.claim(task)
        agent.release(task, done=True)


def test_each_interface_announces_its_item_once(engine, world, receiver):
    (task,) = world.add()
    receiver.enable()
    world.ok("--as", "ann", "ask", "Which database?\nThe body is private.")
    world.mcp().call("ask", text="Why", effect="spend", target="5 USD")
    hand_in(world, task)
    mail = world.client("bob").mail_send("A private body", to="@operator", subject="Look")["id"]
    expected = [("effect", "E-0001"), ("mail", mail), ("question", "Q-0001"), ("review", task)]
    assert receiver.told() == expected
    assert "private" not in json.dumps(receiver.calls + receiver.posts)
    assert next(call for call in receiver.calls if call["kind"] == "question") == {
        "event": "waiting",
        "project": "shop",
        "kind": "question",
        "id": "Q-0001",
        "title": "Which database?",
        "next": "treadle answer Q-0001 TEXT",
        "url": None,
        "pull_request": None,
        "text": "shop question Q-0001: Which database?\nNext: treadle answer Q-0001 TEXT",
    }
    assert world.client().audit()["problems"] == []


def test_a_task_is_new_when_handed_in_again_but_not_when_edited(local, receiver):
    (task,) = local.add()
    receiver.enable()
    hand_in(local, task)
    assert receiver.told() == [("review", task)]
    local.client().task_note(task, 'It has "status": "review"')
    local.client().task_update(task, title="Renamed")
    local.client("bob").ask("Ready?")
    assert receiver.told() == [("question", "Q-0001"), ("review", task)]
    local.client().task_update(task, status="backlog")
    hand_in(local, task)
    assert receiver.told().count(("review", task)) == 2


def test_a_hook_announces_an_access_request(local, receiver):
    receiver.enable()
    local.write(".treadle/config.toml", 'access = "ask"\n')
    local.session()
    assert receiver.told() == [("access", "claude")]
    assert [item["id"] for item in local.client().waiting()["items"]] == ["claude"]


def test_a_proposal_for_memory_is_announced(world, receiver):
    ref = world.client().memory_write("Use tabs.", type="decision", summary="Tabs")["ref"]
    receiver.enable()
    new = world.client("ann").memory_write("No.", type="decision", summary="Spaces", revises=ref)
    assert receiver.told() == [("proposal", new["ref"])]


def test_a_proposal_to_pin_an_old_entry_is_announced(local, receiver):
    ann = local.client("ann")
    ref = ann.memory_write("Use tabs.", type="decision", summary="Tabs")["ref"]
    receiver.age_items()
    receiver.enable()
    local.ok("--as", "ann", "memory", "curate", ref, "--pin")
    assert receiver.told() == [("proposal", ref)]


def test_racing_notifiers_announce_an_item_once(world, receiver):
    receiver.enable()
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda n: world.ok("--as", f"a{n}", "ask", f"Is it {n}?"), range(3)))
    home = world.client()._executor.home
    for _ in range(4):
        notifier.start(home, notifier.CHECK, "shop", str(world.root / "no-marker"))
    assert receiver.told() == [("question", f"Q-000{n}") for n in (1, 2, 3)]


def test_old_items_are_not_announced_and_many_new_ones_are_one_call(local, receiver):
    tasks = local.add(231)
    for task in tasks[:200]:
        hand_in(local, task)
    receiver.age_items()
    receiver.enable()
    local.client("ann").ask("Ready?")
    assert receiver.told() == [("question", "Q-0001")]
    (marker,) = local.sql("SELECT id FROM store")
    marker = local.home / "cache" / f"notify-{marker['id']}-shop"
    marker.touch()  # as if a notifier were starting
    for task in tasks[200:-1]:
        hand_in(local, task)
    marker.unlink()
    hand_in(local, tasks[-1])
    assert len(receiver.told()) == 2
    assert receiver.calls[-1]["title"] == "31 more items wait for you."


def test_writes_that_make_nothing_wait_start_no_process(local, receiver, monkeypatch):
    receiver.enable()
    started = []
    monkeypatch.setattr(notifier, "start", lambda *arguments: started.append(arguments))
    (task,) = local.add()
    ann, bob = local.client("ann"), local.client("bob")
    ann.claim(task)
    bob.report("Reading")
    ann.task_note(task, "Half way")
    ann.mail_send("Hello", to="@bob")
    ann.memory_write("Use tabs.", type="note", summary="Tabs")
    assert started == []
    ann.ask("One?")
    ann.ask("Two?")
    assert len(started) == 1  # the first has not looked yet


def test_without_the_setting_nothing_is_loaded(local):
    (local.home / "config.toml").write_text("# notify me later\n[claims]\nminutes = 5\n")
    command = [sys.executable, "-X", "importtime", "-m", "treadle", "--as", "ann", "ask", "Ready?"]
    done = subprocess.run(command, capture_output=True, text=True, cwd=local.repo, check=True)
    assert "treadle.store.journal" in done.stderr
    assert "notif" not in done.stderr


def test_a_repository_cannot_set_it(local, receiver):
    table = f"[notify]\ncommand = {json.dumps(receiver.command)}\nwebhook = '{receiver.url}'\n"
    local.write(".treadle/config.toml", table)
    receiver.enable(dashboard="https://hub.example.com")
    local.ok("--as", "ann", "ask", "Ready?")
    checks = local.cli("--json", "doctor", "--notify").json["checks"]
    assert receiver.told() == []
    assert any("a repository cannot set it" in check["message"] for check in checks)
    assert SECRET_PATH not in json.dumps(checks)


def test_a_hub_uses_its_own_settings_and_never_gets_a_clients(engine, team, receiver):
    laptop = team.machine("ann")
    receiver.enable(laptop.home, command=f"echo >> {laptop.root}/ran", webhook=f"{receiver.url}2")
    laptop.ok("ask", "Before?")
    receiver.age_items()
    receiver.enable()
    laptop.ok("ask", "After?")
    assert receiver.told() == [("question", "Q-0002")]
    assert receiver.calls[0]["url"] == f"{team.hub.url}/p/shop"
    assert not (laptop.root / "ran").exists()
    executor = laptop.client()._executor
    sent = executor.hub_client().describe_machine(executor.folder, executor.checkout())
    assert "notify" not in json.dumps(sent["settings"])
    assert SECRET_PATH not in json.dumps(sent)
    assert "Set [notify] on the hub's machine." in laptop.cli("doctor").out


@pytest.mark.parametrize("engine", ["postgresql"], indirect=True)
def test_two_hubs_with_one_webhook_call_it_once(engine, team, receiver):
    second_home = team.world.root / "second"
    for home in (team.world.home, second_home):
        receiver.enable(home, webhook=receiver.url, dashboard="https://hub.example.com/")
    second = Hub(team.world, env={"TREADLE_HOME": str(second_home)})
    machines = team.machine("ann"), team.machine("bob", hub=second)
    for machine, task in zip(machines, team.world.add(2), strict=True):
        machine.ok("claim", task)
        machine.ok("release", task, "--done")
    receiver.settle()
    assert sorted(post["url"] for post in receiver.posts) == [
        f"https://hub.example.com/p/shop?task=T-000{n}" for n in (1, 2)
    ]


def test_a_review_links_to_its_pull_request(local, receiver):
    local.git("remote", "add", "origin", "https://github.com/acme/shop.git")
    (task,) = local.add()
    local.client().task_update(task, pr=7)
    receiver.enable()
    hand_in(local, task)
    receiver.settle()
    assert receiver.posts[0]["pull_request"] == "https://github.com/acme/shop/pull/7"


def test_the_caller_ends_while_the_command_and_the_webhook_hang(local, receiver):
    go = local.root / "go"
    receiver.answering.clear()
    command = f"until [ -e {go} ]; do sleep 0.05; done; {receiver.command}"
    receiver.enable(command=command, webhook=receiver.url)
    ask = [TREADLE, "--as", "ann", "ask", "Ready?"]
    subprocess.run(ask, cwd=local.repo, capture_output=True, check=True)
    assert (receiver.calls, len(notifiers(local.home))) == ([], 1)
    go.touch()
    receiver.answering.set()
    assert receiver.told() == [("question", "Q-0001")]
