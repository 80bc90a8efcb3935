"""Finding, opening and merging pull requests, through the real gh."""

import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from support.world import refused
from treadle.git.forge import gh, merge_queue
from treadle.git.forge.forge import Forge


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
def head(blank, github):
    """The head of pull request 1."""
    head = push(blank)
    github.open("work")
    return head


def replace_gh(github, script):
    (github.folder / "bin" / "gh").write_text(f"#!/bin/sh\n{script}\n")


def test_create_is_safe_to_repeat(blank, github, forge):
    head = push(blank)
    assert forge.find("work", "main") is None
    pull = forge.create("work", "main", "Title", "Body")
    url = "https://github.com/acme/shop/pull/1"
    assert (pull.number, pull.url, pull.state, pull.head) == (1, url, "open", head)
    assert (pull.branch, pull.base, pull.obstacle) == ("work", "main", None)
    assert forge.create("work", "main", "Other", "") == pull
    assert len(github.pulls) == 1


def test_racing_creators_get_one_pull_request(blank, github, forge):
    push(blank)
    with ThreadPoolExecutor() as pool:
        pulls = pool.map(lambda _: forge.create("work", "main", "Title", ""), range(3))
    assert [pull.number for pull in pulls] == [1, 1, 1]


@pytest.mark.parametrize("branch", ["--draft", "7"])
def test_text_stays_text(blank, github, forge, branch):
    push(blank, branch)
    body = "--admin\n$(exit 1) `é`\n\nTask: 1"
    assert forge.create(branch, "main", "--web\0\nnow", body).branch == branch
    assert forge.find(branch, "main").number == 1
    assert (github.pulls[0]["title"], github.pulls[0]["body"]) == ("--web\\x00 now", body)
    forge.merge(forge.view(1), "--auto", body)
    assert github.git("log", "-1", "--format=%B") == f"--auto\n\n{body}"


def test_long_text_is_truncated_to_githubs_limits(blank, github, forge):
    push(blank)
    forge.create("work", "main", "é" * 300, "\udcff" + "x" * 200_000)
    assert [len(github.pulls[0][part]) for part in ("title", "body")] == [256, 65_536]


def test_create_says_why_it_failed(github, forge):
    with refused("forge_unavailable") as caught:
        forge.create("unpushed", "main", "Title", "")
    assert "Head ref must be a branch" in caught.value.message
    assert "network" not in caught.value.hint


def test_find_skips_forks_and_closed_pull_requests(github, forge, head):
    github.close(1)
    github.open("work", fork=True)
    assert forge.find("work", "main") is None
    assert forge.view(1).state == "closed"
    assert forge.view(2).is_from_fork


def test_a_missing_pull_request_is_not_found(github, forge):
    for number in (1, 0, -1, 2**31):
        with refused("no_such_pr"):
            forge.view(number)
        with refused("no_such_pr"):
            forge.view_with_ci(number)


def test_obstacles_are_what_a_person_must_clear(github, forge, head):
    github.requires_approval = True
    assert forge.view(1).obstacle == "needs an approving review"
    github.request_changes(1)
    assert forge.view(1).obstacle == "has changes requested"
    github.approve(1)
    assert forge.view(1).obstacle is None
    github.close(1)
    assert forge.view(github.open("work", draft=True)).obstacle == "is a draft"
    commit = github.merge_by_hand(2, squash=True)
    pull = forge.view(2)
    assert (pull.state, pull.merge_commit, pull.obstacle) == ("merged", commit, None)


@pytest.mark.parametrize("methods", [["merge", "squash"], ["squash", "rebase"], ["rebase"]])
def test_merge_takes_the_first_method_that_is_allowed(blank, github, forge, head, methods):
    github.methods = methods
    github.protect()
    base, before = github.push(), blank.git("for-each-ref")
    pull = forge.merge(forge.view(1), "Subject", "Task: 1")
    assert (pull.state, pull.head, pull.merge_commit) == ("merged", head, github.tip())
    parents, subject = github.git("log", "-1", "--format=%P%n%s").split("\n")
    assert parents.split() == ([base, head] if methods[0] == "merge" else [base])
    assert subject == ("change" if methods == ["rebase"] else "Subject")
    assert {"work.txt", "theirs.txt"} <= set(github.git("ls-tree", "--name-only", "main").split())
    assert blank.git("for-each-ref") == before


def test_merge_is_safe_to_repeat_and_survives_a_lost_response(blank, github, forge):
    push(blank)
    github.loses_answers, github.methods = True, ["squash"]
    before = forge.create("work", "main", "Title", "")
    pull = forge.merge(before, "Subject", "")
    assert pull.state == "merged"
    github.loses_answers = False
    assert forge.merge(before, "Subject", "") == pull
    assert github.tip() == pull.merge_commit


def test_a_merge_queue_needs_no_auto_merge_and_queuing_is_safe_to_repeat(github, forge, head):
    github.has_queue = github.loses_answers = True
    before = forge.view(1)
    for _ in range(2):
        pull = forge.merge(before, "Subject", "")
        assert (pull.state, pull.is_queued, pull.has_auto_merge) == ("open", True, False)
    assert merge_queue.last_removal(forge.client, pull) == merge_queue.QueueRemoval(None, None)
    github.loses_answers = False
    merge_queue.dequeue(forge.client, pull)
    assert merge_queue.last_removal(forge.client, pull).reason == "manual"
    assert not forge.view(1).is_queued


@pytest.mark.parametrize(
    ("setting", "reason"),
    [("push_before_merge", "Head branch was modified"), ("blocked", '"deploy" is expected')],
)
def test_a_merge_that_the_queue_declines_is_refused(github, forge, head, setting, reason):
    github.has_queue = True
    setattr(github, setting, True)
    with refused("merge_refused") as caught:
        forge.merge(forge.view(1), "Subject", "")
    assert (reason in caught.value.message, github.pulls[0]["queued"]) == (True, False)


@pytest.mark.parametrize(
    ("setting", "value", "reason"),
    [
        ("push_before_merge", True, "Head branch was modified"),
        ("requires_approval", True, "policy prohibits"),
        ("methods", [], "not allowed"),
    ],
)
def test_a_merge_that_github_declines_is_refused(github, forge, head, setting, value, reason):
    setattr(github, setting, value)
    base = github.tip()
    with refused("merge_refused") as caught:
        forge.merge(forge.view(1), "Subject", "")
    assert reason in caught.value.message
    assert "--admin" not in str(caught.value)
    assert github.tip() == base


def test_a_base_that_moved(github, forge, head):
    github.push()
    assert not forge.view(1).is_behind
    github.requires_up_to_date = True
    assert forge.view(1).is_behind
    github.push(path="work.txt")
    with refused("merge_refused") as caught:
        forge.merge(forge.view(1), "Subject", "")
    assert "cleanly" in caught.value.details["reason"]


def test_merge_needs_a_whole_commit_id(forge, head):
    pull = forge.view(1)
    for wrong in ("", "abc123", "main"):
        with refused("bad_commit"):
            forge.merge(replace(pull, head=wrong), "Subject", "")


@pytest.mark.parametrize(
    ("cause", "reason", "hint"),
    [
        (lambda github: setattr(github, "down", True), "EOF", "network"),
        (lambda github: setattr(github, "rate_limited", True), "rate limit", "rate limit resets"),
        (lambda github: github.log_in(""), "gh auth login", "Run `gh auth login`"),
        (lambda github: github.log_in("expired"), "Bad credentials", "Run `gh auth login`"),
    ],
    ids=["down", "rate limit", "logged out", "expired"],
)
def test_an_outage_is_no_refusal_and_no_empty_answer(github, forge, head, cause, reason, hint):
    pull = forge.view(1)
    cause(github)
    for call in (
        lambda: forge.find("work", "main"),
        lambda: forge.view_with_ci(1),
        lambda: forge.merge(pull, "Subject", ""),
    ):
        with refused("forge_unavailable") as caught:
            call()
        assert reason in caught.value.message
        assert hint in caught.value.hint


@pytest.mark.parametrize("has_queue", [False, True])
def test_a_token_that_may_not_merge_is_told_what_it_needs(github, forge, head, has_queue):
    github.denied, github.has_queue = ["writes"], has_queue
    with refused("forge_unavailable") as caught:
        forge.merge(forge.view(1), "Subject", "")
    assert "Resource not accessible" in caught.value.message
    assert "Contents and Pull requests" in caught.value.hint


def test_a_repository_that_the_token_cannot_see(blank, github, forge):
    github.connect(blank, "https://github.com/acme/other.git")
    with refused("forge_unavailable") as caught:
        forge.view(1)
    assert "Could not resolve to a Repository" in caught.value.message
    assert "can see that repository" in caught.value.hint


def test_a_broken_gh_is_reported(github, forge, monkeypatch):
    def fails(words):
        with refused("forge_unavailable") as caught:
            forge.view(1)
        assert words in str(caught.value)

    for garbage in ("", "<html>", "{}", "[]", r"\377"):
        replace_gh(github, f"printf '{garbage}'")
        fails("not in the documented format")
    replace_gh(github, "echo 'unknown flag: --match-head-commit' >&2; exit 1")
    fails("Upgrade gh")
    replace_gh(github, r"printf '\033[2J https://me:Zq8x7Lw2pV@example.invalid/' >&2; exit 1")
    with refused("forge_unavailable") as caught:
        forge.view(1)
    assert not any(part in str(caught.value) for part in ("\033", "Zq8x7Lw2pV"))
    replace_gh(github, "exec sleep 30")
    monkeypatch.setattr(gh, "TIMEOUT", 0.05)
    fails("no answer")
    os.remove(github.folder / "bin" / "gh")
    fails("Install")


def test_gh_is_kept_plain(blank, github, forge, monkeypatch):
    unwanted = {"GH_REPO", "GH_FORCE_TTY", "CLICOLOR_FORCE", "GH_DEBUG", "GIT_DIR"}
    for name in (*unwanted, "GH_TOKEN"):
        monkeypatch.setenv(name, "1")
    replace_gh(github, "env > seen")
    assert forge.client.pr("list") == b""
    seen = {line.partition("=")[0] for line in (blank.repo / "seen").read_text().splitlines()}
    assert seen >= {"GH_PROMPT_DISABLED", "NO_COLOR", "GH_TOKEN"}
    assert not seen & unwanted


def test_origin_is_used_whatever_other_remotes_exist(blank, github, forge, head):
    github.connect(blank, "git@github.com-work:Acme/shop.git")
    blank.git("remote", "add", "upstream", "https://github.example.invalid/other/shop")
    assert forge.merge(forge.find("work", "main"), "Subject", "").state == "merged"
    for change in (["set-url", "origin", str(github.origin)], ["remove", "origin"]):
        blank.git("remote", *change)
        with refused("forge_unavailable") as caught:
            Forge(str(blank.repo)).find("work", "main")
        assert "no remote `origin` on GitHub" in caught.value.message


def test_origin_is_protected_from_pushes(blank, github, head):
    github.protect()
    pushed = subprocess.run(
        ["git", "push", "origin", "work:main"], cwd=blank.repo, capture_output=True
    )
    assert b"GH006" in pushed.stderr
    assert github.tip() != head
