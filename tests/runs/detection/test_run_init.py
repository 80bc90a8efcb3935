"""`treadle run init`: what it tries, what it writes, and when."""

import json
import os
import pty
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from support.world import TREADLE, refused

PATH = ".treadle/config.toml"
PASSING = "def test_a():\n    assert 1\n"
PROGRAMS = {name: shutil.which(name) for name in ("make", "node", "npm")}
PROGRAMS["pytest"] = Path(sys.executable).with_name("pytest")


@pytest.fixture
def install(tmp_path, monkeypatch, missing):
    """Puts real programs on the PATH."""
    folder = tmp_path / "bin"
    folder.mkdir()
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}{os.pathsep}{folder}")

    def install(*names):
        for name in names:
            (folder / name).symlink_to(PROGRAMS[name] or missing(f"{name} is not installed"))
        return folder

    return install


@pytest.fixture
def tested(local, install):
    """The project, with one passing test and no settings."""
    local.bin = install("pytest")
    local.write("tests/test_a.py", PASSING)
    local.commit()
    return local


def outcomes(proposal):
    return [(each["command"], each["outcome"]) for each in proposal["tried"]]


def test_a_project_goes_from_no_checks_to_work(engine, tested):
    (tested.bin / "codex").symlink_to(shutil.which("sh"))
    (task,) = tested.add()
    assert "treadle run init" in tested.cli("work", "--dry-run").err
    (warning,) = tested.ok("run", "start", task, "--lane", "codex", "--dry-run")["warnings"]
    assert "treadle run init" in warning

    before = tested.git("rev-parse", "main")
    proposal = tested.ok("run", "init", "--yes")
    assert (outcomes(proposal), proposal["written"]) == ([("pytest -q", "passed")], True)
    written = (tested.repo / PATH).read_text()
    assert written == '[checks]\ntest = "pytest -q"\n\n[run]\nlane = "codex"\n'
    assert tested.git("rev-parse", "main") == before
    assert tested.git("status", "--short", "--ignored") == "?? .treadle/\n"

    again = tested.ok("run", "init", "--yes")
    assert (again["tried"], again["written"], again["next"]) == ([], False, proposal["next"])
    subprocess.run(proposal["next"].split("`")[1], shell=True, cwd=tested.repo, check=True)
    assert tested.ok("work", "--dry-run")["orders"]["checks"] == {"test": "pytest -q"}
    assert tested.ok("run", "init")["next"] is None


def test_nothing_is_written_without_consent(tested):
    ran = tested.cli("run", "init", stdin="y\n")
    assert (ran.status, "run init --yes" in ran.err) == (3, True)
    assert 'test = "pytest -q"' in ran.out
    error = tested.cli("--json", "run", "init").json["error"]
    assert (error["code"], error["proposal"]["checks"]) == ("not_confirmed", {"test": "pytest -q"})
    assert tested.client().run_init()["written"] is False
    with refused("operator_only"):
        tested.client("ann").run_init(yes=True)
    assert not (tested.repo / PATH).exists()


@pytest.mark.parametrize(("answer", "status"), [(b"y\n", 0), (b"\n", 3)])
def test_a_terminal_is_asked(tested, answer, status):
    keyboard, terminal = pty.openpty()
    with open(keyboard, "wb", buffering=0) as keys, open(terminal, "rb") as stdin:
        keys.write(answer)
        command = [TREADLE, "run", "init"]
        done = subprocess.run(command, stdin=stdin, cwd=tested.repo, capture_output=True)
    assert (done.returncode, b"Go ahead?" in done.stdout) == (status, True)
    assert (tested.repo / PATH).exists() == (status == 0)


def test_the_target_is_tried_and_a_failure_is_shown(tested):
    tested.write("tests/test_a.py", "def test_a():\n    assert 'plum' == 'pear'\n")
    tested.commit()
    tested.write("tests/test_a.py", PASSING)
    ran = tested.cli("run", "init", "--yes")
    assert (ran.status, ran.out.count("trying"), "plum" in ran.out) == (1, 1, True)
    assert not (tested.repo / PATH).exists()


def test_only_what_passes_and_runs_tests_is_written(tested, install):
    install("node", "npm")
    for folder in ("empty", "web"):
        tested.write(f"{folder}/package.json", json.dumps({"scripts": {"test": "node --test"}}))
    tested.write("web/a.test.js", "require('node:test')('a', () => {})")
    tested.write("go.mod", "module shop\n")
    tested.write("a_test.go", "package shop\n")
    tested.commit()
    proposal = tested.ok("run", "init", "--yes")
    assert outcomes(proposal) == [
        ("pytest -q", "passed"),
        ("go test ./...", "failed"),
        ("cd empty && npm test", "no_tests"),
        ("cd web && npm test", "passed"),
    ]
    assert "not found" in proposal["tried"][1]["detail"]
    checks = {"test-python": "pytest -q", "test-web": "cd web && npm test"}
    assert tomllib.loads((tested.repo / PATH).read_text()) == {"checks": checks}


def test_make_stands_for_the_tests_that_it_runs_unless_it_runs_none(tested, install):
    install("make")
    tested.write("Makefile", "RUNNER = pytest\ntests:\n\t$(RUNNER) -x\n")  # `tests` is a folder
    tested.commit()
    expected = [("make tests", "no_tests"), ("pytest -q", "passed")]
    assert outcomes(tested.client().run_init()) == expected
    tested.write("Makefile", "RUNNER = pytest\ntest:\n\t$(RUNNER) -x\n")
    tested.commit()
    assert tested.client().run_init()["checks"] == {"test": "make test"}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "\ufeff# Ours\r\n[checks]\r\ntest = 'sh ci'  # slow\r\n\r\n[run]\r\nrounds = 3",
            "\ufeff# Ours\r\n[checks]\r\ntest = 'sh ci'  # slow\r\n"
            'test-python = "pytest -q"\r\n\r\n[run]\r\nrounds = 3\r\n',
        ),
        ('id = "shop"', 'id = "shop"\n\n[checks]\ntest = "pytest -q"\n'),
        ('checks.lint = "ruff"\n', 'checks.lint = "ruff"\nchecks.test = "pytest -q"\n'),
        ('checks = {lint = "ruff"}\n', 'checks = {lint = "ruff", test = "pytest -q"}\n'),
        ('[checks]\nunit = "pytest -x"\n', '[checks]\nunit = "pytest -x"\n'),
    ],
)
def test_existing_settings_stay_as_they_are(tested, before, after):
    file = tested.write(PATH, before)
    tested.client().run_init(yes=True)
    assert file.read_bytes().decode().replace(", ", ",") == after.replace(", ", ",")


def test_a_setup_that_is_not_yet_committed_is_used(tested):
    tested.write("tests/test_a.py", "def test_a():\n    assert open('made').read()\n")
    tested.commit()
    assert not tested.client().run_init()["ok"]
    tested.write(PATH, '[run]\nsetup = "echo 1 > made"\n')
    assert tested.client().run_init()["ok"]


def test_the_next_step_fits_the_checkout(tested):
    tested.git("switch", "--quiet", "--create", "topic")
    tested.write(".git/info/exclude", ".treadle\n")
    step = tested.client().run_init(yes=True)["next"]
    assert ("git add --force" in step, "merge that commit into main" in step) == (True, True)


def test_a_repository_without_tests_or_a_project_is_told_what_to_do(blank):
    assert "treadle init" in blank.cli("run", "init").err
    blank.ok("init")
    ran = blank.cli("run", "init", "--yes")
    assert (ran.status, "No tests were found" in ran.out) == (1, True)
