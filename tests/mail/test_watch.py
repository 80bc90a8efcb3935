import json
import signal
from subprocess import DEVNULL, PIPE

import psutil
import pytest

from support.world import TREADLE
from treadle.operations.mail import inbox_watch

WATCH = (TREADLE, "mail", "watch", "--as", "bob", "--interval", "0.05", "--json")


def start(world, *command, stdin=PIPE):
    """A watcher that is known to be running, as it has reported the mail that waited."""
    world.client("ann").mail_send("first", to="@bob")
    launch = world.spawn if command else world.fork
    watcher = launch(*command or WATCH, cwd=world.repo, stdin=stdin, stdout=PIPE)
    assert heard(watcher)["unread"] == 1
    return watcher


def heard(watcher):
    return json.loads(watcher.stdout.readline())


def test_a_line_for_each_rise_and_none_for_a_fall_until_the_input_ends(world):
    watcher, bob = start(world), world.client("bob")
    bob.mail_ack([bob.mail_inbox()["items"][0]["id"]])
    sent = world.client("cy").mail_send("second", to="project:shop")
    rise = heard(watcher)
    assert (rise["unread"], rise["id"], rise["from"]) == (1, sent["id"], "cy")
    watcher.stdin.close()
    assert (watcher.wait(30), watcher.stdout.read()) == (0, b"")


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_it_outlasts_an_input_that_is_no_pipe_and_ends_on_a_signal(local, ending):
    watcher = start(local, stdin=DEVNULL)
    local.client("ann").mail_send("second", to="@bob")
    assert heard(watcher)["unread"] == 2
    watcher.send_signal(ending)
    assert watcher.wait(30) == 0


def test_it_ends_with_its_parent(local):
    parent = start(local, "sh", "-c", '"$@"; :', "sh", *WATCH, stdin=DEVNULL)
    (watcher,) = psutil.Process(parent.pid).children()
    local.cleanup.callback(lambda: watcher.is_running() and watcher.kill())
    parent.kill()
    assert parent.stdout.read() == b""  # returns once the watcher has let go of the pipe


def test_while_the_store_cannot_be_read_it_says_so_backs_off_and_then_recovers(local):
    with local.client("ann") as ann:
        ann.mail_send("first", to="@bob")
    store = local.home / "treadle.db"
    whole = store.read_bytes()
    store.write_bytes(b"garbage" * 1000)
    watcher = local.spawn(*WATCH, cwd=local.repo, stdin=PIPE, stdout=PIPE)
    failures = [heard(watcher) for _ in range(3)]
    assert {failure["error"]["code"] for failure in failures} == {"store_corrupt"}
    pauses = [failure["retry_seconds"] for failure in failures]
    assert pauses[0] < pauses[1] < pauses[2]
    local.write("whole", whole, local.home).replace(store)
    while "error" in (line := heard(watcher)):
        pass
    assert line["unread"] == 1


def test_the_pause_grows_to_15_minutes_with_jitter():
    pauses = [inbox_watch.retry_delay(10**6, 1) for _ in range(200)]
    assert 720 <= min(pauses) < max(pauses) <= 900


def test_outside_a_project_it_fails_at_once(blank):
    assert blank.cli("mail", "watch", "--json").json["error"]["code"] == "no_project"
