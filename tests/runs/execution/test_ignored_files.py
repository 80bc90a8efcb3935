"""What an agent makes under an ignore rule is in no commit, and is not lost with the worktree."""

from support.runs import outcome


def test_ignored_work_is_named_and_kept(shop, install, is_sandboxed):
    install("mkdir")
    shop.world.write(".gitignore", "lib/\n*.pyc\n.env\nmade-by-setup\n")
    shop.world.commit()
    shop.world.write(".env", "COLOUR=green\n")
    shop.configure(copy=[".env"], setup=": > made-by-setup")
    work = "mkdir lib; echo work > lib/util.py; : > lib/util.pyc"
    alone = shop.start(shop.task(work))
    assert outcome(alone) == ("failed", "no_change")
    assert "git ignores them: lib/util.py." in alone["detail"]
    merged = shop.start(shop.task(f"{work}; : > a.txt"))
    assert (merged["state"], "Git ignores lib/util.py," in merged["detail"]) == ("merged", True)
    shop.json("run", "clean")
    assert shop.worktrees() == []
    kept = [path for path in shop.world.home.glob("runs/*/*/ignored/**/*") if path.is_file()]
    assert [(path.name, path.read_text()) for path in kept] == [("util.py", "work\n")] * 2


def test_builds_and_caches_are_not_kept_and_a_huge_file_is_only_named(shop, install):
    for program in ("mkdir", "cp", "truncate", "seq"):
        install(program)
    shop.world.write(".gitignore", "_build\nbin\ntmp\n")
    shop.world.commit()
    shop.configure()
    work = """mkdir -p .pytest_cache/v own/lib _build bin tmp; : > a.txt
    echo '*' > .pytest_cache/.gitignore; : > .pytest_cache/v/nodeids
    echo '*' > own/.gitignore; : > own/pyvenv.cfg; : > own/lib/six.py
    for n in $(seq 21); do : > _build/$n.beam; done; cp /bin/sh bin/app
    truncate -s 101000000 tmp/test.db; echo work > tmp/notes.md"""
    detail = shop.start(shop.task(work))["detail"]
    assert "Git ignores tmp/notes.md, which" in detail
    assert "too large to keep: tmp/test.db." in detail
    kept = shop.world.home.glob("runs/*/*/ignored/**/*")
    assert [path.name for path in kept if path.is_file()] == ["notes.md"]
