"""What the radar makes of two worktrees, mostly against what git makes of merging them."""

import os
import random
import shutil
import subprocess

import pytest

from support.git_wrapper import wrap_git

ODD = 'a "b"\n\t[c]*\\é:.txt'


def radar(world):
    return world.client().radar()


def verdicts(world):
    found = radar(world)
    assert found["unchecked"] == []
    return {tuple(item["agents"]): (item["paths"], item["conflicts"]) for item in found["items"]}


def shell(workspace, line):
    path = os.environ["PATH"] + os.pathsep + os.defpath
    subprocess.run(
        ["sh", "-ec", line], cwd=workspace.folder, env=os.environ | {"PATH": path}, check=True
    )


def git_conflicts(world, *branches):
    command = ["git", "merge-tree", "--write-tree", *branches]
    return subprocess.run(command, cwd=world.repo, capture_output=True).returncode == 1


def edit(path, line, text):
    return f"sed '{line}s/.*/{text}/' {path} > new; cat new > {path}; rm new"


CASES = {
    "one line": (edit("long.txt", 1, "a"), edit("long.txt", 1, "b"), "long.txt", "long.txt"),
    "lines apart": (edit("long.txt", 1, "a"), edit("long.txt", 20, "b"), "long.txt", ""),
    "the same change": (edit("long.txt", 1, "a"), edit("long.txt", 1, "a"), "long.txt", ""),
    "other files": ("echo a > src/a; rm src/cart.py", "echo b > src/b", "", ""),
    "add, add": ("echo a > x", "echo b > x", "x", "x"),
    "modify, delete": ("echo a > long.txt", "rm long.txt", "long.txt", "long.txt"),
    "both delete": ("rm long.txt", "rm long.txt", "long.txt", ""),
    "rename, modify": ("mv long.txt x", edit("long.txt", 1, "b"), "long.txt", ""),
    "rename and modify": (
        edit("long.txt", 1, "a") + "; mv long.txt x",
        edit("long.txt", 1, "b"),
        "long.txt x",
        "x",
    ),
    "two renames": ("mv long.txt x", "mv long.txt y", "long.txt x y", "long.txt x y"),
    "moved folder": ("mv lib bin", "echo b > lib/x", "bin/x lib/x", "bin/x lib/x"),
    "file, folder": ("echo a > x", "mkdir x; echo b > x/y", "x", "x"),
    "binary": (r"printf '\0a' > long.txt", r"printf '\0b' > long.txt", "long.txt", "long.txt"),
    "links": ("ln -s a x", "ln -s b x", "x", "x"),
    "link, file": ("ln -s a x", "printf a > x", "x", "x"),
    "mode, content": ("chmod +x long.txt", "echo b > long.txt", "long.txt", ""),
}


@pytest.mark.parametrize(("ours", "theirs", "paths", "conflicts"), CASES.values(), ids=CASES)
def test_committed_or_not_the_verdict_is_gits(local, workspace, ours, theirs, paths, conflicts):
    ann, bob = workspace("ann"), workspace("bob")
    shell(ann, ours)
    shell(bob, theirs)
    expected = {("ann", "bob"): (paths.split(), conflicts.split())} if paths else {}
    assert verdicts(local) == expected
    ann.git("add", "--all")
    bob.commit()
    assert verdicts(local) == expected
    ann.commit()
    assert git_conflicts(local, "ann", "bob") == bool(conflicts)


def scramble(folder, chance):
    names = ["long.txt", "lib", "lib/util.txt", "lib/new", "src", "src/auth", "src/auth/x", "new"]
    for _ in range(chance.randint(1, 4)):
        path, to = (folder / chance.choice(names) for _ in range(2))
        try:
            match chance.choice(["edit", "edit", "move", "move", "remove"]):
                case "edit":
                    lines = path.read_text().split("\n") if path.exists() else ["new"]
                    lines[chance.randrange(len(lines))] = chance.choice("ab")
                    path.parent.mkdir(exist_ok=True)
                    path.write_text("\n".join(lines))
                case "move":
                    path.rename(to)
                case _:
                    shutil.rmtree(path) if path.is_dir() else path.unlink()
        except OSError:
            continue


@pytest.mark.slow
def test_random_changes_conflict_exactly_when_git_says_so(local, workspace):
    chance, workspaces = random.Random(0), {name: workspace(name) for name in "abcdefg"}
    for each in workspaces.values():
        scramble(each.folder, chance)
        each.commit()
        scramble(each.folder, chance)
    found = {pair for pair, (_, conflicts) in verdicts(local).items() if conflicts}
    for each in workspaces.values():
        each.commit()
    pairs = [(a, b) for a in workspaces for b in workspaces if a < b]
    assert found == {pair for pair in pairs if git_conflicts(local, *pair)}


def test_odd_names_and_one_that_is_not_utf8(local, workspace):
    names = [ODD, "-x", os.fsdecode(b"\xff")]
    for each in (workspace("ann"), workspace("bob")):
        for name in names:
            each.write(name, str(each.folder))
    expected = ["-x", ODD, "\\udcff"]
    assert verdicts(local) == {("ann", "bob"): (expected, expected)}
    assert "\t" not in local.cli("radar").out


def test_a_change_that_was_put_back_or_is_ignored_by_git_is_none(local, workspace):
    ann, bob = workspace("ann"), workspace("bob")
    local.write(".git/info/exclude", "*.log\n")
    for each in (ann, bob):
        each.write("x.log", str(each.folder))
        each.write("README.md", str(each.folder))
        each.commit()
    ann.write("README.md", "one\n")
    assert verdicts(local) == {}


def test_after_merges_in_both_directions_all_bases_count(local, workspace):
    ann, bob = workspace("ann"), workspace("bob")
    for line, each in ((0, ann), (20, bob)):
        each.change("long.txt", line, "first")
        each.commit()
    before = ann.git("rev-parse", "HEAD").strip()
    ann.git("merge", "--no-edit", "bob")
    bob.git("merge", "--no-edit", before)
    ann.change("long.txt", 0, "second")
    bob.change("long.txt", 20, "second")
    assert verdicts(local) == {("ann", "bob"): (["long.txt"], [])}
    bob.change("long.txt", 0, "third")
    assert verdicts(local) == {("ann", "bob"): (["long.txt"], ["long.txt"])}


@pytest.mark.parametrize("committed", ["\n", "\r\n"])
def test_line_ends_are_converted_as_git_add_would(local, workspace, committed):
    local.write("dos.txt", committed.join(map(str, range(30))))
    local.commit()
    local.git("config", "core.autocrlf", "true")
    for line, each in ((b"11", workspace("ann")), (b"22", workspace("bob"))):
        content = (each.folder / "dos.txt").read_bytes()
        assert b"\r\n" in content
        each.write("dos.txt", content.replace(line, b"changed"))
    assert verdicts(local) == {("ann", "bob"): (["dos.txt"], [])}


def test_gits_own_merge_attributes_count(local, workspace):
    local.write(".gitattributes", "*.txt merge=union\nlib/* -merge\n")
    local.commit()
    for line, each in ((0, workspace("ann")), (20, workspace("bob"))):
        each.write(ODD, str(line))
        each.change("lib/util.txt", line, "changed")
    assert verdicts(local) == {("ann", "bob"): ([ODD, "lib/util.txt"], ["lib/util.txt"])}


def test_sha256_repositories_are_compared(blank):
    shutil.rmtree(blank.repo / ".git")
    blank.git("init", "--quiet", "--object-format=sha256")
    blank.commit()
    blank.client().init()
    for name in ("ann", "bob"):
        blank.write("README.md", name, folder := blank.worktree(name))
        blank.client(name, folder).report("working")
    assert verdicts(blank) == {("ann", "bob"): (["README.md"], ["README.md"])}


def everything(world):
    """Every file and folder but Treadle's own. Any git that reads a shared index touches it."""
    return {
        path: (
            path.name.startswith("sharedindex.") or path.stat().st_mtime_ns,
            path.is_file() and path.read_bytes(),
        )
        for path in world.root.rglob("*")
        if path.relative_to(world.root).parts[0] not in ("home", "tmp")
    }


@pytest.mark.parametrize("index", ["plain", "split", "sparse"])
def test_not_a_byte_or_a_time_changes_and_none_of_the_users_commands_runs(local, workspace, index):
    local.write(".gitattributes", "*.py filter=spy\nREADME.md merge=spy\n")
    local.commit()
    local.git("gc", "--quiet")
    ann, bob = workspace("ann"), workspace("bob")
    if index == "split":
        ann.git("update-index", "--split-index")
    if index == "sparse":
        ann.git("sparse-checkout", "set", "--sparse-index", "src")
    bob.change("lib/util.txt", 0, "bob")
    bob.write("copy", "bob")
    bob.commit()
    for each, text in ((ann, "ann"), (bob, "bob")):
        each.write("copy", "bob")  # git already has this object
        for path in ("long.txt", "README.md", "src/cart.py"):
            each.write(path, f"{text}\n")
        os.utime(each.folder / "src/auth/login.py", (1, 1))  # a refresh would rewrite the index
    spy = local.write("spy", f"#!/bin/sh\necho > {local.root}/ran\n", local.root)
    spy.chmod(0o755)
    for name in ("filter.spy.clean", "filter.spy.process", "merge.spy.driver", "core.fsmonitor"):
        local.git("config", name, str(spy))
    local.git("config", "filter.spy.required", "true")
    before = everything(local)
    found = radar(local)
    assert everything(local) == before
    assert list((local.root / "tmp").iterdir()) == []
    assert [(i["paths"], i["conflicts"]) for i in found["items"]] == [
        (["copy", "long.txt"], ["long.txt"])
    ]
    reasons = {path: each["reason"] for each in found["unchecked"] for path in each["paths"]}
    assert set(reasons) == {"README.md", "src/cart.py"}
    assert "merge driver" in reasons["README.md"]
    assert "filter" in reasons["src/cart.py"]


def test_a_submodule_that_both_moved_has_no_verdict_and_its_files_are_not_ours(local, workspace):
    inner = str(local.make_repo("inner"))
    local.git("clone", "--quiet", inner)
    local.commit()
    workspaces = [workspace("ann"), workspace("bob")]
    for each in workspaces:
        each.git("clone", "--quiet", inner)
        each.write("inner/README.md", str(each.folder))
        each.git("init", "--quiet", "nested")
    assert verdicts(local) == {}
    for each in workspaces:
        local.commit(each.folder / "inner")
    (unchecked,) = radar(local)["unchecked"]
    assert unchecked["paths"] == ["inner"]
    assert "submodule" in unchecked["reason"]


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("! git merge bob", "ann is in the middle of a merge"),
        ("! git rebase bob", "ann is in the middle of a rebase"),
        ("git checkout --orphan new", "no commit in common"),
        ("git checkout --orphan new; git commit -m new", "no commit in common"),
        ('echo broken > "$(git rev-parse --git-path index)"', "git status failed"),
    ],
)
def test_what_cannot_be_checked_is_reported_and_the_rest_is_checked(local, workspace, line, reason):
    workspaces = [workspace(name) for name in ("ann", "bob", "cat")]
    for each in workspaces:
        each.write("README.md", str(each.folder))
        each.commit()
    shell(workspaces[0], line)
    found = radar(local)
    assert [item["agents"] for item in found["items"]] == [["bob", "cat"]]
    assert [each["agents"] for each in found["unchecked"]] == [["ann", "bob"], ["ann", "cat"]]
    assert reason in found["unchecked"][0]["reason"]


def test_an_old_git_is_named_with_the_files_that_it_left_unchecked(local, workspace, monkeypatch):
    for each in (workspace("ann"), workspace("bob")):
        each.write("README.md", str(each.folder))
    wrap_git(
        local,
        monkeypatch,
        'case "$*" in *merge-tree*) exit 129;; *version) echo git version 2.34.1; exit;; esac',
    )
    said = " ".join(local.cli("radar").out.split())
    assert "ann and bob not checked" in said
    assert "README.md because git 2.34.1 is too old: runs and the radar need 2.38" in said


def test_a_partial_clone_fetches_nothing(local, workspace):
    local.git("config", "uploadpack.allowFilter", "true")
    local.git("remote", "add", "origin", local.repo.as_uri())
    workspace("bob").write("long.txt", "bob")
    local.write("long.txt", "moved on")
    local.commit()
    local.git("clone", "--quiet", "--filter=blob:none", local.repo.as_uri(), "../thin")
    local.git(
        "worktree", "add", "--quiet", "--no-checkout", "../cat", "main~", cwd=local.root / "thin"
    )
    workspace("ann", local.root / "thin").write("long.txt", "ann")
    workspace("cat", local.root / "cat")
    before = everything(local)
    found = radar(local)
    assert everything(local) == before
    assert [each["agents"] for each in found["unchecked"]] == [["ann", "cat"]]
    assert [item["agents"] for item in found["items"] if item["conflict"]] == [["bob", "cat"]]
    assert [item["agent"] for item in found["behind"]] == ["bob"]
