"""A run that asks waits with its work, and goes on with the answer."""

import pytest

from support.runs import outcome, wait_until
from support.world import refused

pytestmark = pytest.mark.slow

ASKS = """
if was_told ZEBRA; then echo decided >> a.txt
else echo half > a.txt; treadle ask "Warn or fail?"; {then}; fi
"""


def asking(shop, then="echo NOT FINISHED"):
    return shop.task(ASKS.format(then=then))


@pytest.mark.parametrize("then", ["echo NOT FINISHED", "exit 1"])
def test_a_question_pauses_its_run_and_no_other(engine, shop, then):
    task, _ = asking(shop, then), shop.task("echo b > b.txt")
    first = shop.work("--all-ready", "--jobs", "1")
    assert [outcome(run) for run in first["runs"]] == [("waiting", "question"), ("merged", None)]
    (item,) = shop.operator.waiting()["items"]
    assert (item["id"], item["blocks"], "a.txt" in shop.files()) == ("Q-0001", [task], False)
    assert "+half" in shop.operator.run_diff("R-0001")["diff"]
    with refused("wrong_state"):
        shop.operator.merge("R-0001", force=True, reason="Now")

    assert shop.operator.answer("Q-0001", "ZEBRA: fail")["resumed"] == ["R-0001"]
    assert (shop.show()["state"], shop.show()["has_worker"]) == ("queued", False)
    (run,) = shop.work()["runs"]
    assert (outcome(run), run["round"]) == (("merged", None), 1)
    assert shop.world.git("show", "main:a.txt") == "half\ndecided\n"
    assert ("Warn or fail?" in shop.prompt(), "interrupted" in shop.prompt()) == (True, False)


def test_a_run_that_was_started_alone_goes_on_by_itself(shop):
    assert outcome(shop.start(asking(shop))) == ("waiting", "question")
    shop.json("deny", "Q-0001", "--reason", "ZEBRA: decide yourself")
    wait_until(lambda: shop.show()["state"] == "merged", shop.show)


def test_a_worker_that_is_killed_after_the_question_pays_no_agent_again(engine, shop):
    asking(shop, "hold asked")
    worker = shop.background("work", "--all-ready")
    shop.reached("asked")
    worker.kill()
    worker.wait()
    assert outcome(shop.work()["runs"][0]) == ("waiting", "question")
    shop.operator.answer("Q-0001", "ZEBRA")
    shop.work()
    assert (shop.merges(), len(shop.show()["launches"])) == (["R-0001"], 2)


def test_an_answer_that_comes_before_the_agent_stops_still_reaches_it(shop):
    worker = shop.background("run", "start", asking(shop, "hold asked"))
    shop.reached("asked")
    shop.operator.answer("Q-0001", "ZEBRA")
    shop.release("asked")
    assert worker.wait() == 0
    assert shop.world.git("show", "main:a.txt") == "half\ndecided\n"


def test_a_withdrawn_question_holds_nothing(shop):
    task = asking(shop, 'treadle ask --withdraw Q-0001 "Found it"')
    assert outcome(shop.start(task)) == ("merged", None)
    assert shop.operator.task_show(task)["questions"][0]["state"] == "withdrawn"


def test_a_request_for_approval_pauses_it_too(shop):
    task = shop.task("echo a > a.txt; treadle effect request publish v2 && echo b > b.txt; true")
    assert outcome(shop.work("--all-ready")["runs"][0]) == ("waiting", "question")
    shop.operator.approve("E-0001")
    shop.work()
    assert (shop.status_of(task), "b.txt" in shop.files()) == ("done", True)


@pytest.mark.parametrize(
    "words", ["CANNOT BE DONE:", "Cannot be done:", "I looked.\n**CANNOT BE DONE:**"]
)
def test_saying_that_it_cannot_be_done_is_an_outcome(shop, words):
    shop.task(f"echo stub > a.txt; echo '{words} there is no such API'")
    (run,) = shop.work("--all-ready")["runs"]
    assert (outcome(run), shop.merges()) == (("failed", "cannot_do"), [])
    assert "there is no such API" in shop.operator.waiting()["items"][0]["text"]
    assert "Asking is better than guessing" in shop.prompt()


def test_only_the_asker_is_told_and_may_withdraw(world):
    operator, (task,) = world.client(), world.add()
    asker, other = world.session(), world.session()
    asker.ok("claim", task)
    first, second = (asker.ok("ask", text)["id"] for text in ("Which?", "When?"))
    assert other.cli("--json", "ask", "--withdraw", second).json["error"]["code"] == "not_yours"
    asker.ok("ask", "--withdraw", second)
    assert [item["id"] for item in operator.waiting()["items"]] == [first]
    with refused("already_answered"):
        operator.answer(second, "Now")
    asker.hook("SessionEnd", reason="other")
    operator.answer(first, "ZEBRA")
    assert other.ok("mail", "inbox")["items"] == []
    assert other.ok("claim", task)["questions"][0]["answer"] == "ZEBRA"


def test_a_remark_in_a_report_is_not_that_outcome(shop):
    shop.task("echo a > a.txt; printf 'Done.\\n- Cannot be done: testing on Windows\\n'")
    assert outcome(shop.work("--all-ready")["runs"][0]) == ("merged", None)


def test_the_operators_words_keep_their_paths(shop):
    shop.start(task := asking(shop))
    shop.operator.task_note(task, "Read /etc/shop/shop.conf")
    shop.world.client("bob").task_note(task, "Mine is /home/bob/shop.conf")
    shop.json("answer", "Q-0001", "ZEBRA: /var/lib/shop/data")
    wait_until(lambda: shop.show()["state"] == "merged", shop.show)
    found = [path in shop.prompt() for path in ("/etc/shop/", "/var/lib/shop/data", "/home/bob")]
    assert found == [True, True, False]


def test_an_answer_does_not_lend_a_run_another_environment(shop):
    shop.configure(env=["DATABASE_URL"])
    shop.start(asking(shop), env={"DATABASE_URL": "test"})
    answered = shop.json("answer", "Q-0001", "ZEBRA", env={"DATABASE_URL": "production"})
    assert (answered["needs_worker"], shop.show()["has_worker"]) == (True, False)
