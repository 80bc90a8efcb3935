"""A reviewer rules on each of a task's acceptance criteria."""

import json

import pytest

from support.runs import outcome
from treadle.runs.gates.reviews import parse_verdict

CRITERIA = ["Refunds work", "It is logged"]
MET, UNMET = ({"number": 2, "ruling": word, "why": "I looked"} for word in ("met", "unmet"))
FIRST = {"number": 1, "ruling": "met"}


def answer(verdict, criteria):
    return json.dumps({"verdict": verdict, "findings": [], "criteria": criteria})


@pytest.mark.parametrize(
    ("verdict", "rulings", "expected"),
    [
        ("pass", [FIRST, MET], "pass"),
        ("pass", [FIRST | {"number": "1"}, MET, MET | {"number": 3}], "pass"),
        ("pass", [FIRST, UNMET], "revise"),
        ("pass", [UNMET], "revise"),
        ("pass", [FIRST, UNMET, MET], "revise"),
        ("pass", [FIRST], "unavailable"),
        ("pass", [FIRST, FIRST], "unavailable"),
        ("pass", [FIRST, MET | {"ruling": "met|unmet"}], "unavailable"),
        ("pass", [FIRST, "met", None, {"number": "\ud800"}], "unavailable"),
        ("pass", "all met", "unavailable"),
        ("pass", None, "unavailable"),
        ("revise", None, "revise"),
        ("block", [FIRST, UNMET], "block"),
        ("block", [FIRST, MET], "block"),
    ],
)
def test_a_pass_needs_each_criterion_ruled_met(verdict, rulings, expected):
    assert parse_verdict(answer(verdict, rulings), "k", "", CRITERIA).outcome == expected


def test_rulings_on_a_task_without_criteria_are_ignored():
    verdict = parse_verdict(answer("pass", [UNMET]), "k", "")
    assert (verdict.outcome, verdict.findings) == ("pass", [])


@pytest.mark.slow
def test_an_unmet_criterion_goes_back_to_the_agent_and_the_rulings_are_shown(shop):
    shop.configure(reviewers=["judge"], rounds=2)
    first, second = (answer("pass", [FIRST, ruling]) for ruling in (UNMET, MET))
    shop.script("review", f"[ $TREADLE_ROUND = 1 ] && echo '{first}' || echo '{second}'")
    task = shop.task("echo $TREADLE_ROUND > a.txt", criteria=CRITERIA)
    assert outcome(shop.start(task)) == ("merged", None)
    asked = shop.prompt(role="review")
    assert "2. It is logged" in asked
    assert '"ruling": "met|unmet"' in asked
    assert "Criterion 2 is unmet: It is logged\nI looked" in shop.prompt(round=2)
    assert shop.show()["gates"][-1]["findings"] == [
        "Criterion 1 is met: Refunds work",
        "Criterion 2 is met: It is logged\nI looked",
    ]
    assert "Criterion 2 is met" in shop.cli("run", "show", "1").out


@pytest.mark.slow
def test_a_plain_script_may_give_no_ruling_but_not_only_some(shop):
    shop.configure(reviewers=["judge"])
    run = shop.start(shop.task("echo > a.txt", criteria=CRITERIA))
    assert outcome(run) == ("merged", None)
    assert shop.show()["gates"][-1]["findings"] == ["It gave no ruling on the acceptance criteria."]

    shop.script("review", """echo '{"verdict": "pass", "criteria": []}'""")
    run = shop.start(shop.task("echo > b.txt", criteria=CRITERIA))
    assert outcome(run) == ("failed", "review_unavailable")
    assert "no ruling on acceptance criterion 1, 2" in run["detail"]
    assert outcome(shop.start(shop.task("echo > c.txt"))) == ("merged", None)
    assert "criteri" not in shop.prompt("R-0003", role="review")
