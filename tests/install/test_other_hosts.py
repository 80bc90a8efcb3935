"""Connecting Gemini CLI, Kimi Code, OpenCode and pi."""

import json
import tomllib

import pytest

from support.world import TREADLE

GEMINI = """\
// Mine
{
    "theme": "dark", // the "best", surely
    /* "hooks": {}, */
    "url": "http://example.invalid/*",
    "hooks": {
        "AfterTool": [
            {"hooks": [{"type": "command", "command": "lint"}]} // last
        ]
    }
}
"""
KIMI = """\
default_model = "k2"  # mine

[[hooks]]
event = "Stop"
command = "beep"

# Never this
[[permission.rules]]
decision = "deny"
pattern = "Bash(rm -rf*)"

[thinking]
enabled = true
"""
THEIRS = {
    ".gemini/settings.json": GEMINI,
    ".kimi-code/config.toml": KIMI,
    ".kimi-code/mcp.json": '{"mcpServers": {"db": {"command": "db"}}}',
    ".config/opencode/opencode.jsonc": '// mine\n{"mcp": {},}',
    ".pi/agent/extensions/mine.ts": "export default () => {}",
}
OWN_FILES = {
    "gemini": ".gemini/policies/treadle.toml",
    "opencode": ".config/opencode/plugins/treadle.js",
    "pi": ".pi/agent/extensions/treadle.js",
}
HOSTS = ["gemini", "kimi", "opencode", "pi"]


@pytest.fixture
def theirs(blank, home):
    return {name: blank.write(name, text, home) for name, text in THEIRS.items()}


def without_backups(files):
    return {path: file for path, file in files.items() if path.suffix != ".bak"}


def statuses(blank):
    return {
        check["name"]: check["status"] for check in blank.cli("--json", "doctor").json["checks"]
    }


@pytest.mark.parametrize("host", HOSTS)
def test_preview_apply_repeat_and_remove(blank, theirs, disk, host):
    before = disk()
    hashes = [f"--expect-sha256={file['sha256']}" for file in blank.ok("connect", host)["files"]]
    assert blank.cli("connect", host, "--apply", f"--expect-sha256={'0' * 64}").status == 3
    assert disk() == before
    blank.ok("connect", host, "--apply", *hashes)
    connected = disk()
    assert any(TREADLE.encode() in content for content, _ in connected.values())
    assert "nothing to change" in blank.cli("connect", host, "--apply").out
    assert disk() == connected
    blank.ok("connect", host, "--remove", "--apply")
    assert without_backups(disk()) == before


@pytest.mark.slow
def test_setup_doctor_and_uninstall_know_them_all(blank, home, theirs):
    blank.write(".gemini/trustedFolders.json", '{"/": "TRUST_FOLDER"}', home)
    assert {statuses(blank)[host] for host in HOSTS} == {"warning"}
    blank.ok("setup", "--yes")
    assert {statuses(blank)[host] for host in HOSTS} == {"ok"}
    blank.ok("uninstall")
    assert {name: path.read_text() for name, path in theirs.items()} == THEIRS
    assert not any((home / name).exists() for name in OWN_FILES.values())
    assert [host for host, name in OWN_FILES.items() if (home / name).parent.exists()] == ["pi"]


@pytest.mark.parametrize(
    ("host", "variable", "names"),
    [
        ("gemini", "GEMINI_CLI_HOME", [".gemini/policies/treadle.toml", ".gemini/settings.json"]),
        ("kimi", "KIMI_CODE_HOME", ["config.toml", "mcp.json"]),
        ("opencode", "OPENCODE_CONFIG_DIR", ["plugins/treadle.js"]),
        ("opencode", "XDG_CONFIG_HOME", ["opencode/plugins/treadle.js"]),
        ("pi", "PI_CODING_AGENT_DIR", ["extensions/treadle.js"]),
    ],
)
def test_a_hosts_own_variable_says_where_its_settings_are(blank, home, disk, host, variable, names):
    before = disk()
    blank.ok("connect", host, "--apply", env={variable: str(home / "elsewhere")})
    made = sorted(path.relative_to(home / "elsewhere") for path in disk().keys() - before.keys())
    assert [path.as_posix() for path in made if "skills" not in path.parts] == names
    assert any(path.match("skills/treadle/SKILL.md") for path in made)


def test_a_script_names_a_home_that_is_not_the_default(blank, home):
    other = str(home / "my störe")
    blank.ok("connect", "pi", "--apply", env={"TREADLE_HOME": other})
    launch = (home / OWN_FILES["pi"]).read_text().partition("LAUNCH = ")[2].partition(";\n")[0]
    assert json.loads(launch) == {"program": [TREADLE], "options": ["--home", other]}


@pytest.mark.parametrize("host", OWN_FILES)
def test_another_file_of_the_same_name_is_neither_overwritten_nor_removed(blank, home, disk, host):
    blank.write(OWN_FILES[host], "mine", home)
    before = disk()
    ran = blank.cli("connect", host, "--apply")
    assert (ran.status, "Treadle did not write it" in ran.err) == (3, True)
    blank.ok("connect", host, "--remove", "--apply")
    assert disk() == before


def test_a_script_that_differs_is_reported_and_backed_up_before_it_goes(blank, home):
    blank.ok("connect", "pi", "--apply")
    path = home / OWN_FILES["pi"]
    path.write_text(changed := f"{path.read_text()}// mine\n")
    assert statuses(blank)["pi"] == "problem"
    (file,) = blank.ok("connect", "pi", "--remove", "--apply")["files"]
    assert (path.exists(), (home / file["backup"]).read_text()) == (False, changed)


def test_geminis_comments_survive_connecting_and_a_later_removal(blank, theirs):
    path = theirs[".gemini/settings.json"]
    blank.ok("connect", "gemini", "--apply")
    connected = path.read_text()
    assert connected.startswith(GEMINI.partition(" // last")[0])
    path.write_text(connected.replace('"mcpServers": {', '"mcpServers": { // later', 1))
    blank.ok("connect", "gemini", "--remove", "--apply")
    assert path.read_text().split() == [*GEMINI.split()[:-1], "//", "later", "}"]


def test_comments_are_refused_where_the_host_would_refuse_them(blank, home):
    blank.write(".kimi-code/mcp.json", "// mine\n{}", home)
    assert "cannot be parsed" in blank.cli("connect", "kimi", "--apply").err


def test_kimi_gets_only_the_keys_that_it_knows_after_the_users_own_rules(blank, theirs):
    blank.ok("connect", "kimi", "--apply")
    text = theirs[".kimi-code/config.toml"].read_text()
    assert text.startswith(KIMI)
    config = tomllib.loads(text)
    assert {key for rule in config["hooks"] for key in rule} == {
        "event",
        "matcher",
        "command",
        "timeout",
    }
    assert config["permission"]["rules"][1] == {
        "decision": "allow",
        "pattern": "mcp__treadle__whoami",
    }


@pytest.mark.slow
def test_kimis_hooks_are_replaced_in_place_and_removed_from_among_later_ones(blank, home, theirs):
    path = theirs[".kimi-code/config.toml"]
    blank.ok("connect", "kimi", "--apply")
    later = '\n# Later\n[[hooks]]\nevent = "Stop"\ncommand = "boop"\n'
    path.write_text(path.read_text().replace("timeout = 3", "timeout = 3 # why?", 1) + later)
    blank.ok("connect", "kimi", "--apply", env={"TREADLE_HOME": str(home / "new")})
    first, *ours, last = (rule["command"] for rule in tomllib.loads(path.read_text())["hooks"])
    assert (first, ["--home" in command for command in ours], last) == ("beep", [True] * 8, "boop")
    blank.ok("connect", "kimi", "--remove", "--apply")
    assert path.read_text().split() == f"{KIMI}# why?{later}".split()


def test_kimis_empty_list_of_hooks_gives_way_and_a_full_one_is_refused(blank, home):
    path = blank.write(
        ".kimi-code/config.toml", 'hooks = [{event = "Stop", command = "beep"}]', home
    )
    assert "[[hooks]]" in blank.cli("connect", "kimi", "--apply").err
    path.write_text("hooks = []  # none yet\n")
    blank.ok("connect", "kimi", "--apply")
    assert path.read_text().startswith("# none yet\n\n[[hooks]]\n")
