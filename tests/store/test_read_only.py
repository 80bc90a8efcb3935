"""On a disk that is full or read-only, reading works and sees all that was committed."""

import shutil
import sys

import pytest

from support import releases

ON_ITS_OWN_DISK = 'mount -t tmpfs -o size=8m,nr_inodes=200 none "$H"; cp -r ../copy/. "$H"'
READ_ONLY = 'mount --bind "$H" "$H"; mount -o remount,bind,ro "$H"'
FILL = 'cat /dev/zero >"$H/filler" 2>/dev/null || true'
DISKS = {
    "full": FILL,
    "out of inodes": 'n=0; while true >"$H/empty$n"; do n=$((n + 1)); done 2>/dev/null',
    "read-only": 'mount -o remount,ro "$H"',
    "ulimit": "ulimit -f 0",
}


@pytest.mark.parametrize("left", ["", "wal", "wal shm"])
@pytest.mark.parametrize("disk", DISKS)
def test_every_commit_is_read_whatever_a_killed_writer_left(local, with_mounts, disk, left):
    local.add()
    with local.client() as writer:
        writer.task_add("Only in the log")
        if not left:
            writer.close()
        assert (local.home / "treadle.db-wal").exists() == bool(left)
        shutil.copytree(local.home, local.root / "copy")
    if left == "wal":
        (local.root / "copy/treadle.db-shm").unlink()
    ran = with_mounts(f'{ON_ITS_OWN_DISK}; {DISKS[disk]}; "$T" --json task list')
    assert [task["title"] for task in ran.json["items"]] == ["Task 1", "Only in the log"]


@pytest.mark.parametrize("disk", ["full", "read-only"])
def test_a_store_that_cannot_be_upgraded_is_still_read(blank, with_mounts, disk):
    tasks = releases.unpack_outdated(blank)
    shutil.copytree(blank.home, blank.root / "copy")
    ran = with_mounts(f"""
        {ON_ITS_OWN_DISK}; {DISKS[disk]}
        "$T" --json task list --all
        "$T" task add Lost || cmp "$H/treadle.db" ../copy/treadle.db
    """)
    assert (ran.status, ran.json["total"], "has to be upgraded" in ran.err) == (0, len(tasks), True)


def test_a_session_that_cannot_be_registered_reads_and_is_no_operator(local, with_mounts):
    local.add()
    ran = with_mounts(f"""
        {READ_ONLY}; "$T" hub token list >/dev/null; export CLAUDE_CODE_SESSION_ID=new
        "$T" --json task list; "$T" run clean
    """)
    assert (ran.json["total"], ran.status, "Only the operator" in ran.err) == (1, 3, True)


def test_a_full_disk_is_backed_up_to_another(local, with_mounts, switch_store):
    local.add(2)
    shutil.copytree(local.home, local.root / "copy")
    ran = with_mounts(f'{ON_ITS_OWN_DISK}; {FILL}; "$T" audit; "$T" backup ../saved.db')
    assert (ran.status, ran.err) == (0, "")
    switch_store("sqlite")
    local.ok("restore", "../saved.db")
    assert local.ok("audit")["tasks"] == 2


def test_a_client_that_began_on_a_full_disk_writes_once_there_is_room(local, altered_cli):
    local.add()
    ran = altered_cli(
        """
import resource, treadle
usual = resource.getrlimit(resource.RLIMIT_FSIZE)
resource.setrlimit(resource.RLIMIT_FSIZE, (0, usual[1]))
client = treadle.Client()
assert client.task_list()["total"] == 1
try:
    client.task_add("No room")
except treadle.TreadleError as error:
    assert error.code == "disk_full"
resource.setrlimit(resource.RLIMIT_FSIZE, usual)
assert client.task_add("Room")["id"] == "T-0002"
""",
        *("--json", "task", "list"),
    )
    assert (ran.err, ran.json["total"]) == ("", 2)


READER = """
import treadle
client, seen = treadle.Client(), 0
while seen < 25:
    with open("../acknowledged") as file:
        before = len(file.read())
    audit = client.audit()
    assert audit["ok"] and audit["tasks"] >= max(seen, before), (audit, seen, before)
    seen = audit["tasks"]
"""
WRITER = """
import time, treadle
for number in range(25):
    with treadle.Client() as client, open("../acknowledged", "a") as file:
        client.task_add(f"Task {number}")
        file.write(".")
    time.sleep(0.02)
"""


def test_a_reader_that_alone_cannot_write_keeps_up_with_writers_that_come_and_go(
    local, with_mounts
):
    local.write("acknowledged", "", local.root)
    local.write("reader.py", READER, local.root)
    local.write("writer.py", WRITER, local.root)
    ran = with_mounts(f"""
        {sys.executable} ../writer.py &
        unshare --mount sh -ec '{READ_ONLY}; timeout 100 {sys.executable} ../reader.py'
        wait $!
    """)
    assert (ran.status, ran.err) == (0, "")


@pytest.mark.parametrize("disk", ["full", "ulimit"])
def test_runs_are_cleaned_on_a_disk_that_takes_no_more(shop, with_mounts, disk):
    world = shop.world
    merged = shop.start(shop.task("echo one > one.txt"))
    waiting = shop.start(shop.task("echo two > two.txt; exit 1"))
    ran = with_mounts(f"""
        cp -a . ../clone; cp -a "$H" ../copy; mkdir ../disk; mount -t tmpfs -o size=8m none ../disk
        cp -a ../clone ../copy ../disk; mkdir ../disk/tmp
        mount --bind ../disk/copy "$H"; mount --bind ../disk/tmp "$TMPDIR"
        mount --bind ../disk/clone "$PWD"; cd "$PWD"
        ({DISKS[disk]}; "$T" --json run clean --unmerged --logs)
        "$T" run clean >/dev/null
        git branch >../branches; find .git -name '*.lock' ! -name 'treadle*' >../locks
    """)
    assert (ran.err, ran.json["removed"], ran.json["kept"]) == ("", [waiting["id"]], [])
    branches, locks = ((world.root / name).read_text() for name in ("branches", "locks"))
    assert (merged["branch"] in branches, waiting["branch"] in branches, locks) == (False, True, "")


@pytest.mark.parametrize(
    ("preamble", "flaw"),
    [
        ("sqlite3.sqlite_version_info = 3, 34, 1", "too old"),
        (
            "connect = sqlite3.connect\n"
            "def without_fts5(*arguments):\n"
            "    (db := connect(*arguments)).set_authorizer(lambda *asked: 'fts5' in str(asked))\n"
            "    return db\n"
            "sqlite3.connect = without_fts5",
            "lacks FTS5",
        ),
    ],
    ids=["old", "no FTS5"],
)
def test_an_unfit_sqlite_is_refused_before_a_store_is_made(blank, altered_cli, preamble, flaw):
    ran = altered_cli(f"import sqlite3\n{preamble}", "--json", "init")
    assert (ran.status, ran.json["error"]["code"]) == (5, "sqlite_unsupported")
    assert flaw in ran.json["error"]["message"]
    assert not blank.home.exists()
