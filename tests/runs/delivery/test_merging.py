"""The target moves only to what was checked, one branch at a time, and over nobody's work."""

import shutil
import subprocess

import pytest

from support.git_interceptor import FAST_FORWARD, hold_once, intercept_git
from support.runs import CHECK

CHANGE = "echo good > a.txt"
NOT_BOTH = "! { [ -e left.txt ] && [ -e right.txt ]; }"


def outcomes(shop, runs):
    return [(shown["state"], shown["reason"]) for shown in map(shop.show, runs)]


def commit(shop, path, text="theirs\n"):
    shop.world.write(path, text)
    shop.world.commit()


def by_round(first, second):
    return f"if [ $TREADLE_ROUND = 1 ]; then {first}; else {second}; fi"


@pytest.mark.slow
def test_a_branch_that_fails_once_merged_goes_back_or_fails(shop):
    shop.configure({"test": NOT_BOTH})
    runs = [shop.fire(shop.task(script)) for script in (": > left.txt", ": > right.txt")]
    shop.configure({"test": NOT_BOTH}, rounds=2)
    fixes = "[ -e left.txt ] && git mv right.txt fixed.txt"
    resets = "git reset --quiet --hard; git mv right.txt reset.txt"
    drops_the_merge = "git reset --quiet --hard HEAD^; git mv right.txt dropped.txt"
    for second in (fixes, resets, drops_the_merge):
        runs.append(shop.fire(shop.task(by_round(": > right.txt", second))))
    shop.work("--jobs", "1")

    merged = ("merged", None)
    assert outcomes(shop, runs) == [merged, ("failed", "checks_failed"), merged, merged, merged]
    assert "passes alone" in shop.show(runs[1])["detail"]
    assert "merged into your files" in shop.prompt(runs[2], 2)
    assert {"left.txt", "fixed.txt", "reset.txt", "dropped.txt"} <= shop.files()
    for moved_to in shop.world.git("reflog", "--format=%H", "main").split():
        assert "right.txt" not in shop.files(moved_to)


@pytest.mark.slow
def test_conflicts_go_back_and_no_marker_is_merged(shop):
    shop.configure(rounds=2)
    first = "echo ours > README.md"
    seconds = ["git grep -q '^<<<<<<<' && echo both > README.md", ": > unrelated.txt", ":"]
    runs = [shop.fire(shop.task(by_round(first, second))) for second in seconds]
    commit(shop, "README.md")
    shop.work()
    assert outcomes(shop, runs) == [
        ("merged", None),
        ("failed", "conflict"),
        ("failed", "conflict"),
    ]
    assert "conflict markers in: README.md" in shop.prompt(runs[0], 2)
    assert (shop.repo / "README.md").read_text() == "both\n"
    assert "Merge main" not in shop.world.git("log", "--format=%s")


@pytest.mark.slow
def test_a_provisional_merge_is_no_work_to_keep(shop):
    shop.configure(rounds=2)
    run = shop.fire(shop.task(by_round("echo ours > README.md", ":")))
    commit(shop, "README.md")
    assert shop.work()["runs"][0]["reason"] == "conflict"
    assert (shop.operator.run_clean(unmerged=True)["removed"], shop.worktrees()) == ([run], [])


@pytest.mark.slow
def test_branches_merge_in_turn_and_each_tree_is_checked_once(shop):
    note = 'git rev-parse HEAD^{tree} >> "$SHOP/trees"'
    turn = f'echo in >> "$SHOP/turns"; {hold_once("trial")}; echo out >> "$SHOP/turns"'
    is_trial = "git rev-parse --quiet --verify HEAD^2"
    shop.configure({"test": shop.shell(f"{note}; if {is_trial}; then {turn}; fi; {CHECK}")})
    runs = [shop.fire(shop.task("echo good > $TREADLE_RUN.txt")) for _ in range(3)]
    working = shop.background("work", "--until-idle")
    shop.reached("trial")
    commit(shop, "meanwhile.txt")
    by_hand = shop.tip()
    shop.release("trial")
    assert working.wait(120) == 0

    assert (sorted(shop.merges()), "meanwhile.txt" in shop.files()) == (runs, True)
    assert (shop.folder / "turns").read_text().split() == ["in", "out"] * 3
    trees = (shop.folder / "trees").read_text().split()
    assert len(trees) == len(set(trees)) == 1 + 3 + 3  # the base, each branch, and the trials
    merges = shop.world.git("log", "--first-parent", "--merges", "--format=%T").split()
    assert set(merges) <= set(trees)
    assert by_hand in shop.world.git("log", "--first-parent", "--format=%H")


@pytest.mark.slow
def test_a_checked_out_target_makes_the_run_wait_and_say_why(shop):
    world = shop.world
    run = shop.fire(shop.task(f"{CHANGE}; echo new > README.md; echo new > built.txt"))
    before = shop.tip()

    def assert_waits(words, *command):
        shop.json(*command or ("merge", run))
        assert (outcomes(shop, [run]), shop.tip()) == ([("passed", "target_busy")], before)
        assert words in shop.show()["detail"]

    mine = world.write("README.md", "mine\n")
    assert_waits("uncommitted changes to README.md", "work", "--until-idle")
    assert mine.read_text() == "mine\n"
    world.git("checkout", "README.md")

    world.write(".git/info/exclude", "built.txt\n")
    mine = world.write("built.txt", "mine\n")
    assert_waits("ignored files that would be overwritten: built.txt")
    assert mine.read_text() == "mine\n"
    mine.unlink()

    stopped = ["git", "rebase", "--quiet", "--exec", "exit 1", "HEAD^"]
    subprocess.run(stopped, cwd=shop.repo, capture_output=True)
    assert_waits("being rebased")
    world.git("rebase", "--abort")

    world.commit(world.worktree("other"))
    world.git("merge", "--no-ff", "--no-commit", "other")
    assert_waits("in the middle of a merge")
    world.git("merge", "--abort")

    world.write("src/cart.py", "staged\n")
    world.git("add", "src/cart.py")
    world.write("src/cart.py", "edited\n")
    world.write("notes.txt", "untracked\n")
    unrelated = [world.git("status", "--porcelain"), world.git("diff"), world.git("diff", "HEAD")]
    assert (shop.work()["status"], shop.merges()) == (0, [run])
    assert unrelated == [
        world.git("status", "--porcelain"),
        world.git("diff"),
        world.git("diff", "HEAD"),
    ]
    assert (shop.repo / "a.txt").read_text() == "good\n"


@pytest.mark.slow
def test_the_target_moves_wherever_it_is_checked_out_at_the_merge(shop):
    switch = f"env -u BEFORE git -C {shop.repo} switch --quiet -c side"
    run = shop.start(shop.task(CHANGE), env=intercept_git(shop, switch, before=FAST_FORWARD))
    assert (run["state"], run["merge_commit"]) == ("merged", shop.tip())

    linked = shop.world.root / "linked"
    shop.world.git("worktree", "add", "--quiet", str(linked), "main")
    assert shop.start(shop.task("echo good > b.txt"))["merge_commit"] == shop.tip()
    assert (linked / "b.txt").exists()
    assert shop.world.git("status", "--porcelain", cwd=linked) == ""
    assert "b.txt" not in shop.files("side")


@pytest.mark.slow
def test_a_merge_that_names_a_commit_refuses_any_other(shop):
    shop.configure(merge="manual")
    read = shop.start(shop.task("echo $TREADLE_ROUND > a.txt"))["head"]
    revised = shop.json("run", "revise", "R-0001", "Once more")["head"]
    before = shop.world.snapshot()
    for head, code in ((read[:8], "head_moved"), ("", "invalid_argument")):
        assert shop.cli("--json", "merge", "R-0001", "--head", head).json["error"]["code"] == code
    assert shop.world.snapshot() == before
    assert shop.json("merge", "R-0001", "--head", revised[:8].upper())["state"] == "merged"


@pytest.mark.slow
def test_runs_merge_in_a_bare_repository(shop):
    world, bare, own = shop.world, shop.world.root / "bare.git", shop.world.root / "own"
    world.git("clone", "--quiet", "--bare", str(shop.repo), str(bare))
    world.git("worktree", "add", "--quiet", "-b", "topic", str(own), cwd=bare)
    shop.task(f"{CHANGE}; hold agent")
    shop.task("echo good > b.txt; hold second")
    shop.json("--project", "shop", "init", cwd=own)
    first = shop.background("-C", str(own), "run", "start", "T-0001")
    shop.reached("agent")
    # It starts while the first run's worktree is there, and must not take that for the main one.
    second = shop.background("-C", str(own), "run", "start", "T-0002")
    shop.reached("second")
    shop.release("agent")
    assert first.wait(120) == 0, first.output.read_text()
    shop.release("second")
    assert second.wait(120) == 0, second.output.read_text()
    assert {"a.txt", "b.txt"} <= set(world.git("ls-tree", "--name-only", "main", cwd=bare).split())


def test_a_branch_that_was_merged_by_hand_is_not_merged_again(shop):
    shop.configure(merge="manual")
    run = shop.start(task := shop.task(CHANGE))
    shop.world.git("merge", "--quiet", run["branch"])
    by_hand = shop.tip()
    assert shop.json("merge", run["id"])["merge_commit"] == by_hand == shop.tip()
    assert shop.status_of(task) == "done"


@pytest.mark.slow
def test_a_merge_by_hand_that_is_undone_is_no_approval(shop):
    shop.configure(merge="manual")
    before, run = shop.tip(), shop.start(shop.task(CHANGE))
    shop.world.git("merge", "--quiet", "--no-ff", "--no-edit", run["branch"])
    undo = f"git -C {shop.repo} reset --quiet --hard {before}"
    shop.json("work", "--until-idle", env=intercept_git(shop, undo, after="merge-base"))
    assert (outcomes(shop, [run["id"]]), shop.tip()) == ([("passed", None)], before)
    assert shop.json("merge", run["id"])["state"] == "merged"


@pytest.mark.slow
def test_trailers_show_a_journal_that_was_rewritten_or_restored(shop):
    world, backup = shop.world, str(shop.world.root / "backup")
    task = shop.task(CHANGE)
    world.ok("backup", backup)
    shop.start(task)
    lines = world.git("log", "-1", "--format=%(trailers)").strip().splitlines()
    trailers = dict(line.removeprefix("Treadle-").split(": ") for line in lines)
    assert (trailers["Task"], trailers["Run"]) == (task, "R-0001")

    def mismatches():
        problems = world.cli("--json", "audit").json["problems"]
        return " ".join(each["message"] for each in problems if each["code"] == "anchor_mismatch")

    assert mismatches() == ""
    seq = int(trailers["Journal"].partition(":")[0])
    world.sql("UPDATE events SET hash = 'rewritten' WHERE seq = ?", seq)
    assert "has another hash" in mismatches()
    shop.operator.close()
    shutil.rmtree(world.home)
    world.ok("restore", backup)
    assert "is gone" in mismatches()
