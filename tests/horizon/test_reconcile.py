"""Reconciling closes only what git or the forge confirms merged."""

import time

import pytest

from support.runs import wait_until
from support.world import refused
from treadle.horizon import merge_check

TRACK, TASK = "T-0001", "T-0002"


class History:
    """A track with one deliverable, whose two commits are on the branch `keys`."""

    def __init__(self, world):
        self.world, self.git, self.operator = world, world.git, world.client()
        self.operator.horizon_add("Passkeys")
        self.deliverable("keys")

    def commit(self, path, content, subject="change"):
        self.world.write(path, content)
        self.git("add", path)
        self.git("commit", "-qm", subject)

    def branch(self, name):
        self.git("switch", "-qc", name, "main")
        self.commit(f"{name}.txt", "one\n", f"Begin {name}")
        self.commit(f"{name}.txt", "one\ntwo\n", f"Finish {name}")
        self.git("switch", "-q", "main")

    def deliverable(self, name, parent=TRACK, **fields):
        task = self.operator.task_add(name, parent=parent, **fields)["id"]
        self.branch(name)
        self.operator.task_update(task, branch=name)
        return task

    def play(self, steps, name="keys"):
        for step in steps.split():
            for command in STEPS[step].format(name).split("; "):
                if command.startswith("edit "):
                    self.commit(command[5:], f"{time.time_ns()}\n")
                else:
                    self.git(*command.split())

    def outcomes(self, **options):
        found = self.operator.horizon_reconcile(**options)
        return {item["id"]: item["outcome"] for item in found["items"]}

    def apply(self, client=None):
        return (client or self.operator).horizon_reconcile(apply=True)["merged"]

    def statuses(self):
        return [row["status"] for row in self.world.snapshot()[0]]


STEPS = {
    "other": "edit other.txt",
    "rework": "edit {0}.txt",
    "merge": "merge -q --no-ff --no-edit {0}",
    "forward": "merge -q --ff-only {0}",
    "squash": "merge -q --squash {0}; commit -qm Squashed",
    "rebase": "cherry-pick main..{0}",
    "half": "cherry-pick {0}~",
    "ours": "merge -q --no-edit -s ours {0}",
    "revert": "revert --no-edit HEAD",
    "unmerge": "revert --no-edit -m 1 HEAD",
    "remove": "rm -q {0}.txt; commit -qm Tidy",
    "delete": "branch -qD {0}",
    "fresh": "branch {0}",
    "more": "switch -q {0}; edit more.txt; switch -q main",
    "update": "switch -q {0}; merge -q --no-edit main; switch -q main",
    "restack": "rebase -q main {0}; switch -q main",
    "unpick": "revert --no-edit {0}",
    "stack": "branch -m {0} below; branch {0} main; switch -q {0}; merge -q below; switch -q main; "
    "merge -q --no-ff --no-edit below",
    "publish": "update-ref refs/remotes/origin/{0} {0}; branch -qD {0}",
    "custom": "merge -q --no-ff -m Passkeys {0}",
    "revert-other": "revert --no-edit HEAD^2",
    "revert-both": "revert --no-edit {0} {0}~",
    "elsewhere": "switch -qc next; merge -q --no-ff --no-edit {0}; switch -q main",
}


@pytest.fixture
def history(local):
    return History(local)


@pytest.mark.parametrize(
    ("steps", "outcome"),
    [
        ("other merge other", "merged"),
        ("forward", "merged"),
        ("forward other", "merged"),
        ("other squash other", "merged"),
        ("squash rework", "merged"),
        ("other rebase", "merged"),
        ("merge delete", "merged"),
        ("merge unmerge revert", "merged"),
        ("squash revert revert", "merged"),
        ("other restack forward", "merged"),
        ("merge other update", "merged"),
        ("squash update", "merged"),
        ("other rebase restack", "merged"),
        ("squash revert squash", "merged"),
        ("custom publish", "merged"),
        ("merge update publish", "merged"),
        ("other update forward revert-other", "merged"),
        ("merge unmerge", "reverted"),
        ("merge unmerge update", "reverted"),
        ("merge unmerge restack", "reverted"),
        ("merge unmerge more merge", "reverted"),
        ("merge revert-both revert", "reverted"),
        ("squash unpick", "reverted"),
        ("merge unmerge other delete", "reverted"),
        ("squash revert", "reverted"),
        ("squash revert revert revert", "reverted"),
        ("forward revert", "reverted"),
        ("other rebase revert", "reverted"),
        ("merge remove", "reverted"),
        ("other", "open"),
        ("other half", "open"),
        ("ours", "open"),
        ("elsewhere", "open"),
        ("merge more", "open"),
        ("squash more", "open"),
        ("delete fresh other", "open"),
        ("stack", "open"),
        ("delete", "unverified"),
        ("forward publish", "unverified"),
        ("squash delete", "unverified"),
    ],
)
def test_only_what_git_confirms_is_closed(history, steps, outcome):
    history.play(steps)
    result = history.operator.horizon_reconcile(apply=True)
    assert [(i["id"], i["outcome"]) for i in result["items"]] == [(TRACK, outcome), (TASK, outcome)]
    assert history.statuses() == ["done" if outcome == "merged" else "backlog"] * 2
    assert result["ok"] == (outcome != "unverified")


def test_nothing_is_written_without_apply(engine, history):
    world = history.world
    history.play("other squash")
    before = world.snapshot(), world.git("for-each-ref"), world.git("count-objects")
    assert "--apply would move T-0001, T-0002 to done." in world.cli("horizon", "reconcile").out
    assert (world.snapshot(), world.git("for-each-ref"), world.git("count-objects")) == before

    assert world.ok("--as", "ada", "horizon", "reconcile", "--apply")["merged"] == [TRACK, TASK]
    commit = world.git("rev-parse", "--short=10", "main").strip()
    assert f"keys was merged into main by {commit}" in world.cli("task", "show", TASK).out
    assert "Nothing to close." in world.cli("horizon", "reconcile", "--apply").out
    assert world.ok("audit")["ok"]


def test_a_track_closes_only_with_its_last_deliverable(history):
    second = history.deliverable("login")
    dropped = history.operator.task_add("Dropped", parent=TRACK)["id"]
    history.operator.task_update(dropped, status="cancelled")
    history.play("merge")
    assert history.apply() == [TASK]
    history.play("squash", "login")
    assert history.apply() == [TRACK, second]


def test_a_status_alone_proves_nothing(history):
    said = history.operator.task_add("Said to be done", parent=TRACK)["id"]
    history.operator.task_update(said, status="done")
    history.play("merge")
    assert history.outcomes(apply=True) == {TRACK: "unlinked", TASK: "merged", said: "unlinked"}
    history.operator.task_update(said, branch="main")
    assert history.outcomes(apply=True) == {TRACK: "unverified", said: "unverified"}
    assert history.world.cli("horizon", "reconcile").status == 1
    assert history.statuses()[0] == "backlog"


def test_an_empty_track_is_not_merged(history):
    empty = history.operator.horizon_add("Nothing yet")["id"]
    assert history.outcomes(tracks=[empty], apply=True) == {empty: "open"}


def test_a_deliverable_that_was_reverted_keeps_its_track_open(history):
    second = history.deliverable("login")
    history.play("merge")
    history.apply()
    history.play("unmerge")
    history.play("merge", "login")
    assert history.outcomes(apply=True) == {TRACK: "reverted", TASK: "reverted", second: "merged"}


def test_merged_work_stays_open_while_it_is_held_or_waits(history):
    before = history.operator.task_add("Comes first")["id"]
    second = history.deliverable("login", after=[before])
    ada = history.world.client("ada")
    ada.claim(TASK)
    history.play("merge")
    history.play("merge", "login")
    assert history.outcomes(apply=True) == {TRACK: "blocked", TASK: "held", second: "blocked"}
    history.operator.task_update(before, status="done")
    assert history.apply(ada) == [TRACK, TASK, second]


def test_a_reopened_track_needs_a_new_merge(engine, history):
    history.play("merge")
    history.apply()
    history.operator.task_update(TRACK, status="backlog")
    assert history.outcomes(apply=True) == {TRACK: "reopened"}
    second = history.deliverable("login")
    history.play("squash", "login")
    assert history.apply() == [TRACK, second]
    history.operator.task_update(TRACK, status="backlog")
    history.operator.task_update(TASK, status="backlog")
    assert history.outcomes(apply=True) == {TRACK: "reopened", TASK: "reopened"}


@pytest.mark.parametrize(
    ("merging", "resuming"),
    [("forward", "other update"), ("merge", "other restack"), ("squash", "other update")],
)
def test_bringing_the_branch_up_to_date_is_no_new_evidence(history, monkeypatch, merging, resuming):
    history.play(merging)
    history.apply()
    for task in (TRACK, TASK):
        history.operator.task_update(task, status="backlog")
    for who in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{who}_DATE", f"@{time.time() + 60:.0f} +0000")
    history.play(resuming)
    assert history.outcomes(apply=True) == {TRACK: "reopened", TASK: "reopened"}
    history.play("more merge")
    assert history.apply() == [TRACK, TASK]


def test_an_old_branch_of_the_same_name_is_no_evidence(history, monkeypatch):
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2020-01-01T00:00:00Z")
    history.play("merge")
    assert history.outcomes()[TASK] == "merged"
    history.play("publish")
    assert history.outcomes()[TASK] == "unverified"


def test_a_shallow_clone_says_that_it_cannot_tell(history):
    history.play("other squash other")
    world, clone = history.world, history.world.root / "shallow"
    world.git("clone", "-q", "--depth=1", "--no-single-branch", f"file://{world.repo}", str(clone))
    ran = world.cli("--project", "shop", "horizon", "reconcile", TRACK, "--apply", cwd=clone)
    assert (ran.status, "--unshallow" in ran.out) == (1, True), ran.out + ran.err


def test_a_workflow_may_continue_after_a_merge(history):
    statuses = "[backlog, staged, tested, parked, {id: done, terminal: true}]"
    moves = "{backlog: [staged, parked], staged: [tested], tested: [done], parked: [backlog]}"
    workflow = f"on_merge: staged\nstatuses: {statuses}\ntransitions: {moves}\n"
    history.world.write(".treadle/workflow.yaml", workflow)
    parked = history.operator.task_add("Not now", parent=TRACK)["id"]
    history.operator.task_update(parked, status="parked")
    history.operator.task_update(TRACK, branch="keys")
    history.play("merge")
    assert history.apply() == [TASK]
    history.operator.task_update(TASK, status="tested")
    assert (history.apply(), history.statuses()) == ([], ["backlog", "tested", "parked"])


def test_a_track_that_was_closed_by_hand_and_reopened_stays_open(history):
    history.play("merge")
    history.operator.task_update(TASK, status="done")
    history.operator.horizon_close(TRACK)
    history.operator.task_update(TRACK, status="backlog")
    assert history.outcomes(apply=True) == {TRACK: "reopened"}


@pytest.mark.parametrize("change", ["link", "deliverable", "revert", "branch"])
def test_what_changes_during_the_check_is_not_closed(history, monkeypatch, change):
    other = history.world.client("ada")
    changes = {
        "link": lambda: other.task_update(TASK, branch="another"),
        "deliverable": lambda: other.task_add("One more", parent=TRACK),
        "revert": lambda: history.play("unmerge"),
        "branch": lambda: history.play("more"),
    }
    history.play("merge")
    proof = merge_check.MergeChecker.check
    monkeypatch.setattr(
        merge_check.MergeChecker, "check", lambda *given: (proof(*given), changes[change]())[0]
    )
    assert history.outcomes(apply=True)[TRACK] == "stale"
    assert history.statuses()[:2] == ["backlog", "done" if change == "deliverable" else "backlog"]


def test_a_pull_request_counts_once_it_is_merged_and_here(shop, history, github):
    shop.configure(deliver="local")
    history.git("push", "-q")
    history.operator.task_update(TASK, pr=github.open("keys"))
    assert history.outcomes(apply=True)[TASK] == "open"
    github.merge_by_hand(1, squash=True)
    history.play("delete")
    assert history.outcomes(apply=True)[TASK] == "unverified"
    history.git("pull", "-q")
    assert history.outcomes()[TASK] == "merged"
    history.play("revert")
    assert history.outcomes(apply=True)[TASK] == "reverted"


def test_the_forge_knows_of_a_squashed_branch_that_is_gone(history, github):
    github.merge_by_hand(github.open("keys"), squash=True)
    history.play("delete")
    history.git("push", "-q", "origin", ":keys")
    assert history.apply() == [TRACK, TASK]


def test_evidence_needs_no_access_to_ci(history, github):
    github.denied = ("checks", "actions", "statuses", "summary")
    history.operator.task_update(TASK, pr=github.open("keys"))
    github.merge_by_hand(1, squash=True)
    assert history.outcomes()[TASK] == "merged"


def test_a_pull_request_may_have_been_edited_on_the_forge(history, github):
    number = github.open("keys")
    github.push("keys", "keys.txt", "one\nTWO\n")
    github.merge_by_hand(number, squash=True)
    github.git("branch", "-D", "keys")
    assert history.outcomes()[TASK] == "merged"


def test_a_stacked_pull_request_lands_with_the_one_below_it(history, github):
    history.git("push", "-q", "origin", "main:refs/heads/below")
    history.operator.task_update(TASK, pr=github.open("keys", "below"))
    github.merge_by_hand(1, squash=True)
    assert history.outcomes()[TASK] == "open"
    github.merge_by_hand(github.open("below"), squash=True)
    assert history.outcomes()[TASK] == "merged"


def test_a_merged_pull_request_hides_no_later_work_on_its_branch(history, github):
    history.operator.task_update(TASK, pr=github.open("keys"))
    github.merge_by_hand(1, squash=True)
    history.play("more")
    assert history.outcomes()[TASK] == "open"


def test_a_pull_request_that_is_closed_misdirected_or_unknown_closes_nothing(history, github):
    history.git("push", "-q", "origin", "main:release")
    second = history.deliverable("login")
    third = history.operator.task_add("Third", parent=TRACK)["id"]
    history.operator.task_update(TASK, pr=github.open("keys"))
    history.operator.task_update(second, pr=github.open("login", "release"))
    history.operator.task_update(third, pr=99)
    github.close(1)
    github.merge_by_hand(2)
    found = history.outcomes(apply=True)
    assert found == {TRACK: "unverified", TASK: "open", second: "open", third: "unverified"}


@pytest.mark.parametrize("problem", ["down", "rate_limited"])
def test_nothing_closes_while_the_forge_cannot_be_asked(history, github, problem):
    history.operator.task_update(history.deliverable("login"), pr=github.open("login"))
    history.play("merge")
    setattr(github, problem, True)
    before = history.world.snapshot()
    assert history.world.cli("horizon", "reconcile", "--apply").status == 5
    assert history.world.snapshot() == before


def test_a_track_whose_runs_have_merged_closes(engine, shop):
    shop.operator.horizon_add("Passkeys")
    shop.start(shop.task("echo x > a.txt", parent=TRACK))
    assert shop.operator.horizon_reconcile(apply=True)["merged"] == [TRACK]


def test_a_merge_by_hand_does_not_go_round_a_runs_gates(shop):
    shop.operator.horizon_add("Passkeys")
    run = shop.start(shop.task("echo BROKEN > a.txt", parent=TRACK))
    shop.world.git("merge", "-q", "--no-ff", "--no-edit", run["branch"])
    ada = shop.world.client("ada")
    ada.task_update(TASK, branch=run["branch"])
    found = ada.horizon_reconcile(apply=True)
    assert (found["merged"], found["items"][1]["outcome"]) == ([], "gate_owed")


def test_a_merge_by_hand_does_not_go_round_a_tasks_checks(history):
    history.operator.task_update(TASK, hidden_checks=["false"])
    history.play("merge")
    found = history.operator.horizon_reconcile(apply=True)
    assert (found["merged"], found["items"][1]["outcome"]) == ([], "gate_owed")


def test_reconciling_at_session_start_is_opt_in(engine, history):
    world = history.world
    history.play("merge")
    world.session()
    assert not list(world.home.rglob("reconciled-*"))
    assert history.statuses() == ["backlog", "backlog"]
    world.write(".treadle/config.toml", "[horizon]\nreconcile = true\n")
    world.session()
    wait_until(lambda: history.statuses() == ["done", "done"])
    assert len(list(world.home.rglob("reconciled-*"))) == 1
    assert world.ok("audit")["ok"]


def test_only_a_track_can_be_named(history):
    with refused("not_a_track"):
        history.operator.horizon_reconcile([TASK])


def test_an_agent_cannot_close_a_task_with_work_from_before_it_existed(local, monkeypatch):
    history = History(local)
    with monkeypatch.context() as earlier:
        earlier.setenv("GIT_COMMITTER_DATE", "2020-01-01T00:00:00Z")
        history.branch("old")
        history.play("merge", "old")
    local.client("ann").task_update(TASK, branch="old")
    assert (history.apply(), history.outcomes()[TASK]) == ([], "unverified")
    history.operator.task_update(TASK, branch="keys")
    history.operator.task_update(TASK, branch="old")
    assert history.outcomes()[TASK] == "merged"
