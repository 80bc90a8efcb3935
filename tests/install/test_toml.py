"""Editing Codex's TOML config without changing the rest of it."""

import tomllib

import pytest

THEIRS = """\
# Which model
model = "big"   # the best

[mcp_servers.db]
command = 'db'

# About profiles
[profiles.fast]
model = "small"

[mcp_servers.web]
args = [
  ["odd"],
]
"""


@pytest.fixture
def config(blank, home):
    return blank.write(".codex/config.toml", THEIRS, home)


def servers(config):
    return tomllib.loads(config.read_text())["mcp_servers"]


@pytest.mark.parametrize(
    "text", [THEIRS, "[mcp_servers]\n", 'mcp_servers.db.command = "db"\nmodel = "big"\n']
)
def test_our_table_is_added_after_text_that_stays_as_it_was(blank, config, text):
    config.write_text(text)
    blank.ok("connect", "codex", "--apply")
    assert config.read_text().startswith(f"{text}\n[mcp_servers.treadle]\n")
    assert servers(config)["treadle"]["args"] == ["mcp"]


@pytest.mark.parametrize("text", [THEIRS, "[mcp_servers]\n"])
def test_removing_keeps_the_comments_and_tables_that_came_later(blank, config, text):
    config.write_text(text)
    blank.ok("connect", "codex", "--apply")
    later = "\n# About the terminal\n[tui]\nanimations = false\n"
    config.write_text(config.read_text() + later)
    blank.ok("connect", "codex", "--remove", "--apply")
    assert config.read_text() == text + later


def test_what_the_user_adds_to_our_server_survives_a_new_connection(blank, home, config):
    blank.ok("connect", "codex", "--apply")
    added = '[mcp_servers.treadle.env]\nKEY = "hunter2"\n\n[mcp_servers.treadle.tools.log]\nx = 1\n'
    config.write_text(f"{config.read_text()}\n[tui]\n\n{added}")
    assert "nothing to change" in blank.cli("connect", "codex").out

    ran = blank.cli("connect", "codex", "--apply", env={"TREADLE_HOME": str(home / "new")})
    assert "hunter2" not in ran.out
    ours = servers(config)["treadle"]
    assert ours["args"] == ["mcp", "--home", str(home / "new")]
    assert (ours["env"], ours["tools"]["log"]) == ({"KEY": "hunter2"}, {"x": 1})

    blank.ok("connect", "codex", "--remove", "--apply")
    assert config.read_text() == f"{THEIRS}\n[tui]\n"
