"""What a hand-in records, and what `waiting` and `task diff` then show."""

import pytest

from support.hand_ins import Author
from support.secrets import TOKEN
from support.world import refused

pytestmark = pytest.mark.slow


def test_a_hand_in_records_its_branch_and_says_what_was_left(world):
    author, operator = Author(world), world.client()
    task = author.claim()
    author.commit()
    world.write("scratch.txt", "left\n", author.tree)
    released = author.release(task, "--note", "It works")
    work = released["hand_in"]["work"]
    assert (work["branch"], work["files"], work["uncommitted"]) == (
        "feature",
        ["feature.txt"],
        ["scratch.txt"],
    )
    assert (work["base"], work["head"]) == tuple(world.git("rev-parse", "main", "feature").split())
    assert "scratch.txt" in released["warnings"][0]
    (item,) = operator.waiting()["items"]
    assert (item["kind"], item["by"], item["next"]) == (
        "review",
        "claude-1",
        "treadle task diff T-0001",
    )
    assert item["text"].splitlines() == [
        "A feature",
        "1 file, +1 -0, on feature",
        "Left uncommitted: scratch.txt",
        "It works",
    ]
    assert operator.task_diff(task)["files"] == ["feature.txt"]
    assert "+left" in operator.task_diff(task, uncommitted=True)["diff"]
    assert world.git("status", "--porcelain", cwd=author.tree) == "?? scratch.txt\n"

    author.commit("scratch.txt")
    assert author.release(task)["warnings"] == []
    assert operator.task_diff(task)["files"] == ["feature.txt", "scratch.txt"]
    assert operator.audit()["problems"] == []


def test_a_move_to_review_hands_in_too_whoever_moves_it(local):
    first, second, operator = Author(local), Author(local, "other"), local.client()
    by_author, by_operator = first.claim(), second.claim()
    first.commit()
    second.commit("other.txt")
    local.write("left.txt", "x", first.tree)
    assert "left.txt" in first.session.cli("task", "move", by_author, "review").out
    moved = operator.task_update(by_operator, status="review", force=True, reason="It is done")
    assert moved["assignee"] is None
    assert {(item["id"], item["by"]) for item in operator.waiting()["items"]} == {
        (by_author, "claude-1"),
        (by_operator, "claude-2"),
    }
    assert operator.task_diff(by_operator)["files"] == ["other.txt"]


def test_the_work_is_found_in_a_worktree_that_the_agent_is_not_in(local):
    author = Author(local, cwd=local.repo)
    task, tree = author.claim(), local.worktree("elsewhere")
    assert author.session.edit(tree / "new.txt")[0]
    local.commit(tree)
    assert author.release(task)["hand_in"]["work"]["branch"] == "elsewhere"


def test_a_branch_can_be_named(local):
    local.write("new.txt", "x", tree := local.worktree("side"))
    local.commit(tree)
    bob, (task,) = local.client("bob"), local.add()
    bob.claim(task)
    with refused("no_such_branch"):
        bob.release(task, done=True, branch="typo")
    assert bob.release(task, done=True, branch="side")["hand_in"]["work"]["files"] == ["new.txt"]


def test_in_a_shared_checkout_only_the_authors_files_are_shown(local):
    local.write("README.md", "the user's own edit\n")
    ann, bob = Author(local, cwd=local.repo), Author(local, cwd=local.repo)
    task, other, operator = ann.claim(), bob.claim(), local.client()
    for session, path in ((ann, "src/cart.py"), (bob, "src/auth/login.py"), (ann, "new é.txt")):
        assert session.session.edit(path)[0]
    local.git("commit", "--quiet", "--message", "Ann's", "src/cart.py")
    local.git("commit", "--quiet", "--message", "Bob's", "src/auth/login.py")
    ann.session.hook("Stop")
    assert bob.session.edit("bobs.txt")[0]
    assert ann.release(task)["warnings"] == ["Left uncommitted: new é.txt."]
    assert ann.session.edit("later.txt")[0]
    assert operator.task_diff(task)["files"] == ["new é.txt", "src/cart.py"]
    bob.release(other)
    assert operator.task_diff(other)["files"] == ["bobs.txt", "src/auth/login.py"]
    assert operator.task_update(task, status="done")["status"] == "done"
    assert operator.task_accept(other)["task"]["status"] == "done"
    assert "treadle" not in local.git("for-each-ref")


def test_a_diff_masks_credentials(local):
    task = Author(local).hand_in(text=f"token = {TOKEN}\n")
    assert "[secret withheld]" in (shown := local.cli("task", "diff", task).out)
    assert TOKEN not in shown


def test_a_task_with_no_code_closes_as_before(local):
    author, operator = Author(local), local.client()
    assert author.release(task := author.claim())["hand_in"]["work"] is None
    assert "No code" in local.cli("task", "diff", task).err or not operator.task_diff(task)["files"]
    assert operator.task_update(task, status="done")["status"] == "done"


@pytest.mark.parametrize("merge", ["--no-ff", "--ff-only", "--squash"])
def test_a_task_is_done_only_once_its_code_is_in_the_target(local, merge):
    author, operator = Author(local), local.client()
    task = author.hand_in()
    for client in (operator, local.client("bob")):
        with refused("not_merged"):
            client.task_update(task, status="done")
    local.git("merge", "--quiet", merge, "--no-edit", "feature")
    local.commit()
    local.write("feature.txt", "changed again since\n")
    local.commit()
    assert operator.task_update(task, status="done")["status"] == "done"


def test_only_the_operator_closes_it_without_its_code(local):
    author, operator = Author(local), local.client()
    task = author.claim()
    local.write("feature.txt", "never committed\n", author.tree)
    author.release(task)
    with refused("not_merged"):
        local.client("bob").task_update(task, status="done", force=True, reason="Trust me")
    assert "+never committed" in operator.task_diff(task)["diff"]
    assert operator.task_update(task, status="done", force=True, reason="Moot")["status"] == "done"


def test_a_workflow_without_review_keeps_unmerged_code_open(shop):
    world = shop.world
    world.write(".treadle/workflow.yaml", "statuses: [todo, doing, done]\n")
    author = Author(world)
    assert author.release(author.claim())["task"]["status"] == "done"
    task = author.hand_in()
    assert (shop.status_of(task), shop.operator.task_show(task)["ready"]) == ("doing", False)
    assert [item["id"] for item in shop.operator.waiting()["items"]] == [task]
    shop.operator.task_note(task, "ZEBRA")
    assert "ZEBRA" in author.session.prompt()
    shop.operator.task_revise(task, "Once more")
    assert shop.operator.waiting()["items"] == []
    author.release(task)
    assert shop.json("task", "accept", task)["task"]["status"] == "done"


def test_a_reviewers_release_keeps_the_hand_in(local):
    task, reviewer = Author(local).hand_in(), Author(local, "reviewers-own")
    reviewer.commit("unrelated.txt")
    reviewer.session.ok("claim", task)
    hand_in = reviewer.release(task, "--note", "Fine by me")["hand_in"]
    assert (hand_in["by"], hand_in["work"]["files"]) == ("claude-1", ["feature.txt"])


def test_the_operator_holds_a_card_only_knowingly(local):
    operator, (task,) = local.client(), local.add()
    assert "You now hold it" in operator.task_update(task, status="running")["warnings"][0]
    assert operator.task_update(task, status="backlog")["ready"]
    operator.task_update(task, status="running")
    assert operator.task_update(task, status="review")["assignee"] is None

    author = Author(local)
    operator.task_note(handed_in := author.hand_in(), "ZEBRA is missing")
    assert operator.task_update(handed_in, status="running")["assignee"] == "claude-1"
    assert "ZEBRA" in (heard := author.session.prompt())
    assert f"sent {handed_in} back" in heard


def test_a_holder_cannot_close_its_unmerged_commits(local):
    author = Author(local)
    task = author.claim()
    author.commit()
    closed = author.session.cli("--json", "task", "move", task, "done")
    assert closed.json["error"]["code"] == "not_merged"
    assert "treadle" not in local.git("for-each-ref")
