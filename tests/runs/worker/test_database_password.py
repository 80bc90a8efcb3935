"""The database's password reaches no file, whenever its worker is killed."""

import os
from pathlib import Path

import psycopg
import pytest

from support.runs import PASS, wait_until

PASSWORD = "made-up-Zq81xLw0"
pytestmark = pytest.mark.parametrize("engine", ["postgresql"], indirect=True)


@pytest.fixture
def url(engine, postgres, monkeypatch):
    """Of a user whom the server lets in only with the password."""
    user, rules = f"user{os.urandom(4).hex()}", postgres.folder / "data/pg_hba.conf"
    trusted = os.environ["TREADLE_DATABASE_URL"]
    rules.write_text(f"local all {user} scram-sha-256\n{rules.read_text()}")
    with psycopg.connect(trusted, autocommit=True) as connection:
        connection.execute(f"CREATE USER {user} SUPERUSER PASSWORD '{PASSWORD}'")
        connection.execute("SELECT pg_reload_conf()")
    return trusted.replace("treadle@", f"{user}:{PASSWORD}@")


def holders(*folders):
    files = (path for folder in folders for path in folder.rglob("*") if path.is_file())
    return [path for path in files if PASSWORD.encode() in path.read_bytes()]


def test_a_killed_worker_leaves_no_password(engine, shop, url, monkeypatch):
    monkeypatch.setenv("PATH", str(shop.folder), prepend=os.pathsep)

    def pause(name):
        return shop.shell(f'env > "$SHOP/{name}.env"; echo "$TMPDIR" > "$SHOP/tmp"; hold {name}')

    done = """echo '{"type": "result", "subtype": "success", "result": "Done"}'"""
    agent = f"#!/bin/sh\n{shop.shell('treadle whoami')} > a.txt\n{pause('agent')}\n{done}"
    shop.script("claude", agent).chmod(0o755)
    shop.script("review", f"{pause('review')}; {PASS}")
    checks = {"test": f"[ ! -e a.txt ] || {{ {pause('check')}; }}"}
    shop.configure(checks, lane="claude", reviewers=["judge"], setup=pause("setup"))
    run, env = shop.fire(shop.task("")), {"TREADLE_DATABASE_URL": url}
    for step in ("setup", "agent", "check", "review"):
        worker = shop.background("work", "--run", run, env=env)
        shop.reached(step)
        worker.kill()
        wait_until(lambda: not shop.processes())
        temporary = Path((shop.folder / "tmp").read_text().strip())
        assert holders(shop.world.root, temporary) == []
        shop.release(step)
    assert (shop.json("work", "--run", run, env=env)["ok"], shop.merges()) == (True, [run])
    assert holders(shop.world.root) == []
    wrong = {"TREADLE_DATABASE_URL": url.replace(PASSWORD, "wrong")}
    assert shop.cli("status", env=wrong).status == 5


def test_the_files_of_released_workers_go_once_none_can_need_them(engine, local, url):
    runs, (store,) = local.home / "runs", local.sql("SELECT id FROM store")
    ours, in_use, forgotten = (f".{id}{'0' * 12}" for id in (store["id"], "a" * 16, "b" * 16))
    for number, name in enumerate((ours, in_use, forgotten)):
        local.write(name, url, runs)
        ticket = local.write(f"shop-abcdef/R-000{number}/ticket-1", name, runs)
    os.utime(ticket, (0, 0))
    local.write(f"{ours}.0badcafe.tmp", url, runs)
    local.write(".notes", "mine", runs)
    local.ok("status")
    assert {path.name for path in runs.glob(".*")} == {in_use, ".notes"}
