"""A second server, added as docs/toolsets.md says."""

import re

from real.agents import Codex, json_in, started
from real.conftest import CHECKOUT

PAGE = (CHECKOUT / "docs/toolsets.md").read_text()


def test_codex_moves_a_task_unasked_and_finds_the_memory_folder(machine):
    (command,) = re.findall("^codex mcp add .*", PAGE, re.MULTILINE)
    assert machine.run(*command.split(), "--toolset", "memory").status == 0
    table, config = "[mcp_servers.treadle-kanban]\n", machine.codex_config
    (settings,) = re.findall("```toml\n(.*?)```", PAGE, re.DOTALL)
    config.write_text(config.read_text().replace(table, table + settings))
    machine.env["FABRIC_DIR"] = str(machine.home / "notes")
    (codex,) = started(Codex(machine))

    def call(tool, **arguments):
        return json_in(codex.script(f"mcp__treadle_kanban__{tool}", arguments, ".content[0].text"))

    assert call("kanban_move", task="T-0001", to="running", agent="ann")["ok"]
    written = call("fabric_write", type="note", summary="Carts", content="They round up.")
    assert written["path"].startswith(str(machine.home / "notes/codex-1-"))
