"""Terminal output: width, colour, escaping, progress and sizes."""

import json
import os
import pty
import re
import termios
from contextlib import suppress

import pytest
from wcwidth import iter_graphemes, wcswidth

from support.world import TREADLE
from treadle.cli import terminal
from treadle.cli.views.run_views import format_bytes

TITLES = ["plain " * 33, "日本語の題" * 40, "e\u0301👩‍👩‍👧‍👦🇯🇵 " * 15, "short"]
VIEWS = [
    ["board", "--all"],
    ["board", "1"],
    ["board", "2"],
    ["board", "status", "backlog"],
    ["board", "mine", "a" * 64],
    ["standup"],
]


@pytest.fixture
def filled(local):
    for title in TITLES * 2:
        local.client().task_add(title, body=title * 3, priority=len(title) % 5)
    local.client("a" * 64).claim("2", touches=["src"])
    local.client().task_update("5", status="done")
    local.client().task_update("6", after=["1", "2"])
    return local


def on_terminal(world, columns, *arguments, **variables):
    controller, device = pty.openpty()
    termios.tcsetwinsize(device, (24, columns))
    world.spawn(TREADLE, *arguments, cwd=world.repo, env=os.environ | variables, stdout=device)
    os.close(device)
    output = b""
    with suppress(OSError):
        while chunk := os.read(controller, 65536):
            output += chunk
    os.close(controller)
    return output.decode()


def test_piped_output_is_76_columns_and_plain(filled):
    for arguments in VIEWS:
        ran = filled.cli(*arguments, env={"COLUMNS": "200"})
        assert ran.status == 0
        assert "\x1b" not in ran.out
        assert max(map(wcswidth, ran.out.splitlines())) <= 76
    rows = [line for line in filled.cli("board").out.splitlines() if " rev " in line or "─" in line]
    assert (len(rows), set(map(wcswidth, rows))) == (10, {76})


@pytest.mark.parametrize("columns", [40, 120])
def test_a_terminal_gets_its_own_width_and_colour(filled, columns):
    output = on_terminal(filled, columns, "board")
    assert "\x1b[36m" in output
    plain = re.sub(r"\x1b\[\d+m", "", output)
    assert max(map(wcswidth, plain.splitlines())) == columns
    assert "\x1b" not in on_terminal(filled, columns, "board", NO_COLOR="1")


def test_the_board_only_reads(filled):
    filled.write(".treadle/workflow.yaml", "statuses: [backlog, running, done]")
    tables = ["events", "tasks", "actors", "projects", "clones", "presence"]
    before = [filled.sql(f"SELECT * FROM {table}") for table in tables]
    for arguments in [*VIEWS, ["board", "validate"]]:
        assert filled.cli(*arguments, "--as", "newcomer").status == 0
    assert [filled.sql(f"SELECT * FROM {table}") for table in tables] == before


@pytest.mark.slow
def test_control_characters_in_stored_text_are_escaped(local):
    evil = "\x1b[2J\x1b]0;x\x07\x9b31m\u202e\x08"
    local.write(
        ".treadle/workflow.json",
        json.dumps(
            {
                "name": evil,
                "statuses": [
                    "a",
                    {"id": "b", "label": evil, "active": True},
                    {"id": "c", "terminal": True},
                ],
            }
        ),
    )
    ann = local.client("ann")
    ann.task_add(evil, body=f"{evil}\rover\n{evil}", labels=[evil])
    ann.claim("1", touches=[f"{evil[:2]}.py"], exclusive=True, force=True, reason=evil)
    ann.task_update("1", branch=evil)
    ann.task_note("1", evil, handoff=evil)
    ann.report(evil, note=evil)
    commands = [
        ["board"],
        ["board", "1"],
        ["task", "list"],
        ["who"],
        ["log"],
        ["standup"],
        ["claim", "1", "--as", "ann"],
        ["claim", "1", "--ask", "--note", evil],
        ["status", "--as", "ann"],
        ["task", "move", "1", evil],
        ["--json", "task", "show", "1"],
    ]
    for arguments in commands:
        ran = local.cli(*arguments)
        assert ran.out + ran.err
        assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]", ran.out + ran.err), arguments
    assert "\\x1b[2J" in local.cli("board").out
    assert local.ok("task", "show", "1")["title"] == evil


def test_a_terminal_without_unicode_still_gets_a_board(filled):
    ran = filled.cli("board", env={"PYTHONIOENCODING": "ascii"})
    assert (ran.status, "T-0004" in ran.out) == (0, True)


def test_the_single_width_ranges_agree_with_wcwidth():
    simple = [c for c in map(chr, range(0x80, 0x3000)) if terminal._is_single_width(c)]
    assert {"é", "я", "—", "→"} < set(simple)
    assert wcswidth("".join(simple)) == len(simple)
    assert list(iter_graphemes("".join(simple))) == simple


def test_progress_accepts_a_total_of_zero(capsys):
    terminal.Progress()("Reading", 0, 0)
    assert capsys.readouterr().err == "Reading: 0 of 0\n"


def test_a_size_that_rounds_to_a_thousand_takes_the_next_unit():
    sizes = [999, 1_000, 999_499, 999_500, 999_999, 999_499_999, 999_500_000]
    expected = ["999 bytes", "1 kB", "999 kB", "1 MB", "1 MB", "999 MB", "1.0 GB"]
    assert [format_bytes(size) for size in sizes] == expected
