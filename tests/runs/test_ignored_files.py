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
