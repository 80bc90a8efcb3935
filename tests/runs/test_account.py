"""A claim, a run's prompt and a reviewer's all get one account of the task."""

import json

import pytest

from support.runs import outcome

FACTS = (
    *("the parent's goal", "refunds are partial too", "use the v2 API", "Euros only"),
    *("table is refunds", "my first report", "banker's rounding", "log to /var/log/shop/x.log"),
)


@pytest.mark.slow
def test_claims_prompts_and_reviewers_know_the_same(engine, shop):
    operator, bob = shop.operator, shop.world.client("bob")
    shop.configure(reviewers=["judge"])
    verdict = {"verdict": "pass", "criteria": [{"number": 1, "ruling": "met"}]}
    shop.script("review", f"echo '{json.dumps(verdict)}'")
    parent = operator.task_add("Payments", body="the parent's goal")["id"]
    before = operator.task_add("Schema")["id"]
    operator.task_note(before, "table is refunds", handoff="schema")
    operator.task_update(before, status="done")
    task = shop.task(
        "echo BROKEN > a.txt; echo my first report",
        "Fix invoice rounding",
        parent=parent,
        after=[before],
        criteria=["refunds are partial too"],
    )
    operator.task_note(task, "use the v2 API")
    for number in range(15):
        bob.task_note(task, f"chatter {number}")
    operator.answer(bob.ask("Which currency?", blocks=[task])["id"], "Euros only")
    summary = "Invoice rounding uses banker's rounding"
    operator.memory_write("Half to even.", type="decision", summary=summary)
    operator.memory_write(FACTS[-1], type="decision", summary="Rule", pin=True)
    assert outcome(shop.start(task)) == ("failed", "checks_failed")

    claimed = json.dumps(bob.claim(task))
    printed = " ".join(shop.world.cli("--as", "bob", "claim", task).out.split())
    bob.release(task, let_go=True)
    shop.script(task, "echo fine > a.txt")
    assert outcome(shop.start(task)) == ("merged", None)
    for text in (claimed, printed, shop.prompt("R-0002"), shop.prompt("R-0002", role="review")):
        assert [fact for fact in (*FACTS, "BROKEN") if fact not in text] == []
        assert "chatter 0" not in text


def test_taking_the_next_task_brings_its_memory(world):
    summary = "Invoice rounding uses banker's rounding"
    world.client().memory_write("Half to even.", type="decision", summary=summary)
    world.client().task_add("Fix invoice rounding", body="Do totals use banker's rounding?")
    (entry,) = world.mcp().call("claim", next=True)["memory"]
    assert (entry["summary"], entry["text"].strip()) == (summary, "Half to even.")


def test_the_operators_note_reaches_whoever_holds_the_task(local):
    session, (task,) = local.session(), local.add()
    session.ok("claim", task)
    local.client("bob").task_note(task, "A colleague's remark")
    assert session.prompt() == ""
    local.client().task_note(task, "ZEBRA")
    assert "ZEBRA" in session.prompt()


def test_long_notes_share_the_room_of_a_claim_and_the_operators_come_first(local):
    operator, bob, (task,) = local.client(), local.client("bob"), local.add()
    operator.task_note(task, "word " * 700 + "ZEBRA")
    for _ in range(8):
        bob.task_note(task, "word " * 3_900)
    texts = [note["text"] for note in bob.claim(task)["notes"]]
    assert (texts[0][-5:], texts[-1][-24:]) == ("ZEBRA", "[The task has the rest.]")
    assert sum(map(len, texts)) < 10_000
