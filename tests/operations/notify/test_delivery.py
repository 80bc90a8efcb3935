"""The command, the webhook, and what `doctor` says of them."""

import pytest

from support.notifications import SECRET_PATH
from support.team import free_port
from support.world import refused
from treadle.operations.admin.health import health
from treadle.operations.notify import delivery
from treadle.operations.notify.notification import Notification, to_title


def notify_checks(world, *flags):
    ran = world.cli("--json", "doctor", *flags)
    assert SECRET_PATH not in ran.out + ran.err
    return [(c["status"], c["message"]) for c in ran.json["checks"] if c["name"] == "notify"]


@pytest.mark.slow
def test_a_title_reaches_the_command_as_data(local, receiver):
    title = "$(echo > pwned) `echo > pwned`; echo > pwned ' \""
    receiver.enable(command='printf %s "$TREADLE_NOTIFY_TITLE" > title')
    local.client("ann").ask(title)
    receiver.settle()
    assert (local.home / "title").read_text() == title
    assert not (local.home / "pwned").exists()


def test_a_title_is_one_short_line_without_credentials():
    title = to_title(f"Use postgres://app:Xk29fjq83Lz0@db.internal/x \x1b[2J{'a ' * 300}\nmore")
    assert len(title) <= 200
    assert title.startswith("Use ")
    assert not any(part in title for part in ("Xk29fjq83Lz0", "\x1b", "more"))


def test_a_title_cannot_mention_anyone_or_disguise_a_link():
    title = "<!channel> & [docs](https://example.com) @everyone"
    sent = Notification("waiting", "shop", "mail", "m-1", title, "treadle waiting").for_webhook()
    assert sent["title"] == title
    assert "&lt;!channel&gt; &amp; " in sent["text"]
    assert r"\[docs\](" in sent["content"]
    assert sent["allowed_mentions"] == {"parse": []}


@pytest.mark.slow
def test_doctor_shows_the_last_failure_until_a_test_arrives(local, receiver):
    receiver.enable()
    assert notify_checks(local) == [("ok", "Notifications go to the command and the webhook.")]
    receiver.statuses = [404]
    local.ok("--as", "ann", "ask", "Ready?")
    receiver.settle()
    ((status, message),) = notify_checks(local)
    assert status == "warning"
    assert message.endswith("The webhook answered with status 404. It was called for shop Q-0001.")
    assert [status for status, _ in notify_checks(local, "--notify")] == ["ok", "ok"]
    assert (receiver.calls[-1]["event"], receiver.posts[-1]["event"]) == ("test", "test")
    assert notify_checks(local)[0][0] == "ok"


@pytest.mark.slow
def test_failures_are_named_without_the_url(local, receiver, monkeypatch):
    monkeypatch.setattr(delivery, "TIMEOUT_SECONDS", 1)
    monkeypatch.setattr(delivery, "_RETRY_SECONDS", (0,))

    def outcome(**settings):
        receiver.enable(**settings)
        checks = local.client()._executor.run(health, {"notify": True})
        return " ".join(check["message"] for check in checks if check["name"] == "notify")

    assert outcome(command="sleep 600") == "The command did not end within 1 s."
    failing = f"echo cannot post to {receiver.url} >&2; exit 3"
    assert outcome(command=failing) == "The command ended with status 3: cannot post to [URL]."
    assert "Cannot start no-such-program" in outcome(command=["no-such-program"])
    closed = f"http://127.0.0.1:{free_port()}{SECRET_PATH}"
    assert outcome(webhook=closed) == "The webhook could not be reached: Connection refused."
    receiver.statuses = [302, 429, 200]
    assert outcome(webhook=receiver.url) == "The webhook answered with status 302."
    assert outcome(webhook=receiver.url) == "The webhook took a test notification."
    receiver.answering.clear()
    assert outcome(webhook=receiver.url) == "The webhook did not answer within 1 s."


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings", [{"webhook": f"file://{SECRET_PATH}"}, {"command": []}, {"command": 3}]
)
def test_a_wrong_setting_fails_only_doctor(local, receiver, settings):
    receiver.enable(**settings)
    local.ok("--as", "ann", "ask", "Ready?")
    receiver.settle()
    ((status, message),) = notify_checks(local)
    assert status == "problem"
    assert f"`notify.{next(iter(settings))}` must be" in message
    assert SECRET_PATH not in (local.home / "notify-failure").read_text()


def test_only_the_operator_sends_a_test(local, receiver):
    receiver.enable()
    with refused("operator_only"):
        local.client("ann")._executor.run(health, {"notify": True})
    assert receiver.posts + receiver.calls == []
