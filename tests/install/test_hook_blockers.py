"""Each case of Claude Code's and Codex's precedence is as the real program behaves."""

import json

import pytest

from treadle.git import layout
from treadle.hosts import HOSTS
from treadle.install import hook_blockers

OFF, ON = {"disableAllHooks": True}, {"disableAllHooks": False}
USER, PROJECT, LOCAL = (
    "~/.claude/settings.json",
    ".claude/settings.json",
    ".claude/settings.local.json",
)
MANAGED, DROP_IN = "etc/managed-settings.json", "etc/managed-settings.d/10-hooks.json"
NO_HOOKS, HOOKS = "[features]\nhooks = false\n", "[features]\nhooks = true\n"
OLD_NAME = "[features]\ncodex_hooks = false\n"
TRUST = '[projects."REPO"]\ntrust_level = "trusted"\n'
CODEX, CODEX_PROJECT = "~/.codex/config.toml", ".codex/config.toml"
GEMINI, GEMINI_PROJECT = "~/.gemini/settings.json", ".gemini/settings.json"
FOLDERS, PI = "~/.gemini/trustedFolders.json", "~/.pi/agent/settings.json"
DISABLED, ENABLED = {"hooksConfig": {"enabled": False}}, {"hooksConfig": {"enabled": True}}
# The host, its files, and the key that turns the hooks off, in the first of those files.
CASES = [
    ("claude", {USER: OFF, PROJECT: ON}, "disableAllHooks"),
    ("claude", {USER: OFF, LOCAL: ON}, None),
    ("claude", {PROJECT: OFF, USER: ON}, "disableAllHooks"),
    ("claude", {PROJECT: OFF, LOCAL: ON}, None),
    ("claude", {LOCAL: "\ufeff" + json.dumps(OFF)}, "disableAllHooks"),
    ("claude", {USER: OFF, MANAGED: ON}, None),
    ("claude", {DROP_IN: OFF, MANAGED: ON}, "disableAllHooks"),
    ("claude", {MANAGED: {"allowManagedHooksOnly": True}}, "allowManagedHooksOnly"),
    ("claude", {USER: {"allowManagedHooksOnly": True}}, None),
    ("claude", {MANAGED: {"strictPluginOnlyCustomization": ["hooks"]}}, "strictPluginOnly"),
    ("claude", {USER: {"env": {"CLAUDE_CODE_SIMPLE": "1"}}}, "env.CLAUDE_CODE_SIMPLE"),
    ("claude", {PROJECT: "{", LOCAL: "[3]"}, None),
    ("codex", {CODEX: NO_HOOKS}, "features.hooks"),
    ("codex", {CODEX: OLD_NAME}, "features.codex_hooks"),
    ("codex", {CODEX_PROJECT: OLD_NAME, CODEX: HOOKS + TRUST}, None),
    ("codex", {CODEX_PROJECT: NO_HOOKS}, "once you trust"),
    ("codex", {CODEX_PROJECT: NO_HOOKS, CODEX: TRUST.replace("trusted", "untrusted")}, None),
    ("codex", {CODEX_PROJECT: NO_HOOKS, CODEX: TRUST}, "features.hooks"),
    ("codex", {CODEX: NO_HOOKS + TRUST, CODEX_PROJECT: HOOKS}, None),
    ("codex", {"etc/config.toml": NO_HOOKS, CODEX: HOOKS}, None),
    ("codex", {"etc/managed_config.toml": NO_HOOKS, CODEX: HOOKS}, "features.hooks"),
    ("codex", {"etc/requirements.toml": NO_HOOKS, CODEX: HOOKS}, "features.hooks"),
    ("codex", {"etc/requirements.toml": HOOKS, CODEX: NO_HOOKS}, None),
    ("codex", {"etc/requirements.toml": "allow_managed_hooks_only = true"}, "allow_managed"),
    ("gemini", {GEMINI: "// mine\n" + json.dumps(DISABLED)}, "hooksConfig.enabled"),
    ("gemini", {GEMINI: DISABLED, GEMINI_PROJECT: ENABLED}, None),
    ("gemini", {"etc/settings.json": DISABLED, GEMINI_PROJECT: ENABLED}, "hooksConfig.enabled"),
    ("gemini", {"etc/system-defaults.json": DISABLED, GEMINI: ENABLED}, None),
    (
        "gemini",
        {GEMINI_PROJECT: {"hooksConfig": {"disabled": ["treadle"]}}},
        "hooksConfig.disabled",
    ),
    ("gemini", {GEMINI: {"hooksConfig": {"disabled": ["other"]}}}, None),
    ("gemini", {FOLDERS: {"REPO": "DO_NOT_TRUST", "/": "TRUST_FOLDER"}}, "DO_NOT_TRUST"),
    ("gemini", {FOLDERS: {"REPO/src": "TRUST_PARENT", "/": "DO_NOT_TRUST"}}, None),
    ("gemini", {FOLDERS: {}}, "as trusted"),
    ("gemini", {FOLDERS: {}, GEMINI: {"security": {"folderTrust": {"enabled": False}}}}, None),
    ("pi", {PI: {"extensions": ["", "-extensions/treadle.js"]}}, "extensions"),
    ("pi", {PI: {"extensions": ["!*.js"]}}, "extensions"),
    ("pi", {PI: {"extensions": ["!*.js", "+./extensions/treadle.js"]}}, None),
]


@pytest.mark.parametrize(("host", "files", "key"), CASES)
def test_the_file_that_decides_is_named(blank, home, monkeypatch, host, files, key):
    monkeypatch.setattr(hook_blockers, "_system_folder", lambda *_: str(blank.repo / "etc"))
    blank.write(FOLDERS[2:], '{"/": "TRUST_FOLDER"}', home)
    paths = []
    for name, content in files.items():
        text = content if isinstance(content, str) else json.dumps(content)
        text = text.replace("REPO", str(blank.repo))
        paths.append(blank.write(name.replace("~", str(home)), text))
    checkout = layout.find_checkout(str(blank.repo), str(blank.home))
    found = hook_blockers.find(HOSTS[host], str(blank.repo), checkout, by_plugin=False)
    assert [(s.cause.startswith(f"{paths[0]} "), key in s.cause) for s in found] == (
        [(True, True)] if key else []
    )


def findings(world, name, **options):
    ran = world.cli("--json", "doctor", **options)
    found = [check for check in ran.json["checks"] if check["name"] == name]
    return [(check["status"], check["message"]) for check in found]


def test_setup_connect_and_doctor_all_say_so(blank, home):
    path = blank.write(LOCAL, json.dumps(OFF))
    said = f"{path} sets disableAllHooks to true"
    assert said in blank.cli("setup", stdin="y\n").out.partition("Go ahead?")[0]
    assert said in blank.cli("connect", "claude", "--apply").out
    assert said in blank.ok("connect", "claude")["warnings"][0]["message"]
    assert blank.ok("connect", "claude", "--remove")["warnings"] == []
    for folder in (blank.repo / "src", blank.worktree("side")):
        ((status, message),) = findings(blank, "claude", cwd=folder)
        assert (status, said in message) == ("problem", True)
    path.unlink()
    assert findings(blank, "claude") == [("ok", "Claude Code is connected")]


def test_a_variable_that_turns_a_plugin_off_is_named(blank, home):
    blank.ok("connect", "opencode", "--apply")
    ((status, message),) = findings(blank, "opencode", env={"OPENCODE_PURE": "1"})
    assert (status, "OPENCODE_PURE" in message) == ("problem", True)


def test_a_project_that_turns_the_plugin_off_is_named(blank, home):
    blank.write(USER[2:], '{"enabledPlugins": {"treadle@treadle": true}}', home)
    blank.write(PROJECT, '{"enabledPlugins": {"treadle@treadle": false}}')
    (found,) = hook_blockers.find(HOSTS["claude"], str(blank.repo), None, by_plugin=True)
    assert "enabledPlugins.treadle@treadle" in found.cause


def test_a_warning_hides_no_problem(blank, home):
    blank.ok("connect", "codex", "--apply")
    blank.write(CODEX_PROJECT, NO_HOOKS)
    assert [status for status, _ in findings(blank, "codex")] == ["problem", "warning"]
