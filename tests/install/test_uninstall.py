def test_uninstall_takes_everything_out_and_lists_what_it_kept(blank, home, disk):
    settings = blank.write(".claude/settings.json", '{"model":"big"}', home)
    other = blank.make_repo("other")
    before = disk()
    for repo in (blank.repo, other):
        blank.ok("setup", "--yes", cwd=repo)
        blank.ok("connect", "git", "--apply", cwd=repo)
    blank.ok("task", "add", "Keep me")

    ran = blank.cli("uninstall", cwd=home)
    kept = [line.strip() for line in ran.out.partition("Kept")[2].splitlines()[1:]]
    assert ran.status == 0
    assert str(blank.home) in kept
    assert settings.read_text() == '{"model":"big"}'
    assert {p: file for p, file in disk().items() if not str(p).startswith(tuple(kept))} == before
    assert not (other / ".git/hooks/pre-commit").exists()
    assert blank.ok("task", "list")["total"] == 1
    assert "Nothing was connected." in blank.cli("uninstall").out


def test_a_file_or_a_store_that_is_broken_keeps_nothing_else_in(blank, home):
    blank.ok("setup", "--yes")
    blank.ok("connect", "git", "--apply")
    (home / ".claude.json").unlink()
    (home / ".claude.json").mkdir()
    (blank.home / "treadle.db").write_text("not a database, and long enough to show it")
    ran = blank.cli("--json", "uninstall")
    assert (ran.status, [problem["code"] for problem in ran.json["problems"]]) == (
        1,
        ["unreadable_file"],
    )
    assert not list((home / ".codex").iterdir())
    assert not (blank.repo / ".git/hooks/pre-commit").exists()
