"""Notifications about runs, and about the end of `work`."""

import json
import signal

import pytest

from support.notifications import SECRET_PATH, notifiers
from support.runs import wait_until
from treadle.operations.notify import announcing, settings
from treadle.processes import notifier

pytestmark = pytest.mark.slow


def test_a_detached_run_is_announced_only_when_it_has_passed(engine, shop, receiver):
    shop.configure(merge="manual")
    receiver.enable()
    shop.start(shop.task('env > "$SHOP/env"; echo a > a.txt'), "--detach")
    wait_until(lambda: receiver.posts)
    assert receiver.told() == [("merge", "R-0001")]
    assert SECRET_PATH not in (shop.folder / "env").read_text()
    shop.json("merge", "R-0001")
    assert receiver.told() == [("merge", "R-0001")]


def test_a_runs_question_is_announced_from_outside_its_checkout(is_sandboxed, shop, receiver):
    shop.configure()
    where = shop.world.root / "where"
    command = f'echo "$PWD $TREADLE_RUN_TOKEN" > {where}; {receiver.command}'
    receiver.enable(command=command, webhook=receiver.url)
    script = """printf '[notify]\\ncommand = "exit 9"\\n' >> .treadle/config.toml
    treadle ask "Which one?"; treadle doctor --notify > "$SHOP/doctor" 2>&1; hold asked"""
    shop.background("run", "start", shop.task(script))
    shop.reached("asked")
    assert receiver.told() == [("question", "Q-0001")]
    assert where.read_text().split() == [str(shop.world.home)]
    assert "test notification" not in (shop.folder / "doctor").read_text()


def test_work_announces_only_the_last_failure_and_its_stop(engine, shop, receiver):
    shop.configure(attempts=2, jobs=1)
    receiver.enable()
    failing = shop.task("hold first; exit 1", priority=4)
    worker = shop.background("work", "--all-ready", "--until-idle")
    shop.reached("first")
    shop.task("hold other; echo b > b.txt", priority=0)
    shop.release("first")
    shop.reached("other")
    assert [item["id"] for item in shop.operator.waiting()["items"]] == ["R-0001"]
    assert receiver.told() == []
    shop.release("other")
    worker.wait()
    assert shop.show(failing)["id"] == "R-0003"
    assert receiver.told() == [("failure", "R-0003"), ("idle", "")]
    assert notifiers(shop.world.home) == []


@pytest.mark.parametrize(
    ("number", "reason"), [(signal.SIGTERM, "interrupted"), (signal.SIGKILL, "killed")]
)
def test_work_that_is_ended_says_why(shop, receiver, number, reason):
    shop.configure()
    receiver.enable()
    worker = shop.background("work")
    wait_until(lambda: shop.world.sql("SELECT * FROM shifts"))
    worker.send_signal(number)
    worker.wait()
    wait_until(lambda: not notifiers(shop.world.home))
    assert receiver.told() == [(reason, "")]
    assert receiver.calls[0]["event"] == "work_stopped"


def test_a_stop_holds_no_output_of_a_check_and_a_dry_run_is_no_stop(shop, receiver):
    shop.configure({"test": "echo private$((1+1)); exit 1"})
    receiver.enable()
    shop.work("--all-ready", "--dry-run")
    shop.work("--all-ready")
    assert receiver.told() == [("base_failed", "")]
    assert "private2" not in json.dumps(receiver.posts)


def test_a_run_that_no_worker_takes_is_announced_after_a_while(shop, receiver, monkeypatch):
    shop.configure()
    receiver.enable()
    monkeypatch.setattr(notifier, "start", lambda *arguments: None)
    monkeypatch.setattr(announcing, "WORKER_START_SECONDS", 1)
    shop.fire(shop.task("true"))
    home = shop.operator._executor.home
    announcing.announce_new_items(home, settings.load(home), "shop")
    assert receiver.told() == [("run", "R-0001")]
