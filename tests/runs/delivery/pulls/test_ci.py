"""What a run does about the CI of its pull request."""

import pytest

from support.github_checks import app, job, status, workflow
from support.pulls import CHANGE, configure, requested_merges, wait_for_log
from support.runs import outcome
from support.world import refused


def test_a_failure_stops_the_merge_until_that_very_check_is_rerun(shop, github):
    configure(shop, github)
    failed, other = job("test", "FAILURE"), workflow(job("test", "SUCCESS"), event="push")
    github.ci = [workflow(failed), other]
    run = shop.start(shop.task(CHANGE))
    assert (outcome(run), requested_merges(github)) == (("failed", "checks_failed"), [])
    github.ci = [workflow(failed, job("test", "SUCCESS")), other]
    assert outcome(shop.json("run", "recheck", "R-0001")) == ("merged", None)


@pytest.mark.parametrize("at_first", [[], [status("cla", "SUCCESS")]], ids=["none", "a quick one"])
def test_even_an_override_waits_for_slower_checks_to_appear(shop, github, at_first):
    configure(shop, github, ci_grace="1m", merge="manual")
    github.ci = at_first
    shop.start(shop.task(CHANGE))
    worker = shop.background("merge", "R-0001", "--force", "--reason", "I have read it")
    wait_for_log(shop, "R-0001", "waiting for the CI of #1")
    github.ci = "red"
    worker.wait(120)
    assert (outcome(shop.show()), requested_merges(github)) == (("failed", "checks_failed"), [])


def test_checks_that_need_a_person_or_a_better_token_spend_no_round(shop, github):
    configure(shop, github, rounds=2)
    github.ci = [workflow(job("test", "SUCCESS")), app(job("screenshots", "ACTION_REQUIRED"))]
    run = shop.start(shop.task(CHANGE))
    assert (outcome(run), run["round"]) == (("passed", "approval"), 1)
    assert "screenshots: action_required https://" in run["detail"]

    github.ci, github.denied = "green", ["checks", "actions"]
    run = shop.json("merge", "R-0001", "--force", "--reason", "Surely it has passed")
    assert (outcome(run), requested_merges(github)) == (("passed", "ci_unreadable"), [])
    assert "read access to its Actions" in run["detail"]

    github.denied = ["checks"]
    shop.work()
    assert (outcome(shop.show()), shop.show()["round"]) == (("merged", None), 1)


def test_protection_holds_for_an_administrator_while_github_is_still_computing(shop, github):
    configure(shop, github)
    github.blocked = github.is_computing = True
    shop.fire(shop.task(CHANGE))
    worker = shop.background("work", "--until-idle")
    wait_for_log(shop, "R-0001", "waiting for the CI of #1")
    github.is_computing = False
    worker.wait(120)
    assert (outcome(shop.show()), requested_merges(github)) == (("passed", "approval"), [])


def test_a_grace_period_that_is_no_duration_is_refused(shop):
    shop.configure(ci_grace="soon")
    with refused("invalid_config"):
        shop.operator.run_stage(shop.task(CHANGE))
