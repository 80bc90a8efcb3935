"""The commands that are written for Windows. PowerShell, bash and npm's shims are the real ones."""

import json
import os
import shlex
import subprocess
import sys

import pytest

from generate_manifests import PLUGIN, ROOT
from support.world import TREADLE
from treadle.home import Home
from treadle.hosts import HOSTS, treadle_commands
from treadle.hosts.base import EXIT_WOKEN
from treadle.install import connect
from treadle.platform import system
from treadle.platform.windows_commands import command_line

ODD = "Zoë O'Neill (R&D); $HOME `1` 100% \u2019\u201d"
# Prints the lines that have a syntax error, or an operator that came after 5.1.
NEWER_SYNTAX = """
$tokens = $errors = $null
foreach ($line in $input) {
  $null = [Management.Automation.Language.Parser]::ParseInput($line, [ref]$tokens, [ref]$errors)
  if ($errors -or ($tokens.Kind -match '^(AndAnd|OrOr|Question|Ampersand)')) { $line }
}
"""


@pytest.fixture
def shells(runtimes):
    pwsh = [runtimes / "pwsh", "-NoProfile", "-NonInteractive", "-Command"]
    return {"powershell": pwsh, "bash": ["bash", "-c"]}


@pytest.fixture
def program(tmp_path, monkeypatch):
    """Where Treadle is installed, on a machine that passes for Windows."""
    link = tmp_path / ODD / "treadle"
    link.parent.mkdir()
    link.symlink_to(TREADLE)
    monkeypatch.setattr(system, "IS_WINDOWS", True)
    monkeypatch.setattr(sys, "argv", [str(link)])
    return link


def run(shell, command, stdin=""):
    return subprocess.run([*shell, command], input=stdin, capture_output=True, encoding="utf-8")


def plugin_hook(host):
    hooks = json.loads((ROOT / PLUGIN / f".{host}-plugin/plugin.json").read_text())["hooks"]
    handlers = [group["hooks"][0] for (group,) in hooks.get("hooks", hooks).values()]
    (command,) = {handler.get("commandWindows", handler["command"]) for handler in handlers}
    return command


@pytest.mark.parametrize(
    ("host", "shell", "is_plugin"),
    [
        ("claude", "powershell", False),
        ("claude", "bash", False),
        ("codex", "powershell", False),
        ("gemini", "powershell", False),
        ("claude", "powershell", True),
        ("codex", "powershell", True),
    ],
)
def test_a_hook_guards_and_succeeds_once_treadle_is_gone(
    local, program, shells, monkeypatch, host, shell, is_plugin
):
    (task,) = local.add()
    local.ok("--as", "ada", "claim", task, "--touch", "Zoë.py", "--exclusive")
    (home := program.with_name("home")).symlink_to(local.home)
    monkeypatch.setenv("PATH", str(program.parent), prepend=os.pathsep)
    hook = plugin_hook(host) if is_plugin else treadle_commands.hook_command(Home(str(home)), host)
    event = "PreToolUse"
    if host == "gemini":
        event, hook = "BeforeTool", hook + "; if ($LASTEXITCODE -ne 0) { exit $LASTEXITCODE }"
    patch = "*** Begin Patch\n*** Add File: Zoë.py\n*** End Patch"
    payload = {"hook_event_name": event, "session_id": "s", "cwd": str(local.repo)}
    payload["tool_name"] = HOSTS[host].edit_tools[0]
    payload["tool_input"] = {"file_path": "Zoë.py", "command": patch}
    stdin = json.dumps(payload, ensure_ascii=False)

    ran = run(shells[shell], hook, stdin)
    assert (ran.returncode, ran.stderr) == (0, "")
    assert "«Zoë.py» is reserved by ada" in str(json.loads(ran.stdout))
    program.unlink()
    ran = run(shells[shell], hook, stdin)
    assert (ran.returncode, ran.stdout) == (0, "")


def test_no_command_needs_a_powershell_newer_than_the_one_in_windows(program, shells):
    home = Home(str(program.with_name("home")))
    commands = [treadle_commands.hook_command(home, host) for host in ("claude", "codex", "gemini")]
    for host in ("claude", "codex"):
        commands += [
            plugin_hook(host),
            HOSTS[host].waiter_handler(treadle_commands.waiter_command(home, host))["command"],
        ]
    control = "treadle || echo newer"
    ran = run(shells["powershell"], NEWER_SYNTAX, "\n".join([*commands, control]))
    assert (ran.stdout, ran.stderr) == (f"{control}\n", "")


@pytest.mark.parametrize(("status", "expected"), [(EXIT_WOKEN, 2), (2, 0)])
def test_claudes_waiter_wakes_it_only_by_its_own_status(program, shells, status, expected):
    program.unlink()
    program.write_text(f"#!/bin/sh\nexit {status}\n")
    program.chmod(0o755)
    waiter = HOSTS["claude"].waiter_handler(treadle_commands.waiter_command(Home(), "claude"))
    assert run(shells[waiter["shell"]], waiter["command"]).returncode == expected


def test_kimis_hook_is_for_cmd(program, monkeypatch):
    monkeypatch.setattr(treadle_commands, "_executable", lambda: ["C:\\R&D\\treadle.exe"])
    assert (
        treadle_commands.hook_command(Home(), "kimi")
        == '"C:/R&D/treadle.exe" hook --host kimi || exit 0'
    )


@pytest.mark.parametrize("host", ["claude", "codex", "gemini"])
def test_connecting_replaces_the_hooks_that_powershell_cannot_run(program, monkeypatch, host):
    def connected(**options):
        connect.apply([connect.plan(Home(), host, None, **options)])
        name = "hooks.json" if host == "codex" else "settings.json"
        with open(os.path.join(HOSTS[host].settings_folder(), name), encoding="utf-8") as file:
            return file.read()

    with monkeypatch.context() as patch:
        patch.setattr(system, "IS_WINDOWS", False)
        before = connected(wake=host != "gemini")
    after = connected()
    assert ("||" in before, "||" in after) == (True, False)
    for word in (" hook --host ", "--wake"):
        assert after.count(word) == before.count(word)
    assert not connect.plan(Home(), host, None).needed_changes()


@pytest.fixture
def shim(runtimes, tmp_path):
    """Call it for the `.cmd` that npm writes for a package's program."""

    def shim(name, content):
        target = tmp_path / "npm files/node_modules/tool" / name
        target.parent.mkdir(parents=True)
        target.write_text(content)
        module = runtimes / "../lib/node_modules/npm/node_modules/cmd-shim"
        script = "require(process.argv[1])(process.argv[2], process.argv[3])"
        command = [runtimes / "node", "-e", script, module, target, tmp_path / "npm files/tool"]
        subprocess.run(command, check=True)
        return str(tmp_path / "npm files/tool.cmd"), str(target)

    return shim


def test_a_script_of_npms_gets_its_arguments_without_cmd(shim, runtimes, tmp_path):
    source = "#!/usr/bin/env node\nconsole.log(JSON.stringify(process.argv.slice(2)))"
    batch_file, _ = shim("cli.js", source)
    (tmp_path / "node.exe").symlink_to(runtimes / "node")
    arguments = ["-c", 'hooks={matcher = "a|b", command = "x || exit 0"}', "100% & more\nlines"]
    line = command_line(batch_file, arguments, {"PATH": str(tmp_path)})
    # For these arguments, a POSIX shell's rules of quoting are the C runtime's.
    assert json.loads(subprocess.check_output(shlex.split(line))) == arguments


def test_an_executable_of_npms_is_started_directly(shim):
    batch_file, target = shim("tool.exe", "MZ")
    assert command_line(batch_file, ["a|b"], {}) == f'"{target}" a|b'


def test_any_other_batch_file_gets_nothing_that_cmd_would_act_on(shim):
    batch_file, _ = shim("cli.js", "#!/usr/bin/env -S MODE=1 node\n")
    line = command_line(batch_file, ["-c", 'm="a|b"', "", "a b\\", "%PATH%"], {})
    words = '-c "m=""a|b""" "" "a b\\\\" "%%cd:~,%PATH%%cd:~,%"'
    assert line == f'cmd.exe /d /s /c ""{batch_file}" {words}"'
    with pytest.raises(OSError, match="several lines"):
        command_line(batch_file, ["one\ntwo"], {})


def test_a_users_shell_command_reaches_cmd_as_it_is():
    line = command_line("C:\\cmd.exe", ["/d", "/s", "/c", 'a "b c" | d'], {})
    assert line == 'C:\\cmd.exe /d /s /c "a "b c" | d"'
