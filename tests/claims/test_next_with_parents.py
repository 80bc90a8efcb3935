"""`claim --next` hands out a parent's children first, and the parent once they are closed."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from support.imports import beads, issue
from support.world import refused, sqlite_steps


def handed_out(world, **filters):
    """The titles, in the order in which one agent gets and finishes them."""
    client, titles = world.client("ada"), []
    while client.task_list()["total"]:
        task = client.claim(next=True, **filters)["task"]
        client.task_update(task["id"], status="done")
        titles.append(task["title"])
    return " ".join(titles)


def add(world, **tasks):
    """Each is its parent, if any, and the tasks that it comes after."""
    client = world.client()
    ids = {title: client.task_add(title, labels=["x"])["id"] for title in tasks}
    for title, (parent, *after) in tasks.items():
        client.task_update(ids[title], parent=ids.get(parent, ""), after=[ids[id] for id in after])


def test_a_parent_waits_until_its_children_are_closed(world):
    add(world, epic=[None], one=["epic"], two=["epic"])
    ada, operator = world.client("ada"), world.client()
    operator.task_update("T-0001", assignee="ada")
    assert [ada.claim(next=True)["task"]["title"] for _ in range(2)] == ["one", "two"]
    ada.release("T-0001", let_go=True)
    ada.release("T-0002", done=True)
    with refused("nothing_ready") as caught:
        ada.claim(next=True)
    assert "parents with open children, such as T-0001" in caught.value.message
    ada.task_update("T-0002", status="done")
    ada.task_update("T-0003", status="cancelled")
    assert ada.claim(next=True)["task"]["title"] == "epic"


@pytest.mark.parametrize(
    ("tasks", "order"),
    [
        ({"p": [None], "a": ["p", "p"], "z": [None]}, "p a z"),
        ({"p": [None], "a": ["p", "p"], "b": ["p"]}, "b p a"),
        ({"p": [None], "a": ["p", "x"], "x": [None, "p"]}, "p x a"),
        ({"p": [None], "a": ["p", "x"], "x": [None], "y": [None, "p"]}, "x a p y"),
        ({"p": [None], "a": ["p"], "g": ["a", "p"], "h": ["a"]}, "h p g a"),
        ({"p": [None], "q": [None], "a": ["p", "q"], "b": ["q", "p"]}, "p b q a"),
    ],
)
def test_children_that_wait_for_their_parent_are_no_deadlock(local, tasks, order):
    add(local, **tasks)
    assert handed_out(local) == order


def test_a_label_filter_also_skips_parents(world):
    add(world, p=[None], a=["p", "p"], b=["p"])
    assert handed_out(world, label="x") == "b p a"


def test_agents_that_race_get_a_child_each_and_none_the_parent(world):
    add(world, epic=[None], one=["epic"], two=["epic"])
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda n: world.cli("claim", "--next", "--as", n, "--json"), "abc"))
    assert sorted(ran.json["task"]["title"] for ran in runs if not ran.status) == ["one", "two"]


def test_it_takes_no_more_steps_among_many_families(local):
    client = local.client("ada")

    def grow(name, count):
        epics = [issue(f"{name}{n}") for n in range(count)]
        parts = [issue(f"{epic['id']}.1", parent=epic["id"]) for epic in epics]
        client.board_import(
            beads(local, *(i for two in zip(epics, parts, strict=True) for i in two))
        )
        return sqlite_steps(
            client, lambda: client.release(client.claim(next=True)["task"]["id"], let_go=True)
        )

    few = grow("a", 2)
    assert grow("b", 500) < few * 1.5


@pytest.mark.slow
def test_work_runs_a_parent_only_if_its_children_wait_for_it(shop):
    script = ": > $TREADLE_TASK.txt"
    epic, first = shop.task(script), shop.task(script)
    part = shop.task(script, parent=epic, priority=3)
    later = shop.task(script, parent=first, after=[first])
    worked = shop.work("--all-ready", "--jobs", "1")
    assert [run["task"] for run in worked["runs"]] == [first, later, part]
