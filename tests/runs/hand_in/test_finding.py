"""Which commits a hand-in is about, wherever its author has left them."""

import time

import pytest

from support.hand_ins import Author
from support.world import refused

pytestmark = pytest.mark.slow


def files_of(released):
    work = released["hand_in"]["work"]
    return work and work["files"]


def error_of(author, task):
    return author.session.cli("--json", "release", task, "--done").json["error"]


def next_second():
    """Wait until git would give a commit a later time than anything before."""
    time.sleep(1.05 - time.time() % 1)


def switch(author, *arguments):
    author.world.git("switch", "--quiet", *arguments, cwd=author.tree)


def test_handing_in_again_takes_nothing_of_the_next_task(local):
    author = Author(local)
    first, _ = author.hand_in("one.txt"), author.hand_in("two.txt")
    local.client().task_revise(first, "Is this tested?")
    assert files_of(author.release(first)) == ["one.txt"]


def test_another_tasks_commits_are_known_after_a_rebase(local):
    author = Author(local)
    author.hand_in("one.txt")
    second = author.claim()
    local.write("main.txt", "x")
    local.commit()
    local.git("rebase", "--quiet", "main", cwd=author.tree)
    author.commit("two.txt")
    assert files_of(author.release(second)) == ["two.txt"]


def test_the_tasks_branch_goes_before_that_of_the_authors_other_task(local):
    author = Author(local)
    first, _ = author.hand_in("one.txt"), author.claim()
    local.client().task_revise(first, "Fix it")
    author.commit("one.txt", "fixed\n")
    switch(author, "--create", "second", "main")
    author.commit("unfinished.txt")
    assert files_of(author.release(first)) == ["one.txt"]
    assert "+fixed" in local.client().task_diff(first)["diff"]


def test_work_that_was_done_again_replaces_what_was_rejected(local):
    author, operator = Author(local), local.client()
    task = author.hand_in("bad.txt")
    author.session.hook("SessionEnd", reason="other")
    operator.task_revise(task, "Start again")
    (other := Author(local, cwd=local.repo)).session.ok("claim", task)
    other.commit("good.txt")
    assert files_of(other.release(task)) == ["good.txt"]
    assert operator.task_accept(task)["run"] is None


def test_work_that_was_dropped_is_not_merged(local):
    local.git("worktree", "add", "--quiet", "--detach", str(tree := local.root / "detached"))
    author = Author(local, cwd=tree)
    local.client().task_revise(task := author.hand_in(), "No change is needed")
    local.git("reset", "--quiet", "--hard", "main", cwd=tree)
    assert error_of(author, task)["code"] == "work_gone"
    assert files_of(author.release(task, "--branch", "main")) is None


def test_a_branch_that_the_author_has_left_is_found(local):
    author, _ = Author(local, cwd=local.repo), Author(local, "other")
    task = author.claim()
    switch(author, "--create", "left")
    author.commit()
    switch(author, "main")
    assert author.release(task)["hand_in"]["work"]["branch"] == "left"


@pytest.mark.parametrize("is_alone", [True, False])
def test_a_branch_on_which_no_hook_saw_it_is_taken_only_if_it_is_alone(local, is_alone):
    author = Author(local, cwd=local.repo)
    if not is_alone:
        Author(local, "other").claim()
    task = author.claim()
    local.write("new.txt", "x", tree := local.worktree("unseen"))
    local.commit(tree)
    local.git("worktree", "remove", str(tree))
    released = author.release(task)
    assert files_of(released) == (["new.txt"] if is_alone else None)
    assert any("new commits on unseen" in text for text in released["warnings"]) != is_alone


def test_the_users_own_branch_is_not_a_tasks_work(local, monkeypatch):
    local.git("switch", "--quiet", "--create", "experiment")
    local.write("mine.txt", "x")
    with monkeypatch.context() as patch:
        patch.setenv("GIT_COMMITTER_DATE", "2020-01-01T00:00:00")
        local.commit()
    author = Author(local, cwd=local.repo)
    released = author.release(task := author.claim("Explain the code"))
    assert (files_of(released), "1 commit from before" in released["warnings"][0]) == (None, True)
    assert files_of(author.release(author.hand_in("new.txt"))) == ["new.txt"]
    assert local.client().task_accept(task)["run"] is None


def test_two_agents_on_one_branch_of_the_main_checkout_are_kept_apart(local):
    ann, bob = Author(local, cwd=local.repo), Author(local, cwd=local.repo)
    tasks = ann.claim(), bob.claim()
    switch(ann, "--create", "dev")
    for author, path in ((ann, "anns.txt"), (bob, "bobs.txt")):
        assert author.session.edit(path)[0]
        local.commit()
    assert [files_of(a.release(t)) for a, t in zip((ann, bob), tasks, strict=True)] == [
        ["anns.txt"],
        ["bobs.txt"],
    ]


def test_uncommitted_tasks_in_one_worktree_follow_each_other(shop):
    author, tasks = Author(shop.world), []
    for path in ("one.txt", "two.txt"):
        tasks.append(author.claim())
        assert author.session.edit(author.tree / path)[0]
        assert files_of(author.release(tasks[-1])) == [path]
    for task in tasks:
        assert shop.json("task", "accept", task, "--uncommitted")["task"]["status"] == "done"
    assert {"one.txt", "two.txt"} <= shop.files()


def test_a_linked_branch_that_is_missing_does_not_close_its_task(local):
    operator, (task,) = local.client(), local.add()
    operator.task_update(task, branch="on-another-machine")
    operator.task_update(task, status="review")
    for judge in (operator.task_diff, operator.task_accept):
        with refused("work_elsewhere"):
            judge(task)


def test_a_team_is_told_of_commits_on_one_clones_target(shop, team):
    shop.world.git("push", "--quiet", "origin", "main")
    ana = team.machine("ana")
    author = Author(ana, cwd=ana.repo)
    task = author.claim()
    author.commit()
    assert "only on this clone's main" in author.release(task)["warnings"][0]


def test_code_that_nobody_could_look_for_is_not_closed_unmerged(shop, team):
    shop.world.git("push", "--quiet", "origin", "main")
    author, boss = Author(team.machine("ana")), team.machine("boss", "operator")
    task = author.claim()
    author.commit()
    moved = boss.ok("task", "move", task, "review", "--force", "--reason", "It is ready")
    assert "another machine" in moved["warnings"][0]
    assert boss.cli("--json", "task", "accept", task).json["error"]["code"] == "not_recorded"
    assert files_of(author.release(task)) == ["feature.txt"]


def test_work_on_a_branch_that_was_reset_for_the_next_task_is_not_lost(local):
    author = Author(local)
    first = author.hand_in("one.txt")
    local.git("reset", "--quiet", "--hard", "main", cwd=author.tree)
    author.hand_in("two.txt")
    local.client().task_revise(first, "Is this tested?")
    command = error_of(author, first)["hint"].split("`")[1]
    local.git(*command.split()[1:])
    assert files_of(author.release(first, "--branch", "NAME")) == ["one.txt"]


def test_an_agent_with_two_tasks_and_two_branches_names_the_branch(local):
    author = Author(local)
    first, second = author.claim(), author.claim()
    for name in ("one", "two"):
        switch(author, "--create", name, "main")
        author.commit(f"{name}.txt")
    assert error_of(author, first)["code"] == "ambiguous_branch"
    assert files_of(author.release(first, "--branch", "one")) == ["one.txt"]
    work = author.release(second)["hand_in"]["work"]
    assert (work["files"], "while holding T-0001" in work["summary"]) == (["two.txt"], True)


def test_work_that_was_done_again_beside_another_task_is_not_passed_over(local):
    author = Author(local)
    local.client().task_revise(task := author.hand_in("bad.txt"), "Start again")
    switch(author, "--create", "again", "main")
    author.commit("good.txt")
    author.claim()
    assert "again, feature" in error_of(author, task)["message"]


@pytest.mark.parametrize("order", [list, reversed])
def test_a_fix_and_the_next_task_take_nothing_of_each_other(local, order):
    author = Author(local)
    first, second = author.hand_in("one.txt"), author.claim()
    next_second()
    author.commit("two.txt")
    next_second()
    local.client().task_revise(first, "Fix it")
    author.commit("one.txt", "fixed\n")
    found = {task: files_of(author.release(task)) for task in order((first, second))}
    assert found == {first: ["one.txt"], second: ["two.txt"]}


def test_the_commits_of_a_task_that_was_let_go_need_their_branch_named(local):
    author = Author(local)
    given_up = author.claim()
    author.commit("half.txt")
    author.session.ok("release", given_up, "--let-go")
    next_second()
    assert files_of(author.release(task := author.hand_in("new.txt"))) == ["new.txt"]
    assert files_of(author.release(task, "--branch", "feature")) == ["half.txt", "new.txt"]


@pytest.mark.parametrize("how", ["merge", "cherry-pick", "squash"])
def test_a_copy_of_another_tasks_change_is_not_merged(shop, how):
    Author(shop.world, "other").hand_in("theirs.txt")
    author = Author(shop.world)
    task = author.claim()
    author.commit()
    command = ["merge", "--squash"] if how == "squash" else [how, "--no-edit"]
    shop.world.git(*command, "other", cwd=author.tree)
    shop.world.commit(author.tree)
    assert "the change of T-0001" in author.release(task)["warnings"][0]
    assert shop.json("task", "accept", task)["status"] == 0
    assert {"feature.txt", "theirs.txt"} & shop.files() == {"feature.txt"}


def test_an_uncommitted_fix_takes_nothing_of_the_next_task(shop):
    author, tasks = Author(shop.world), []
    for path in ("one.txt", "two.txt"):
        tasks.append(author.claim())
        shop.world.write(path, "x\n", author.tree)
        author.release(tasks[-1])
    shop.operator.task_revise(tasks[0], "Fix it")
    shop.world.write("one.txt", "fixed\n", author.tree)
    assert files_of(author.release(tasks[0])) == ["one.txt"]
    assert shop.json("task", "accept", tasks[0], "--uncommitted")["status"] == 0
    assert (shop.world.git("show", "main:one.txt"), "two.txt" in shop.files()) == ("fixed\n", False)


def test_one_commit_may_do_two_tasks_that_were_held_together(shop):
    author = Author(shop.world)
    tasks = author.claim(), author.claim()
    author.commit()
    assert [files_of(author.release(task)) for task in tasks] == [["feature.txt"]] * 2
    assert [shop.json("task", "accept", task)["task"]["status"] for task in tasks] == ["done"] * 2
    assert shop.merges() == ["R-0001"]
