"""Reading and judging CI, through the real gh. The arguments of a case are made oldest first."""

import subprocess

import pytest

from support.github_checks import app, job, status, workflow
from support.world import refused
from treadle.git.forge import ci_output
from treadle.git.forge.forge import Forge

TOKEN = "ghp_" + "x7Kq2mVb9RtL4nWc8ZpY3hJd6FsG1aEu5oXi"


@pytest.fixture
def forge(blank, github):
    """With pull request 1."""
    github.git("branch", "work", "main")
    github.push("work")
    github.open("work")
    return Forge(str(blank.repo))


def run(result, **how):
    return workflow(job("test", result), **how)


ACTIONS = {
    "no checks": ([], "none"),
    "all skipped": ([run("SKIPPED"), run("NEUTRAL", file=2)], "none"),
    "passed": ([workflow(job("a", "SUCCESS"), job("b", "SKIPPED"))], "green"),
    "cancelled": ([run("SUCCESS"), run("CANCELLED", file=2)], "red"),
    "passed for another event": ([run("FAILURE"), run("SUCCESS", event="push")], "red"),
    "skipped for another event": (
        [run("FAILURE"), workflow(job("test", "SKIPPED"), job("b", "SUCCESS"), event="push")],
        "red",
    ),
    "passed in a workflow of the same name": ([run("FAILURE"), run("SUCCESS", file=2)], "red"),
    "passed for another branch": (
        [run("FAILURE", event="push"), run("SUCCESS", event="push", branch="other")],
        "red",
    ),
    "a rerun passed": ([workflow(job("test", "FAILURE"), job("test", "SUCCESS"))], "green"),
    "a rerun failed": ([workflow(job("test", "SUCCESS"), job("test", "FAILURE"))], "red"),
    "a rerun is queued": ([workflow(job("test", "FAILURE"), job("test", "QUEUED"))], "pending"),
    "one of two jobs of one name failed": (
        [workflow(job("test", "FAILURE"), job("test", "SUCCESS"), result="FAILURE")],
        "red",
    ),
    "that, and a later run skipped both": (
        [
            workflow(job("test", "FAILURE"), job("test", "SUCCESS"), result="FAILURE"),
            workflow(job("test", "SKIPPED"), job("label", "SUCCESS")),
        ],
        "red",
    ),
    "a later run skipped a cancelled matrix": (
        [
            workflow(job("${{ matrix.os }}", "CANCELLED")),
            workflow(job("${{ matrix.os }}", "SKIPPED"), job("label", "SUCCESS")),
        ],
        "red",
    ),
    "a later run passed": ([run("FAILURE"), run("SUCCESS")], "green"),
    "a later run skipped the job": (
        [run("FAILURE"), workflow(job("test", "SKIPPED"), job("b", "SUCCESS"))],
        "red",
    ),
    "a later run has no jobs yet": ([run("CANCELLED"), workflow(result="QUEUED")], "pending"),
    "a later run expanded the matrix": (
        [workflow(job("${{ matrix.os }}", "CANCELLED")), workflow(job("linux", "SUCCESS"))],
        "green",
    ),
    "more jobs are to come": ([run("SUCCESS") | {"status": "IN_PROGRESS"}], "pending"),
    "a workflow could not start": (
        [run("SUCCESS"), workflow(result="STARTUP_FAILURE", file=2)],
        "red",
    ),
    "a workflow awaits approval": (
        [status("cla", "SUCCESS"), workflow(result="ACTION_REQUIRED")],
        "action_required",
    ),
    "a scheduled run is no CI": (
        [run("SUCCESS"), workflow(result="QUEUED", event="schedule")],
        "green",
    ),
    "a status failed": ([status("test", "ERROR"), run("SUCCESS")], "red"),
    "a status is expected": ([run("SUCCESS"), status("b", "EXPECTED")], "pending"),
    "a status was renewed": ([status("a", "PENDING"), status("a", "SUCCESS", hour=11)], "green"),
    "statuses tie": ([status("a", "FAILURE"), status("a", "SUCCESS")], "red"),
    "an app passed": ([app(job("a", "SUCCESS"))], "green"),
    "an app is running": ([run("SUCCESS"), app(job("a", "IN_PROGRESS"))], "pending"),
    "an app has no checks": ([run("SUCCESS"), app(result="QUEUED")], "green"),
    "an app skipped": ([app(job("a", "NEUTRAL"))], "none"),
}


@pytest.mark.parametrize("denied", [[], ["checks"]], ids=["classic", "fine-grained"])
def test_all_checks_together_decide(github, forge, denied):
    github.denied, found = denied, {}
    for name, (github.ci, _) in ACTIONS.items():
        found[name] = forge.view_with_ci(1).ci.state
    expected = {name: state for name, (_, state) in ACTIONS.items()}
    if denied:  # the summary counts the cancelled job, which could as well be another app's
        expected["a later run expanded the matrix"] = "unreadable"
    assert found == expected


def test_the_checks_of_other_apps(github, forge):
    for github.ci, state in [
        ([app(job("a", "FAILURE")), app(job("a", "SUCCESS"))], "red"),
        ([app(job("a", "FAILURE"), job("a", "SUCCESS"))], "green"),
        ([app(job("a", "STALE")), run("IN_PROGRESS")], "red"),
        ([app(job("a", "ACTION_REQUIRED")), run("SUCCESS")], "action_required"),
        ([app(job("a", "ACTION_REQUIRED")), run("FAILURE")], "red"),
    ]:
        assert forge.view_with_ci(1).ci.state == state, github.ci


def test_gh_agrees_that_a_pass_for_another_event_hides_no_failure(github, forge):
    github.ci = ACTIONS["passed for another event"][0]
    command = ["gh", "pr", "checks", "1", "--repo", "acme/shop"]
    for suite in github.ci:
        suite["jobs"][0]["isRequired"] = False
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, "test\tfail" in done.stdout) == (1, True), done.stderr


def test_what_cannot_be_read_is_never_green(github, forge):
    for github.denied, github.ci, words in [
        (["checks"], [run("SUCCESS"), app(job("a", "FAILURE"))], "may not read which"),
        (["statuses"], [run("SUCCESS"), status("a", "FAILURE")], "may not read which"),
        (["checks", "actions"], "green", "read access to its Actions"),
        (["checks", "summary"], "green", "Resource not accessible"),
    ]:
        ci = forge.view_with_ci(1).ci
        assert (ci.state, words in ci.causes[0].description) == ("unreadable", True), github.denied


@pytest.mark.parametrize("denied", [[], ["checks"]], ids=["classic", "fine-grained"])
def test_a_failure_beyond_the_first_page(github, forge, denied):
    github.denied = denied
    passed = [job(str(number), "SUCCESS") for number in range(220)]
    github.ci = [workflow(*passed, job("last", "FAILURE"))]
    assert [check.name for check in forge.view_with_ci(1).ci.causes] == ["last"]
    others = [workflow(result="SUCCESS", file=number) for number in range(2, 102)]
    for github.ci in ([*others, workflow(result="FAILURE")], [workflow(result="FAILURE"), *others]):
        assert forge.view_with_ci(1).ci.state == "red"


def test_ci_is_that_of_the_head(github, forge):
    github.ci = "pending"
    github.set_ci(github.tip("work"), [workflow(job("lint", "TIMED_OUT")), status("cd", "ERROR")])
    assert [str(check) for check in forge.view_with_ci(1).ci.causes] == [
        "cd: error https://ci.example.invalid/cd",
        "lint: timed_out https://ci.example.invalid/lint",
    ]
    newer = github.push("work")
    pull = forge.view_with_ci(1)
    assert (pull.head, pull.ci.state) == (newer, "pending")
    github.down = True
    with refused("forge_unavailable"):
        forge.view_with_ci(1)


def outputs(forge):
    causes = forge.view_with_ci(1).ci.causes
    return {check.name: ci_output.read_output(forge.client, check) for check in causes}


@pytest.mark.parametrize("denied", [[], ["checks"]], ids=["classic", "fine-grained"])
def test_the_output_of_a_job_is_its_log_up_to_the_error(github, forge, denied):
    lines = ["installing"] * 100_000 + [f"\x1b[31mFAILED\x1b[0m with {TOKEN}\a"]
    lines += ["##[error]Process completed with exit code 1.", "Post job cleanup."]
    log = "".join(f"2026-01-01T10:00:00.0000000Z {line}\r\n" for line in lines)
    github.denied = denied
    github.ci = [workflow(job("test", "FAILURE", log), job("expired", "FAILURE"))]
    found = outputs(forge)
    *_, before, failure, last = found["test"].split("\n")
    assert (before, last) == ("installing", "##[error]Process completed with exit code 1.")
    assert failure.startswith("FAILED with ")
    assert (TOKEN in failure, "\a" in failure, len(found["test"])) == (False, False, 4000)
    assert "log could not be read: `gh api` failed: Not Found (HTTP 404)" in found["expired"]


def test_the_output_of_other_checks_is_what_they_reported(github, forge):
    notes = [
        {"annotationLevel": level, "path": "a.py", "location": {"start": {"line": 3}}}
        | {"message": level.lower()}
        for level in ("WARNING", "FAILURE")
    ]
    check = job("lint", "FAILURE", title="1 error", summary="See below", annotations=notes)
    github.ci = [app(check), status("coverage", "FAILURE", description="It fell to 80%")]
    assert outputs(forge) == {
        "lint": "1 error\nSee below\na.py:3: failure",
        "coverage": "It fell to 80%",
    }
