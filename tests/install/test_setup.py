"""The `setup` command."""

import subprocess

import pytest

from support.world import TREADLE


def test_setup_previews_asks_once_and_says_what_to_restart(blank, home):
    ran = blank.cli("setup", stdin="y\n")
    preview, outcome = ran.out.split("Go ahead? [y/N]")
    assert ran.status == 0
    for name in (
        ".claude/settings.json",
        ".claude.json",
        ".codex/hooks.json",
        ".codex/config.toml",
    ):
        assert f"{home / name} (a new file)" in preview
        assert f"Created {home / name}" in outcome
    for host in ("claude", "codex"):
        assert preview.count(f"`{TREADLE} hook --host {host} || exit 0` at SessionStart, ") == 1
    assert preview.count(f"an MCP server that runs `{TREADLE} mcp`") == 2
    assert preview.count("approval in advance for Treadle's tools whoami, ") == 2
    assert "Restart Claude Code." in outcome
    assert 'Restart Codex and choose "Trust all"' in outcome
    assert blank.ok("whoami")["project"] == "shop"
    assert blank.git("status", "--short", "--ignored") == ""


@pytest.mark.parametrize(("options", "answer"), [([], "n\n"), ([], ""), (["--json"], "y\n")])
def test_without_a_yes_nothing_changes(blank, disk, options, answer):
    before = disk()
    ran = blank.cli("setup", *options, stdin=answer)
    assert ran.status == 3
    assert "treadle setup --yes" in ran.out + ran.err
    assert disk() == before


def test_a_file_that_changes_while_setup_waits_stops_all_of_it(blank, home, disk):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    setup = blank.spawn(TREADLE, "setup", cwd=blank.repo, **pipes)
    shown = b""
    while b"Go ahead?" not in shown:
        assert setup.poll() is None
        shown += setup.stdout.read1()
    blank.write(".codex/config.toml", 'model = "new"\n', home)
    before = disk()
    assert b"config.toml has changed since the preview" in setup.communicate(b"y\n")[1]
    assert (setup.returncode, disk()) == (3, before)


@pytest.mark.parametrize("broken", ["project", "personal", "host"])
def test_a_broken_config_changes_nothing(blank, home, disk, broken):
    folder = {"project": blank.repo / ".treadle", "personal": blank.home, "host": home / ".codex"}
    path = blank.write("config.toml", "id = ", folder[broken])
    before = disk()
    ran = blank.cli("setup", "--yes")
    assert ran.status == (3 if broken == "host" else 2)
    assert str(path) in ran.err
    assert disk() == before


def test_only_installed_hosts_are_connected(blank, home):
    (home / ".claude").rmdir()
    assert [host["host"] for host in blank.ok("setup", "--yes")["hosts"]] == ["codex"]
    assert not list(home.glob(".claude*"))


def test_with_no_host_the_project_is_still_made(blank):
    ran = blank.cli("setup", "--yes")
    assert "Install Claude Code, Codex, Gemini CLI, Kimi Code, OpenCode or pi" in ran.out
    assert blank.ok("whoami")["project"] == "shop"


def test_outside_a_repository_only_the_hosts_are_connected(blank, home):
    ran = blank.cli("setup", "--yes", cwd=home)
    assert "Run `treadle init` in each repository" in ran.out
    assert (home / ".claude.json").exists()
    assert not blank.home.exists()


def test_a_second_setup_finds_nothing_to_do(blank, home):
    blank.ok("setup", "--yes")
    again = blank.ok("setup", "--yes")
    assert again["project"]["created"] is False
    assert [file["changed"] for host in again["hosts"] for file in host["files"]] == [False] * 4
