"""A bug in any of Treadle's processes leaves its stack, and no value, in a log that it names."""

import json
import os
import re
import sys

import pytest

from support.api import Mcp
from support.runs import outcome
from support.team import Hub
from treadle import crash_log
from treadle.version import VERSION

SECRET = "swordfish"
BUG = """
import pkgutil, sys

def find_password(name):
    raise KeyError(name)

def bug(*arguments, **options):
    password = {secret!r}
    try:
        find_password(password)
    except KeyError as error:
        raise RuntimeError(password) from error

if {only_in!r} in " ".join(sys.orig_argv):
    owner, _, name = {target!r}.rpartition(".")
    setattr(pkgutil.resolve_name(owner), name, bug)
"""
ADDING = "treadle.board.changes.save"


def with_bug(folder, target, only_in=""):
    """Variables under which `target` raises, in each Python whose command line has `only_in`."""
    folder.mkdir(exist_ok=True)
    script = BUG.format(secret=SECRET, target=target, only_in=only_in)
    (folder / "sitecustomize.py").write_text(script)
    return {"PYTHONPATH": str(folder)}


def require_one_report(home, hint=None):
    log = (home / "crash.log").read_text()
    (crash,) = re.findall(r"(?m)^Crash (\w+) at ", log)
    assert f"Treadle {VERSION}, Python {sys.version.split()[0]}" in log
    assert re.search(r"(?s)Raised: RuntimeError\n.*, in bug\nCaused by: KeyError\n.*find_pass", log)
    assert SECRET not in log
    assert hint is None or (f"as crash {crash}." in hint and SECRET not in hint)
    return log


@pytest.mark.parametrize("debug", ["", "1"])
def test_a_command_names_its_private_log_and_prints_the_stack_if_asked(local, debug):
    env = with_bug(local.root / "bug", ADDING) | {"TREADLE_DEBUG": debug}
    ran = local.cli("--json", "task", "add", SECRET, env=env)
    error, path = ran.json["error"], local.home / "crash.log"
    log = require_one_report(local.home, error["hint"])
    assert (ran.status, error["code"], str(path) in error["hint"]) == (1, "internal_error", True)
    assert ran.err == (log if debug else "")
    assert path.stat().st_mode & 0o777 == 0o600


def test_the_log_is_in_the_home_that_the_command_names_even_if_that_is_new(blank):
    env, home = with_bug(blank.root / "bug", "treadle.store.migrate.apply"), blank.root / "new"
    require_one_report(home, blank.cli("init", "--home", str(home), env=env).err)
    assert (home.stat().st_mode & 0o777, blank.home.exists()) == (0o700, False)


def test_a_full_log_replaces_the_one_before(local):
    local.write("crash.log.1", "oldest", local.home)
    local.write("crash.log", "x" * crash_log.MAX_BYTES, local.home)
    local.cli("task", "add", "New", env=with_bug(local.root / "bug", ADDING))
    assert len(require_one_report(local.home)) < 10_000
    assert (local.home / "crash.log.1").read_text() == "x" * crash_log.MAX_BYTES


def test_a_runaway_recursion_and_a_circular_chain_give_a_short_report(tmp_path):
    def recurse():
        recurse()

    with pytest.raises(RecursionError) as caught:
        recurse()
    group = caught.value.__cause__ = ExceptionGroup(SECRET, [caught.value, ValueError(SECRET)])
    crash_log.record(group, lambda: str(tmp_path / "log"), None)
    log = (tmp_path / "log").read_text()
    assert re.findall(r"Group member: (\w+)", log) == ["RecursionError", "ValueError"]
    assert (log.count("\n") < 120, "more frames" in log, SECRET in log) == (True, True, False)


@pytest.mark.parametrize("obstacle", [os.mkdir, os.mkfifo, lambda path: path.symlink_to("other")])
def test_a_log_that_cannot_be_written_is_not_named(local, obstacle):
    obstacle(local.home / "crash.log")
    ran = local.cli("task", "add", "New", env=with_bug(local.root / "bug", ADDING))
    assert (ran.status, "could not be written; TREADLE_DEBUG=1" in ran.err) == (1, True)
    assert "crash.log" not in ran.err
    assert not (local.home / "other").exists()


@pytest.mark.slow
def test_an_mcp_server_names_the_log_and_keeps_serving(local, capfd):
    server = local.mcp(env=with_bug(local.root / "bug", ADDING))
    require_one_report(local.home, server.call("task_add", title=SECRET)["error"]["hint"])
    assert server.call("task_list")["total"] == 0
    assert SECRET not in capfd.readouterr().err


@pytest.mark.slow
@pytest.mark.parametrize("route", ["api", "mcp", "forwarded"])
def test_a_token_holder_learns_no_path_of_the_hub(local, route, capfd):
    token = local.client().token_create("ana")["token"]
    hub = Hub(local, env=with_bug(local.root / "bug", ADDING))
    if route == "api":
        reply = hub.request("POST", "/api/v1/task_add", {"title": SECRET}, token).json
    elif route == "mcp":
        reply = Mcp(hub, token).call("task_add", title=SECRET)
    else:
        env = {"TREADLE_URL": hub.url, "TREADLE_TOKEN": token}
        reply = local.cli("--json", "task", "add", SECRET, env=env).json
    assert "crash.log in the hub's Treadle home" in reply["error"]["hint"]
    assert "/" not in json.dumps(reply)
    require_one_report(local.home, reply["error"]["hint"])
    hub.process.terminate()
    hub.process.wait()
    require_one_report(local.home, capfd.readouterr().err)


def test_a_hub_that_crashes_as_it_starts_in_the_background(local):
    env = with_bug(local.root / "bug", "treadle.hub.server.serve", "treadle.hub.background")
    error = local.cli("--json", "hub", "start", env=env).json["error"]
    require_one_report(local.home, error["hint"])


def test_a_hook_stays_silent_and_its_log_names_the_crash(local):
    env = with_bug(local.root / "bug", "treadle.hooks.dispatch.handle")
    assert local.session("codex", **env).briefing == ""
    require_one_report(local.home, (local.home / "hooks.log").read_text())


def test_a_hook_makes_no_home_for_its_crash(blank):
    env = with_bug(blank.root / "bug", "treadle.hooks.hub_routing.split_by_hub")
    assert blank.session("codex", **env).briefing == ""
    assert not blank.home.exists()


def test_background_reconciling_names_the_crash_in_the_hooks_log(local):
    env = os.environ | with_bug(local.root / "bug", "treadle.horizon.reconciling.gather_evidence")
    command = [sys.executable, "-m", "treadle.horizon.background", local.home, "shop", "reconcile"]
    assert local.spawn(*command, env=env, cwd=local.repo).wait() == 0
    require_one_report(local.home, (local.home / "hooks.log").read_text())


@pytest.mark.slow
def test_a_step_that_crashes_fails_its_run_and_shares_no_value_or_path(shop):
    world = shop.world
    env = with_bug(world.root / "bug", "treadle.runs.execution.rounds.measure_step", " run start ")
    run = world.cli("--json", "run", "start", shop.task("echo a > a.txt"), env=env).json
    assert outcome(run) == ("failed", "internal_error")
    require_one_report(world.home, run["detail"])
    assert str(world.home) not in run["detail"]
    assert SECRET not in world.cli("run", "log", run["id"]).out


def test_a_crash_in_a_thread_is_logged(local):
    script = """
import threading, sitecustomize
from treadle import errors
from treadle.home import Home
errors.set_crash_log(Home().prepare_crash_log)
errors.report_uncaught_exceptions()
threading.Thread(target=sitecustomize.bug).start()
"""
    env = os.environ | with_bug(local.root / "bug", ADDING)
    with (errors := local.root / "errors").open("w") as file:
        local.spawn(sys.executable, "-c", script, env=env, stderr=file).wait()
    require_one_report(local.home, errors.read_text())


@pytest.mark.slow
def test_a_broker_logs_its_crash_and_a_runs_own_program_writes_nothing(is_sandboxed, shop):
    world = shop.world
    in_broker = with_bug(
        world.root / "bug", "treadle.broker.routes.Router.handle", "treadle.broker"
    )
    in_run = with_bug(shop.folder / "bug", "treadle.remote.transport.HttpTransport.post")
    task = shop.task(f"""
        treadle task list 2> "$SHOP/of-broker"
        (export PYTHONPATH={in_run["PYTHONPATH"]} TREADLE_DEBUG=1; treadle task list 2> "$SHOP/own")
        echo a > a.txt
    """)
    assert world.ok("run", "start", task, env=in_broker)["state"] == "merged"
    require_one_report(world.home, (shop.folder / "of-broker").read_text())
    own = (shop.folder / "own").read_text()
    assert ("Raised: RuntimeError" in own, "could not be written" in own) == (True, True)
