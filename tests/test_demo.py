import os

from treadle.demo import cast, story


def test_the_demo_observes_every_outcome_and_leaves_nothing_behind(blank):
    ran = blank.cli("demo", "--check")
    assert ran.status == 0, ran.out
    assert "scripted" in ran.out.splitlines()[0]
    assert ran.out.count("\nobserved  ") == 8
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
