import subprocess
import sys

import pytest

from support.memory import recalled, refs, write
from support.world import refused

WRITE = ("memory", "write", "Text", "--type", "note", "--summary", "Zebra")


def configure(world, text):
    world.home.mkdir(exist_ok=True)
    (world.home / "config.toml").write_text(text)


def test_outside_any_session_or_project_a_write_needs_a_name_and_no_store(blank):
    ran = blank.cli(*WRITE, cwd=blank.root)
    assert (ran.status, "needs an agent name" in ran.err, "--as NAME" in ran.err) == (2, True, True)
    assert not blank.home.exists()
    session = {"CLAUDE_CODE_SESSION_ID": "s"}
    assert blank.ok(*WRITE, env=session)["agent"] == "claude"
    configure(blank, '[memory]\nagent = "sam"\nproject = "zoo"')
    entry = blank.ok(*WRITE, cwd=blank.root)
    assert (entry["ref"], entry["project"]) == (f"sam:{entry['id']}", "zoo")
    assert blank.cli("memory", "forget", entry["ref"], env=session).status == 3
    assert f"{blank.home}/memory  2 entries" in blank.cli("memory").out
    assert not (blank.home / "treadle.db").exists()


def test_a_session_writes_under_its_handle_in_a_project_or_out(local):
    session = local.session()
    assert session.ok(*WRITE)["agent"] == "claude-1"
    assert session.ok(*WRITE, "-C", str(local.root))["agent"] == "claude-1"
    assert local.git("status", "--porcelain") == ""


def test_memory_works_on_when_the_store_is_damaged_and_says_so(local):
    (local.home / "treadle.db").write_bytes(b"garbage" * 1000)
    ann = local.client("ann")
    entry = ann.memory_write("Text", type="note", summary="Zebra")
    assert "without the store" in entry["warning"]
    assert (recalled(ann, "zebra"), entry["project"]) == ([entry["ref"]], "shop")


def test_a_host_that_is_kept_out_gets_no_memory(local, notes):
    notes.add("Stripe webhooks need the raw body", type="trap", artifact_paths="[src]")
    local.client().access_set("claude", "deny")
    session = local.session()
    assert session.cli("memory", "recall", "stripe").status == 3
    assert session.hook_context("UserPromptSubmit", prompt="stripe webhooks raw body") == ""
    assert session.edit("src/cart.py") == (True, "")


def test_the_folder_is_chosen_in_order(local, monkeypatch):
    def folder(**options):
        return local.client(**options).memory_status()["dir"]

    assert folder() == f"{local.home}/memory"
    (local.root / "home/fabric").mkdir()
    assert folder() == f"{local.root}/home/fabric"
    monkeypatch.setenv("FABRIC_DIR", str(local.root / "named"))
    assert folder() == f"{local.root}/named"
    configure(local, '[memory]\ndir = "~/notes"')
    assert folder() == f"{local.root}/home/notes"
    local.write(".treadle/config.toml", '[memory]\ndir = "docs/memory"')
    assert folder(folder=local.worktree("other")) == f"{local.repo}/docs/memory"
    assert folder(memory_dir="here") == f"{local.repo}/here"
    assert local.ok("memory", "--dir", "here", "recall", "x")["warnings"] == [
        f"{local.repo}/here does not exist. The first write will make it."
    ]
    with refused("no_such_folder"):
        folder(memory_dir="README.md")
    configure(local, "[memory]\nmax_results = 0")
    with refused("invalid_config"):
        folder()


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ({"type": "../../x"}, "invalid_argument"),
        ({"type": "review"}, "invalid_argument"),
        ({"status": "open"}, "invalid_argument"),
        ({"text": " "}, "invalid_argument"),
        ({"outcome": "a\nstatus: open"}, "invalid_argument"),
        ({"assign_to": "a/b"}, "invalid_handle"),
        ({"revises": "icarus:ffffffff"}, "no_such_entry"),
        ({"review_of": "bob:00000001"}, "no_such_entry"),
        ({"revises": "../fabric/1.md"}, "no_such_entry"),
        ({"revises": "icarus:000"}, "invalid_id"),
        ({"revises": "icarus:0000"}, "ambiguous_entry"),
        ({"files": ["src/cart.py", "src/gone.py"]}, "no_such_file"),
        ({"files": ["../outside"]}, "invalid_path"),
    ],
)
def test_a_bad_write_is_refused_and_leaves_nothing(blank, notes, fields, code):
    notes.add("One")
    notes.add("Two")
    before = notes.contents()
    with refused(code):
        write(blank.client("ann"), "Zebra", **fields)
    assert notes.contents() == before


def test_names_cannot_escape_the_folder(blank, notes):
    with refused("invalid_handle"):
        write(blank.client("../ann"), "Zebra")
    write(blank.client("ann"), "../../etc/passwd\\..")
    (path,) = notes.contents()
    assert (path.parent, path.name[:-8]) == (notes.path, "ann-note-etc-passwd")


def test_a_key_makes_a_write_happen_once(ann, notes):
    ref = write(ann, "Zebra", key="k")
    assert write(ann, "Zebra", key="k") == ref
    with refused("idempotency_conflict"):
        write(ann, "Other", key="k")
    assert len(notes.contents()) == 1
    assert ann.memory_forget(ref, key="k") == ann.memory_forget(ref, key="k") == {"ref": ref}


KILLED_WRITE = """
import os, sys
from treadle import Client
from treadle.memory import writing

def add(*arguments, add=writing.add_entry):
    if sys.argv[1] == "after":
        add(*arguments)
    os.kill(os.getpid(), 9)

writing.add_entry = add
ann = Client(handle="ann")
ann.memory_write("Done.", type="note", summary="Zebra", closes=sys.argv[2], key="k")
"""


@pytest.mark.parametrize("when", ["before", "after"])
def test_a_write_that_was_killed_around_its_file_happens_once_when_repeated(
    local, ann, notes, when
):
    handoff = write(ann, "Yak", assign_to="ann")
    killed = local.fork(sys.executable, "-c", KILLED_WRITE, when, handoff, cwd=local.repo)
    assert killed.wait() == -9
    ref = write(ann, "Zebra", "Done.", closes=handoff, key="k")
    assert write(ann, "Zebra", "Done.", closes=handoff, key="k") == ref
    assert (recalled(ann, "zebra"), len(notes.contents())) == ([ref], 2)
    assert ann.memory_show(handoff)["status"] == "completed"
    assert len(list((local.home / "memory-keys").iterdir())) == 1


def test_forget_leaves_the_words_nowhere(local, ann, notes):
    kept = write(ann, "Zebra")
    ref = write(ann, "Zebra qwxzkj", "qwxzkj", key="k")
    assert recalled(ann, "qwxzkj") == [ref]
    ann.memory_forget(ref)
    assert recalled(ann, "zebra qwxzkj") == [kept]
    files = [path for path in (local.root / "home").rglob("*") if path.is_file()]
    assert [path for path in files if b"qwxzkj" in path.read_bytes()] == []


def test_an_entry_linked_to_files_may_be_out_of_date_once_they_change(local, ann):
    other = local.worktree("other")
    inside = local.client("ann", local.repo / "src")
    ref = write(inside, "Zebra", files=["cart.py", str(other / "README.md"), "auth"])

    def seen(client=ann):
        (entry,) = client.memory_recall("zebra")["items"]
        return entry["stale"], entry["warning"]

    assert ann.memory_show(ref)["files"] == ["src/cart.py", "README.md", "src/auth/"]
    local.write("src/cart.py", "one\r\n")
    assert seen() == (False, None)
    local.write("src/cart.py", "two\n")
    (local.repo / "README.md").unlink()
    assert seen() == (True, "may be out of date: src/cart.py, README.md changed since")
    assert seen(local.client("ann", other)) == (False, None)
    assert seen(local.client("ann", local.make_repo("billing"))) == (None, None)
    assert seen(local.client("ann", local.root)) == (None, None)
    ann.memory_curate(ref, confirm=True)
    assert seen() == (False, None)
    assert ann.memory_show(write(ann, "Zebra", revises=ref))["files"][0] == "src/cart.py"


def test_files_can_be_named_outside_any_repository(blank):
    path = blank.write("plain/a.txt", "one", blank.root)
    ann = blank.client("ann", path.parent)
    ref = write(ann, "Zebra", files=[str(path)])
    path.write_text("two")
    assert ann.memory_show(ref)["warning"] == "may be out of date: a.txt changed since"


WRITER = """
import os, sys
from treadle import Client

for number in range(16):
    if os.fork() == 0:
        with Client(handle="ann", home=sys.argv[1] + str(number % 2)) as client:
            for turn in range(4):
                entry = client.memory_write(f"w{number}x{turn}", type="note", summary="Zebra")
                assert client.memory_recall(f"w{number}x{turn}")["items"][0]["id"] == entry["id"]
            if number % 4 == 0:
                client.memory_curate("00000001", "high")
            if number % 4 == 2:
                client.memory_close("00000001")
        os._exit(0)
sys.exit(any([os.wait()[1] for _ in range(16)]))
"""


@pytest.mark.slow
def test_sixteen_writers_at_once_lose_nothing(blank, notes):
    shared = notes.add("Shared")
    done = subprocess.run([sys.executable, "-c", WRITER, blank.home], capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    client = blank.client()
    assert len(set(refs(client.memory_search("zebra", limit=100)))) == 64
    assert len(notes.contents()) == 65
    assert client.memory_show(shared)["header"] == {"closed_by": "ann", "training_value": "high"}


def test_a_name_that_is_taken_is_never_overwritten(blank, notes, monkeypatch):
    suffixes = iter([b"\0\0", b"\0\0", b"\0\1"])
    draws = iter(range(1, 99))
    monkeypatch.setattr(
        "os.urandom", lambda size: next(suffixes) if size == 2 else next(draws).to_bytes(size)
    )
    written = [write(blank.client("ann"), "Zebra", text) for text in ("One", "Two")]
    assert [blank.client().memory_show(ref)["body"] for ref in written] == ["One", "Two"]
