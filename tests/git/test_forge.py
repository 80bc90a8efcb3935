import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.gh import check_run, commit_status
from support.github import GitHub
from support.world import refused
from treadle.git import gh, pull_request
from treadle.git.forge import Forge, is_github
from treadle.git.layout import normalise_remote
from treadle.git.pull_request import PullRequest

LATER = "2026-01-01T11:00:00Z"


@pytest.fixture
def hub(blank):
    return GitHub(blank)


@pytest.fixture
def forge(blank):
    return Forge(str(blank.repo))


def push(world, branch="work"):
    """A branch with one new commit, here and on origin. Returns that commit."""
    world.git("switch", "--quiet", "--detach", "main")
    world.write("work.txt", f"{branch}\n")
    world.commit()
    head = world.git("rev-parse", "HEAD").strip()
    world.git("update-ref", f"refs/heads/{branch}", head)
    world.git("push", "--quiet", "origin", f"refs/heads/{branch}")
    return head


@pytest.fixture
def head(blank, hub):
    """The head of pull request 1."""
    head = push(blank)
    hub.open("work")
    return head


def replace_gh(hub, script):
    (hub.folder / "bin" / "gh").write_text(f"#!/bin/sh\n{script}\n")


def test_create_is_safe_to_repeat(blank, hub, forge):
    head = push(blank)
    assert forge.find("work", "main") is None
    pull = forge.create("work", "main", "Title", "Body")
    url = "https://github.com/acme/shop/pull/1"
    assert pull == PullRequest(
        1, url, "open", head, "work", "main", False, None, "green", [], None, False
    )
    assert forge.create("work", "main", "Other", "") == pull
    assert len(hub.pulls) == 1
    assert not any("--repo" in call for call in hub.calls)


def test_racing_creators_get_one_pull_request(blank, hub, forge):
    push(blank)
    with ThreadPoolExecutor() as pool:
        pulls = pool.map(lambda _: forge.create("work", "main", "Title", ""), range(3))
    assert [pull.number for pull in pulls] == [1, 1, 1]


@pytest.mark.parametrize("branch", ["--draft", "7"])
def test_text_stays_text(blank, hub, forge, branch):
    head = push(blank, branch)
    body = "--admin\n$(exit 1) `é`\n\nTask: 1"
    assert forge.create(branch, "main", "--web\0\nnow", body).branch == branch
    assert forge.find(branch, "main").number == 1
    assert (hub.pulls[0]["title"], hub.pulls[0]["body"]) == ("--web\\x00 now", body)
    forge.merge(1, head, "--auto", body)
    assert hub.git("log", "-1", "--format=%B") == f"--auto\n\n{body}"


def test_long_text_is_cut_to_what_github_takes(blank, hub, forge):
    push(blank)
    forge.create("work", "main", "é" * 300, "\udcff" + "x" * 200_000)
    assert [len(hub.pulls[0][part]) for part in ("title", "body")] == [256, 65_536]


def test_create_says_why_it_failed(hub, forge):
    with refused("forge_unavailable") as caught:
        forge.create("unpushed", "main", "Title", "")
    assert "Head ref must be a branch" in caught.value.message


def test_find_passes_over_forks_and_closed_ones(hub, forge, head):
    hub.close(1)
    hub.open("work", fork=True)
    assert forge.find("work", "main") is None
    assert forge.view(1).state == "closed"
    assert forge.view(2).is_from_fork


def test_find_sees_a_failure_beyond_the_first_page_of_checks(hub, forge, head):
    hub.ci = [check_run(str(n), "SUCCESS") for n in range(100)] + [check_run("last", "FAILURE")]
    assert forge.find("work", "main").ci == "red"


def test_no_such_pull_request(hub, forge):
    for number in (1, 0, -1, 2**31):
        with refused("no_such_pr"):
            forge.view(number)
    with refused("no_such_pr"):
        forge.merge(1, "a" * 40, "", "")


def test_ci_is_that_of_the_head(hub, forge, head):
    hub.ci = "pending"
    hub.set_ci(head, [check_run("lint", "TIMED_OUT"), commit_status("deploy", "ERROR")])
    assert forge.view(1).failures == [
        "deploy: error https://ci.example.invalid/deploy",
        "lint: timed_out https://ci.example.invalid/lint",
    ]
    newer = hub.push("work")
    pull = forge.view(1)
    assert (pull.head, pull.ci, pull.failures) == (newer, "pending", [])


def test_all_checks_together_decide(hub, forge, head):
    good, bad = check_run("a", "SUCCESS"), check_run("a", "FAILURE")
    cases = [
        ([], "none"),
        (None, "none"),
        ([check_run("a", "SKIPPED"), check_run("b", "NEUTRAL")], "none"),
        ([good, check_run("b", "SKIPPED"), commit_status("c", "SUCCESS")], "green"),
        ([good, commit_status("b", "EXPECTED")], "pending"),
        ([bad, check_run("b", "IN_PROGRESS")], "red"),
        ([good, check_run("b", "CANCELLED")], "red"),
        ([good, check_run("b", "NOVEL")], "red"),
        ([good, commit_status("b", "NOVEL")], "pending"),
        ([good, {"__typename": "Novel"}], "pending"),
        ([check_run("a", "SUCCESS", LATER), bad], "green"),
        ([good, check_run("a", "FAILURE", LATER)], "red"),
        ([check_run("a", "QUEUED"), good], "pending"),
        ([bad, good], "red"),
        ([bad, check_run("a", "SUCCESS", LATER, workflow="Other")], "red"),
        ([bad, commit_status("a", "SUCCESS", LATER)], "red"),
        ([commit_status("a", "SUCCESS", LATER), commit_status("a", "PENDING")], "green"),
    ]
    asked = ["gh", "pr", "view", "1", "--json", pull_request.FIELDS]
    answer = json.loads(subprocess.run(asked, capture_output=True).stdout)
    replace_gh(hub, "cat answer.json")
    for checks, ci in cases:
        hub.world.write("answer.json", json.dumps(answer | {"statusCheckRollup": checks}))
        assert forge.view(1).ci == ci, checks


def test_obstacles_are_what_a_person_must_clear(hub, forge, head):
    hub.requires_approval = True
    assert forge.view(1).obstacle == "needs an approving review"
    hub.request_changes(1)
    assert forge.view(1).obstacle == "has changes requested"
    hub.approve(1)
    hub.requires_ci, hub.ci = True, "pending"
    assert forge.view(1).obstacle is None
    hub.blocked, hub.ci = True, "green"
    assert "protection" in forge.view(1).obstacle
    hub.close(1)
    assert forge.view(hub.open("work", draft=True)).obstacle == "is a draft"
    commit = hub.merge_on_site(2, squash=True)
    pull = forge.view(2)
    assert (pull.state, pull.merge_commit, pull.obstacle) == ("merged", commit, None)


@pytest.mark.parametrize("methods", [["merge", "squash"], ["squash", "rebase"], ["rebase"]])
def test_merge_takes_the_first_method_that_is_allowed(blank, hub, forge, head, methods):
    hub.methods = methods
    hub.protect()
    base, before = hub.push(), blank.git("for-each-ref")
    pull = forge.merge(1, head, "Subject", "Task: 1")
    assert (pull.state, pull.head, pull.merge_commit) == ("merged", head, hub.tip())
    parents, subject = hub.git("log", "-1", "--format=%P%n%s").split("\n")
    assert parents.split() == ([base, head] if methods[0] == "merge" else [base])
    assert subject == ("change" if methods == ["rebase"] else "Subject")
    assert {"work.txt", "theirs.txt"} <= set(hub.git("ls-tree", "--name-only", "main").split())
    assert blank.git("for-each-ref") == before


def test_merge_is_safe_to_repeat_and_outlives_a_lost_answer(blank, hub, forge):
    head = push(blank)
    hub.loses_answers = hub.only_squash = True
    pull = forge.merge(forge.create("work", "main", "Title", "").number, head, "Subject", "")
    assert pull.state == "merged"
    hub.loses_answers = False
    assert forge.merge(1, head, "Subject", "") == pull
    assert hub.tip() == pull.merge_commit


def test_a_queued_merge_is_no_merge(hub, forge, head):
    hub.only_queues = True
    assert forge.merge(1, head, "Subject", "").state == "open"
    assert hub.pulls[0]["queued"]


@pytest.mark.parametrize(
    ("setting", "value", "reason"),
    [
        ("push_before_merge", True, "Head branch was modified"),
        ("requires_approval", True, "policy prohibits"),
        ("methods", [], "not allowed"),
    ],
)
def test_github_declines(hub, forge, head, setting, value, reason):
    setattr(hub, setting, value)
    base = hub.tip()
    with refused("merge_refused") as caught:
        forge.merge(1, head, "Subject", "")
    assert reason in caught.value.message
    assert "--admin" not in str(caught.value)
    assert hub.tip() == base


def test_a_base_that_moved(hub, forge, head):
    hub.push()
    assert not forge.view(1).is_behind
    hub.requires_up_to_date = True
    assert forge.view(1).is_behind
    hub.push(path="work.txt")
    with refused("merge_refused") as caught:
        forge.merge(1, head, "Subject", "")
    assert "cleanly" in caught.value.details["reason"]


def test_merge_needs_a_whole_commit_id(forge):
    for head in ("", "abc123", "main"):
        with refused("bad_commit"):
            forge.merge(1, head, "Subject", "")


def test_an_outage_is_no_refusal_and_no_empty_answer(hub, forge, head):
    hub.down = True
    for call in (lambda: forge.find("work", "main"), lambda: forge.merge(1, head, "Subject", "")):
        with refused("forge_unavailable") as caught:
            call()
        assert "error connecting" in caught.value.message
    hub.logged_out = True
    with refused("forge_unavailable") as caught:
        forge.view(1)
    assert "gh auth login" in caught.value.hint


def test_a_broken_gh(hub, forge, monkeypatch):
    def fails(words):
        with refused("forge_unavailable") as caught:
            forge.view(1)
        assert words in str(caught.value)

    for garbage in ("", "<html>", "{}", "[]", r"\377"):
        replace_gh(hub, f"printf '{garbage}'")
        fails("not what its manual promises")
    replace_gh(hub, "echo 'Unknown JSON field: \"headRefOid\"' >&2; exit 1")
    fails("Upgrade gh")
    replace_gh(hub, r"printf '\033[2J https://me:Zq8x7Lw2pV@example.invalid/' >&2; exit 1")
    with refused("forge_unavailable") as caught:
        forge.view(1)
    assert not any(part in str(caught.value) for part in ("\033", "Zq8x7Lw2pV"))
    replace_gh(hub, "exec sleep 30")
    monkeypatch.setattr(gh, "TIMEOUT", 0.05)
    fails("no answer")
    os.remove(hub.folder / "bin" / "gh")
    fails("Install")


def test_gh_is_kept_plain(blank, hub, forge, monkeypatch):
    unwanted = {"GH_REPO", "GH_FORCE_TTY", "CLICOLOR_FORCE", "GH_DEBUG", "GIT_DIR"}
    for name in (*unwanted, "GH_TOKEN"):
        monkeypatch.setenv(name, "1")
    replace_gh(hub, "env > seen; cat; echo []")
    assert forge.find("work", "main") is None
    seen = {line.partition("=")[0] for line in (blank.repo / "seen").read_text().splitlines()}
    assert seen >= {"GH_PROMPT_DISABLED", "NO_COLOR", "GH_TOKEN"}
    assert not seen & unwanted


def test_it_is_about_origin_whatever_other_remotes_exist(blank, forge):
    hub = GitHub(blank, "git@github.com-work:Acme/shop.git")
    blank.git("remote", "add", "upstream", "https://github.example.invalid/other/shop")
    assert forge.find("work", "main") is None
    assert hub.calls[-1][-2:] == ["--repo", "github.com/acme/shop"]
    for change in (["set-url", "origin", str(hub.origin)], ["remove", "origin"]):
        blank.git("remote", *change)
        with refused("forge_unavailable"):
            Forge(str(blank.repo)).find("work", "main")
    assert len(hub.calls) == 1


def test_is_github(monkeypatch):
    for host in ("github.com", "ssh.github.com", "github.com-me", "github.acme.org", "a.ghe.com"):
        assert is_github(normalise_remote(f"git@{host}:acme/shop.git"))
    others = ["/github.com/shop", "gitlab.com/a/b", "notgithub.com/a/b", "github.com/a", "", None]
    assert not any(map(is_github, [*others, "git.acme.org/a/b"]))
    monkeypatch.setenv("GH_HOST", "git.acme.org")
    assert is_github("git.acme.org/a/b")


def test_the_stand_in_is_strict(blank, hub, head):
    for arguments in ("view 1 --json merged", "merge 1", "merge 1 --merge --force", "list --json"):
        done = subprocess.run(["gh", "pr", *arguments.split()], capture_output=True)
        assert (done.returncode, done.stdout) == (1, b"")
        assert b"Traceback" not in done.stderr
    hub.protect()
    pushed = subprocess.run(
        ["git", "push", "origin", "work:main"], cwd=blank.repo, capture_output=True
    )
    assert b"GH006" in pushed.stderr
    assert hub.tip() != head
