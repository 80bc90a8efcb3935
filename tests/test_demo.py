import os
from pathlib import Path

from treadle.demo import cast, lane, night, story


def test_the_demo_observes_every_outcome_and_leaves_nothing_behind(blank):
    ran = blank.cli("demo", "--check")
    assert ran.status == 0, ran.out
    assert "scripted" in ran.out.splitlines()[0]
    assert ran.out.count("\nobserved  ") == 10
    assert os.listdir(os.environ["TMPDIR"]) == []
    assert os.listdir(os.environ["HOME"]) == []


def test_the_demo_notices_when_the_guard_does_not_work(monkeypatch):
    build = cast.Stage.build

    def build_with_hooks_paused(stage, files):
        build(stage, files)
        stage.treadle("pause")

    monkeypatch.setattr(cast.Stage, "build", build_with_hooks_paused)
    outcomes = story.play(lambda text, style: None)
    assert not outcomes[story.GUARD]
    assert not outcomes[story.WARNING]
    assert not outcomes[story.CONFLICT]
    assert not outcomes[story.MAIL]
    assert not outcomes[story.MEMORY]


def test_the_demo_notices_when_runs_end_otherwise(tmp_path, monkeypatch):
    """One honest agent breaks the check, and the one that should change nothing does its task."""
    script = Path(lane.__file__).read_text().replace("cents // 5", "cents //")
    script = script.replace("WORK = {", "WORK = {COUPONS: ('coupons.py', ''),")
    (tmp_path / "lane.py").write_text(script)
    monkeypatch.setattr(lane, "__file__", str(tmp_path / "lane.py"))
    stage = cast.Stage(tmp_path.resolve())
    stage.build(night.files())
    stage.treadle("init")
    ending = night.Night(stage, lambda text, style: None)
    ending.work()
    runs = {run["title"]: run["reason"] for run in stage.treadle("run", "list")["items"]}
    assert runs == {lane.PRICES: None, lane.TAX: "checks_failed", lane.COUPONS: None}
    assert not ending.graph()
    assert not ending.false_done()
