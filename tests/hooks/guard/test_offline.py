"""The guard keeps refusing, and no edit is forgotten, while the store cannot be used."""

import json
import os
import signal
import socket
import subprocess
from contextlib import closing, contextmanager

import pytest

from support.shells import refusal, run, write
from support.world import TREADLE
from treadle.home import Home
from treadle.store import open_store
from treadle.store.database import VERSION

SHORT = {"TREADLE_HOOK_TIMEOUT_MS": "2500"}


def reserve(world, *flags):
    holder = world.session()
    task = holder.ok("task", "add", "Reserved")["id"]
    holder.ok("claim", task, "--touch", "src", "--exclusive", *flags)
    return holder, task


@contextmanager
def damaged(world):
    store = world.home / "treadle.db"
    store.rename(aside := world.root / "aside.db")
    store.write_bytes(b"garbage" * 1000)
    yield
    aside.replace(store)


def require_guarded(world, other):
    allowed, said = other.edit("src/cart.py")
    assert not allowed
    assert all(words in said for words in ("claude-", "T-0001", "«src/cart.py»"))
    assert "could not be checked" in other.edit("README.md")[1]
    world.write("src/cart.py", "the holder's\n")
    assert "claude-" in refusal(other, "git stash")


def test_with_a_damaged_store_only_the_holder_edits_reserved_files(local):
    other = local.session()
    holder, task = reserve(local)
    with damaged(local):
        require_guarded(local, other)
        assert holder.edit("src/cart.py")[0]
        assert refusal(holder, "git stash") == ""
        local.git("add", "--all")
        assert other.cli("guard", "--pre-commit").status == 3
        assert holder.cli("guard", "--pre-commit").status == 0
    holder.ok("release", task, "--let-go")
    with damaged(local):
        assert other.edit("src/cart.py")[0]


@pytest.mark.parametrize("how", ["closed", "ended"])
def test_the_cache_drops_a_reservation_whose_task_or_session_is_over(local, how):
    other, (holder, task) = local.session(), reserve(local)
    if how == "closed":
        holder.ok("task", "move", task, "cancelled")
    else:
        holder.hook("SessionEnd", reason="exit")
    with damaged(local):
        assert other.edit("src/cart.py")[0]


@pytest.mark.parametrize("end", ["its lease", "its holder"])
def test_a_cached_reservation_ends_with_its_lease_or_holder(local, end):
    other = local.session()
    holder, _ = reserve(local, "--minutes", "1")
    if end == "its holder":
        holder.kill()
    else:
        copy = local.repo / ".git/treadle-reservations.json"
        saved = json.loads(copy.read_text())
        copy.write_text(json.dumps(saved | {"at": saved["at"] - 60_000}))
    with damaged(local):
        allowed, said = other.edit("src/cart.py")
    assert allowed
    assert "could not be checked" in said


@pytest.mark.slow
def test_the_guard_holds_with_a_database_server_that_never_answers(local):
    other = local.session(**SHORT)
    reserve(local)
    with closing(socket.create_server(("127.0.0.1", 0))) as silent:
        other.env["TREADLE_DATABASE_URL"] = f"postgresql://127.0.0.1:{silent.getsockname()[1]}/x"
        require_guarded(local, other)


@pytest.mark.slow
def test_the_guard_holds_with_a_hub_that_hangs_or_is_gone(team):
    ana, bob = team.machine("ana"), team.machine("bob")
    reserve(ana)
    other = bob.session(**SHORT)
    os.kill(team.hub.process.pid, signal.SIGSTOP)
    assert "T-0001" in other.edit("src/cart.py")[1]
    team.hub.kill()
    require_guarded(bob, other)
    assert not ana.session(start=False).edit("src/cart.py")[0]
    team.hub.start()
    other.prompt()
    assert "README.md" in str(ana.ok("who"))


def test_the_guard_holds_with_a_store_that_awaits_its_migration_and_no_cache(world):
    other, (holder, _) = world.session(), reserve(world)
    holder.edit("README.md")
    (world.repo / ".git/treadle-reservations.json").unlink()
    db = world.cleanup.enter_context(closing(open_store(Home())))
    db.run("UPDATE store SET version = ?", VERSION - 1)
    assert "reserved by claude-2" in other.edit("src/cart.py")[1]
    assert "claude-2" in refusal(other, "git stash")
    assert holder.edit("src/cart.py")[0]
    holder.edit("new.txt")
    db.run("UPDATE store SET version = ?", VERSION)
    assert "claude-2" in write(other, "new.txt")[0]
    assert "store_outdated" in (world.home / "hooks.log").read_text()


def hook_process(session, payload, before=""):
    fields = {"session_id": session.id, "cwd": str(session.cwd), "hook_event_name": "PreToolUse"}
    file = session.world.write("payload.json", json.dumps(fields | payload), session.world.root)
    line = f'{before} exec "$0" hook --host {session.host} < "$1"'
    command, env = ["sh", "-c", line, TREADLE, file], os.environ | session.env
    return subprocess.run(command, env=env, capture_output=True, text=True).stdout


def test_the_guard_holds_with_a_disk_that_takes_no_write(local):
    other, (holder, _) = local.session(), reserve(local)
    holder.edit("README.md")
    whole = {"tool_name": "Write", "tool_input": {"file_path": str(local.repo / "README.md")}}
    for payload in (other.edit_tool("src/cart.py"), whole):
        assert '"deny"' in hook_process(other, payload, 'trap "" XFSZ; ulimit -f 0;')


@pytest.mark.slow
def test_the_guard_holds_with_a_payload_that_takes_longer_to_read_than_a_hook_has(local):
    claude, codex = local.session(TREADLE_HOOK_TIMEOUT_MS="300"), local.session("codex")
    reserve(local)
    given = {"content": "é\n" * 12_000_000, "file_path": str(local.repo / "src/cart.py")}
    assert '"deny"' in hook_process(claude, {"tool_name": "Write", "tool_input": given})
    files = "".join(f"*** Add File: new/{number}\n+x\n" for number in range(20_000))
    patch = f"*** Begin Patch\n{files}*** Delete File: src/cart.py\n*** End Patch"
    assert '"deny"' in hook_process(
        codex, {"tool_name": "apply_patch", "tool_input": {"command": patch}}
    )


@pytest.mark.slow
def test_edits_made_while_an_import_holds_the_store_are_recorded_afterwards(world):
    (holder, _), newcomer = reserve(world), world.session(start=False, **SHORT)
    with world.locked():
        assert newcomer.edit("README.md")[0]
        run(newcomer, "sed -i 1ioops src/cart.py")
        assert "«README.md»" in write(holder, "README.md")[0]
    world.ok("status")
    sql = "SELECT handle, path FROM footprints JOIN actors ON id = actor ORDER BY path"
    assert [tuple(row.values()) for row in world.sql(sql)] == [
        ("claude-2", "README.md"),
        ("claude-2", "src/cart.py"),
    ]
    assert "«src/cart.py», which you reserved" in holder.prompt()
    assert "«src/cart.py», which claude-1 reserved" in newcomer.prompt()
    assert not (world.repo / ".git/treadle-pending").exists()
