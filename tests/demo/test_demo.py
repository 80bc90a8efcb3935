"""`treadle demo`, in the terminal and on a hub."""

import json
import os
import signal
import socket
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from support.team import free_port
from support.world import TREADLE
from treadle.demo import harness, terminal_demo, terminal_lane


@pytest.mark.slow
def test_the_demo_observes_every_outcome_and_leaves_nothing_behind(blank):
    ran = blank.cli("demo", "--check")
    assert ran.status == 0, ran.out
    assert "scripted" in ran.out.splitlines()[0]
    assert ran.out.count("\nobserved  ") == 10
    assert os.listdir(os.environ["TMPDIR"]) == []
    assert os.listdir(os.environ["HOME"]) == []


@pytest.mark.slow
def test_the_hubs_demo_fills_every_part_whatever_store_the_user_has(blank):
    nowhere = f"127.0.0.1:{free_port()}"
    own = {"TREADLE_URL": f"http://{nowhere}", "TREADLE_DATABASE_URL": f"postgresql://{nowhere}/x"}
    ran = blank.cli("demo", "--hub", "--check", env=own)
    assert ran.status == 0, ran.out + ran.err
    assert "scripted" in ran.out.splitlines()[0]
    assert ran.out.count("\nobserved  ") == 11
    assert os.listdir(os.environ["TMPDIR"]) + os.listdir(os.environ["HOME"]) == []


@pytest.mark.slow
def test_ctrl_c_ends_the_hubs_demo_and_removes_it(blank):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "start_new_session": True}
    demo = blank.spawn(TREADLE, "--json", "demo", "--hub", **pipes)
    link = urlsplit(json.loads(demo.stdout.readline())["url"])
    socket.create_connection((link.hostname, link.port)).close()
    os.killpg(demo.pid, signal.SIGINT)
    assert (demo.communicate(timeout=60)[1], demo.returncode) == (b"", 0)
    assert os.listdir(os.environ["TMPDIR"]) == []
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection((link.hostname, link.port))


@pytest.mark.slow
def test_the_demo_notices_when_the_guard_does_not_work(monkeypatch):
    build = harness.DemoEnvironment.create_repository

    def build_with_hooks_paused(env, files):
        build(env, files)
        env.treadle("pause")

    monkeypatch.setattr(harness.DemoEnvironment, "create_repository", build_with_hooks_paused)
    outcomes = terminal_demo.run_demo(lambda text, style: None)
    assert not outcomes[terminal_demo.GUARD]
    assert not outcomes[terminal_demo.WARNING]
    assert not outcomes[terminal_demo.CONFLICT]
    assert not outcomes[terminal_demo.MAIL]
    assert not outcomes[terminal_demo.MEMORY]


@pytest.mark.slow
def test_the_demo_notices_when_runs_end_unexpectedly(tmp_path, monkeypatch):
    """One honest agent breaks the check, and the one that should change nothing does its task."""
    script = Path(terminal_lane.__file__).read_text().replace("cents // 5", "cents //")
    script = script.replace("FILE_BY_TASK = {", "FILE_BY_TASK = {COUPONS: ('coupons.py', ''),")
    (tmp_path / "lane.py").write_text(script)
    monkeypatch.setattr(terminal_lane, "__file__", str(tmp_path / "lane.py"))
    env = harness.DemoEnvironment(tmp_path.resolve())
    env.create_repository(terminal_demo.worker_files())
    env.treadle("init")
    scenarios = terminal_demo.WorkerScenarios(env, lambda text, style: None)
    scenarios.run_worker()
    runs = {run["title"]: run["reason"] for run in env.treadle("run", "list")["items"]}
    assert runs == {
        terminal_lane.PRICES: None,
        terminal_lane.TAX: "checks_failed",
        terminal_lane.COUPONS: None,
    }
    assert not scenarios.verify_merges()
    assert not scenarios.verify_false_done()
