"""The data and layout of the dashboard's graph, chart, thread list and diff."""

import itertools

from support.world import refused
from treadle.hub.dashboard import diffs, spend_chart, track_graph
from treadle.platform import system
from treadle.util.text import DAY


def test_deliverables_do_not_overlap_and_follow_their_dependencies(local):
    operator = local.client()
    track, outside = operator.horizon_add("Track")["id"], local.add()[0]

    def add(*after, parent=track):
        return operator.task_add("Part", parent=parent, after=after)["id"]

    first, aside = add(outside), add()
    second = add(first)
    last = add(second, first, aside)
    add(aside, parent=aside)  # after its own parent
    found = track_graph.build(operator.horizon_show(track))
    nodes = {node.task["id"]: node for node in found.nodes}
    assert [name for name in nodes if nodes[name].is_critical] == [outside, first, second, last]
    assert sum(arrow.is_critical for arrow in found.arrows) == 3
    assert nodes[outside].x < nodes[first].x < nodes[second].x < nodes[last].x > nodes[aside].x
    for one, other in itertools.combinations(found.nodes, 2):
        assert (
            abs(one.x - other.x) > track_graph.NODE_WIDTH
            or abs(one.y - other.y) > track_graph.NODE_HEIGHT
        )


def test_spend_is_summed_by_day_and_lane_with_unpriced_launches_counted_apart(world):
    now = system.now() // DAY * DAY
    launches = [(now, "a", 1_500_000), (now, "a", None), (now, "b", 500_000)]
    launches += [(now - 1, "a", 1_000_000), (now - 7 * DAY, "a", 9_000_000)]
    for number, launch in enumerate(launches):
        columns = "project, run, role, number, at, lane, microdollars"
        sql = f"INSERT INTO launches ({columns}) VALUES ('shop', 1, 'write', ?, ?, ?, ?)"
        world.sql(sql, number, *launch)
    spend = world.client().spend(days=7)
    *_, yesterday, today = spend["days"]
    assert [tuple(item.values()) for item in spend["items"]] == [
        (yesterday, "a", 1, 0, 1.0),
        (today, "a", 2, 1, 1.5),
        (today, "b", 1, 0, 0.5),
    ]
    bars = [(bar.lane, bar.y, bar.height) for bar in spend_chart.build(spend).bars]
    assert bars == [("a", 50, 50), ("a", 25, 75), ("b", 0, 25)]


def test_the_operator_alone_sees_every_thread(world):
    ada, bob = world.client("ada"), world.client("bob")
    first = ada.mail_send("One", to="@bob", subject="First")["id"]
    second = bob.mail_send("Two", to="@ada")["id"]
    bob.mail_reply(first, "Three")
    threads = world.client().mail_threads()
    assert [(t["id"], t["messages"], t["latest"]["body"]) for t in threads["items"]] == [
        (first, 2, "Three"),
        (second, 1, "Two"),
    ]
    assert world.client().project_list() == {"items": [{"id": "shop"}], "total": 1}
    with refused("operator_only"):
        ada.mail_threads()


def test_a_line_that_looks_like_a_header_is_still_shown_as_a_line(local):
    local.write("a b/c.sql", "-- old\nsame\n")
    local.commit()
    local.write("a b/c.sql", "++ new\nsame\ndiff --git a/x b/x\n")
    (file,) = diffs.parse(local.git("diff"))
    assert (file.name, file.added, file.removed) == ("a b/c.sql", 2, 1)
    assert [(line.text, line.old, line.new) for line in file.lines[1:]] == [
        ("--- old", 1, None),
        ("+++ new", None, 1),
        (" same", 2, 2),
        ("+diff --git a/x b/x", None, 3),
    ]
