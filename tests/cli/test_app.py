"""Global options, input limits and error reporting on the command line."""

import subprocess

import pytest

from support.world import TREADLE

pytestmark = pytest.mark.cold


def test_global_options_work_in_any_position(local):
    folder = ["-C", str(local.repo)]
    spellings = [
        ["--json", "--as", "ann", "--key", "k", *folder, "task", "add", "One"],
        ["task", "--json", "--as=ann", "--key", "k", *folder, "add", "One"],
        ["task", "add", "One", "--json", "--as", "ann", "--key", "k", "--project", "shop"],
    ]
    results = [local.cli(*arguments, cwd=local.root).json for arguments in spellings]
    assert results == local.ok("task", "list")["items"] * 3
    assert local.ok("task", "show", "1")["history"][0]["by"] == "ann"


@pytest.mark.slow
def test_a_task_goes_from_added_to_done_through_commands(world):
    world.ok(
        "task",
        "add",
        "Schema",
        "--priority",
        "1",
        "--label",
        "db",
        "--body",
        "-",
        stdin="\ufeffline 1\r\nline 2\n",
    )
    world.ok("task", "add", "-", "--parent", "1", stdin="Queries\r\n")
    assert world.ok("task", "link", "2", "--after", "1", "--pr", "7", "--branch", "q")["after"] == [
        "T-0001"
    ]
    assert (
        world.ok("task", "edit", "2", "--title", "Reads", "--expected-rev", "2")["title"] == "Reads"
    )
    assert world.ok("task", "assign", "2", "bob")["assignee"] == "bob"
    assert world.ok("board", "mine", "bob")["total"] == 1
    assert world.ok("task", "assign", "2", "--none", "--as", "bob")["assignee"] is None
    assert (
        world.ok("claim", "--next", "--touch", "src", "--exclusive", "--as", "ann")["related"] == []
    )
    world.ok("report", "migrating", "--as", "ann")
    world.ok("task", "handoff", "1", "tables", "users", "--as", "ann")
    world.ok("task", "note", "1", "Looks right")
    assert world.ok("release", "1", "--done", "--as", "ann")["task"]["status"] == "review"
    assert "Review T-0001" in world.ok("status")["next"]
    world.ok("task", "move", "1", "done")
    assert world.ok("board", "T-0001") == world.ok("task", "show", "1")
    assert world.ok("task", "show", "1")["body"] == "line 1\r\nline 2"
    assert [task["id"] for task in world.ok("task", "list", "--ready")["items"]] == ["T-0002"]
    assert world.ok("audit")["ok"]


@pytest.mark.parametrize(
    ("arguments", "stdin", "status", "cause"),
    [
        (["task", "add", "x" * 201], "", 2, "the limit is 200"),
        (["task", "add", "x", "--body", "-"], "x" * 200_001, 2, "the limit is 200,000"),
        (["task", "add", "x", "--body", "-"], "x" * 2_000_000, 2, "200,000"),
        (["task", "note", "1", "-"], "x" * 20_001, 2, "the limit is 20,000"),
        (["task", "add", " "], "", 2, "title is empty"),
        (["task", "add", "two\nlines"], "", 2, "one line"),
        (["task", "add", b"caf\xe9"], "", 2, "not UTF-8"),
        (["task", "add", "-"], b"caf\xe9", 2, "not UTF-8"),
        (["task", "add", "-"], b"a\0b", 2, "NUL"),
        (["task", "add", "-", "--body", "-"], "x", 2, "only one argument"),
        (["task", "add", "x", "--priority", "5"], "", 2, "cannot be 5"),
        (["task", "list", "--limit", "-1"], "", 2, "cannot be -1"),
        (["task", "show", "T-1; DROP"], "", 2, "not a task id"),
        (["task", "show", "9" * 30], "", 2, "not a task id"),
        (["task", "assign", "1"], "", 2, "HANDLE or --none"),
        (["task", "edit", "1"], "", 2, "Nothing to change"),
        (["release", "1"], "", 2, "what becomes of the task"),
        (["clam"], "", 2, "Did you mean 'claim'"),
        (["who", "--nope"], "", 2, "--nope"),
        (["who", "-C", "missing"], "", 2, "does not exist"),
        (["who", "--as", b"\xff"], "", 2, "cannot be"),
        (["board", "release", "1"], "", 2, "only reads"),
        (["board", "repair-ids"], "", 2, "nothing to repair"),
        (["claim", "1"], "", 3, "held by ann"),
        (["task", "show", "99"], "", 4, "no task T-0099"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_failure_names_its_cause_and_next_step_and_changes_nothing(
    local, arguments, stdin, status, cause
):
    local.client("ann").claim(*local.add())
    before = local.snapshot()
    ran = local.cli(*arguments, "--json", stdin=stdin)
    error = ran.json["error"]
    assert (ran.status, ran.err) == (status, "")
    assert cause in error["message"]
    assert error["code"]
    assert error["hint"]
    assert local.snapshot() == before


def test_assigning_warns_of_the_paths_it_drops(local):
    local.client("ann").claim(*local.add(), touches=["src"], exclusive=True)
    assert "warning" not in local.cli("task", "assign", "1", "ann", "--as", "ann").out
    ran = local.cli("task", "assign", "1", "bob", "--as", "ann")
    assert ran.out.endswith("warning: It no longer reserves src/**.\n")


def test_without_json_a_failure_goes_to_standard_error(local):
    ran = local.cli("task", "show", "99")
    assert (ran.status, ran.out) == (4, "")
    assert (
        ran.err == "error: There is no task T-0099 in the project shop.\n"
        "hint: See `treadle task list --all`.\n"
    )


def test_text_at_each_limit_is_accepted(world):
    world.ok("task", "add", "😀" * 200, "--body", "-", stdin="😀" * 200_000 + "\n")
    world.ok("task", "note", "1", "-", stdin="😀" * 20_000)
    shown = world.ok("task", "show", "1")
    assert [len(text) for text in (shown["title"], shown["body"], shown["notes"][0]["text"])] == [
        200,
        200_000,
        20_000,
    ]


@pytest.mark.parametrize("count", [1, 200])
def test_output_that_cannot_be_written_is_a_failure_without_a_traceback(local, count):
    local.add(count)
    with open("/dev/full", "w") as full:
        done = subprocess.run(
            [TREADLE, "task", "list", "--limit", "200"],
            cwd=local.repo,
            stdout=full,
            stderr=subprocess.PIPE,
            text=True,
        )
    assert done.returncode == 5
    assert done.stderr.count("No space left") == 1
    assert "Traceback" not in done.stderr


def test_a_closed_pipe_prints_no_error(local):
    local.add(200)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    listing = local.spawn(TREADLE, "task", "list", "--limit", "200", cwd=local.repo, **pipes)
    listing.stdout.close()
    assert listing.stderr.read() == b""


def test_a_relative_home_is_refused(local):
    ran = local.cli("who", env={"TREADLE_HOME": "here"})
    assert (ran.status, "absolute" in ran.err) == (2, True)
