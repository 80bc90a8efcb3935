"""`treadle hub move`: a project leaves a laptop's store for the team's."""

import base64
import hashlib
import io
import json
import os
import pty
import random
import subprocess
import threading
from contextlib import closing
from types import SimpleNamespace

import pytest

from support.proxy import Disconnect, Proxy
from support.runs import Shop, wait_until
from support.secrets import without_credential_check
from support.team import Machine
from support.world import TREADLE, refused
from treadle.agents.hub_client import HubClient
from treadle.home import Home
from treadle.operations.admin import project_move_hub
from treadle.operations.tasks.tasks import task_add
from treadle.project_move import archive, dump, tables
from treadle.remote.binding import HubBinding
from treadle.store import open_store, uploads
from treadle.store.sqlite import Sqlite

KEY = "ghp_" + "x7Kq2Lm9Pz4Rt8Vw1Yb5Nc3Df6Gh0Js2Ue4A"
ON_POSTGRESQL = pytest.mark.parametrize("engine", ["postgresql"], indirect=True)


@pytest.fixture
def ana(team):
    """A laptop with a board of its own, and an operator's token for the team's empty shop."""
    ana = Machine(team, "ana")
    ana.token = team.token("ana", "operator")
    ana.client().init()
    return ana


def store_of(machine):
    return closing(Sqlite.open(str(machine.home / "treadle.db"), False, 5))


def hub_rows(world):
    """The hub's rows, without heartbeats and uploaded parts."""
    with closing(open_store(Home())) as db:
        names = sorted(set(db.tables()) - {"parcels", "search"})
        found = {name: [dict(row) for row in db.query(f"SELECT * FROM {name}")] for name in names}
    return {
        name: sorted(
            str({k: v for k, v in row.items() if k[:5] not in ("seen_", "used_")}) for row in rows
        )
        for name, rows in found.items()
    }


def test_every_table_and_column_either_moves_or_is_left_on_purpose(local):
    with store_of(local) as db:
        assert sorted(db.tables()) == sorted([*tables.MOVED_TABLES, *tables.TABLES_LEFT_BEHIND])
        for name, table in tables.MOVED_TABLES.items():
            kinds = {row["name"]: row["type"] for row in db.query(f"PRAGMA table_info({name})")}
            of_a_project = ["project"] * (table in tables.PROJECT_TABLES)
            assert sorted(kinds) == sorted([*table.columns, *table.unsent, *of_a_project]), name
            assert {c for c in table.columns if kinds[c] != "TEXT"} == set(table.numbers), name


@pytest.fixture
def busy(team, ana, monkeypatch):
    """Ana's shop with some of everything and mail from her diary; on the hub, another project."""
    hub = team.world
    blog = hub.make_repo("blog")
    hub.client(folder=blog).init()
    hub.client(folder=blog).task_add("Checkout for the blog")
    assert "claude-1" in hub.session(cwd=blog).briefing

    with monkeypatch.context() as on_the_laptop:
        for name, value in ana.env.items():
            on_the_laptop.setenv(name, value)
        shop = Shop(ana)
        shop.configure(reviewers=["judge"])
        assert shop.start(shop.task("echo one > one.txt"))["state"] == "merged"
    operator, builder, session = ana.client(), ana.client("builder"), ana.session()
    first = operator.task_add("Repair the checkout", body="Zoë's café", labels=["pay"])["id"]
    second = operator.task_add("Announce it", after=[first], key="once")["id"]
    operator.task_update(second, checks=["make news"], hidden_checks=["make links"])
    session.ok("claim", first, "--touch", "src/cart.py")
    assert session.edit("src/cart.py")[0]
    builder.ask("Which bank?", options=["A", "B"], blocks=[second])
    builder.notice_post("Frozen on Friday")
    operator.horizon_add("Payments")
    operator.access_set("codex", "deny")

    diary = ana.make_repo("diary")
    writer = ana.client("writer", diary)
    writer.init()
    private = writer.mail_send("Words of the diary", to="project:shop", request=True)["id"]
    builder.mail_inbox()
    builder.mail_reply(private, "Not now")
    builder.mail_send("For the blog", to="project:diary")
    kept = operator.mail_send("Mind the tax", to="@builder")["id"]
    builder.mail_reply(kept, "I will")

    ana.git("clone", "--quiet", str(team.origin), "twin", cwd=ana.root)
    ana.client(folder=ana.root / "twin").task_note(second, "From the twin")
    people = {"operator": operator, "builder": builder, "session": session, "writer": writer}
    ids = {"first": first, "second": second, "private": private, "kept": kept}
    return SimpleNamespace(blog=blog, diary=diary, **people, **ids)


def move_to_hub(team, ana):
    return ana.ok("hub", "move", team.hub.url, "--yes", stdin=ana.token)


@ON_POSTGRESQL
def test_a_project_moves_whole(engine, team, ana, busy):
    hub, operator, first, second = team.world, busy.operator, busy.first, busy.second

    def seen():
        views = [operator.task_list(all=True), operator.notice_list(), operator.access_list()]
        views += [operator.horizon_list(), operator.run_list()]
        views += [operator.task_show(second), operator.task_list(search="checkuot")]
        views.append([(need["kind"], need["id"]) for need in operator.waiting()["items"]])
        return json.loads(
            json.dumps(views), object_hook=lambda o: o | {"idle": 0, "idle_seconds": 0}
        )

    before, journal = seen(), operator.log(limit=1000)["items"]
    moved = move_to_hub(team, ana)
    assert moved["renamed"] == {"claude-1": "claude-1.ana"}
    assert (moved["counts"]["tasks"], moved["counts"]["messages"], moved["mail_left"]) == (4, 2, 3)
    expected = json.dumps(before).replace(f"home:{(ana.home / 'machine').read_text()}", "ana")
    assert json.dumps(seen()).replace("claude-1.ana", "claude-1") == expected
    assert operator.log(limit=1000)["items"][-len(journal) :] == journal
    assert operator.task_add("Announce it", after=[first], key="once")["id"] == second
    assert [m["id"] for m in busy.builder.mail_inbox()["items"]] == [busy.kept]
    assert "Words of the diary" not in str(hub_rows(hub))
    assert hub.client(folder=busy.blog).task_list(search="checkout")["total"] == 1
    assert [row["worktree"][:5] for row in hub.sql("SELECT * FROM footprints")] == ["@ana."]


@ON_POSTGRESQL
def test_agents_and_clones_keep_working_after_a_move(engine, team, ana, busy):
    hub, session, first = team.world, busy.session, busy.first
    move_to_hub(team, ana)
    assert session.ok("whoami")["handle"] == "claude-1.ana"
    assert session.ok("task", "note", first, "Still mine")
    assert session.edit("src/cart.py")[0]
    assert len(hub.sql("SELECT * FROM footprints")) == 1  # its worktree is known again
    bob = team.machine("bob")
    assert bob.cli("claim", first).status == 3
    assert bob.cli("--json", "--as", "builder", "whoami").json["error"]["code"] == "not_you"
    assert ana.ok("task", "add", "From the twin", cwd=ana.root / "twin")["id"] == "T-0005"
    assert bob.ok("task", "show", "T-0005")["title"] == "From the twin"


@ON_POSTGRESQL
def test_a_moved_journal_is_still_audited_against_its_merges(engine, team, ana, busy):
    hub, operator = team.world, busy.operator
    move_to_hub(team, ana)
    assert (hub.ok("audit")["anchors"], operator.audit()["anchors"]) == (0, 1)
    hub.git("pull", "--quiet", str(ana.repo), "main")
    audit = hub.ok("audit")
    assert (audit["problems"], audit["anchors"]) == ([], 1)

    hub.sql("UPDATE events SET hash = 'rewritten' WHERE project = 'shop'")
    hub.sql("DELETE FROM clones WHERE common NOT LIKE '@%'")
    assert "anchor_mismatch" in {problem["code"] for problem in operator.audit()["problems"]}


@ON_POSTGRESQL
def test_the_old_store_keeps_its_other_projects_and_a_backup(engine, team, ana, busy):
    moved = move_to_hub(team, ana)
    assert busy.writer.audit()["ok"]
    with refused("project_moved"):
        busy.writer.mail_reply(busy.private, "Anyone?")
    restored = ana.client(folder=busy.diary)
    assert restored.task_add("The diary goes on")["id"] == "T-0001"
    with closing(Sqlite.open(moved["backup"], False, 5)) as backup:
        assert backup.value("SELECT COUNT(*) FROM tasks WHERE project = 'shop'") == 4


@pytest.mark.slow
def test_the_preview_sends_nothing_and_a_person_must_agree(team, ana):
    with without_credential_check():
        ana.client().task_add("Deploy", body=f"Use {KEY}")
    ana.client().task_update("T-1", body="Use the vault")
    proxy, before = Proxy(ana, team.hub), hub_rows(team.world)
    move, env = ["hub", "move", proxy.url], {"TREADLE_TOKEN": ana.token}

    shown = " ".join(ana.cli(*move, "--dry-run", env=env).out.split())
    assert "1 task, 4 events" in shown
    assert "Your memory entries, which stay private" in shown
    assert "the body of T-0001 (event 3) seems to hold a credential" in shown
    assert KEY not in shown
    assert b"Deploy" not in b"".join(proxy.bodies)

    def code(*options, **more):
        return ana.cli("--json", *move, *options, env=env | more).json["error"]["code"]

    assert code() == "confirmation_required"
    assert code("--yes", CLAUDE_CODE_SESSION_ID="one") == "operator_only"
    assert code("--yes", TREADLE_TOKEN="trd_wrong") == "invalid_token"
    assert code("--yes") == "credential_found"
    assert hub_rows(team.world) == before
    assert code("--yes", TREADLE_TOKEN=team.token("bob")) == "operator_only"
    assert (
        code("--yes", TREADLE_TOKEN=team.token("eve", "operator", "--for", "blog"))
        == "wrong_project"
    )

    ana.client().redact(KEY)
    for answer, tasks in ((b"n\n", 0), (b"y\n", 1)):
        ours, theirs = pty.openpty()
        os.write(ours, answer)
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
        asking = ana.spawn(TREADLE, *move, env=os.environ | ana.env | env, cwd=ana.repo, **streams)
        assert asking.wait() == 0, os.read(ours, 100_000)
        assert b"Move it? [y/N]" in os.read(ours, 100_000)
        os.close(ours), os.close(theirs)
        assert team.world.client().task_list()["total"] == tasks
    assert KEY not in str(hub_rows(team.world))


def test_a_false_alarm_moves_and_a_credential_only_on_request(team, ana):
    operator = ana.client()
    operator.task_add("Sample", body=f"Such as {KEY}", allow_secrets=True)
    assert operator.hub_move(team.hub.url, token=ana.token, dry_run=True)["credentials"] == []
    with without_credential_check():
        operator.task_add("Deploy", body=f"Use {KEY[:-1]}B")
    assert ana.ok("hub", "move", team.hub.url, "--yes", "--with-credentials", stdin=ana.token)[
        "moved"
    ]


def test_the_local_copy_names_the_hub_until_the_move_is_undone(team, ana):
    operator = ana.client()
    operator.task_add("Before")
    ana.ok("memory", "write", "--type", "note", "--summary", "Carts are cached", "For an hour.")
    operator.hub_move(team.hub.url, token=ana.token)
    assert "Carts" not in team.world.cli("memory", "search", "cached").out + str(
        operator.memory_search("cached")["items"]
    )
    operator.task_add("After")
    operator.hub_logout()
    for command in (["task", "list"], ["task", "add", "Stale"], ["init"]):
        ran = ana.cli(*command)
        assert (ran.status, team.hub.url in ran.err, "--undo" in ran.err) == (3, True, True)
    again = ana.ok("hub", "move", team.hub.url, "--yes", "--memory", stdin=ana.token)
    assert again["memory"] == 1
    assert "Carts are cached" in str(operator.memory_search("cached")["items"])
    assert operator.task_list()["total"] == 2

    assert ana.cli("hub", "move", "--undo").status == 0
    assert [task["title"] for task in operator.task_list()["items"]] == ["Before"]
    operator.task_add("Here again")
    before = hub_rows(team.world)
    with refused("project_exists"):
        operator.hub_move(team.hub.url, token=ana.token)
    assert hub_rows(team.world) == before
    assert operator.audit()["ok"]
    with refused("not_moved"):
        operator.hub_move_undo()


def test_a_run_in_flight_holds_the_move_up(team, ana, monkeypatch):
    monkeypatch.setenv("HOME", ana.env["HOME"])
    shop = Shop(ana)
    shop.configure()
    run = shop.fire(shop.task("true"))
    with refused("runs_in_flight") as caught:
        shop.operator.hub_move(team.hub.url, token=ana.token)
    assert f"treadle run cancel {run}" in caught.value.hint
    shop.operator.run_cancel(run)
    assert shop.operator.hub_move(team.hub.url, token=ana.token)["counts"]["runs"] == 1


@ON_POSTGRESQL
def test_an_interrupted_move_loses_nothing_and_can_be_repeated(engine, team, ana):
    operator, proxy = ana.client(), Proxy(ana, team.hub)
    symbols = [chr(code) for code in range(0x1F300, 0x1F600)]
    operator.task_add("Too much for one request", body="".join(random.choices(symbols, k=200_000)))
    before, reached, killed = hub_rows(team.world), threading.Event(), threading.Event()

    def stall(step):
        if step == "move_part":
            reached.set()
            killed.wait()

    proxy.after = stall
    env = os.environ | ana.env | {"TREADLE_TOKEN": ana.token}
    mover = ana.fork(
        TREADLE, "hub", "move", proxy.url, "--yes", env=env, cwd=ana.repo, stdout=subprocess.DEVNULL
    )
    wait_until(reached.is_set)
    with refused("project_moving"):
        operator.task_add("Too early")
    mover.kill()
    mover.wait()
    killed.set()
    assert len(team.world.sql("SELECT number FROM parcels")) == 1
    assert hub_rows(team.world) == before
    operator.task_add("After the first try")

    def cut(at):
        def hang_up(step):
            if step == at:
                raise Disconnect

        return hang_up

    proxy.after = cut("move_part")
    with refused("hub_unavailable"):
        operator.hub_move(proxy.url, token=ana.token)
    operator.task_add("After the second")

    proxy.after, proxy.bodies = cut("move_land"), []
    with refused("hub_unavailable") as caught:
        operator.hub_move(proxy.url, token=ana.token)
    assert any(b'"number": 1' in body for body in proxy.bodies)
    assert "may have arrived" in caught.value.hint
    with refused("project_moved"):
        operator.task_add("Would be lost")

    operator.hub_move(team.hub.url, token=ana.token)
    assert operator.task_list()["total"] == team.world.client().task_list()["total"] == 3
    assert team.world.sql("SELECT number FROM parcels") == []
    assert team.world.ok("audit")["ok"]


def test_a_project_keeps_only_its_latest_unfinished_uploads(world):
    digests = [f"{number:x}" for number in range(uploads.MAX_UPLOADS + 2)]
    with closing(open_store(Home())) as db:
        uploads.store_part(db, "blog", "b", 0, "")
        for digest in digests:
            db.run("UPDATE parcels SET at = at - 1000")
            uploads.store_part(db, "shop", digest, 0, "")
        kept = db.column("SELECT digest FROM parcels ORDER BY digest")
    assert kept == [*digests[2:], "b"]


def test_a_write_that_found_the_project_before_it_closed_is_refused(team, ana):
    executor = ana.client()._executor
    board = executor.open_board(writes=True)
    ana.client().hub_move(team.hub.url, token=ana.token)

    with refused("project_moved"), board.db.write("shop"):
        task_add.function(board, "Late")


def test_a_move_that_is_out_of_sight_can_be_undone_and_then_gives_up(team, ana):
    """As when it runs in a container, whose processes cannot be seen from outside."""
    operator, proxy = ana.client(), Proxy(ana, team.hub)

    def undo(step):
        if step == "move_part":
            with store_of(ana) as db:
                db.run("UPDATE projects SET mover = 'elsewhere|1|0'")
            other = ana.client()
            other.hub_move_undo()
            other.task_add("Meanwhile")

    proxy.after = undo
    with refused("project_changed"):
        operator.hub_move(proxy.url, token=ana.token)
    assert (operator.task_list()["total"], team.world.client().task_list()["total"]) == (1, 0)


@ON_POSTGRESQL
def test_an_archive_is_loaded_only_into_its_own_project_and_only_if_valid(engine, team, ana):
    hub = team.world
    blog = hub.client("rival", hub.make_repo("blog"))
    blog.init()
    theirs = blog.mail_send("Of the blog", to="@operator")["id"]
    (rival,) = (row["id"] for row in hub.sql("SELECT id FROM actors WHERE handle = 'rival'"))
    builder = ana.client("builder")
    builder.claim(builder.task_add("Honest")["id"])
    builder.mail_send("Hello", to="@operator")
    with store_of(ana) as db, db.read():
        honest = [(table.name, row) for table, row in dump.dump_rows(db, "shop")]
        head = {"store": db.store_row()["id"], "head": honest[0][1]["head_hash"]}
    executor = ana.client()._executor

    hub_client = HubClient(executor.context, HubBinding(team.hub.url, ana.token, "shop"))
    ana.cleanup.callback(hub_client.transport.close)

    def send(rows):
        file = io.BytesIO()
        named = [
            (tables.MOVED_TABLES.get(name) or tables.MovedTable(name), row) for name, row in rows
        ]
        archive.write_archive(file, named)
        digest, data = (
            hashlib.sha256(file.getvalue()).hexdigest(),
            base64.b64encode(file.getvalue()),
        )
        executor.forward(
            project_move_hub.move_part,
            {"digest": digest, "number": 0, "data": data.decode()},
            hub_client,
        )
        executor.forward(project_move_hub.move_land, {"digest": digest, **head}, hub_client)

    def changed(table, **values):
        return [(name, row | values if name == table else row) for name, row in honest]

    actor = next(row for name, row in honest if name == "actors")
    before = hub_rows(hub)
    for rows, code, words in [
        (changed("events", handle="boss"), "invalid_parcel", "was edited"),
        (changed("tasks", title="Forged"), "invalid_parcel", "disagrees with its events"),
        (changed("tasks", num=2**32 + 1), "invalid_parcel", "out of range"),
        (changed("tasks", priority="high"), "invalid_parcel", "wrong kind"),
        (changed("tasks", body="a\0b"), "invalid_parcel", "wrong kind"),
        (changed("tasks", status=None), "invalid_parcel", "malformed"),
        (changed("projects", workflow="{"), "invalid_parcel", "cannot be read"),
        (changed("actors", handle="Operator"), "invalid_parcel", "no valid id or handle"),
        (changed("actors", process="junk"), "invalid_parcel", "names no process"),
        (changed("deliveries", message=theirs), "invalid_parcel", "not the project's"),
        (changed("messages", thread=theirs), "invalid_parcel", "not the project's"),
        (changed("presence", actor=rival), "invalid_parcel", "not the project's"),
        (
            [*honest, ("sessions", {"id": "claude:x", "actor": "operator"})],
            "invalid_parcel",
            "oper",
        ),
        ([*honest, ("tokens", {})], "invalid_parcel", "an unknown table"),
        ([*honest, honest[0]], "invalid_parcel", "clashes"),
        ([], "invalid_parcel", "empty"),
        ([*honest, ("actors", actor | {"id": rival, "handle": "x"})], "actor_taken", "another"),
    ]:
        with refused(code) as caught:
            send(rows)
        assert words in caught.value.message
    with refused("incomplete_parcel"):
        executor.forward(project_move_hub.move_land, {"digest": "0" * 64, **head}, hub_client)
    assert hub_rows(hub) == before
    assert hub.sql("SELECT number FROM parcels") == []
    send(honest)
    assert hub.ok("audit")["ok"]
