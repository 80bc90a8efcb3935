"""Reading refs from a reftable without git."""

import subprocess

import pytest

from treadle.git import layout, reftable


@pytest.fixture
def git(runtimes, tmp_path):
    def git(*arguments, stdin=None, cwd=tmp_path / "tabled"):
        cwd.mkdir(exist_ok=True)
        options = {"input": stdin, "capture_output": True, "text": True}
        return subprocess.run([runtimes / "git", *arguments], cwd=cwd, **options).stdout.strip()

    return git


@pytest.mark.parametrize("hashes", ["sha1", "sha256"])
def test_every_ref_reads_as_git_shows_it(git, tmp_path, hashes):
    git("init", "--ref-format=reftable", f"--object-format={hashes}", "-b", "Zoë/main")
    checkout = layout.find_checkout(str(tmp_path / "tabled"), "")
    assert (checkout.branch(), checkout.head()) == ("Zoë/main", None)
    git("commit", "--allow-empty", "-m", "one")
    names = [f"refs/heads/{n:x}-{'long' * (n % 50)}" for n in range(400)]
    git("update-ref", "--stdin", stdin="".join(f"create {name} HEAD\n" for name in names))
    git("tag", "-a", "v1", "-m", "v1")
    git("pack-refs")
    git("commit", "--allow-empty", "-m", "two")
    git("update-ref", "-d", names[7])
    git("update-ref", names[8], "HEAD")

    shown = dict(line.split()[::-1] for line in git("show-ref").split("\n"))
    assert len(shown) == 401
    for name in [*shown, names[7], "refs/heads/", "A", "z"]:
        assert reftable.read_ref(checkout.git_dir, name) == shown.get(name, "")
    assert (checkout.branch(), checkout.head()) == ("Zoë/main", git("rev-parse", "HEAD"))

    git("worktree", "add", "--detach", "../linked", "HEAD~")
    linked = layout.find_checkout(str(tmp_path / "linked"), "")
    assert (linked.branch(), linked.head()) == (None, git("rev-parse", "HEAD~"))
    git("cherry-pick", "Zoë/main", cwd=tmp_path / "linked")  # which stops, as it is empty
    assert (linked.operation_in_progress(), checkout.operation_in_progress()) == (
        "cherry-pick",
        None,
    )


def test_a_damaged_table_reads_as_no_branch(git, tmp_path):
    git("init", "--ref-format=reftable")
    (table,) = (tmp_path / "tabled/.git/reftable").glob("*.ref")
    whole = table.read_bytes()
    for length in range(30):
        table.write_bytes(whole[:length])
        assert layout.find_checkout(str(tmp_path / "tabled"), "").branch() is None


def test_who_shows_the_branch(local, git, runtimes, monkeypatch):
    git("refs", "migrate", "--ref-format=reftable", cwd=local.repo)
    git("switch", "-c", "feature", cwd=local.repo)
    assert (local.repo / ".git/reftable").is_dir()
    monkeypatch.setenv("PATH", str(runtimes), prepend=":")
    local.session()
    assert [agent["branch"] for agent in local.ok("who")["items"]] == ["feature"]
