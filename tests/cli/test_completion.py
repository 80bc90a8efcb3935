"""Shell completion."""

import json
import os
import pty
import re
import select
import signal
import subprocess
from pathlib import Path

import click
import pytest

import generate_reference as reference
from support import releases
from support.secrets import without_credential_check
from support.world import TREADLE, refused
from treadle.cli.completion.candidates import completion_kind

HOSTILE = "$(touch owned) `touch owned`, \x1b]0;x\x07\u202e\tend"


def candidates(world, typed, shell="fish", env=None, **options):
    """Return each candidate with its description."""
    request = {"_TREADLE_COMPLETE": shell, "COMP_LINE": f"treadle {typed}", **(env or {})}
    ran = world.cli(env=request, **options)
    assert (ran.status, ran.err) == (0, "")
    return dict(line.partition("\t")[::2] for line in ran.out.split("\n") if line)


def words(world, typed, **options):
    return list(candidates(world, typed, **options))


def table_contents(world):
    tables = ("store", "clones", "events", "actors", "sessions", "presence", "mailboxes", "access")
    return [world.sql(f"SELECT * FROM {table}") for table in (*tables, "deliveries")]


@pytest.fixture
def busy(local):
    operator = local.client()
    for title in ("Held", "Open", "Finished", HOSTILE):
        operator.task_add(title, labels=["area:db", "bug", "two words", "$(id)", "*", "-x"])
    operator.task_update("3", status="done")
    local.client("ann").claim("1")
    return local


def test_commands_flags_and_choices_complete_without_a_home(blank):
    assert words(blank, "ta") == ["task"]
    assert candidates(blank, "task no") == {"note": "Add a note to a task."}
    assert words(blank, "task list --a") == ["--assignee", "--all", "--as", "--allow-secrets"]
    assert words(blank, "completion ") == ["bash", "zsh", "fish"]
    assert words(blank, "connect g") == ["gemini", "git"]
    assert words(blank, "task list -C ") == ["/dir"]
    assert words(blank, "clam ") == []
    assert not blank.home.exists()


def test_every_parameter_that_takes_an_id_has_completion():
    """A new one goes in `_PARAMETERS_BY_KIND`, unless it is free text or names nothing stored."""
    without_completion = {
        parameter.name
        for _, command in reference.commands()
        for parameter in command.params
        if parameter.type is click.STRING and not completion_kind(command, parameter)
    }
    assert without_completion <= {
        *("key", "token", "name", "owner", "id", "customer", "type", "tags", "handoff", "ignored"),
        *("since", "stale", "ttl", "deadline", "digest", "head", "expect_sha256", "source"),
        *("url", "public_urls", "bind", "branch", "criteria", "target", "options"),
        *("expires", "max_idle", "statuses", "checks", "hidden_checks"),
        *("ref", "refs", "revises", "review_of", "closes"),  # finding these would write the index
    }


def test_ids_and_names_come_from_the_project_and_nothing_is_written(engine, busy):
    ann = busy.client("ann")
    message = ann.mail_send("Look", to="@operator", subject="Prices")["id"]
    busy.client("bob").mail_send("Private", to="@ann")
    ann.ask("Which engine?")
    with refused("approval_required"):
        ann.effect_request("publish", "v2")
    busy.client().horizon_add("Launch")
    before = table_contents(busy)
    tasks = candidates(busy, "task link 1 --after ")
    assert list(tasks) == ["T-0001", "T-0005", "T-0004", "T-0002", "T-0003"]
    assert (tasks["T-0001"], tasks["T-0003"]) == ("Held", "(done) Finished")
    expected = {
        "board 2": ["T-0002"],
        "horizon show ": ["T-0005"],
        "task move 1 r": ["running", "review"],
        "task add - --label ": ["area:db", "bug"],
        "--as newcomer release 1 --to A": ["ann"],
        "mail send --to ": ["project:shop", "@bob", "@ann", "@operator"],
        "mail ack ": [message],
        "answer ": ["Q-0001"],
        "approve ": ["E-0001"],
        "deny ": ["Q-0001", "E-0001"],
    }
    assert {typed: sorted(words(busy, typed)) for typed in expected} == {
        typed: sorted(found) for typed, found in expected.items()
    }
    assert words(busy, "claim 2", env={"CLAUDE_CODE_SESSION_ID": "new"}) == ["T-0002"]
    assert table_contents(busy) == before


def test_imported_ids_complete_and_are_not_taken_for_ours(world):
    world.add(2)
    issues = [("bd-7", "closed"), ("bd-7x", "open"), ("2", "open")]
    lines = [json.dumps({"id": id, "title": "Old", "status": status}) for id, status in issues]
    world.ok("import", str(world.write("issues.jsonl", "\n".join(lines))))
    assert list(candidates(world, "claim BD").items()) == [("bd-7x", "Old"), ("bd-7", "(done) Old")]
    assert (words(world, "claim 2"), words(world, "claim be")) == (["T-0002"], ["beads:2"])


def test_runs_lanes_and_rotations_complete(engine, shop):
    (task,), session = shop.world.add(), shop.world.session()
    shop.world.client().run_stage(task)
    session.ok("rotate", "--goal", "Ship", "--remaining", "All", "--step", "Go", "--print")
    assert candidates(shop.world, "run show ") == {"R-0001": "(staged) Task 1"}
    assert words(shop.world, "merge T") == [task]
    assert words(shop.world, "rotation show h") == ["H-0001"]
    shop.world.write(".treadle/config.toml", '[lanes.cheap]\nhost = "pi"\n')
    assert words(shop.world, "run start 1 --lane c") == ["cheap", "claude", "codex"]


def test_statuses_come_from_a_workflow_file_that_no_command_has_read(local):
    page = Path(__file__).parents[2] / "docs/board.md"
    (example,) = re.findall(r"(?s)```yaml\n(.*?)```", page.read_text())
    local.write(".treadle/workflow.yaml", example)
    offered = words(local, "board status ")
    assert offered == [column["status"] for column in local.ok("board")["columns"]]
    assert offered[0] == "new"


def test_the_folder_and_the_project_are_those_on_the_line(busy):
    other = busy.make_repo("other one")
    with busy.client(folder=other) as operator:
        project = operator.init()["id"]
        operator.task_add("Elsewhere")
    for option in ('-C "../other one"', r"-C ~/../other\ one", f"--project={project}"):
        assert candidates(busy, f"task {option} show ") == {"T-0001": "Elsewhere"}
    assert words(busy, "claim ", cwd=busy.root) == []
    assert words(busy, "claim --project ", cwd=busy.root) == ["shop", project]


def test_a_long_list_is_cut_without_hiding_the_rest(world):
    world.add()
    copy = world.sql("SELECT * FROM tasks")[0]
    columns = ", ".join("n" if name == "num" else name for name in copy)
    world.sql(
        "WITH RECURSIVE k(n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM k WHERE n < 10050)"
        f" INSERT INTO tasks SELECT {columns} FROM tasks, k"
    )
    assert words(world, "claim ") == [*(f"T-{n}" for n in range(10050, 9950, -1)), "T-"]
    assert words(world, "claim t-1005") == ["T-10050", "T-1005"]
    assert words(world, "claim T-000") == [f"T-000{n}" for n in range(9, 0, -1)]


def test_a_title_is_one_escaped_line_without_secrets(busy):
    escaped = r"$(touch owned) `touch owned`, \x1b]0;x\x07\u202e end"
    assert candidates(busy, "claim 4") == {"T-0004": escaped}
    assert words(busy, "claim 4", shell="zsh") == ["T-0004:" + escaped.replace("\\", "\\\\")]
    with without_credential_check():
        busy.client().task_update("4", title="Use ghp_" + "aB3dE6gH9" * 4)
    assert "aB3d" not in candidates(busy, "claim 4")["T-0004"]


def test_an_old_or_broken_store_offers_nothing_and_is_left_alone(blank):
    releases.unpack_outdated(blank)
    assert words(blank, "task show ") == []
    assert not (blank.home / "backups").exists()
    blank.ok("task", "list")
    assert (blank.home / "backups").exists()
    assert words(blank, "task show ")
    broken = blank.write("broken/treadle.db", b"rubbish" * 1000, blank.root)
    assert words(blank, f"--home {broken.parent} claim ") == []
    assert {path.read_bytes() for path in broken.parent.iterdir()} == {b"rubbish" * 1000}


def test_a_host_without_access_is_offered_nothing(busy):
    busy.write(".treadle/config.toml", 'access = "ask"\n')
    assert words(busy, "claim ", env={"CLAUDE_CODE_SESSION_ID": "new"}) == []
    assert words(busy, "claim 2") == ["T-0002"]


def test_a_logged_in_clone_asks_its_hub_unless_that_hangs_or_is_gone(busy, team):
    ana = team.machine("ana")
    busy.client("bob").mail_send("Private", to="@ann")
    before = table_contents(busy)
    assert candidates(ana, "claim 2") == {"T-0002": "Open"}
    assert words(ana, "task list --status=d") == ["--status=done"]
    assert words(ana, "--project ", cwd=ana.root) == ["shop"]
    assert words(ana, "--project shop claim 2", cwd=ana.root) == ["T-0002"]
    assert len(words(busy, "--as ann mail show ")) == 1
    assert words(ana, "--as ann mail show ") == []
    assert table_contents(busy) == before
    team.hub.process.send_signal(signal.SIGSTOP)
    assert words(ana, "claim ", env={"TREADLE_HOOK_TIMEOUT_MS": "200"}) == []
    team.hub.kill()
    assert words(ana, "claim ") == []


def test_tab_completes_in_a_real_bash(busy):
    busy.write("bashrc", 'PS1=; eval "$(treadle completion bash)"; treadle() { echo "<$*>"; }')
    controller, terminal = pty.openpty()
    busy.spawn(
        *("bash", "--noprofile", "--rcfile", "bashrc", "-i"),
        cwd=busy.repo,
        env=os.environ | {"PATH": f"{os.environ['PATH']}:{Path(TREADLE).parent}", "TERM": "dumb"},
        stdin=terminal,
        stdout=terminal,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    )
    os.close(terminal)
    busy.cleanup.callback(os.close, controller)

    def entered(keys):
        os.write(controller, f"treadle {keys}\n".encode())
        shown = b""
        while not (found := re.search(rb"<(.*)>\r\n", shown)):
            assert select.select([controller], [], [], 120)[0], shown
            shown += os.read(controller, 1000)
        return found[1].decode()

    assert (
        entered("--project=shop task move 4\tca\t") == "--project=shop task move T-0004 cancelled"
    )
    assert entered("task list --label=area:\t-C sr\t") == "task list --label=area:db -C src/"
    assert entered("mail send --to @a\t") == "mail send --to @ann"
    assert not (busy.repo / "owned").exists()
