"""What Windows changes, with a real PowerShell on Linux."""

import json

from real.agents import Claude, Codex, OpenCode, started

from treadle.home import Home
from treadle.hosts import treadle_commands
from treadle.platform import system

CART = "src/cart.py"


def edited_by_another(machine):
    (other,) = started(Claude(machine))
    other.append(CART, "theirs")
    return lambda: (machine.repo / CART).read_text() == "one\ntheirs\n"


def windows_hook(machine, installed, monkeypatch, host):
    with monkeypatch.context() as patch:
        patch.setattr(system, "IS_WINDOWS", True)
        patch.setattr("sys.argv", [str(installed / "treadle")])
        return treadle_commands.hook_command(Home(str(machine.home / ".treadle")), host)


def rewrite_hooks(file, **handler):
    settings = json.loads(file.read_text())
    for (group,) in settings["hooks"].values():
        group["hooks"][0] |= handler
    file.write_text(json.dumps(settings))


def test_every_shell_tool_of_claudes_is_guarded_by_hooks_in_powershell(
    machine, installed, monkeypatch
):
    is_intact = edited_by_another(machine)
    hook = windows_hook(machine, installed, monkeypatch, "claude")
    # A busy machine must not fail the test by PowerShell's start.
    handler = {"command": hook, "shell": "powershell", "timeout": 60}
    rewrite_hooks(machine.home / ".claude/settings.json", **handler)
    machine.env["CLAUDE_CODE_USE_POWERSHELL_TOOL"] = "1"
    claude = Claude(machine)
    claude.start("--allowedTools", "PowerShell")
    assert "You are claude-2 in the project shop." in claude.hear()
    assert "claude-1" in claude.call("PowerShell", {"command": "git reset --hard"})
    command = "Set-Location -LiteralPath src; & git restore 'cart.py'"
    assert "claude-1" in claude.call("PowerShell", {"command": command})
    assert "claude-1" in claude.call("Monitor", {"command": "git stash", "description": "Stash"})
    assert is_intact()


def test_opencode_is_guarded_with_powershell_as_its_shell(machine, host_programs):
    is_intact = edited_by_another(machine)
    file = machine.home / ".config/opencode/opencode.json"
    shell = {"shell": str(host_programs / "pwsh")}
    file.write_text(json.dumps(json.loads(file.read_text()) | shell))
    (opencode,) = started(OpenCode(machine))
    assert "Core" in opencode.shell("$PSEdition")
    assert "claude-1" in opencode.shell("$file = 'cart.py'; git restore $file", workdir="src")
    assert is_intact()


def test_codex_runs_the_windows_hook_in_the_users_powershell(
    untrusting, installed, host_programs, monkeypatch
):
    machine = untrusting
    hook = windows_hook(machine, installed, monkeypatch, "codex")
    command = f"$null = $PSEdition.ToString(); {hook}"  # which no other shell could run
    rewrite_hooks(machine.home / ".codex/hooks.json", command=command, timeout=60)
    machine.trust_hooks()
    users = machine.world.write("passwd", f"root:x:0:0::/:{host_programs}/pwsh\n", machine.home)
    assert machine.run("mount", "--bind", users, "/etc/passwd").status == 0  # in its namespace
    task = machine.treadle("task", "add", "Fix the cart")["id"]
    machine.treadle("--as", "ada", "claim", task, "--touch", CART, "--exclusive")
    (codex,) = started(Codex(machine))
    assert "You are codex-1 in the project shop." in codex.heard
    assert f"«{CART}» is reserved by ada" in codex.append(CART, "two")
