"""`treadle why`: the run behind a line, however it was merged."""

import pytest

from support import pulls
from support.hand_ins import Author
from support.world import refused
from treadle.runs.delivery.pulls import state_sync

pytestmark = pytest.mark.slow
TWO_COMMITS = "echo a > a.txt; git add -A; git commit -qm First --date 2020-01-01; echo b > b.txt"


def who(shop, place, **options):
    found = shop.json("why", place, **options)
    assert found["status"] == 0
    return found["outcome"], found["run"]


def commit(world, path, text, message="change", cwd=None):
    world.write(path, text, cwd)
    world.git("add", "--all", cwd=cwd)
    world.git("commit", "--quiet", "--message", message, cwd=cwd)
    return world.git("rev-parse", "HEAD", cwd=cwd).strip()


def test_a_line_has_its_task_agent_verdicts_override_and_approver(engine, shop):
    lanes = {"script": shop.lane("$TREADLE_TASK", model="small")}
    shop.configure(lanes=lanes, reviewers=["judge"], merge="manual")
    shop.script("review", """echo '{"verdict": "block", "findings": ["Too terse"]}'""")
    run = shop.start(shop.task("echo two >> README.md", "Say two"))
    shop.json("merge", run["id"], "--force", "--reason", "Terse is fine")

    found = shop.operator.why("README.md:2")
    assert (found["task"], found["title"], found["run"]) == ("T-0001", "Say two", "R-0001")
    assert (found["commit"], found["merge_commit"]) == (run["head"], shop.tip())
    assert found["agent"] == {"kind": "lane", "name": "script", "model": "small"}
    assert found["approver"] == {"kind": "operator", "name": "operator"}
    assert found["gates"][-1] == {
        "name": "review:judge",
        "outcome": "overridden",
        "findings": ["Too terse"],
    }
    assert found["evidence"] == shop.show()["evidence"] is not None
    text = shop.cli("why", "README.md:2").out
    assert "by operator of review:judge: Terse is fine" in text
    assert "check:test pass" in text
    assert "Treadle did not merge this line." in shop.cli("why", "README.md:1").out


def test_places_are_read_as_people_and_compilers_write_them(local):
    commit(local, "src/a b:1", "x\ny\n")
    local.write("new.txt", "x\n")
    local.write("README.md", "one\nmore\n")
    client = local.client(folder=local.repo / "src")
    forms = ["cart.py:1", "./cart.py:1:", "cart.py:1:7", "cart.py:1:7: error: no:2", "cart.py#L1"]
    forms += ["cart.py#L1-L3", "cart.py(1,7)", f"{local.repo}/src/cart.py:1", "src/cart.py:1"]
    assert {(f["path"], f["line"]) for f in map(client.why, forms)} == {("src/cart.py", 1)}
    assert client.why("a b:1:2")["text"] == "y"
    found = client.why("../README.md:2")
    assert (found["outcome"], found["commit"], found["task"]) == ("uncommitted", None, None)
    errors = {
        "cart.py": "invalid_argument",
        "cart.py:0": "invalid_argument",
        "cart.py:2": "no_such_line",
        "gone.py:1": "no_such_file",
        "auth:1": "no_such_file",
        "../new.txt:1": "untracked",
        "../../x:1": "invalid_path",
    }
    for place, code in errors.items():
        with refused(code):
            client.why(place)


def test_a_line_is_followed_through_renames_reformats_and_other_branches(shop):
    world = shop.world
    shop.configure()
    feature = world.worktree("feature")
    commit(world, "mine.txt", "mine\n", cwd=feature)
    shop.start(shop.task("""echo "total = 'sum'" > 'é "x".py'"""))
    merge = shop.tip()
    world.git("merge", "--quiet", "--no-edit", "main", cwd=feature)
    assert who(shop, 'é "x".py:1', cwd=feature) == ("merged", "R-0001")
    assert who(shop, f"{feature}/mine.txt:1") == ("not_by_treadle", None)

    commit(world, 'é "x".py', "total  =  'sum'\n")
    quotes = commit(world, 'é "x".py', 'total  =  "sum"\n')
    world.git("mv", 'é "x".py', "b.py")
    world.commit()
    world.git("config", "blame.ignoreRevsFile", "missing")
    assert who(shop, "b.py:1") == ("not_by_treadle", None)
    world.write(".git-blame-ignore-revs", f"# Quotes\n{quotes}\nnonsense\n{'1' * 40}\n")
    found = shop.operator.why("b.py:1")
    assert found["approver"] == {"kind": "automatic", "name": None}
    assert quotes[:10] in found["notes"][0]

    world.git("switch", "--quiet", "--create", "release", f"{merge}^")
    world.git("cherry-pick", "-m1", merge)
    found = shop.operator.why('é "x".py:1')
    assert (found["outcome"], found["run"]) == ("not_by_treadle", None)
    assert found["named"]["run"] == "R-0001"

    trailers = "Store: elsewhere/shop", "Task: T-0001", "Run: R-0001", "Journal: 1:a"
    commit(world, "c.txt", "c\n", "Merge\n\n" + "".join(f"Treadle-{t}\n" for t in trailers))
    found = shop.operator.why("c.txt:1")
    assert (found["outcome"], found["task"], found["gates"]) == ("other_store", None, [])
    assert "elsewhere" in found["notes"][0]

    world.git("switch", "--quiet", "--detach", merge)
    world.write(".git/shallow", f"{merge}\n")
    assert who(shop, "README.md:1") == ("unknown", None)


def test_a_change_of_whitespace_counts_if_a_run_made_it(shop):
    shop.configure()
    commit(shop.world, "a.py", 'words = text.split(" ")\n')
    shop.start(shop.task("""echo 'words = text.split("")' > a.py"""))
    found = shop.operator.why("a.py:1")
    assert (found["run"], found["notes"]) == ("R-0001", [])
    shop.world.write(".git-blame-ignore-revs", found["commit"])
    assert who(shop, "a.py:1") == ("not_by_treadle", None)


def test_an_agent_learns_nothing_of_a_hidden_check(shop):
    shop.configure()
    hidden = ["echo HUSH; test -e b.txt"]
    assert shop.start(shop.task("echo a > a.txt", hidden_checks=hidden))["state"] == "failed"
    shop.json("merge", "R-0001", "--force", "--reason", "Good enough")
    old, agent = shop.world.worktree("old"), shop.world.client("agent")
    found = agent.why("a.txt:1")
    assert {"name": "check:hidden#1", "outcome": "overridden", "findings": []} in found["gates"]
    shop.json("revert", "R-0001")
    seen = found, agent.why(f"{old}/a.txt:1"), agent.run_show("R-0002"), agent.claim("T-0001")
    assert "HUSH" not in str(seen) + shop.world.git("log", "--all")


def test_a_merge_by_hand_counts_and_commits_that_came_along_do_not(shop):
    world = shop.world
    shop.configure(merge="manual")
    commit(world, "side.txt", "side\n", cwd=world.worktree("side"))
    script = f"git fetch -q {world.repo} side; git merge -q --no-ff --no-edit FETCH_HEAD"
    run = shop.start(shop.task(f"{script}; echo a > a.txt"))
    world.git("worktree", "add", "--quiet", "--detach", "../look", run["branch"])
    found = shop.json("why", "a.txt:1", cwd=world.root / "look")
    assert (found["outcome"], found["run"], found["unmerged_run"]) == ("unmerged", None, "R-0001")

    world.git("merge", "--quiet", "--ff-only", run["branch"])
    commit(world, "later.txt", "later\n")
    for _ in ("before a worker has noticed", "and after"):
        found = shop.operator.why("a.txt:1")
        assert (found["run"], found["approver"]["kind"]) == ("R-0001", "by_hand")
        assert who(shop, "side.txt:1") == who(shop, "later.txt:1") == ("not_by_treadle", None)
        shop.work()
    assert shop.json("revert", "R-0001")["status"] == 0
    assert {"a.txt", "later.txt"} & shop.files() == {"later.txt"}


def test_stacked_hand_ins_each_keep_their_own_commits(shop):
    shop.configure()
    author = Author(shop.world)
    first = author.claim()
    author.commit("a.txt")
    author.commit("b.txt")
    author.release(first)
    second = author.hand_in("c.txt")
    assert first in shop.json("why", "a.txt:1", cwd=author.tree)["notes"][0]
    for task in (first, second):
        shop.json("task", "accept", task)
    found = [shop.operator.why(f"{name}.txt:1") for name in "abc"]
    assert [each["task"] for each in found] == [first, first, second]
    assert found[0]["agent"] == {"kind": "hand_in", "name": "claude-1", "model": None}


@pytest.mark.parametrize("method", ["squash", "rebase"])
def test_a_pull_request_is_traced_and_reverted_whole(shop, github, method):
    world, github.methods = shop.world, [method]
    pulls.configure(shop, github)
    run = shop.start(shop.task(TWO_COMMITS))
    github.push()
    world.git("pull", "--quiet", "--ff-only")
    places = ["a.txt:1", "b.txt:1", "theirs.txt:1"]
    assert [who(shop, place)[1] for place in places] == ["R-0001", "R-0001", None]
    assert shop.operator.why("a.txt:1")["approver"]["kind"] == "automatic"
    for ref in world.git("for-each-ref", "--format=%(refname)", "--contains", run["head"]).split():
        world.git("update-ref", "-d", ref)
    world.git("reflog", "expire", "--expire=now", "--all")
    world.git("gc", "--quiet", "--prune=now")
    assert run["head"] not in world.git("cat-file", "--batch-all-objects", "--batch-check")
    assert [who(shop, place)[1] for place in places] == ["R-0001", "R-0001", None]

    assert shop.json("revert", "R-0001")["task"]["status"] == "backlog"
    assert {"a.txt", "b.txt", "theirs.txt"} & shop.files("origin/main") == {"theirs.txt"}
    world.git("branch", run["branch"], run["head"])
    again = shop.start("T-0001", "--gates-only", "--branch", run["branch"])
    assert (again["state"], again["pr"]) == ("merged", 3)
    assert {"a.txt", "b.txt"} <= shop.files("origin/main")


def test_github_is_not_asked_about_a_line_older_than_its_open_pull_requests(
    shop, github, monkeypatch
):
    pulls.configure(shop, github, merge="manual")
    shop.start(shop.task("echo a > a.txt"))
    with monkeypatch.context() as patch:
        patch.setenv("GIT_COMMITTER_DATE", "2020-01-01T00:00:00Z")
        commit(shop.world, "old.txt", "old\n")
    monkeypatch.setattr(state_sync, "sync_runs", lambda *_: pytest.fail("It asked GitHub."))
    assert shop.operator.why("old.txt:1")["outcome"] == "not_by_treadle"


def test_a_merge_by_the_queue_of_github_is_noticed(shop, github):
    github.has_queue = True
    pulls.configure(shop, github)
    shop.start(shop.task(TWO_COMMITS))
    github.push()
    github.merge_by_hand(1, squash=True)
    shop.world.git("pull", "--quiet", "--ff-only")
    found = shop.operator.why("a.txt:1")
    assert (found["run"], found["pr"], found["approver"]["kind"]) == ("R-0001", 1, "automatic")
    assert who(shop, "theirs.txt:1") == ("not_by_treadle", None)
