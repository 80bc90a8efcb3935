"""Which commits a hand-in is about, wherever its author has left them."""

import pytest

from support.hand_ins import Author
from support.world import refused

pytestmark = pytest.mark.slow


def files_of(released):
    work = released["hand_in"]["work"]
    return work and work["files"]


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
    assert files_of(author.release(task)) is None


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
    assert (files_of(released), "left out (1)" in released["warnings"][0]) == (None, True)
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
