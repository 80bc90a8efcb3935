import pytest

from support.world import refused


def ids(page):
    return [int(task["id"][2:]) for task in page["items"]]


def test_lists_go_by_status_then_urgency_and_page_across_statuses(world):
    operator = world.client()
    for priority in (3, 1, 1, 0, 2):
        operator.task_add("Task", priority=priority)
    operator.claim("4")
    operator.task_update("5", status="done")
    assert ids(operator.task_list()) == [2, 3, 1, 4]
    page = operator.task_list(all=True, limit=2, offset=2)
    assert (ids(page), page["total"]) == ([1, 4], 5)
    assert ids(operator.task_list(status="done")) == [5]
    assert ids(operator.task_list(assignee="operator")) == [4]
    assert operator.task_list(assignee="nobody") == {"items": [], "total": 0}
    with refused("unknown_status"):
        operator.task_list(status="doen")


def test_only_success_satisfies_a_dependency(world):
    first, second = world.add(2)
    operator = world.client()
    operator.task_add("Last", after=[first, second], labels=["x"])

    def ready(**filters):
        page = operator.task_list(ready=True, **filters)
        assert page["total"] == len(page["items"])
        return ids(page)

    assert (ready(), ready(label="x")) == ([1, 2], [])
    operator.task_update(first, status="done")
    operator.task_update(second, status="cancelled")
    assert ready() == []
    assert [w["code"] for w in operator.board_validate()["warnings"]] == ["failed_dependency"]
    operator.task_update(second, status="backlog")
    operator.task_update(second, status="done")
    assert ready() == ready(label="x") == [3]
    operator.task_update(first, status="review")
    assert ready() == []


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("login", [2, 1]),
        ("LOG lim", [2]),
        ("lgoin", [2, 1]),
        ("cafe", [3]),
        ("ПОИСК", [3]),
        ("検索", [3]),
        ("security", [1]),
        ("flaky", [3]),
        ("user_id", [1]),
        ("T-0002", [2]),
        ("login nothing", []),
        ('"login" (*', [2, 1]),
        ("NEAR(a) OR ' & | ! :* \\ %", []),
        ("*", []),
    ],
)
def test_search(world, query, expected):
    operator = world.client()
    operator.task_add("Old title", body="The login page shows user_id", labels=["security"])
    operator.task_add("Rate-limit the login")
    operator.task_add("Café: поиск 商品検索機能")
    operator.task_note("3", "flaky on Windows")
    operator.task_update("3", body="an edit keeps the notes searchable")
    page = operator.task_list(search=query)
    assert (ids(page), page["total"]) == (expected, len(expected))


def test_search_follows_edits_and_stays_in_its_project(world):
    operator, other = world.client(), world.client(folder=world.make_repo("other"))
    other.init()
    other.task_add("Zebra")
    operator.task_add("Zebra")
    operator.task_update("1", title="Giraffe")
    assert [operator.task_list(search=word)["total"] for word in ("zebra", "giraffe")] == [0, 1]
    operator.task_update("1", status="done")
    assert [
        operator.task_list(search="giraffe", all=closed)["total"] for closed in (False, True)
    ] == [0, 1]


def test_the_longest_body_of_distinct_words_is_searchable(world):
    body = "needle " + "".join(chr(0x4E00 + n * n // 7 % 20_000) for n in range(199_990))
    world.client().task_add("Long", body=body)
    assert world.client().task_list(search="needle")["total"] == 1


def test_validate_reports_stale_claims_and_closed_tasks_with_a_holder(world):
    first, second = world.add(2)
    ann = world.client("ann")
    ann.claim(first)
    world.sql("UPDATE tasks SET claimed_at = claimed_at - 7200000")

    def warnings(**options):
        return [warning["code"] for warning in ann.board_validate(**options)["warnings"]]

    assert (warnings(), warnings(stale="90m"), warnings(stale="0")) == ([], ["stale_claim"], [])
    with refused("invalid_argument"):
        warnings(stale="soon")
    ann.task_update(second, assignee="ann", status="review")
    world.write(".treadle/workflow.yaml", "statuses: [backlog, running, review]")
    assert [p["code"] for p in ann.board_validate()["problems"]] == ["terminal_assigned"]


def test_standup_tells_what_was_finished_held_and_blocked(world):
    done, held, _ = world.add(3)
    ann, bob = world.client("ann"), world.client("bob")
    ann.task_add("Later", after=[held])
    ann.claim(done)
    ann.release(done, done=True)
    bob.claim(held)
    everyone = ann.standup()
    assert [(c["task"], c["by"], c["to"]) for c in everyone["finished"]["items"]] == [
        (done, "ann", "review")
    ]
    assert [ids(everyone[part]) for part in ("in_progress", "blocked", "ready")] == [[2], [4], [3]]
    assert [ann.standup(who)["finished"]["total"] for who in ("ann", "bob")] == [1, 0]
    world.sql("UPDATE events SET at = at - 90000000")
    assert [ann.standup(since=since)["finished"]["total"] for since in ("24h", "2d")] == [0, 1]


def test_a_search_pages_from_titles_into_bodies(world):
    operator = world.client()
    for priority in (2, 1, 3):
        operator.task_add("Other", body="login", priority=priority, labels=["x"])
        operator.task_add("The login", priority=priority, labels=["x"] * (priority > 1))
    pages = [operator.task_list(search="login", limit=4, offset=at) for at in (0, 4, 8)]
    assert [(ids(page), page["total"]) for page in pages] == [
        ([4, 2, 6, 3], 6),
        ([1, 5], 6),
        ([], 6),
    ]
    assert ids(operator.task_list(search="login", label="x", limit=3)) == [2, 6, 3]
