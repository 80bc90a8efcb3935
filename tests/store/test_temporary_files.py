"""What a killed command leaves is removed by the next one, and nothing else is."""

import os
import signal
import sys
from pathlib import Path
from subprocess import PIPE

import pytest

from treadle.platform import system
from treadle.util import files

KILLED_AT_THE_END = """
import os
def killing(real):
    def move(draft, to):
        if {!r} in to:
            os.kill(os.getpid(), 9)
        real(draft, to)
    return move
os.replace, os.rename, os.link = map(killing, (os.replace, os.rename, os.link))
"""
HOLDER = """
import sys
from treadle.util import files; from treadle.platform import system
if sys.argv[1]:
    files.set_lock_folder(sys.argv[1])
with files.temporary_folder() as folder:
    print(folder, flush=True)
    sys.stdin.read()
"""


def leftovers(world):
    return sorted(str(path) for path in world.root.rglob("*treadle-????????????.*"))


@pytest.mark.parametrize(
    ("target", "command"),
    [
        ("saved.db", ["backup", "../saved.db"]),
        ("saved.jsonl", ["export", "../saved.jsonl"]),
        ("cards", ["export", "--format", "kanban", "../cards"]),
        (".md", ["memory", "write", "Floats drift.", "--type", "note", "--summary", "Cents"]),
        ("hooks.json", ["connect", "codex", "--apply"]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_any_command_removes_the_draft_of_a_killed_one(local, altered_cli, target, command):
    local.add()
    assert altered_cli(KILLED_AT_THE_END.format(target), *command).status == -signal.SIGKILL
    assert len(leftovers(local)) == 2
    local.ok("task", "list")
    assert leftovers(local) == []


@pytest.mark.parametrize("has_home", [True, False])
def test_a_folder_stays_for_as_long_as_its_process_lives(local, has_home):
    home = str(local.home) if has_home else ""
    holder = local.spawn(sys.executable, "-c", HOLDER, home, stdin=PIPE, stdout=PIPE, text=True)
    folder = Path(holder.stdout.readline().strip())

    def sweep():
        local.spawn(sys.executable, "-c", HOLDER, home, stdin=PIPE, stdout=PIPE).communicate()

    sweep()
    assert folder.is_dir()
    holder.kill()
    holder.wait()
    assert folder.is_dir()
    sweep()
    assert leftovers(local) == []


def test_only_what_a_lock_file_names_is_removed(blank):
    folder, stem = blank.root / "shared", ".treadle-0123456789ab"
    names = ["notes.tmp", ".treadle-ba9876543210.tmp", ".treadle-mine.lock", ".treadle-mine.tmp"]
    kept = [blank.write(name, "", folder) for name in names]
    blank.write(f"{stem}.lock", "", folder)
    (folder / f"{stem}.tmp").symlink_to(blank.repo)
    files.sweep(str(folder))
    assert sorted(folder.iterdir()) == sorted(kept)
    assert (blank.repo / "README.md").exists()


def test_old_drafts_without_a_lock_go_when_the_next_is_made_beside_them(blank):
    folder, entry = blank.root / "shared", "ann-note-cents-3b69.md"
    ours = [".treadle-0123456789ab.tmp", f"{entry}.0123abcd.tmp"]
    ours += [f"treadle-v9-20260101-120000-ab12.db.0123abcd.tmp{end}" for end in ("", "-wal")]
    others = [entry, f"{entry}.tmp", "notes.md.0123abcd.tmp", ".treadle-mine.tmp"]
    for name in ours + others:
        os.utime(blank.write(name, "", folder), (0, 0))
    recent = blank.write(".treadle-ba9876543210.tmp", "", folder)
    files.write_atomically(str(folder / entry), b"")
    assert sorted(os.listdir(folder)) == sorted([*others, recent.name])


def test_an_old_draft_stays_while_its_process_lives(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path)
    with files.temporary_folder(str(tmp_path), hidden=True) as folder:
        os.utime(folder, (0, 0))
        with files.temporary_path(str(tmp_path / "link")):  # which counts as a folder not yet swept
            assert os.path.isdir(folder)


def test_a_file_with_the_longest_name_can_be_replaced(tmp_path):
    files.write_atomically(path := str(tmp_path / ("n" * 255)), b"whole")
    assert os.path.getsize(path) == 5


def test_cleaning_removes_the_checkouts_of_a_killed_base_check_and_plan_gate(shop):
    shop.start(shop.task("echo one > one.txt"))
    (folder,) = shop.world.home.glob("runs/*")
    checkouts = [folder / name / f"{name}-gate" for name in ("base", "plan-T-0001-judge")]
    for checkout in checkouts:
        shop.world.git("worktree", "add", "--quiet", "--detach", str(checkout))
    with system.locked(str(folder / "base/lock"), 5):  # as a check that is under way holds it
        shop.json("run", "clean")
        assert [checkout.exists() for checkout in checkouts] == [True, False]
    shop.json("run", "clean")
    assert len(shop.world.git("worktree", "list").splitlines()) == 1
