"""Fills a store with an invented shop, and keeps it as format-N. `make release-fixture` runs it.

It is written as two tests, for their scratch home and database. The suite does not collect them.
"""

import gzip
import json
import os
import pwd
import re
import shutil
import socket
import sqlite3
import sys
from contextlib import closing

import pytest

from support import releases, schemas, surface
from support.team import Team
from support.transcripts import orchestrator
from support.world import refused
from treadle.home import Home
from treadle.platform import system
from treadle.store import open_store
from treadle.store.database import VERSION

TARGET = releases.FOLDER / f"format-{VERSION}"
FLEETING = {"tool_calls", "parcels", "logins", "shifts", "gated", "radar_sweeps"}
"""Tables whose rows last only while something is under way."""
WORKFLOW = """\
statuses:
  - todo
  - {id: doing, label: Being done, active: true}
  - review
  - {id: done, terminal: true}
  - {id: dropped, terminal: true, failure: true}
transitions:
  todo: [doing, dropped]
  doing: [todo, review, done]
  review: [doing, done]
"""
COMMANDS = [
    *("status", "board --all", "board validate", "standup", "who", "whoami", "waiting"),
    *("task list --all", "task list --ready", "task list --search checkout"),
    *("task list --label pay", *(f"task show T-000{n}" for n in range(1, 9))),
    *("--as builder mail inbox --all", "mail inbox --sent", "mail directory", "notice list"),
    *("memory search cents", "memory pending", "memory recall cart totals", "access list"),
    *("run list", "run show R-0001", "run show R-0002", "horizon list", "horizon show T-0007"),
    *("rotation list", "rotation show H-0001", "hub token list --all", "log --limit 1000"),
    "--project blog task list --all",
    "task show shop-2",
]


def fill_runs(shop):
    shop.world.write(".treadle/workflow.yaml", WORKFLOW)
    lanes = {"spent": shop.lane("spent")}
    shop.configure(lanes=lanes, reviewers=["judge"], plan_gate={"seats": ["judge"]})
    assert shop.start(shop.task("echo one > one.txt", "Count to one"))["state"] == "merged"
    shop.script("spent", "exit 75")
    assert shop.start(shop.task("", "Count to two"), "--lane", "spent")["state"] == "failed"


def fill_board(world):
    operator, builder = world.client(), world.client("builder")
    operator.task_add("Repair the checkout", body="Zoë's café 🙂\n\n    indented", labels=["pay"])
    operator.task_add("Announce it", after=["T-0003"], priority=1, key="once")
    operator.task_add("Round the tax", parent="T-0003")
    operator.task_add("Take cheques")
    operator.task_update("T-0006", status="dropped")
    operator.horizon_add("Passkeys", goal="Sign in without a password", band="now")
    world.write("plan.md", "1. Store credentials.\n")
    operator.horizon_plan_gate("T-0007", plan="plan.md")
    operator.task_add("Tidy the login")
    builder.claim("T-0005", touches=["src/**"])
    builder.task_note("T-0005", "Halves go to the even cent", handoff="rounding")
    edge = {"depends_on_id": "shop-1", "type": "blocks"}
    issues = [{"id": "shop-1", "title": "Gift cards", "status": "open", "issue_type": "task"}]
    issues += [issues[0] | {"id": "shop-2", "title": "Gift wrap", "dependencies": [edge]}]
    issues += [issues[0] | {"id": "shop-3", "title": "Gift tags", "status": "tombstone"}]
    text = "".join(f"{json.dumps(issue)}\n" for issue in issues)
    operator.board_import(str(world.write("issues.jsonl", text, world.root)))


def fill_sessions(world):
    lead = orchestrator(world)
    lead.ok("claim", "T-0003", "--touch", "src/cart.py")
    other = world.session("codex", world.worktree("side"))
    other.ok("claim", "T-0008", "--touch", "src/auth/**", "--exclusive")
    assert lead.edit("src/cart.py")[0]
    assert other.edit("src/cart.py")[0]
    lead.ok("radar")
    lead.ok("report", "testing", "--note", "Nearly there")
    handoff = ("--goal", "Refunds", "--remaining", "The tests", "--step", "Merge")
    lead.fill(600_000).ok("rotate", *handoff, "--print")
    other.hook("SessionEnd", reason="other")


def fill_hand_in(world):
    tree = world.worktree("vouchers")
    author = world.client("author", tree)
    task = author.task_add("Take vouchers", criteria=["A used voucher is refused"])["id"]
    checks = {"checks": ["test -f vouchers.py"], "hidden_checks": ["grep -q used vouchers.py"]}
    world.client().task_update(task, **checks)
    author.claim(task)
    world.write("vouchers.py", "used = set()\n", tree)
    world.commit(tree)
    assert author.release(task, done=True, note="No expiry yet")["hand_in"]["work"]


def fill_messages(world):
    operator, builder = world.client(), world.client("builder")
    builder.mail_reply(operator.mail_send("Mind the tax", to="@builder")["id"], "I will")
    operator.mail_redact(operator.mail_send("Said in haste", to="@builder")["id"])
    builder.notice_post("Frozen on Friday")
    builder.ask("Which bank?", options=["North", "South"], blocks=["T-0004"])
    operator.answer(builder.ask("Which currency?")["id"], "Euros")
    with refused("approval_required"):
        builder.effect_request("publish", "the price list")
    operator.approve("E-0001")
    operator.access_set("gemini", "deny")
    cents = {"type": "decision", "summary": "Cart totals are integer cents", "tags": ["pay"]}
    first = operator.memory_write("Floats drift.", **cents)["ref"]
    operator.memory_write("Floats drift, in Zoë's café too.", **cents, revises=first)
    builder.memory_write("By Monday.", type="task", summary="Check the cents", assign_to="@ana")


def fill_team(world):
    """A second project, on a hub: its memory is in the store."""
    shop, world.repo = world.repo, world.make_repo("blog")
    ana = Team(world).machine("ana").client()
    world.client().token_create("metrics")
    world.client().token_revoke("metrics")
    world.client().token_create("contractor", expires="520w", max_idle="never")
    world.sql("UPDATE tokens SET used_at = created_at WHERE name = 'contractor'")
    ana.task_add("Write about the checkout")
    ana.memory_write("No more.", type="note", summary="Posts have 500 words")
    world.client().mail_send("Send us the prices", to="project:shop", request=True)
    world.repo = shop


def dump(path):
    """As `iterdump` would, but that cannot bring back a virtual table."""
    empty = []
    with closing(sqlite3.connect(path)) as db:
        yield "PRAGMA journal_mode = WAL;"
        yield "BEGIN;"
        made = "SELECT type, name, sql FROM sqlite_master WHERE sql NOT NULL"
        for kind, name, sql in db.execute(f"{made} AND name NOT GLOB 'search_*'").fetchall():
            yield f"{sql};"
            if kind != "table":
                continue
            columns = [row[1] for row in db.execute(f"PRAGMA table_info({name})")]
            columns += ["rowid"] * (name == "search")
            quoted = " || ', ' || ".join(f"quote({column})" for column in columns)
            rows = db.execute(f"SELECT {quoted} FROM {name}").fetchall()
            empty += [name] * (not rows and name not in FLEETING)
            into = "search (words, rowid)" if name == "search" else name
            yield from (f"INSERT INTO {into} VALUES ({row});" for (row,) in rows)
        yield "COMMIT;"
    assert not empty, "These tables need rows."


def save(name, value):
    lines = (f"{json.dumps(k)}: {json.dumps(v, ensure_ascii=False)}" for k, v in value.items())
    (TARGET / f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


@pytest.mark.parametrize("engine", ["postgresql"], indirect=True)  # which alone fills some tables
def test_fill(engine, shop):
    world = shop.world
    world.write("config.toml", "[claims]\nminutes = 45\n", world.home)
    fill_runs(shop)
    for fill in (fill_board, fill_sessions, fill_hand_in, fill_messages, fill_team):
        fill(world)
    assert world.ok("audit")["ok"]
    world.ok("backup", "../filled.db")

    shutil.rmtree(TARGET, ignore_errors=True)
    shutil.copytree(world.repo / ".treadle", TARGET / "settings")
    shutil.copytree(world.home / "memory", TARGET / "home/memory")
    for name in ("config.toml", "machine"):
        shutil.copy(world.home / name, TARGET / "home")
    marks = json.loads((world.repo / ".git" / releases.MARKER).read_text())
    marks = {store: mark | {"store": "gone"} for store, mark in marks.items()}
    (TARGET / releases.MARKER).write_text(f"{json.dumps(marks)}\n")
    text = "".join(f"{line}\n" for line in dump(world.root / "filled.db"))
    space = system.pid_scope_of(system.find_process(os.getpid()).identity)
    (TARGET / "store.sql").write_text(text.replace(space, "gone").replace(system.boot_id(), "gone"))
    save("release", {"at": system.now()})
    with closing(open_store(Home())) as db:
        save("postgresql-schema", schemas.describe(db))
    for folder in list(world.root.iterdir()):  # the answers must not rest on these
        folder.rename(folder.with_name(f"old-{folder.name}"))


def test_record(blank, monkeypatch):
    releases.unpack_files(TARGET, blank)
    releases.unpack_store(TARGET, blank)
    blank.ok("backup", "../backup.db")
    packed = gzip.compress((blank.root / "backup.db").read_bytes(), mtime=0)
    (TARGET / "backup.db.gz").write_bytes(packed)
    at = releases.read(TARGET, "release")["at"]
    save("answers", releases.answers(blank, monkeypatch, COMMANDS, at))
    save("surface", surface.current(monkeypatch))
    blank.ok("export", str(TARGET / "export.jsonl"))
    blank.ok("export", "--format", "kanban", str(TARGET / "kanban"))

    private = [socket.gethostname(), system.boot_id(), str(releases.FOLDER.parents[1]), sys.prefix]
    private.append(pwd.getpwuid(os.getuid()).pw_dir)
    for path in filter(lambda path: path.is_file(), TARGET.rglob("*")):
        data = gzip.decompress(packed) if path.suffix == ".gz" else path.read_bytes()
        found = [word for word in private if re.search(rf"\W{re.escape(word)}\b".encode(), data)]
        assert not found, path
