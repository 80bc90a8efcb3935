"""Where the privacy filters are applied. `tests/privacy` tests what they find."""

import json
from contextlib import suppress

import pytest

from support.world import refused
from treadle.errors import RefusedAfterWrite
from treadle.privacy import credentials

KEY = "ghp_" + "aB3dE6gH9" * 4

WRITES = {
    "mail": lambda c, text: c.mail_send(text, to="@bob"),
    "subject": lambda c, text: c.mail_send("x", to="@bob", subject=text),
    "reply": lambda c, text: c.mail_reply(c.mail_inbox()["items"][0]["id"], text),
    "notice": lambda c, text: c.notice_post(text),
    "note": lambda c, text: c.task_note("1", text),
    "handoff": lambda c, text: c.task_note("1", text, handoff="api"),
    "claim": lambda c, text: c.claim("1", note=text),
    "reason": lambda c, text: c.claim("1", force=True, reason=text),
    "report": lambda c, text: c.report("working", note=text),
    "question": lambda c, text: c.ask(text),
    "option": lambda c, text: c.ask("Which?", options=["a", text]),
    "effect": lambda c, text: c.ask(text, effect="spend", target="$5"),
}


@pytest.mark.parametrize("write", WRITES.values(), ids=WRITES)
def test_a_credential_is_refused_and_a_path_in_the_repository_made_relative(local, write):
    ann, worktree = local.client("ann"), local.worktree("other")
    local.add()
    local.client().mail_send("hello", to="@ann")
    before = local.snapshot()
    with refused("credential_found") as caught:
        write(ann, f"use {KEY}")
    assert "GitHub" in caught.value.message
    assert KEY[4:] not in json.dumps(caught.value.as_json())
    assert local.snapshot() == before
    with suppress(RefusedAfterWrite):  # an effect waits for approval
        write(ann, f"{local.repo}/src/cart.py:3, {worktree}/a and /etc/hosts")
    texts = [text for event in ann.log()["items"] for text in event["texts"].values()]
    assert "src/cart.py:3, <other>/a and /etc/hosts" in texts


def test_a_path_is_made_relative_as_a_link_spells_it(local):
    link = local.root / "link"
    link.symlink_to(local.repo)
    sent = local.client("ann", link / "src").mail_send(f"see {link}/src/cart.py", to="@bob")
    assert sent["body"] == "see src/cart.py"


def test_the_filter_runs_again_on_the_way_out(local, monkeypatch):
    session, ann = local.session(), local.client("ann")
    local.add()
    with monkeypatch.context() as before_the_rule:
        before_the_rule.setattr(credentials, "require_none", lambda name, text: None)
        text = f"use {KEY} from /home/ann/keys.txt"
        ann.notice_post(text)
        ann.mail_send(text, to="@claude-1", subject=text)
        ann.task_note("1", text)
        ann.report(text)
        ann.ask(text, options=[text], blocks=["1"])
    assert "«use [secret withheld] from [path withheld]»" in session.prompt()
    for command in ("mail inbox", "notice list", "whoami", "who", "task show 1", "log"):
        printed = session.cli(*command.split(), "--json").out
        assert ("[secret withheld]" in printed, KEY in printed) == (True, False), command
    assert KEY not in local.cli("waiting").out
