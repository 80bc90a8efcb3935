"""A provider that is overloaded or out of reach costs a task no attempt, round or money."""

import json
import os

import pytest

from support.runs import outcome

OVERLOADED = {"is_error": True, "api_error_status": 529, "result": "API Error: 529 Overloaded"}
VERDICT = '{"verdict": "pass", "findings": []}'
LONG_WAIT = {"type": "system", "subtype": "api_retry", "error_status": 500, "retry_delay_ms": 10**6}
GIVE_UP = f"echo '{json.dumps(LONG_WAIT)}'; exit 1"


def result(**fields):
    return f"printf '%s\\n' '{json.dumps({'type': 'result', 'subtype': 'success'} | fields)}'"


@pytest.fixture
def claude(shop, monkeypatch):
    """Call it with a script, which stands in for Claude Code after each role's first launch."""
    monkeypatch.setenv("PATH", str(shop.folder), prepend=os.pathsep)

    def claude(script):
        once = f'"{shop.folder}/launched.$TREADLE_ROLE"'
        first = f"[ -e {once} ] || {{ : > {once}; {result(**OVERLOADED)}; exit 1; }}"
        shop.script("claude", f"#!/bin/sh\ncat > {once}.prompt\n{first}\n{script}").chmod(0o755)

    return claude


@pytest.mark.slow
def test_an_agent_and_a_reviewer_are_retried_within_the_budget(shop, claude):
    verdict, report = (result(result=text, total_cost_usd=0.25) for text in (VERDICT, "Done."))
    claude(f'if [ "$TREADLE_ROLE" = review ]; then {verdict}; else : > a.txt; {report}; fi')
    shop.configure(lane="claude", reviewers=["claude"], attempts=1)
    shop.task("")
    worked = shop.work("--all-ready", "--budget", "1")
    assert (worked["ok"], shop.merges()) == (True, ["R-0001"])
    assert [launch["cost_usd"] for launch in shop.show()["launches"]] == [0, 0.25, 0, 0.25]
    assert (
        "An earlier attempt was interrupted" in (shop.folder / "launched.write.prompt").read_text()
    )


@pytest.mark.slow
def test_an_outage_that_lasts_pauses_the_lane_and_the_run_resumes_later(shop, claude):
    claude(f": > a.txt; {result(**OVERLOADED)}; exit 1")
    shop.configure(lane="claude", attempts=1, deadline="11s")
    shop.task("")
    worked = shop.work("--all-ready")
    assert worked["reason"] == "lane_paused"
    assert [outcome(run) for run in worked["runs"]] == [("failed", "agent_error")]
    claude(result(result="It was done already."))
    shop.operator.lane_resume("claude")
    assert (shop.work("--all-ready")["ok"], shop.merges()) == (True, ["R-0001"])


@pytest.mark.slow
def test_a_seat_of_the_plan_gate_is_retried(shop, claude):
    claude(result(result=VERDICT))
    shop.configure(plan_gate={"seats": ["claude"]})
    track = shop.json("horizon", "add", "Passkeys", "--goal", "No passwords")["id"]
    ran = shop.cli("horizon", "plan-gate", track, "--plan", "README.md")
    assert ran.status == 0, ran.out + ran.err
    assert "claude's provider is unavailable, so it retries in 2s" in ran.out + ran.err


@pytest.mark.slow
def test_a_task_that_always_meets_an_outage_is_not_tried_for_ever(shop, claude):
    claude(GIVE_UP)
    shop.configure(lane="claude", attempts=1)
    shop.task("")
    for _ in range(3):
        assert len(shop.work("--all-ready")["runs"]) == 1
        shop.operator.lane_resume("claude")
    assert shop.work("--all-ready")["runs"] == []
