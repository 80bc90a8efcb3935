"""A usage limit belongs to one machine's login, and holds no other worker of the team."""

import pytest

from support.workers import Crew

pytestmark = pytest.mark.parametrize("engine", ["postgresql"], indirect=True)


def test_a_limit_pauses_the_lane_only_where_it_was_met(engine, shop):
    crew = Crew(shop)
    ana, bob = crew.worker("ana"), crew.worker("bob")
    script = 'case "$HOME" in */ana/*) exit 75;; esac; : > $TREADLE_TASK.txt'
    first, second = shop.task(script), shop.task(script)
    assert ana.cli("--json", "run", "start", first).json["reason"] == "agent_error"
    assert ana.cli("--json", "run", "start", second).json["error"]["code"] == "lane_paused"
    assert ["paused until" in each.cli("run", "lanes").out for each in (ana, bob)] == [True, False]
    assert bob.cli("--json", "run", "start", second).json["state"] == "merged"
    assert "paused until" not in ana.cli("run", "lanes", "--resume", "script").out
