"""The shell of an MCP client without hooks, in real process trees."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from support.world import TREADLE

SCRIPT = Path(__file__).parents[1] / "support" / "mcp_client.py"


class Cline:
    def __init__(self, world, *server, env=None):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        path = {"PATH": f"{os.path.dirname(TREADLE)}:{os.environ['PATH']}"}
        command = [sys.executable, "-P", SCRIPT, *(server or (TREADLE, "mcp"))]
        env = os.environ | path | getattr(world, "env", {}) | (env or {})
        self.process = world.spawn(*command, cwd=world.repo, env=env, process_group=0, **pipes)
        assert self.process.stdout.readline() == "\n"

    def _order(self, **order):
        print(json.dumps(order), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())

    def call(self, tool, **arguments):
        return self._order(name=tool, arguments=arguments)

    def shell(self, command, typed=False, **env):
        """Its status, output and errors."""
        return self._order(command=command, env=env, typed=typed)

    def cli(self, arguments, **options):
        return json.loads(self.shell(f"treadle --json {arguments}", **options)[1])

    def handle(self, **options):
        return self.cli("whoami", **options)["handle"]

    def quit(self):
        self.process.stdin.close()
        assert self.process.wait(60) == 0


@pytest.mark.slow
def test_its_shell_is_the_agent_and_cannot_approve_its_own_request(world):
    cline = Cline(world)
    assert world.ok("who")["total"] == 0
    asked = cline.cli("effect request publish shop --why now")  # before any tool was called
    assert asked["error"]["code"] == "approval_required"
    assert cline.call("whoami")["asked"][0]["id"] == "E-0001"
    for command in ("approve E-0001", "approve E-0001 --as ann", "access allow cline"):
        assert cline.cli(command)["error"]["code"] == "operator_only"
    world.ok("approve", "E-0001")
    assert "error" not in cline.cli("effect request publish shop --why now")
    cline.quit()
    assert not list((world.home / "clients").iterdir())


@pytest.mark.slow
@pytest.mark.parametrize(
    "wrapper",
    [
        ("sh", "-c", "treadle mcp; true"),
        ("sh", "-c", "cat | treadle mcp"),
        (sys.executable, "-c", "import subprocess; subprocess.run('treadle mcp; :', shell=True)"),
    ],
    ids=["shell", "pipeline", "launcher"],
)
def test_wrappers_around_the_server_are_passed_over(local, wrapper):
    cline = Cline(local, *wrapper)
    assert cline.call("whoami")["handle"] == cline.handle() == "cline-1"
    assert local.ok("whoami")["handle"] == "operator"


@pytest.mark.slow
def test_the_commit_guard_tells_two_clients_apart(local):
    local.ok("connect", "git", "--apply")
    first, second = Cline(local), Cline(local)
    first.call("claim", task=local.add()[0], touches=["src/cart.py"], exclusive=True)
    local.write("src/cart.py", "two\n")
    status, _, errors = second.shell("git commit -am change")
    assert (status, "cline-1" in errors) == (1, True)
    assert first.shell("git commit -am change")[0] == 0


@pytest.mark.slow
def test_a_terminal_is_a_persons_only_where_an_editor_says_so(local):
    cline = Cline(local, env={"TERM_PROGRAM": "iTerm.app"})
    assert cline.handle(typed=True) == "cline-1"
    assert cline.handle(TERM_PROGRAM="zed") == "cline-1"
    assert cline.handle(typed=True, TERM_PROGRAM="zed") == "operator"
    assert cline.handle(typed=True, TERM_PROGRAM="vscode", CLINE_ACTIVE="true") == "cline-1"
    # An editor's extension runs its commands in a terminal beside it, not below it.
    assert local.ok("whoami", env={"CLINE_ACTIVE": "true"})["handle"] == "cline-1"
    assert local.ok("whoami", env={"TERM_PROGRAM": "vscode"})["handle"] == "operator"


@pytest.mark.slow
def test_a_command_left_in_the_background_is_still_the_agents(local):
    command = "(sleep 0.2; treadle --json whoami) &"
    assert json.loads(Cline(local).shell(command)[1])["handle"] == "cline-1"


def test_a_program_of_the_operators_can_keep_its_shell(local):
    local.write("clients/damaged.json", "{}", local.home)
    assert Cline(local, TREADLE, "mcp", "--no-shell").handle() == "operator"


@pytest.mark.slow
def test_a_chosen_handle_is_kept(local):
    named = Cline(local, "env", "TREADLE_AGENT=ann", TREADLE, "mcp")
    assert named.handle() == named.call("whoami")["handle"] == "ann"
    assert named.handle(TREADLE_AGENT="bob") == "bob"
    assert Cline(local, TREADLE, "--as", "eve", "mcp").handle() == "eve"


@pytest.mark.slow
def test_another_home_that_only_an_option_names(blank):
    home = str(blank.root / "other")
    blank.ok("--home", home, "init")
    assert (
        Cline(blank, TREADLE, "mcp", "--home", home).cli(f"--home {home} whoami")["host"] == "cline"
    )


@pytest.mark.slow
def test_through_a_hub_an_operators_token_does_not_make_it_the_operator(team):
    laptop = team.machine("ann", "operator")
    cline = Cline(laptop)
    assert cline.handle() == cline.call("whoami")["handle"] == "cline-1"
    assert cline.cli("waiting")["error"]["code"] == "operator_only"
    assert laptop.ok("whoami")["kind"] == "operator"


def test_a_host_with_neither_hooks_nor_server_is_not_the_operator(local):
    assert local.ok("whoami", env={"GEMINI_CLI": "1"})["handle"] == "gemini-shell"
    assert local.cli("waiting", env={"OPENCODE": "1"}).status == 3
    assert local.cli("waiting", env={"OPENCODE": "1", "OPENCODE_TERMINAL": "1"}).status == 0


def test_claude_code_without_hooks_stays_one_agent_through_clear(local):
    session = local.session(start=False)
    assert session.ok("whoami")["handle"] == "claude-1"
    session.id = "after-clear"
    assert session.ok("whoami")["handle"] == "claude-1"
