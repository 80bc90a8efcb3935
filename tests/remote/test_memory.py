"""Memory through hubs: one for the team, and each person's own kept apart."""

import errno
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from support.team import Machine
from support.world import refused
from treadle.home import Home
from treadle.memory.team_folder import TeamFolder
from treadle.operations.core.hub_executor import HubCaller, HubConnection
from treadle.operations.registry import OPERATIONS
from treadle.request import client_calls

on_postgres = pytest.mark.parametrize("engine", ["postgresql"], indirect=True)
CENTS = {"type": "decision", "summary": "Cart totals are integer cents"}
QUESTION = "Should cart totals be floats or cents?"


def refs(found):
    return [item["ref"] for item in found["items"]]


def over_http(token, operation, home=None, **arguments):
    """As a hub with this home would run it for a caller that has no machine."""
    with closing(HubConnection(Home(home), "own")) as connection:
        return connection.run(HubCaller(token, project="shop"), OPERATIONS[operation], arguments)


def test_what_one_machine_writes_another_recalls_against_its_own_files(engine, team, monkeypatch):
    ana, bob = team.machine("ana", "operator"), team.machine("bob")
    writer, reader = ana.client(), bob.client()
    for machine in (ana, bob):
        machine.write("src/tax.py", "not on the hub\n")
    cents = writer.memory_write("Floats drift.", **CENTS, files=["src/cart.py"])
    tax = writer.memory_write("Zoë's.", type="note", summary="Cart tax", files=["src/tax.py"])
    assert (cents["agent"], cents["project"], tax["stale"]) == ("ana", "shop", False)

    bob.write("src/cart.py", "two\n")
    questions, answer = [], client_calls.answer
    monkeypatch.setattr(
        client_calls, "answer", lambda *said: questions.append(said) or answer(*said)
    )
    for look in (reader.memory_recall, reader.memory_search):
        stale = {item["ref"]: item["stale"] for item in look("cart")["items"]}
        assert stale == {cents["ref"]: True, tax["ref"]: False}
    assert len(reader.memory_brief()["others"]["entries"]) == 2
    assert len(questions) == 3

    with refused("operator_only"):
        reader.memory_forget(cents["ref"])
    proposal = reader.memory_write("Or decimals.", **CENTS, revises=cents["ref"])
    assert [need["id"] for need in writer.waiting()["items"]] == [proposal["ref"]]
    assert writer.memory_close(proposal["ref"], accept=True)["stale"] is True
    assert writer.memory_curate(proposal["ref"], confirm=True)["stale"] is False
    writer.memory_forget(tax["ref"])
    assert refs(reader.memory_recall("cart")) == [proposal["ref"]]
    assert refs(team.world.client().memory_recall("cart")) == [proposal["ref"]]
    assert not list(ana.home.rglob("*.md")) + list(bob.home.rglob("*.md"))
    assert not list(team.world.home.glob("memory-keys/*"))

    (bob.repo / "outside").symlink_to(bob.write("private.txt", "secret", bob.root))
    with refused("invalid_path"):
        reader.memory_write("x", **CENTS, files=["../private.txt"])
    linked = reader.memory_write("x", **CENTS, files=["outside"])
    assert reader.memory_search("artifact_hashes")["total"] == 2, linked
    paths = [f"{n}/{'é' * 200}" for n in range(600)]
    hashes = ", ".join(f"0123456789abcdef {path}" for path in paths)
    vast = f"---\nartifact_paths: {', '.join(paths)}\nartifact_hashes: {hashes}\n---\nVast."
    reader.memory_import([vast])
    assert [item["stale"] for item in writer.memory_recall("vast")["items"]] == [None]
    assert team.world.ok("audit")["ok"]


def test_hooks_bring_the_teams_memory_and_none_of_the_machines_own(team):
    ana, bob = team.machine("ana").client(), team.machine("bob")
    cents = ana.memory_write("Floats drift.", **CENTS, files=["src/cart.py"], assign_to="bob")
    trap = ana.memory_write("Flush it.", type="trap", summary="A cache", files=["README.md"])
    own = bob.client(memory_dir=bob.home / "memory").memory_write("My own view.", **CENTS)
    assert own["project"] == "shop"
    bob.write("src/cart.py", "two\n")
    session = bob.session()
    said = session.hook_context("UserPromptSubmit", prompt=QUESTION)
    for part in (cents["ref"], "may be out of date", "Waiting for you in memory: 1 handoff"):
        assert said.count(part) == 1
    assert "My own view" not in said
    assert session.hook_context("UserPromptSubmit", prompt=QUESTION) == ""
    edit = {"tool_name": "Write", "tool_input": {"file_path": str(bob.repo / "README.md")}}
    said = session.hook_context("PreToolUse", **edit)
    assert trap["ref"] in said
    assert "out of date" not in said


def test_a_token_meets_nothing_else_of_the_hubs_user(engine, local, monkeypatch):
    person = local.client()
    diary = local.client(folder=local.root / "tmp", handle="sam").memory_write("Mine.", **CENTS)
    other = local.client(folder=local.make_repo("bank"))
    other.init()
    foreign = other.memory_write("The bank's.", **CENTS, assign_to="bob")
    local.write("memory/my-divorce.md", "", local.home)
    local.write("config.toml", '[memory]\nagent = "sam"\n', local.home)
    local.write(".treadle/config.toml", '[memory]\nproject = "bank"\nagent = "sam"\n')
    monkeypatch.setenv("FABRIC_PROJECT_ID", "bank")
    bob, boss = (
        person.token_create(n, role=r)["token"] for n, r in [("bob", "agent"), ("eve", "operator")]
    )

    said = [over_http(boss, "memory_status"), over_http(bob, "memory_brief")]
    said += [over_http(bob, "memory_recall", query="cart"), over_http(bob, "memory_pending")]
    assert (said[0]["entries"], said[2]["total"], said[3]["total"]) == (0, 0, 0)
    for entry in (diary, foreign):
        with refused("no_such_entry") as caught:
            over_http(boss, "memory_forget", ref=entry["ref"])
        said.append(caught.value.message)
    for hidden in ("divorce", "Mine", "bank", str(local.home)):
        assert hidden not in str(said)

    written = [over_http(token, "memory_write", text="Ours.", **CENTS) for token in (bob, boss)]
    assert [(e["agent"], e["project"]) for e in written] == [("bob", "shop"), ("eve", "shop")]
    header = "agent: eve\nrole: operator\nproject_id: bank\nid: f00d\nall_projects: true"
    forged = f"---\n{header}\n---\nForged."
    assert over_http(bob, "memory_import", entries=[forged])[0]["team_ref"] == "bob:f00d"
    assert "all_projects" not in over_http(bob, "memory_show", ref="f00d")["header"]
    with refused("invalid_argument"):
        over_http(bob, "memory_write", text="For all.", **CENTS, all_projects=True)
    assert over_http(bob, "memory_forget", ref="f00d") == {"ref": "bob:f00d"}


@on_postgres
def test_a_copy_that_a_full_disk_keeps_from_being_updated_is_read_with_a_warning(
    engine, local, monkeypatch
):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    person = local.client()
    person.token_create("bob")
    old = person.memory_write("Floats drift.", **CENTS)["ref"]
    assert refs(person.memory_recall("cents")) == [old]
    person.memory_write("Later.", **CENTS)
    monkeypatch.setattr(TeamFolder, "_write_file", full)
    found = person.memory_recall("cents")
    assert (refs(found), "may be missing: No space" in found["warnings"][0]) == ([old], True)


@on_postgres
def test_hubs_and_workers_with_homes_of_their_own_have_one_memory(engine, local, shop):
    person = local.client()
    solo = person.memory_write("Before any token.", type="note", summary="Cart totals, privately")
    assert (local.home / "memory" / solo["file"]).exists()
    token = person.token_create("bob")["token"]
    homes = [str(local.root / name) for name in ("one", "two", "three")]

    def on_all(operation, **arguments):
        with ThreadPoolExecutor() as pool:
            return list(pool.map(lambda h: over_http(token, operation, h, **arguments), homes))

    written = on_all("memory_write", text="Floats drift.", **CENTS, key="retry-1")
    (ref,) = {entry["ref"] for entry in written}
    assert local.sql("SELECT expires_at FROM results")[0]["expires_at"]
    copies = on_all("memory_import", entries=["---\nid: aaaa\ntimestamp: 2024-01-02\n---\nOld."])
    assert sorted(copy["outcome"] for (copy,) in copies) == [*["already_there"] * 2, "shared"]
    with ThreadPoolExecutor() as pool:
        rated = pool.submit(over_http, token, "memory_curate", homes[0], ref="aaaa", value="high")
        over_http(token, "memory_close", homes[1], ref="aaaa")
        rated.result()
    both = over_http(token, "memory_show", homes[2], ref="aaaa")
    assert (both["status"], both["header"]["training_value"]) == ("completed", "high")

    shutil.rmtree(local.root / "one/cache")
    next((local.root / "two").rglob(written[0]["file"])).write_text("Edited in the copy.")
    assert [found["entries"] for found in on_all("memory_status")] == [2, 2, 2]
    assert [refs(found) for found in on_all("memory_recall", query="cart")] == [[ref]] * 3
    assert refs(over_http("own", "memory_recall", query="cart")) == [ref]

    task = shop.task("treadle memory write Rounded. --type note --summary 'By a run'", QUESTION)
    shop.start(task, "--read-only", env={"TREADLE_HOME": str(local.root / "worker")})
    assert "Floats drift." in shop.prompt(role="read")
    assert "Before any token" not in shop.prompt(role="read")
    assert over_http(token, "memory_search", homes[0], text="By a run")["total"] == 1
    assert ref in local.session().hook_context("UserPromptSubmit", prompt=QUESTION)

    assert [copy["outcome"] for copy in person.memory_share(all=True)["items"]] == ["shared"]
    person.backup(str(local.root / "all.db"))
    elsewhere = {"TREADLE_HOME": str(local.root / "restored"), "TREADLE_DATABASE_URL": ""}
    local.ok("restore", str(local.root / "all.db"), env=elsewhere)
    assert {ref, solo["ref"]} == {*refs(local.ok("memory", "recall", "cart", env=elsewhere))}


def test_personal_memory_stays_private_unless_it_is_shared(team):
    bob, ana = team.machine("bob").client(), Machine(team, "ana")
    own = ana.client()
    own.init(id="my-shop")
    first = own.memory_write("Floats drift.", **CENTS, files=["src/cart.py"])
    second = ana.client("claude-1").memory_write("Decimals.", **CENTS, revises=first["ref"])
    diary = ana.client("icarus", ana.root).memory_write("Dear diary.", type="note", summary="Cart")
    header = "---\nid: {}\nagent: bob\nproject_id: my-shop\ntimestamp: 2024-05-06\nmood: sad\n---\n"
    ana.write("memory/old.md", header.format("aaaa") + "Carts were lists.", ana.home)
    secret = "The cart is at postgresql://shop:x8Kq2mZp7vLw@db/shop"
    ana.write("memory/key.md", header.format("bbbb") + secret, ana.home)
    with refused("not_on_a_hub"):
        own.memory_share(all=True)
    ana.ok("hub", "login", team.hub.url, stdin=team.token("ana"))

    assert own.memory_recall("cart")["total"] == 0
    assert ana.ok("memory", "--dir", str(ana.home / "memory"))["entries"] == 5
    preview = ana.cli("memory", "share", "--all", "--dry-run").out
    assert "Would share 3 entries" in preview
    assert "x8Kq2mZp7vLw" not in preview
    assert bob.memory_status()["entries"] == 0
    with refused("operator_only"):
        ana.client("claude-1").memory_share(all=True)

    for outcome in ("shared", "already_there"):
        outcomes = {c["ref"]: c["outcome"] for c in own.memory_share(all=True)["items"]}
        chosen = dict.fromkeys([first["ref"], second["ref"], "bob:aaaa"], outcome)
        assert outcomes == chosen | {"bob:bbbb": "refused"}
    assert bob.memory_status()["entries"] == 3
    copy = bob.memory_show(second["id"])
    assert (copy["agent"], copy["at"], copy["stale"]) == ("ana", second["at"], False)
    assert copy["header"] == {"revises": f"ana:{first['id']}", "shared_by": "ana"}
    assert bob.memory_show("ana:aaaa")["at"].startswith("2024-05-06")
    assert bob.memory_search("mood")["total"] == 0
    assert ana.ok("memory", "share", diary["ref"])["items"][0]["team_ref"] == diary["ref"]
    assert bob.memory_show(diary["ref"])["project"] == "shop"


def test_a_hub_does_not_reveal_its_own_paths_by_making_them_relative(team):
    guess = f"{team.world.repo}/src/cart.py"
    written = team.machine("ana").client().memory_write(f"See {guess}", **CENTS)
    assert written["body"] == f"See {guess}"
