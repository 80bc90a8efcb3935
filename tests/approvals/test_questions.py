import pytest

from support.world import refused


def test_a_question_blocks_its_tasks_until_the_answer_which_arrives_like_mail(world):
    world.add(2)
    session, operator, bob = world.session(), world.client(), world.client("bob")
    command = ["ask", "Which queue?", "--option", "Redis", "--option", "SQS", "--blocks", "1"]
    asked = session.ok(*command)
    assert session.ok(*command) == asked == session.ok("whoami")["asked"][0]
    ready = bob.task_list(ready=True)
    assert ([task["id"] for task in ready["items"]], ready["total"]) == (["T-0002"], 1)
    assert bob.standup()["blocked"]["items"][0]["waits_for"] == ["Q-0001"]
    with refused("blocked"):
        bob.claim("1")
    with refused("blocked"):
        bob.task_update("1", status="running")
    (need,) = operator.waiting()["items"]
    assert (need["id"], need["options"], need["blocks"]) == ("Q-0001", ["Redis", "SQS"], ["T-0001"])
    assert "treadle waiting" in operator.status()["next"]

    assert operator.answer("q1", "2")["chosen"] == 2
    assert "an answer from operator" in session.hook_context("PostToolUse", tool_name="Read")
    (mail,) = session.ok("mail", "inbox")["items"]
    assert (mail["subject"], mail["body"]) == ("Q-0001 answered: Which queue?", "SQS")
    assert bob.claim(next=True)["questions"][0]["answer"] == "SQS"
    assert operator.waiting()["total"] == 0
    with refused("already_answered"):
        operator.answer("Q-0001", "Redis")
    assert operator.audit()["ok"]


def test_a_task_stays_blocked_until_its_last_question_and_dependency_are_settled(world):
    world.add(2)
    ann, operator = world.client("ann"), world.client()
    operator.task_update("2", after=["1"])
    for text in "ab":
        ann.ask(text, blocks=["2"])
    counts = [ann.task_list(ready=True)["total"]]
    for settle in (
        lambda: operator.task_update("1", status="done"),
        lambda: operator.answer("Q-1", "yes"),
        lambda: operator.deny("Q-2"),
    ):
        settle()
        counts.append(ann.task_list(ready=True)["total"])
    assert counts == [1, 0, 0, 1]


@pytest.mark.parametrize(
    ("typed", "answer", "chosen"),
    [
        ("1", "1", 2),
        ("7", "7", None),
        ("many", "Many", 3),
        ("None of these", "None of these", None),
    ],
)
def test_an_option_is_chosen_by_its_words_before_its_number(local, typed, answer, chosen):
    local.client("ann").ask("How many?", options=["2", "1", "Many"])
    answered = local.client().answer("Q-1", typed)
    assert (answered["answer"], answered["chosen"]) == (answer, chosen)


def test_a_number_that_could_be_an_option_or_an_answer_is_never_guessed_at(local):
    ann, operator = local.client("ann"), local.client()
    ann.ask("How many?", options=["3", "5", "10"])
    ann.ask("How long?", options=["30 seconds", "For ever"])
    for question in ("Q-1", "Q-2"):
        with refused("ambiguous_answer"):
            operator.answer(question, "2")
    for wrong in ({}, {"option": 4}, {"option": 0}, {"text": "5", "option": 2}):
        with refused("invalid_argument"):
            operator.answer("Q-1", **wrong)
    assert (operator.waiting()["total"], ann.mail_inbox()["total"]) == (2, 0)

    own = local.ok("answer", "Q-1", "2", "--verbatim")
    assert (own["answer"], own["chosen"]) == ("2", None)
    assert local.ok("answer", "Q-2", "--option", "2")["answer"] == "For ever"
    assert operator.answer(ann.ask("Where?", options=["S3", "EC2"])["id"], "2")["answer"] == "EC2"
    assert operator.answer(ann.ask("Unit?", options=["MB", "Mb"])["id"], "mb")["answer"] == "mb"


def test_a_question_about_a_missing_task_is_not_stored(local):
    with refused("no_such_task"):
        local.client("ann").ask("Why?", blocks=["7"])
    assert local.client().waiting()["total"] == 0
    with refused("no_such_question"):
        local.client().answer("Q-1", "Because")


def test_waiting_lists_all_that_needs_a_person_and_counts_other_projects(world):
    ann, other = world.client("ann"), world.make_repo("other")
    world.client(folder=other).init()
    world.client("cy", other).ask("There?")
    ann.claim(*world.add())
    ann.release("1", done=True)
    ann.mail_send("Look", to="@operator")
    ann.ask("Here?")
    world.cli("--as", "ann", "effect", "request", "spend", "$5")
    world.write(".treadle/config.toml", 'access = "ask"')
    world.session()
    listed = world.ok("waiting")
    kinds = [need["kind"] for need in listed["items"]]
    assert kinds == ["access", "effect", "question", "mail", "review"]
    assert (listed["total"], listed["elsewhere"]) == (5, {"other": 1})
    page = world.client().waiting(limit=2, offset=2)
    assert (page["items"], page["total"]) == (listed["items"][2:4], 5)
    assert "treadle waiting --project other" in world.cli("waiting").out


@pytest.mark.parametrize(
    "command", ["waiting", "answer Q-1 yes", "approve E-1", "deny E-1", "access allow claude"]
)
def test_only_the_operator_decides(local, command):
    session = local.session()
    session.ok("ask", "May I?")
    session.cli("effect", "request", "delete", "prod")
    before = local.snapshot()
    words = ["--json", *command.split()]
    for ran in (session.cli(*words), local.cli("--as", "ann", *words)):
        assert (ran.status, ran.json["error"]["code"]) == (3, "operator_only")
    assert local.snapshot() == before
