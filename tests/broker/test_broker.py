"""A run's programs reach Treadle through their worker, from a sandbox that hides the store."""

import json
import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from support.runs import wait_until
from support.world import TREADLE, CommandResult, McpServer, refused
from treadle.remote.transport import BrokerTransport
from treadle.runs.execution.command_runner import find_free_port

BWRAP = shutil.which("bwrap")
WRITE = ("memory", "write", "--type", "note", "--summary", "A fact")
SECRET = "plum-tart-4217-xq"
HELD = 'env -0 > "$SHOP/env"; pwd -P > "$SHOP/folder"; hold agent; : > a.txt'


class Inside:
    """Starts programs as the agent of a run that is held, with `bwrap` if that is given."""

    def __init__(self, shop, *flags, bwrap=None):
        self.shop, self.world = shop, shop.world
        shop.world.write(".env", f"API_KEY={SECRET}\n")
        shop.configure(copy=[".env"])
        self.task = shop.task(HELD)
        self.worker = shop.background("run", "start", self.task, *flags)
        shop.reached("agent")
        pairs = (shop.folder / "env").read_text().split("\0")[:-1]
        self.env = dict(pair.split("=", 1) for pair in pairs)
        self.folder = Path((shop.folder / "folder").read_text().strip())
        home, own = str(shop.world.home), str(self.folder)
        self._prefix = []
        if bwrap:
            self._prefix = [bwrap, "--die-with-parent", "--dev-bind", "/", "/", "--unshare-pid"]
            self._prefix += ["--proc", "/proc", "--tmpfs", home, "--bind", own, own]
            self._prefix += ["--remount-ro", home]

    def run(self, *command, stdin="", env=None, cwd=None):
        options = {"cwd": cwd or self.folder, "env": self.env | (env or {}), "timeout": 120}
        command = [*self._prefix, *map(str, command)]
        return CommandResult(
            subprocess.run(command, input=stdin.encode(), capture_output=True, **options)
        )

    def json(self, *arguments, **options):
        return self.run(TREADLE, "--json", *arguments, **options).json

    def code(self, *arguments, **options):
        return self.json(*arguments, **options)["error"]["code"]

    def fork(self, *command, env, **options):
        """For `McpServer`."""
        return self.world.spawn(*self._prefix, *command, env=self.env, **options)

    def mcp(self, *arguments):
        return McpServer(self, arguments, self.folder, {}, "test-client")

    def hook(self, event, path="", tool="Write", **given):
        payload = {"session_id": "s", "cwd": str(self.folder), "hook_event_name": event}
        payload |= {
            "tool_name": tool,
            "tool_input": given or {"file_path": str(self.folder / path)},
        }
        ran = self.run(TREADLE, "hook", "--host", "claude", stdin=json.dumps(payload))
        assert (ran.status, ran.err) == (0, "")
        return ran.out

    def servers(self):
        children = psutil.Process(self.worker.pid).children()
        return [child for child in children if "treadle.broker" in child.cmdline()]

    def finish(self):
        self.shop.release("agent")
        assert self.worker.wait(120) == 0, self.worker.output.read_text()


@pytest.fixture
def bwrap(missing):
    trial = [BWRAP, "--dev-bind", "/", "/", "--unshare-pid", "--proc", "/proc", "sh", "-c", ":"]
    if BWRAP is None or subprocess.run(trial, capture_output=True).returncode:
        missing("bubblewrap is not installed, or cannot start here")
    return BWRAP


def test_the_cli_tools_and_client_work_without_the_store(engine, shop, bwrap):
    inside = Inside(shop, bwrap=bwrap)
    assert inside.run("sh", "-c", 'cd "$TREADLE_HOME"; echo *; : > x').out == "runs\n"
    assert not (shop.world.home / "x").exists()
    assert "TREADLE_DATABASE_URL" not in inside.env

    proxied = dict.fromkeys(("HTTP_PROXY", "http_proxy"), f"http://127.0.0.1:{find_free_port(())}")
    assert inside.json("--as", "ann", "whoami", env=proxied)["handle"] == "run-1"
    inside.json("task", "note", inside.task, f"See {inside.folder}/src/cart.py")
    (note,) = shop.operator.task_show(inside.task)["notes"]
    assert (note["by"], note["text"]) == ("run-1", "See src/cart.py")
    assert inside.code("task", "note", inside.task, f"It is {SECRET}") == "credential_found"
    assert inside.json("run", "show", "R-0001")["state"] == "running"
    assert "round 1" in inside.json("run", "logs", "R-0001")["text"]
    assert inside.json("doctor")["checks"][0]["name"] == "worker"

    shop.operator.mail_send("Mind the cart", to="run-1")
    tool = inside.mcp("--toolset=treadle", "--toolset=kanban").call
    assert [item["body"] for item in tool("mail_inbox")["items"]] == ["Mind the cart"]
    assert tool("task_add", title="Found on the way")["id"] == "T-0002"
    assert tool("kanban_create", title="A card", agent="ann")["task"]["history"][0]["by"] == "run-1"
    tool("ask", text="Which currency?")
    assert "Which currency?" in json.dumps(shop.operator.waiting())
    tool("memory_write", text="Down", type="note", summary="The cart rounds", files=["src/cart.py"])
    (entry,) = shop.operator.memory_recall("cart rounds")["items"]
    assert entry["agent"] == "run-1"
    assert [item["ref"] for item in tool("memory_recall", query="cart")["items"]] == [entry["ref"]]

    script = "import treadle; print(treadle.Client().task_list()['total'])"
    assert inside.run(sys.executable, "-c", script).out == "3\n"
    inside.finish()


def test_the_edit_guard_works_without_the_store(engine, shop, bwrap):
    shop.world.client("ann").claim(shop.task(""), touches=["src/auth"], exclusive=True)
    inside = Inside(shop, "--touch", "*.txt", "--exclusive", bwrap=bwrap)
    (inside.folder / "link.txt").symlink_to("src/auth/login.py")
    for path in ("src/auth/login.py", "link.txt", shop.repo / "src/auth/login.py"):
        assert "reserved by ann" in inside.hook("PreToolUse", path)
    assert "outside this run's paths" in inside.hook("PreToolUse", "README.md")
    assert inside.hook("PreToolUse", shop.world.root / "elsewhere.py") == ""
    assert inside.hook("PreToolUse", "b.txt") == inside.hook("PostToolUse", "b.txt") == ""
    footprints = shop.world.sql("SELECT path, worktree FROM footprints")
    assert footprints == [{"path": "b.txt", "worktree": str(inside.folder)}]

    assert inside.json("guard", inside.folder / "b.txt") == {"checked": 1}
    (inside.folder / "src/auth/login.py").write_text("two\n")
    index = {"GIT_INDEX_FILE": str(inside.folder / "index")}  # as in the hook of `git commit -a`
    inside.run("git", "add", "src", "README.md", ".treadle", env=index)
    assert inside.code("guard", "--staged", env=index) == "paths_reserved"

    shop.cli("pause")
    assert inside.hook("PreToolUse", "src/auth/login.py") == ""


def test_a_git_command_that_would_discard_anothers_edits_is_refused(shop):
    inside = Inside(shop)
    assert shop.world.session().edit("src/cart.py")[0]

    def said(command):
        return inside.hook("PreToolUse", tool="Bash", command=command)

    assert said("git reset --hard") == said(f"cd {shop.repo}/src; git restore auth") == ""
    assert "Refused once" in said(f"cd {shop.repo}/src; git restore cart.py")


@pytest.mark.slow
def test_a_busy_store_does_not_switch_the_guard_off(shop):
    shop.world.client("ann").claim(shop.task(""), touches=["src/auth"], exclusive=True)
    inside = Inside(shop)
    inside.json("whoami")
    inside.env["TREADLE_HOOK_TIMEOUT_MS"] = "4000"
    with shop.world.locked():
        assert "reserved by ann" in inside.hook("PreToolUse", "src/auth/login.py")
        assert inside.hook("PostToolUse", "a.txt") == ""
    assert "after_tool" in (shop.world.home / "hooks.log").read_text()


@pytest.mark.slow
def test_the_broker_serves_only_what_a_run_may_do(shop):
    other = shop.world.make_repo("other")
    shop.world.client(folder=other).init()
    inside, target = Inside(shop), shop.world.root / "target"
    for command in (
        ["export", target],
        ["import", shop.repo / "README.md"],
        ["backup", target],
        ["restore", target],
        ["init"],
        ["audit"],
        ["hub", "start"],
        ["hub", "serve"],
        ["setup", "--yes"],
        ["connect", "git", "--apply"],
        ["uninstall"],
        ["pause"],
        ["resume"],
        [*WRITE, "Apart", "--dir", target],
    ):
        assert inside.code(*command) == "not_in_a_run", command
    assert not target.exists()
    assert inside.code("run", "clean") == "operator_only"
    assert inside.code("--project", "other", "task", "list") == "wrong_project"
    assert inside.json("whoami", cwd=other)["project"] == "shop"

    token, address = inside.env["TREADLE_RUN_TOKEN"].split("@")
    assert inside.code("whoami", env={"TREADLE_RUN_TOKEN": f"{token}0@{address}"}) == "run_ended"

    # What the client does by itself, the server does not do for it.
    with closing(BrokerTransport(f"http://127.0.0.1:{address.partition('.')[0]}", token)) as wire:
        request = {"machine": {"folder": str(inside.folder)}, "project": None}
        for name, given in {"guard": {"staged": True}, "context": {"transcript": "a"}}.items():
            with refused("not_in_a_run"):
                wire.post(f"/forward/v1/operations/{name}", request | {"arguments": given})


def test_a_runs_own_settings_and_repositories_do_not_reach_the_broker(shop):
    inside, elsewhere = Inside(shop), shop.world.root / "elsewhere"
    nested = inside.folder / "nested"
    shop.world.git("init", "--quiet", str(nested))
    for folder in (inside.folder, nested):
        settings = f'id = "shop"\n[memory]\ndir = "{elsewhere}"\n'
        shop.world.write(".treadle/config.toml", settings, folder)
        assert "error" not in inside.json(*WRITE, f"About {folder.name}", cwd=folder)
    assert not elsewhere.exists()
    assert shop.operator.memory_status()["entries"] == 2
    assert shop.world.sql("SELECT main FROM clones") == [{"main": str(shop.repo)}]


def test_another_store_is_used_directly(engine, shop):
    inside, own = Inside(shop), shop.world.make_repo("own")
    home = shop.world.root / "own-home"
    env = {"TREADLE_HOME": str(home), "TREADLE_PROJECT": ""}
    assert inside.json("init", cwd=own, env=env)["id"] == "own"
    me = inside.json("--home", home, "--project", "own", "whoami", cwd=own)
    assert (me["handle"], me["project"]) == ("operator", "own")
    assert inside.servers() == []


@pytest.mark.slow
def test_the_server_starts_on_demand_and_ends_with_its_run(shop):
    inside = Inside(shop)
    assert inside.servers() == []
    tool = inside.mcp().call
    assert tool("whoami")["handle"] == "run-1"
    (first,) = inside.servers()
    first.kill()
    wait_until(lambda: not first.is_running())
    assert tool("whoami")["handle"] == "run-1"
    (second,) = inside.servers()

    inside.finish()
    assert not second.is_running()
    assert tool("whoami")["error"]["code"] == "run_ended"


def test_the_server_ends_when_its_worker_is_killed(shop):
    inside = Inside(shop)
    inside.json("whoami")
    (server,) = inside.servers()
    inside.worker.kill()
    wait_until(lambda: not server.is_running() or server.status() == psutil.STATUS_ZOMBIE)
    assert inside.code("task", "add", "Too late") == "run_ended"
    assert "could not be checked" in inside.hook("PreToolUse", "a.txt")
    assert not (shop.world.home / "hooks.log").exists()


def test_a_token_that_the_store_has_withdrawn_is_refused(engine, shop):
    inside = Inside(shop)
    shop.world.sql("DELETE FROM sessions")  # as when another worker takes the run over
    assert inside.code("task", "list") == inside.code(*WRITE, "Late") == "run_ended"
