"""The `--wake` option of `connect`."""

import json

import pytest


@pytest.mark.parametrize(
    ("host", "file"), [("claude", ".claude/settings.json"), ("codex", ".codex/hooks.json")]
)
def test_waking_is_off_until_asked_for_and_kept_until_taken_out(blank, home, disk, host, file):
    def connect(*flags):
        blank.ok("connect", host, "--apply", *flags)
        (group,) = json.loads((home / file).read_text())["hooks"]["Stop"]
        return group["hooks"]

    (hook,) = connect()
    woken = connect("--wake")
    assert (woken[0], "--wake" in woken[1]["command"]) == (hook, True)
    assert connect() == woken
    assert connect("--no-wake") == [hook]
    connect("--wake")
    blank.ok("uninstall")
    assert not any(
        b"treadle" in data for path, (data, _) in disk().items() if ".bak" not in path.name
    )


def test_a_host_that_cannot_be_woken_says_so(blank, home):
    ran = blank.cli("connect", "gemini", "--wake", "--apply")
    assert (ran.status, "claude and codex" in ran.err) == (2, True)
    assert not (home / ".gemini").exists()
