"""A run has git state of its own, and works on repositories as people set them up."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from support.runs import outcome
from support.world import TREADLE

CHANGE = "echo good > a.txt"
COMMIT = "git add --all; git commit --quiet -m"


def test_the_users_stash_config_tags_and_hooks_are_not_the_runs(shop, is_sandboxed):
    world = shop.world
    world.git("tag", "--annotate", "v1", "--message", "one")
    world.write("README.md", "private\n")
    world.git("stash", "--quiet")
    world.write(".git/hooks/pre-commit", "#!/bin/sh\nexit 1\n").chmod(0o755)
    config, hooks = (shop.repo / ".git/config").read_text(), {*shop.repo.glob(".git/hooks/*")}
    refs = world.git("for-each-ref", "refs/tags", "refs/stash")
    script = (
        "git stash pop; git config user.name Agent; git tag v2; git tag --delete v1; "
        f'git branch mine; : > "$(git rev-parse --git-path hooks)/pre-push"; {CHANGE}; {COMMIT} own'
    )
    assert shop.start(shop.task(f"git describe > version.txt; {script}"))["state"] == "merged"
    assert (shop.repo / "README.md").read_text() == "one\n"
    assert (shop.repo / "version.txt").read_text() == "v1\n"
    assert world.git("for-each-ref", "refs/tags", "refs/stash", "refs/heads/mine") == refs
    assert (shop.repo / ".git/config").read_text() == config
    assert {*shop.repo.glob(".git/hooks/*")} == hooks
    assert shop.worktrees() == []


def test_a_run_cannot_push_to_the_clone_or_its_remotes(shop):
    origin = shop.world.add_origin()
    pushes = "; ".join(f"git push {to} HEAD:refs/heads/planted" for to in ("origin", "clone"))
    assert shop.start(shop.task(f"{pushes}; {CHANGE}"))["state"] == "merged"
    assert shop.world.git("branch", "--list", "planted") == ""
    assert shop.world.git("branch", "--list", "planted", cwd=origin) == ""


@pytest.mark.slow
@pytest.mark.parametrize("options", [[], ["--sparse-index"], ["--no-cone"]])
def test_a_sparse_checkout_hides_nothing_from_a_run(shop, options):
    shop.configure({"test": "read word < src/auth/login.py && [ $word = one ]"})
    shop.world.git("sparse-checkout", "set", *options, ".treadle")
    assert outcome(shop.start(shop.task("echo two > src/auth/login.py"))) == (
        "failed",
        "checks_failed",
    )
    assert shop.start(shop.task("echo two >> src/cart.py"))["state"] == "merged"
    assert not (shop.repo / "src").exists()
    assert shop.world.git("show", "main:src/cart.py") == "one\ntwo\n"


def test_gc_in_the_clone_does_not_harm_a_run(shop):
    world = shop.world
    world.write("gone.txt", "gone\n")
    world.commit()
    world.git("branch", "side", world.git("commit-tree", "-m", "side", "HEAD^{tree}").strip())
    task = shop.task(
        f"hold agent; set -e; git log --all; git show HEAD:gone.txt; {CHANGE}; {COMMIT} own"
    )
    starting = shop.background("run", "start", task)
    shop.reached("agent")
    world.git("reset", "--quiet", "--hard", "HEAD^")
    world.git("branch", "-D", "side")
    world.git("reflog", "expire", "--expire=now", "--all")
    world.git("gc", "--quiet", "--prune=now")
    shop.release("agent")
    assert starting.wait(120) == 0, starting.output.read_text()
    assert (shop.files() & {"a.txt", "gone.txt"}) == {"a.txt"}
    assert shop.worktrees() == []
    world.git("fsck", "--strict")


@pytest.mark.parametrize("kind", ["shallow", "blobless", "sha256"])
def test_a_run_merges_in_other_kinds_of_clone(shop, kind, is_sandboxed):
    world, clone = shop.world, shop.world.root / "clone"
    world.git("config", "uploadpack.allowFilter", "true")
    if kind == "sha256":
        world.git("init", "--quiet", "--object-format=sha256", "--initial-branch=main", str(clone))
        world.write(".treadle/config.toml", (shop.repo / ".treadle/config.toml").read_text(), clone)
        world.commit(clone)
    else:
        option = "--depth=1" if kind == "shallow" else "--filter=blob:none"
        world.git("clone", "--quiet", option, shop.repo.as_uri(), str(clone))
    shop.json("--project", "shop", "init", cwd=clone)
    task = shop.task(f"set -e; git log --patch; {CHANGE}; {COMMIT} own; echo more >> a.txt")
    assert shop.start(task, cwd=clone)["state"] == "merged"
    assert (clone / "a.txt").read_text() == "good\nmore\n"


def test_lfs_files_are_read_added_and_pushed(shop, install, is_sandboxed):
    install("git-lfs")
    world = shop.world
    world.git("lfs", "install")
    world.git("lfs", "track", "*.bin")
    world.write("old.bin", "old content\n")
    world.commit()
    origin = world.add_origin()
    check = "read a < old.bin && read b < new.bin && [ \"$a,$b\" = 'old content,new content' ]"
    shop.configure({"test": check}, deliver="push")
    world.git("push", "--quiet", "origin", "main")
    assert shop.start(shop.task("echo new content > new.bin"))["state"] == "merged"
    assert "git-lfs" in world.git("show", "main:new.bin", cwd=origin)
    assert "new content\n" in [path.read_text() for path in origin.glob("lfs/objects/*/*/*")]


def test_files_under_git_crypt_stay_encrypted(shop, install, is_sandboxed):
    install("git-crypt")
    world = shop.world
    world.git("crypt", "init")
    world.write(".gitattributes", "*.secret filter=git-crypt diff=git-crypt\n")
    world.write("a.secret", "plain\n")
    world.commit()
    shop.configure({"test": "read word < a.secret && [ $word = plain ]"})
    assert shop.start(shop.task("echo more >> a.secret"))["state"] == "merged"
    assert (shop.repo / "a.secret").read_text() == "plain\nmore\n"
    stored = subprocess.check_output(["git", "cat-file", "blob", "main:a.secret"], cwd=shop.repo)
    assert stored.startswith(b"\0GITCRYPT")


def test_a_filter_gets_its_settings_and_scripts_and_is_never_skipped(shop, install, is_sandboxed):
    install("mktemp", "tr")
    world = shop.world
    script = 'set -e; cat > "${file=$(mktemp)}"; tr a-z "$(git config cipher.key)" < "$file"'
    world.write(".git/cipher/run", script)
    world.git("config", "cipher.key", "n-za-m")
    for step in ("clean", "smudge"):
        world.git("config", f"filter.cipher.{step}", 'sh "$(git rev-parse --git-dir)/cipher/run"')
    world.write(".gitattributes", "*.secret filter=cipher\n")
    world.commit()
    assert shop.start(shop.task("echo plain > a.secret"))["state"] == "merged"
    assert world.git("show", "main:a.secret") == "cynva\n"
    run = shop.start(shop.task("git config --unset cipher.key; echo plain > b.secret"))
    assert (outcome(run), "b.secret" in shop.files()) == (("failed", "git_failed"), False)


def test_line_ends_that_the_agent_did_not_touch_are_no_change(shop, install):
    install("touch")
    world = shop.world
    for name in ("start.bat", "stop.bat"):
        world.write(name, "echo a\r\necho b\r\n")
    world.commit()
    world.write(".gitattributes", "*.bat text eol=crlf\n")
    world.git("add", ".gitattributes")
    shop.configure(merge="manual")
    scripts = [CHANGE, f"touch -d tomorrow *.bat; {CHANGE}; {COMMIT} own", "echo c >> stop.bat"]
    runs = [shop.start(shop.task(script)) for script in scripts]
    changed = [world.git("diff", "--name-only", "main", run["head"]).split() for run in runs]
    assert changed == [["a.txt"], ["a.txt"], ["stop.bat"]]
    assert shop.start(shop.task("touch -d tomorrow *.bat"))["reason"] == "no_change"
    assert shop.json("merge", runs[1]["id"])["state"] == "merged"
    assert shop.show(runs[1]["id"])["worktree"] is None


@pytest.fixture
def signing(shop, install):
    install("ssh-keygen")
    key = Path.home() / ".ssh/key"
    key.parent.mkdir()
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    signers = shop.world.write(key.with_name("signers"), f"* {key.with_suffix('.pub').read_text()}")
    settings = {"gpg.format": "ssh", "user.signingKey": key, "gpg.ssh.allowedSignersFile": signers}
    for name, value in (settings | {"commit.gpgSign": "true"}).items():
        shop.world.git("config", "--global", name, str(value))
    return key


def test_every_commit_that_lands_is_signed(shop, signing, is_sandboxed):
    shop.configure(rounds=2)
    before = shop.tip()
    first = f"set -e; {CHANGE}; {COMMIT} 'own one' --author 'Ann <a@b.c>'; echo ours > README.md"
    second = f"echo both > README.md; {COMMIT} resolved"
    run = shop.fire(shop.task(f"if [ $TREADLE_ROUND = 1 ]; then {first}; else {second}; fi"))
    shop.world.write("README.md", "theirs\n")
    shop.world.commit()
    shop.work()
    assert outcome(shop.show(run)) == ("merged", None)
    landed = shop.world.git("log", "--format=%G? %an: %s", f"{before}..main").splitlines()
    assert {line[0] for line in landed} == {"G"}
    assert {"G Ann: own one", "G test: resolved"} <= set(landed)
    assert shop.worktrees() == []


def test_a_key_that_cannot_sign_loses_no_work(shop, signing):
    moved = signing.rename(signing.with_name("away"))
    run = shop.start(shop.task(f"[ $TREADLE_ROUND = 1 ] && {CHANGE} || echo more >> a.txt"))
    assert (outcome(run), str(signing) in run["detail"]) == (("failed", "git_failed"), True)
    moved.rename(signing)
    assert shop.json("run", "revise", run["id"], "Again")["state"] == "merged"
    assert (shop.repo / "a.txt").read_text() == "good\nmore\n"


@pytest.mark.slow
@pytest.mark.parametrize("how", ["commit --all -m fix", "commit --all --amend --no-edit"])
def test_a_fix_that_is_committed_in_the_worktree_is_rechecked_and_merged(shop, how, is_sandboxed):
    run = shop.show(shop.start(shop.task("echo BROKEN > a.txt"))["id"])
    worktree = Path(run["worktree"])
    shop.world.git("checkout", "--quiet", "HEAD^", cwd=worktree)  # a look is no fix
    assert shop.show()["head"] == run["head"]
    shop.world.git("checkout", "--quiet", run["head"], cwd=worktree)
    shop.world.write("a.txt", "fixed\n", worktree)
    shop.world.git(*how.split(), cwd=worktree)
    assert "+fixed" in shop.operator.run_diff(run["id"])["diff"]
    assert shop.json("run", "recheck", run["id"])["state"] == "merged"
    assert ((shop.repo / "a.txt").read_text(), shop.worktrees()) == ("fixed\n", [])


def test_a_fix_in_a_passed_runs_worktree_owes_the_gates(shop):
    shop.configure(merge="manual")
    worktree = Path(shop.show(shop.start(shop.task(CHANGE))["id"])["worktree"])
    shop.world.write("theirs.txt", "theirs\n")
    shop.world.commit()
    shop.world.git("pull", "--quiet", "--rebase", "clone", "main", cwd=worktree)
    assert shop.cli("--json", "merge", "R-0001").json["error"]["code"] == "gate_owed"
    assert shop.json("run", "recheck", "R-0001")["state"] == "passed"
    assert shop.operator.run_diff("R-0001")["files"] == ["a.txt"]


def test_a_conflict_is_resolved_by_hand_with_the_target_as_it_is_now(shop, is_sandboxed):
    run = shop.fire(shop.task("echo ours > README.md; hold agent"))
    working = shop.background("work", "--run", run)
    shop.reached("agent")
    shop.world.write("README.md", "theirs\n")
    shop.world.commit()
    shop.release("agent")
    working.wait(120)
    worktree = Path(shop.show()["worktree"])
    shop.world.git("merge", "--quiet", "--no-edit", "--strategy-option=ours", "main", cwd=worktree)
    assert shop.json("run", "recheck", run)["state"] == "merged"
    assert (shop.repo / "README.md").read_text() == "ours\n"


@pytest.mark.slow
def test_fixes_on_the_branch_and_in_the_worktree_must_be_joined(shop):
    run = shop.show(shop.start(shop.task("echo BROKEN > a.txt"))["id"])
    worktree, other = Path(run["worktree"]), shop.world.root / "other"
    shop.world.git("worktree", "add", "--quiet", str(other), run["branch"])
    for folder, name in ((other, "b.txt"), (worktree, "a.txt")):
        shop.world.write(name, "fixed\n", folder)
        shop.world.commit(folder)
    error = shop.cli("--json", "run", "recheck", run["id"]).json["error"]
    assert error["code"] == "fix_diverged"
    shop.world.git(*error["hint"].split("`")[1].split()[1:], "--no-edit", cwd=worktree)
    assert shop.json("run", "recheck", run["id"])["state"] == "merged"
    assert {"a.txt", "b.txt"} <= shop.files()


def test_cleaning_keeps_what_is_only_in_the_worktree(shop):
    side = f"git switch --quiet -c side; {CHANGE}; {COMMIT} own; git switch --quiet --detach HEAD^"
    for script in (side, "echo good > README.md; git stash --quiet"):
        assert shop.start(shop.task(script))["reason"] == "no_change"
    kept = shop.operator.run_clean(unmerged=True)["kept"]
    assert [each["why"] for each in kept] == ["it has commits or a stash that your clone lacks"] * 2


@pytest.mark.slow
def test_cleaning_keeps_the_branch_of_a_merge_that_was_undone(shop):
    undone = shop.start(shop.task(CHANGE))
    shop.world.git("reset", "--quiet", "--hard", "HEAD^")
    shop.start(shop.task("echo good > b.txt"))
    shop.operator.run_clean(unmerged=True, logs=True)
    branches = shop.world.git("branch", "--format=%(refname:short)").split()
    assert branches == ["main", undone["branch"]]


def test_cleaning_sees_a_merge_that_was_undone_at_origin(shop):
    origin = shop.world.add_origin()
    shop.configure(deliver="push")
    shop.world.git("push", "--quiet", "origin", "main")
    run = shop.start(shop.task(CHANGE))
    shop.world.git("update-ref", "refs/heads/main", "main^", cwd=origin)
    shop.operator.run_clean()
    assert shop.tip(run["branch"]) == run["head"]


def test_a_worktree_that_shares_the_clones_git_folder_still_works(shop, install, is_sandboxed):
    """As the first release made them."""
    install("rm")
    script = "if [ $TREADLE_ROUND = 1 ]; then echo BROKEN > a.txt; else echo good > a.txt; fi"
    worktree = Path(shop.show(shop.start(shop.task(script))["id"])["worktree"])
    registration = worktree.with_name(f"{worktree.name}.treadle-gitdir")
    subprocess.run(["rm", "-rf", worktree / ".git"], check=True)
    (worktree / ".git").write_text(f"gitdir: {registration.read_text()}\n")
    registration.unlink()
    notes = json.loads((path := worktree.with_name("worktree.json")).read_text())
    new = ("is_replay", "targets", "base", "variables", "created")
    path.write_text(json.dumps({name: notes[name] for name in notes if name not in new}))
    shop.world.write("by-hand.txt", "kept\n", worktree)
    shop.world.commit(worktree)
    assert "by-hand.txt" in shop.operator.run_diff("R-0001")["files"]
    shop.world.write("uncommitted.txt", "kept\n", worktree)
    assert shop.json("run", "revise", "R-0001", "Fix it")["state"] == "merged"
    assert ({"a.txt", "uncommitted.txt"} <= shop.files(), shop.worktrees()) == (True, [])


def test_copy_keeps_links_and_takes_patterns(shop, is_sandboxed):
    world = shop.world
    world.write(".gitignore", "tools\nstore\n.env*\n")
    world.commit()
    for path in (
        "tools/store/pad/index",
        "src/.env.a",
        "src/auth/.env.b",
        "../shared.env",
        "store/a",
    ):
        world.write(path, "value\n")
    links = {"pad": "store/pad", "source": shop.repo / "src", "env": "../../shared.env"}
    for name, target in (links | {"data": shop.repo / "store"}).items():
        (shop.repo / "tools" / name).symlink_to(target)
    check = (
        "set -e; [ -L tools/pad ]; [ -f tools/pad/index ]; [ -f tools/source/new.py ]; "
        "[ -f src/.env.a ]; [ -f src/auth/.env.b ]; echo changed > tools/env; "
        "[ -f tools/data/a ]; echo changed > tools/data/a"
    )
    shop.configure({"test": check}, copy=["tools", "**/.env.*", "*.absent"])
    run = shop.start(shop.task(": > src/new.py"))
    assert (outcome(run), run["warnings"]) == (("merged", None), ["There is no *.absent to copy."])
    assert {(shop.repo / path).read_text() for path in ("../shared.env", "store/a")} == {"value\n"}


@pytest.mark.slow
def test_a_large_file_is_screened_to_its_end(shop):
    secret = "k3J9xQ7vZp2LmW8r"
    shop.world.write(".git/info/exclude", ".env\n")
    shop.world.write(".env", f"API_TOKEN={secret}\n")
    shop.configure(copy=[".env"], reviewers=["judge"])
    for name, filler in (("binary", b"\0\xff"), ("text", b"a\n")):
        (shop.folder / name).write_bytes(filler * 2_500_000)
    runs = [
        shop.start(shop.task(f'cat "$SHOP/{name}" > big; {more}'))
        for name, more in (("binary", "cat .env >> big"), ("text", ":"), ("binary", ":"))
    ]
    assert [run["reason"] for run in runs] == ["credential_found", "review_unavailable", None]
    for name in ("a", "b"):
        (shop.folder / name).write_text(f"{name * 99}\n" * 30_000)
    diff = shop.operator.run_diff(
        shop.start(shop.task('cat "$SHOP/a" > a; cat "$SHOP/b" > b'))["id"]
    )
    assert (diff["cut"], diff["files"]) == (True, ["a", "b"])
    assert "[Binary data, which is not shown.]" in shop.prompt("R-0003", role="review")


@pytest.mark.slow
def test_errors_give_the_programs_own_reason(shop):
    origin = shop.world.add_origin()
    shop.configure(deliver="push")
    shop.world.git("push", "--quiet", "origin", "main")
    hook = "#!/bin/sh\ncase $(cat) in *heads/main*) echo 'policy: no ticket'; exit 1;; esac\n"
    shop.world.write("hooks/pre-receive", hook, origin).chmod(0o755)
    run = shop.start(shop.task(CHANGE))
    assert (run["reason"], "policy: no ticket" in run["detail"]) == ("push_refused", True)
    shop.world.write(".git/hooks/pre-push", "#!/bin/sh\necho lint first; exit 1\n").chmod(0o755)
    assert "lint first" in shop.json("merge", run["id"])["detail"]
    shop.world.git("config", "core.autocrlf", "nonsense")
    error = shop.cli("--json", "run", "diff", run["id"]).json["error"]
    assert ("'nonsense'" in error["message"], "nstall" in error["hint"]) == (True, False)


_ON_A_SMALL_DISK = """
import os, shutil, subprocess, sys
repo, treadle, room = sys.argv[1], sys.argv[2], int(sys.argv[3])
shutil.copytree(repo, repo + ".copy", symlinks=True)
subprocess.run(["mount", "-t", "tmpfs", "-o", "size=8m", "small", repo], check=True)
shutil.copytree(repo + ".copy", repo, symlinks=True, dirs_exist_ok=True)
os.chdir(repo)
with open(".git/filler", "wb") as filler:
    filler.write(bytes(shutil.disk_usage(repo).free - room))
subprocess.run([treadle, "merge", "R-0001"])
print("STATUS", subprocess.check_output(["git", "status", "--porcelain"]), open("z.txt").read()[:3])
os.remove(".git/filler")
subprocess.run([treadle, "merge", "R-0001"], check=True)
"""


@pytest.mark.parametrize("room", [100_000, 1_000_000])
def test_a_merge_that_meets_a_full_disk_leaves_the_users_files_whole(shop, install, room):
    install("unshare", "mount")
    shop.world.write("z.txt", "old" * 100_000)
    shop.world.commit()
    shop.configure(merge="manual")
    (shop.folder / "large").write_text("new" * 600_000)
    changes = 'echo two > README.md; git rm -q src/cart.py; git mv src/auth lib; cat "$SHOP/large"'
    shop.start(shop.task(f"{changes} > z.txt"))
    command = [sys.executable, "-c", _ON_A_SMALL_DISK, shop.repo, TREADLE, str(room)]
    done = subprocess.run(["unshare", "-rm", *command], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert ("target_busy" in done.stdout, "STATUS b'' old" in done.stdout) == (True, True)
