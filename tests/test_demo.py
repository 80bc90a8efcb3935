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
from treadle.demo import cast, lane, night, story


def test_the_demo_observes_every_outcome_and_leaves_nothing_behind(blank):
    ran = blank.cli("demo", "--check")
    assert ran.status == 0, ran.out
    assert "scripted" in ran.out.splitlines()[0]
    assert ran.out.count("\nobserved  ") == 10
    assert os.listdir(os.environ["TMPDIR"]) == []
    assert os.listdir(os.environ["HOME"]) == []


def test_the_hubs_demo_fills_every_part_whatever_store_the_user_has(blank):
    nowhere = f"127.0.0.1:{free_port()}"
    own = {"TREADLE_URL": f"http://{nowhere}", "TREADLE_DATABASE_URL": f"postgresql://{nowhere}/x"}
    ran = blank.cli("demo", "--hub", "--check", env=own)
    assert ran.status == 0, ran.out + ran.err
    assert "scripted" in ran.out.splitlines()[0]
    assert ran.out.count("\nobserved  ") == 10
    assert os.listdir(os.environ["TMPDIR"]) + os.listdir(os.environ["HOME"]) == []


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


def test_the_demo_notices_when_the_guard_does_not_work(monkeypatch):
    build = cast.DemoEnvironment.create_repository

    def build_with_hooks_paused(stage, files):
        build(stage, files)
        stage.treadle("pause")

    monkeypatch.setattr(cast.DemoEnvironment, "create_repository", build_with_hooks_paused)
    outcomes = story.run_demo(lambda text, style: None)
    assert not outcomes[story.GUARD]
    assert not outcomes[story.WARNING]
    assert not outcomes[story.CONFLICT]
    assert not outcomes[story.MAIL]
    assert not outcomes[story.MEMORY]


def test_the_demo_notices_when_runs_end_otherwise(tmp_path, monkeypatch):
    """One honest agent breaks the check, and the one that should change nothing does its task."""
    script = Path(lane.__file__).read_text().replace("cents // 5", "cents //")
    script = script.replace("FILE_BY_TASK = {", "FILE_BY_TASK = {COUPONS: ('coupons.py', ''),")
    (tmp_path / "lane.py").write_text(script)
    monkeypatch.setattr(lane, "__file__", str(tmp_path / "lane.py"))
    stage = cast.DemoEnvironment(tmp_path.resolve())
    stage.create_repository(night.worker_files())
    stage.treadle("init")
    ending = night.WorkerScenarios(stage, lambda text, style: None)
    ending.run_worker()
    runs = {run["title"]: run["reason"] for run in stage.treadle("run", "list")["items"]}
    assert runs == {lane.PRICES: None, lane.TAX: "checks_failed", lane.COUPONS: None}
    assert not ending.verify_merges()
    assert not ending.verify_false_done()
