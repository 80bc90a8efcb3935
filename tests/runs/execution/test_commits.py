"""Whatever an agent does with git or its files, what it leaves is what is measured."""

import pytest

from support.runs import PASS

COMMIT = "git add --all; git commit --quiet -m"


@pytest.fixture(autouse=True)
def file_tools(install):
    install("chmod", "ln", "mkdir", "rm")


def work(shop, **scripts):
    """Each script's run, by its name, once one worker has done them all."""
    runs = {name: shop.fire(shop.task(f"set -e; {text}", name)) for name, text in scripts.items()}
    shop.work()
    return {name: shop.show(run) for name, run in runs.items()}


def changes(shop, run):
    """Git's letter for each path, with its new mode."""
    assert run["state"] == "passed", run["detail"]
    listed = shop.world.git("diff-tree", "-r", "main", run["branch"]).splitlines()
    pairs = (line.split("\t") for line in listed)
    return {path: f"{facts[-1]} {facts.split()[1]}" for facts, path in pairs}


def subjects(shop, run):
    return shop.world.git("log", "--format=%s", f"main..{run['branch']}").split()


def test_an_agents_work_is_committed_whatever_it_does_with_git(shop, is_sandboxed):
    shop.configure(merge="manual", max_waiting=20)
    fork = (
        f"echo theirs > a.txt; {COMMIT} theirs; side=$(git rev-parse HEAD); git checkout -q HEAD^"
    )
    runs = work(
        shop,
        commits=f": > a.txt; {COMMIT} own",
        amends=f": > a.txt; {COMMIT} amended --amend",
        resets=": > a.txt; git reset --quiet --soft HEAD^",
        branches=f"git switch --quiet -c mine; echo 1 > a.txt; {COMMIT} own; echo 2 > a.txt",
        unlinks=": > a.txt; rm -rf .git",
        undoes=f": > a.txt; {COMMIT} own; git reset --quiet --hard HEAD^",
        half=f"{fork}; echo ours > a.txt; {COMMIT} ours; git merge $side || :",
        reinits=": > a.txt; rm -rf .git; git init --quiet",
    )
    for name in ("commits", "amends", "resets", "branches", "unlinks"):
        assert changes(shop, runs[name]) == {"a.txt": "A 100644"}, name
    assert subjects(shop, runs["commits"]) == ["own"]
    assert subjects(shop, runs["amends"]) == ["amends"]
    assert subjects(shop, runs["branches"]) == ["branches", "own"]
    assert shop.world.git("branch", "--list", "mine") == ""
    reasons = [runs[name]["reason"] for name in ("undoes", "half", "reinits")]
    assert reasons == ["no_change", "conflict", "worktree_damaged"]


def test_every_kind_of_change_to_files_is_measured(shop, is_sandboxed):
    shop.configure(merge="manual", max_waiting=20)
    nest = f": > a.txt; git init --quiet lib; (cd lib; : > b.txt; {COMMIT} inner)"
    runs = work(
        shop,
        names=""": > 'a b'; : > -rf; : > ':(glob)*'; : > "$(printf 'a\\nb\\377')" """,
        modes="chmod +x README.md; ln -s nowhere link; rm src/cart.py; ln -s auth src/cart.py",
        swaps="rm -r README.md src/auth; mkdir README.md; : > README.md/a; : > src/auth",
        folder_to_link="git mv src/auth moved; git reset --quiet; ln -s ../moved src/auth",
        untracks="echo README.md > .gitignore; git rm --quiet --cached README.md",
        nests=nest,
        nests_and_adds=f"{nest}; {COMMIT} outer",
    )
    added, deleted = "A 100644", "D 000000"
    names = ["a b", "-rf", ":(glob)*", r'"a\nb\377"']
    assert changes(shop, runs["names"]) == dict.fromkeys(names, added)
    assert changes(shop, runs["modes"]) == {
        "README.md": "M 100755",
        "link": "A 120000",
        "src/cart.py": "T 120000",
    }
    assert changes(shop, runs["swaps"]) == {
        "README.md": deleted,
        "README.md/a": added,
        "src/auth/login.py": deleted,
        "src/auth": added,
    }
    assert changes(shop, runs["folder_to_link"]) == {
        "moved/login.py": added,
        "src/auth": "A 120000",
        "src/auth/login.py": deleted,
    }
    assert changes(shop, runs["untracks"]) == {".gitignore": added, "README.md": deleted}
    for name in ("nests", "nests_and_adds"):
        assert (runs[name]["reason"], "lib/" in runs[name]["detail"]) == ("out_of_scope", True)
    assert len(shop.operator.run_clean(unmerged=True)["kept"]) == 2


def test_setup_earns_no_credit(shop):
    dirties = "echo set > README.md; : > made.txt; rm -f src/cart.py"
    shop.configure(merge="manual", setup=f": > committed.txt; {COMMIT} setup; {dirties}")
    runs = work(
        shop,
        idles=":",
        repeats=dirties,
        commits=f"{COMMIT} own",
        works=f": > a.txt; echo more >> made.txt; {COMMIT} own",
    )
    assert {runs[name]["reason"] for name in ("idles", "repeats", "commits")} == {"no_change"}
    assert changes(shop, runs["works"]) == {"a.txt": "A 100644", "made.txt": "A 100644"}


def test_a_run_merges_though_others_use_its_branch_meanwhile(shop):
    def fixes(then):
        return (
            f'BRANCH=$(git branch --list --format="%(refname:short)" "*/$TREADLE_RUN-*"); '
            f'if [ $TREADLE_ROUND = 1 ]; then echo BROKEN > "$TREADLE_RUN.txt"; '
            f'else {then}; echo good > "$TREADLE_RUN.txt"; fi'
        )

    shop.configure(rounds=2, reviewers=["judge"])
    git = f"git -C {shop.repo}"
    theirs = f'$({git} commit-tree -p "$BRANCH" -m theirs "$BRANCH^{{tree}}")'
    others = f'{git} update-ref "refs/heads/$BRANCH" "{theirs}"'
    during_review = (
        'if [ -e late.txt ] && [ ! -e "$SHOP/moved" ]; then : > "$SHOP/moved"; '
        f"BRANCH=treadle/$TREADLE_RUN-late; {others}; fi"
    )
    shop.script("review", f"{during_review}; {PASS}")
    runs = work(
        shop,
        committed=fixes(others),
        deleted=fixes(f'{git} branch --quiet -D "$BRANCH"'),
        switched=fixes(f'git switch --quiet "$BRANCH"; : > own.txt; {COMMIT} own'),
        late=": > late.txt",
    )
    assert {run["state"] for run in runs.values()} == {"merged"}
    assert [run["branch"] for run in runs.values()] == [
        "treadle/R-0001-committed-2",
        "treadle/R-0002-deleted",
        "treadle/R-0003-switched",
        "treadle/R-0004-late",
    ]
    assert shop.world.git("log", "--format=%s", "main..treadle/R-0001-committed") == "theirs\n"
    assert [launch["role"] for launch in runs["late"]["launches"]] == ["write", "review", "review"]
