"""Updating the settings that an earlier release wrote."""

import json
import os
from pathlib import Path


def test_a_released_matcher_is_reported_and_replaced(local):
    local.ok("connect", "claude", "--apply")
    file = Path(os.environ["HOME"], ".claude/settings.json")
    today = json.loads(file.read_text())
    assert "|Bash|PowerShell|Monitor|" in today["hooks"]["PreToolUse"][0]["matcher"]
    file.write_text(file.read_text().replace("|PowerShell|Monitor|ExitWorktree", ""))

    checks = local.cli("--json", "doctor").json["checks"]
    (check,) = (check for check in checks if check["name"] == "claude")
    assert (check["status"], check["hint"]) == ("problem", "Run `treadle connect claude --apply`.")
    local.ok("connect", "claude", "--apply")
    assert json.loads(file.read_text()) == today
