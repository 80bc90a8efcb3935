"""The `uninstall` command, and the backups that it offers to delete."""

import os
import pty
import subprocess

import pytest

from support.world import TREADLE
from treadle.install import file_change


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


def test_a_broken_file_or_store_does_not_stop_the_other_removals(blank, home):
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


@pytest.fixture
def backed_up(blank, home):
    """Connects over a settings file and a hook. Gives Treadle's copies, and the user's own."""
    blank.write(".claude/settings.json", '{"env": {"KEY": "made-up"}}', home)
    blank.write(".git/hooks/pre-commit", "#!/bin/sh\ntrue\n").chmod(0o755)
    names = ("bak", "treadle-mine.bak", "treadle-20260101-120000-0123abcd.bak")
    theirs = [blank.write(f".claude/settings.json.{name}", "mine", home) for name in names]
    blank.ok("setup", "--yes")
    ours = {*home.rglob("*.bak"), *blank.repo.rglob("*.bak")} - set(theirs)
    assert len(ours) == 2
    yield ours
    assert [path.read_text() for path in theirs] == ["mine"] * 3


@pytest.mark.parametrize("answer", ["y", "n"])
def test_a_person_is_asked_about_the_backups(blank, backed_up, answer):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, f"{answer}\n".encode())
    done = subprocess.run([TREADLE, "uninstall"], stdin=terminal, capture_output=True, text=True)
    os.close(keyboard), os.close(terminal)
    question = done.stdout.partition("Go ahead?")[0]
    assert (done.returncode, "can hold keys" in question) == (0, True)
    assert str(next(path for path in backed_up if "settings" in path.name)) in question
    assert {path.exists() for path in backed_up} == {answer == "n"}


def test_a_script_keeps_the_backups_unless_it_says_yes(blank, backed_up):
    assert "`treadle uninstall --yes` deletes them" in blank.cli("uninstall").out
    assert all(path.exists() for path in backed_up)
    assert set(blank.ok("uninstall", "--yes")["backups_deleted"]) == set(map(str, backed_up))
    assert not any(path.exists() for path in backed_up)


def test_the_backup_of_a_file_in_a_private_folder_is_private(blank, home):
    real = blank.write("private/settings.json", "{}", home)
    real.chmod(0o644), real.parent.chmod(0o700)
    (home / ".claude/settings.json").symlink_to(real)
    backup = blank.ok("connect", "claude", "--apply")["files"][0]["backup"]
    assert (os.stat(backup).st_mode & 0o777, real.stat().st_mode & 0o777) == (0o600, 0o644)


def test_a_backup_that_the_user_has_edited_is_not_overwritten(blank, home, monkeypatch):
    monkeypatch.setattr(file_change.time, "time", lambda: 1_800_000_000)
    path = blank.write("settings.json", "old", home)
    first, second = (file_change.FileChange(str(path), b"old", b"new") for _ in range(2))
    first.apply()
    blank.write(first.backup, "mine now")
    second.apply()
    assert file_change.read_file(first.backup) == b"mine now"
    assert file_change.find_backups(str(path)) == [second.backup]
