from support.world import refused


def seqs(page):
    return [event["seq"] for event in page["items"]], page["total"]


def test_the_log_is_newest_first_and_says_who_did_what(world):
    (task,) = world.add()
    world.client("ann").claim(task, note="starting")
    events = world.client().log()["items"]
    assert [(event["kind"], event["by"], event["task"]) for event in events] == [
        ("task.claim", "ann", task),
        ("task.create", "operator", task),
        ("project.clone", "operator", None),
        ("project.create", "operator", None),
    ]
    assert events[0]["texts"] == {"note": "starting"}
    assert events[0]["data"]["set"]["status"] == "running"


def test_pages_cover_one_projects_log_exactly(world):
    world.add(3)
    other = world.client(folder=world.make_repo("other"))
    other.init()
    other.task_add("Elsewhere")
    operator = world.client()
    pages = [seqs(operator.log(limit=2, offset=offset)) for offset in (0, 2, 4, 6)]
    assert pages == [([5, 4], 5), ([3, 2], 5), ([1], 5), ([], 5)]


def test_the_log_of_one_task_is_paged_too(world):
    operator = world.client()
    for task in world.add(2) * 2:
        operator.task_note(task, "seen")
    assert seqs(operator.log(task="T-0001")) == ([7, 5, 3], 3)
    assert seqs(world.ok("log", "--task", "T-0002", "--limit", "1", "--offset", "1")) == ([6], 3)
    with refused("no_such_task"):
        operator.log(task="T-0009")


def test_free_text_is_kept_out_of_what_is_hashed_and_its_digests_are_salted(world):
    (task,), operator = world.add(), world.client()
    operator.task_note(task, "secret")
    operator.task_note(task, "secret")
    first, second = (r["data"] for r in world.sql("SELECT data FROM events WHERE seq > 3"))
    assert "secret" not in first + second
    assert first.partition("digests")[2] != second.partition("digests")[2]
