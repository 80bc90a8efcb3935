"""Connecting and disconnecting Claude Code and Codex."""

import hashlib
import json
import stat
import tomllib

import pytest

from support.world import TREADLE

FOREIGN_HOOK = {"matcher": "Bash", "hooks": [{"type": "command", "command": "lint"}]}
THEIRS = {
    ".claude/settings.json": json.dumps(
        {"hooks": {"PreToolUse": [FOREIGN_HOOK]}, "permissions": {"allow": ["Read"]}, "é": 1}
    ),
    ".claude.json": '{\n\t"mcpServers": {"db": {"command": "db", "env": {"KEY": "hunter2"}}}\n}',
    ".codex/hooks.json": json.dumps({"hooks": {"PreToolUse": [FOREIGN_HOOK]}}, indent=4),
    ".codex/config.toml": '# mine\n[mcp_servers.db]\ncommand = "db"\nenv = { KEY = "hunter2" }',
}
each_host = pytest.mark.parametrize("host", ["claude", "codex"])


@pytest.fixture
def theirs(blank, home):
    return {name: blank.write(name, text, home) for name, text in THEIRS.items()}


def digest(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def contents(theirs):
    return {name: path.read_text() for name, path in theirs.items()}


@each_host
def test_a_preview_shows_the_edit_and_each_hash_and_writes_nothing(blank, theirs, disk, host):
    before = disk()
    ran = blank.cli("connect", host)
    assert ran.status == 0
    assert f'"command": "{TREADLE} hook --host {host} || exit 0"' in ran.out
    assert "Nothing was written. Add --apply" in ran.out
    for name, path in theirs.items():
        assert (f"{path}\n  SHA-256 now: {digest(path)}" in ran.out) == (host in name)
    assert blank.ok("connect", host)["applied"] is False
    assert disk() == before


def test_an_expected_hash_stops_a_write_to_a_file_that_has_changed(blank, theirs, disk):
    hashes = [
        f"--expect-sha256={file['sha256']}" for file in blank.ok("connect", "claude")["files"]
    ]
    theirs[".claude.json"].write_text("{}")
    before = disk()
    ran = blank.cli("--json", "connect", "claude", "--apply", *hashes)
    assert (ran.status, ran.json["error"]["code"]) == (3, "file_changed")
    assert disk() == before
    theirs[".claude.json"].write_text(THEIRS[".claude.json"])
    assert blank.ok("connect", "claude", "--apply", *hashes)["applied"]
    assert "treadle" in json.loads(theirs[".claude.json"].read_text())["mcpServers"]


@each_host
def test_a_file_is_backed_up_and_keeps_its_mode(blank, home, theirs, host):
    for path in theirs.values():
        path.chmod(0o640)
    first, second = blank.ok("connect", host, "--apply")["files"]
    for file in (first, second):
        path, backup = home / file["path"], home / file["backup"]
        assert backup.read_text() == THEIRS[path.relative_to(home).as_posix()] != path.read_text()
        assert stat.S_IMODE(path.stat().st_mode) == stat.S_IMODE(backup.stat().st_mode) == 0o640


def test_new_files_are_private_and_go_again_on_removal(blank, disk):
    before = disk()
    assert blank.cli("connect", "codex", "--apply").out.count("Created ") == 2
    made = {p: mode for p, (_, mode) in disk().items() if p not in before}
    assert [stat.S_IMODE(made[p]) for p in made if "skills" not in p.parts[-4:]] == [0o600] * 2
    assert blank.cli("connect", "codex", "--remove", "--apply").out.count("Deleted ") == 2
    assert disk() == before


def test_a_link_into_dotfiles_stays_a_link(blank, home):
    real, link = blank.write("dotfiles/claude.json", "{ }", home), home / ".claude/settings.json"
    link.symlink_to("../dotfiles/claude.json")
    blank.ok("connect", "claude", "--apply")
    assert "hooks" in json.loads(real.read_text())
    blank.ok("connect", "claude", "--remove", "--apply")
    assert link.is_symlink()
    assert (real.read_text(), list(real.parent.iterdir())) == ("{ }", [real])


def test_foreign_entries_keep_their_places(blank, theirs):
    blank.ok("connect", "claude", "--apply")
    settings = json.loads(theirs[".claude/settings.json"].read_text())
    foreign, ours = settings["hooks"]["PreToolUse"]
    assert (foreign, settings["permissions"]["allow"][0], settings["é"]) == (
        FOREIGN_HOOK,
        "Read",
        1,
    )
    assert "hook --host claude" in ours["hooks"][0]["command"]
    state = theirs[".claude.json"].read_text()
    assert list(json.loads(state)["mcpServers"]) == ["db", "treadle"]
    assert state.startswith('{\n\t"mcpServers": {\n\t\t"db"')


def test_the_default_tools_that_spend_no_money_are_approved_in_advance(blank, home):
    blank.ok("setup", "--yes")
    tools = [tool["name"] for tool in blank.mcp().request("tools/list")["tools"]]
    tools.remove("run_start")
    allowed = json.loads((home / ".claude/settings.json").read_text())["permissions"]["allow"]
    assert allowed == [f"mcp__treadle__{tool}" for tool in tools]
    server = tomllib.loads((home / ".codex/config.toml").read_text())["mcp_servers"]["treadle"]
    assert server["tools"] == {tool: {"approval_mode": "approve"} for tool in tools}
    assert "default_tools_approval_mode" not in server


@each_host
def test_repeating_changes_nothing_and_removing_restores_the_bytes(blank, theirs, disk, host):
    blank.ok("connect", host, "--apply")
    connected = disk()
    assert "nothing to change" in blank.cli("connect", host, "--apply").out
    assert "- hooks.Stop" in blank.cli("connect", host, "--remove").out
    assert disk() == connected
    blank.ok("connect", host, "--remove", "--apply")
    assert contents(theirs) == THEIRS
    assert "nothing to change" in blank.cli("connect", host, "--remove", "--apply").out


def test_removing_keeps_what_the_user_has_added_since(blank, theirs):
    blank.ok("connect", "claude", "--apply")
    path = theirs[".claude/settings.json"]
    settings = json.loads(path.read_text())
    settings["hooks"]["Stop"][0]["hooks"].append({"type": "command", "command": "beep"})
    settings["permissions"]["allow"].append("Grep")
    path.write_text(json.dumps(settings))
    blank.ok("connect", "claude", "--remove", "--apply")
    beep = {"hooks": [{"type": "command", "command": "beep"}]}
    assert json.loads(path.read_text()) == {
        "hooks": {"PreToolUse": [FOREIGN_HOOK], "Stop": [beep]},
        "permissions": {"allow": ["Read", "Grep"]},
        "é": 1,
    }


def test_another_installations_hook_is_replaced_where_it_stands(blank, home):
    old = {"hooks": [{"type": "command", "command": "'/old one/treadle' hook --host codex"}]}
    path = blank.write(
        ".codex/hooks.json", json.dumps({"hooks": {"Stop": [old, FOREIGN_HOOK]}}), home
    )
    blank.ok("connect", "codex", "--apply")
    ours, foreign = json.loads(path.read_text())["hooks"]["Stop"]
    assert (ours["hooks"][0]["command"].split()[0], foreign) == (TREADLE, FOREIGN_HOOK)


@each_host
def test_a_byte_order_mark_and_crlf_are_kept(blank, home, host):
    name, text = {"claude": (".claude.json", "{\r\n}"), "codex": (".codex/config.toml", "a = 1")}[
        host
    ]
    original = f"\ufeff{text}\r\n".encode()
    path = blank.write(name, original, home)
    blank.ok("connect", host, "--apply")
    written = path.read_bytes()
    assert written.startswith(original[:4])
    assert written.count(b"\n") == written.count(b"\r\n") > 5
    blank.ok("connect", host, "--remove", "--apply")
    assert path.read_bytes() == original


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        (".claude/settings.json", '{"key": "hunter2",}', "cannot be parsed"),
        (".claude/settings.json", '{"a": 1, "a": 2}', "appears twice"),
        (".claude/settings.json", "[]", "JSON object"),
        (".claude/settings.json", '{"hooks": []}', "`hooks` is not a table"),
        (".claude/settings.json", '{"permissions": {"allow": "all"}}', "is not a list"),
        (".claude.json", "{}".encode("utf-16"), "not UTF-8"),
        (".claude.json", '{"mcpServers": {"treadle": {"command": "loom"}}}', "another server"),
        (".codex/hooks.json", '{"hooks": {"Stop": {}}}', "`hooks.Stop` is not a list"),
        (".codex/config.toml", "key = hunter2", "cannot be parsed"),
        (".codex/config.toml", "mcp_servers = 3", "is not a table"),
        (".codex/config.toml", 'mcp_servers = { db = { command = "db" } }', "[mcp_servers.NAME]"),
        (
            ".codex/config.toml",
            'mcp_servers.treadle.command = "treadle"\nmcp_servers.treadle.args = ["mcp"]',
            "[mcp_servers.NAME]",
        ),
        (".codex/config.toml", '[mcp_servers.treadle]\ncommand = "loom"', "another server"),
    ],
)
def test_an_unfamiliar_file_stops_every_write(blank, home, disk, name, content, cause):
    path = blank.write(name, content, home)
    before = disk()
    ran = blank.cli("--json", "connect", "claude" if "claude" in name else "codex", "--apply")
    assert (ran.status, ran.json["error"]["code"]) == (3, "unfamiliar_file")
    assert str(path) in ran.json["error"]["message"]
    assert cause in ran.json["error"]["message"]
    assert "hunter2" not in ran.out
    assert disk() == before


def test_removing_leaves_another_server_of_the_same_name_alone(blank, home, disk):
    blank.write(".claude.json", '{"mcpServers": {"treadle": {"command": "loom"}}}', home)
    before = disk()
    blank.ok("connect", "claude", "--remove", "--apply")
    assert disk() == before


@each_host
def test_no_secret_is_printed_or_written(blank, theirs, disk, host):
    secrets = {
        "TREADLE_DATABASE_URL": f"postgresql://ada:swordfish@/board?host={blank.root}",
        "TREADLE_TOKEN": "swordfish",
    }
    printed = ""
    for options in ([], ["--json"], ["--apply"], ["--remove"], ["--remove", "--json"]):
        ran = blank.cli("connect", host, *options, env=secrets)
        assert ran.status == 0
        printed += ran.out + ran.err
    printed += blank.cli("setup", env=secrets).out + blank.cli("doctor", env=secrets).out
    assert "swordfish" not in printed
    assert "hunter2" not in printed
    assert not any(b"swordfish" in content for content, _ in disk().values())


@pytest.mark.parametrize(
    ("host", "variable", "names"),
    [
        ("claude", "CLAUDE_CONFIG_DIR", [".claude.json", "settings.json"]),
        ("codex", "CODEX_HOME", ["config.toml", "hooks.json"]),
    ],
)
def test_a_hosts_own_variable_says_where_its_settings_are(blank, home, disk, host, variable, names):
    before = disk()
    blank.ok("connect", host, "--apply", env={variable: str(home / "elsewhere")})
    made = sorted(path.relative_to(home / "elsewhere") for path in disk().keys() - before.keys())
    assert [path.as_posix() for path in made if "skills" not in path.parts] == names
    assert any(path.match("skills/treadle/SKILL.md") for path in made)


def test_an_unknown_host_is_told_the_choices(blank):
    ran = blank.cli("connect", "emacs")
    assert ran.status == 2
    assert "claude, codex, gemini, kimi, opencode, pi, git" in ran.err
