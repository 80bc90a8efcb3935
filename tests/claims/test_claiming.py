import pytest

from support.world import refused


def waiting(client):
    return [(item["reason"], item["task"]) for item in client.whoami()["waiting"]]


def test_a_refusal_says_who_holds_the_task_for_how_long_and_what_to_do(world):
    (task,) = world.add()
    claimed = world.client("ann").claim(task)["task"]
    assert (claimed["status"], claimed["assignee"], claimed["claim"]["life"]) == (
        "running",
        "ann",
        "live",
    )
    world.idle("ann", 12)
    with refused("held") as caught:
        world.client("bob").claim(task)
    assert "ann, idle for 12m" in caught.value.message
    assert "--ask" in caught.value.hint
    assert "--force" in caught.value.hint


def test_claiming_again_changes_only_what_is_given(world):
    (task,), ann = world.add(), world.client("ann")
    first = ann.claim(task, touches=["src"], exclusive=True)["task"]
    assert ann.claim(task)["task"] == first
    assert ann.claim(task, touches=["README.md"])["task"]["claim"] == first["claim"] | {
        "touches": ["README.md"]
    }
    assert not ann.claim(task, exclusive=False)["task"]["claim"]["exclusive"]


def test_next_takes_what_was_assigned_to_me_then_the_most_urgent(world):
    operator, ann = world.client(), world.client("ann")
    for priority, labels in ((2, []), (0, []), (4, []), (0, []), (3, ["docs"])):
        operator.task_add("Task", priority=priority, labels=labels)
    operator.task_update("3", assignee="ann")
    operator.task_update("4", assignee="bob")
    assert ann.claim(next=True, label="docs")["task"]["id"] == "T-0005"
    assert [ann.claim(next=True)["task"]["id"] for _ in range(3)] == ["T-0003", "T-0002", "T-0001"]
    with refused("nothing_ready"):
        ann.claim(next=True)


def test_blocked_and_closed_tasks_cannot_be_claimed(world):
    (first,), ann = world.add(), world.client("ann")
    second = ann.task_add("Second", after=[first])["id"]
    with refused("blocked"):
        ann.claim(second)
    with refused("blocked"):
        ann.task_update(second, status="running")
    assert (
        ann.claim(second, force=True, reason="the parts are independent")["task"]["assignee"]
        == "ann"
    )
    ann.task_update(first, status="done")
    with refused("closed"):
        ann.claim(first, force=True, reason="no")


def test_a_takeover_is_recorded_and_reported_and_frees_the_paths(world):
    (task,), ann, bob = world.add(), world.client("ann"), world.client("bob")
    ann.claim(task, touches=["src"], exclusive=True)
    assert bob.claim(task, force=True, reason="ann is stuck")["task"]["claim"]["touches"] == []
    last = bob.task_show(task)["history"][-1]
    assert (last["action"], last["former"], last["why"]) == ("takeover", "ann", "ann is stuck")
    assert waiting(ann) == [("lost", task)]
    with refused("not_yours"):
        ann.release(task, done=True)


def test_asking_tells_the_holder_once_and_the_asker_when_the_task_is_free(world):
    (task,), ann, bob = world.add(), world.client("ann"), world.client("bob")
    ann.claim(task)
    for _ in range(2):
        with refused("held") as caught:
            bob.claim(task, ask=True, note="I have the fix")
        assert caught.value.details["asked"]
    assert waiting(ann) == [("asked", task)]
    assert f"release {task} --to bob" in ann.status()["next"]
    ann.release(task, let_go=True)
    assert (waiting(ann), waiting(bob)) == ([], [("freed", task)])
    assert bob.claim(task, ask=True)["task"]["assignee"] == "bob"
    assert waiting(bob) == []


@pytest.mark.parametrize(
    ("how", "status", "holder"),
    [
        ({"done": True}, "review", None),
        ({"let_go": True}, "backlog", None),
        ({"to": "bob"}, "running", "bob"),
    ],
)
def test_a_release_finishes_hands_over_or_lets_go(world, how, status, holder):
    (task,), ann = world.add(), world.client("ann")
    with refused("not_held"):
        ann.release(task, **how)
    ann.claim(task, touches=["src"], exclusive=True)
    released = ann.release(task, note="see the branch", **how)["task"]
    assert (released["status"], released["assignee"]) == (status, holder)
    assert ann.task_show(task)["notes"][0]["text"] == "see the branch"
    if holder:
        assert waiting(world.client(holder)) == [("given", task)]
        with refused("paths_reserved"):
            ann.guard(["src/cart.py"])
    else:
        assert world.client("bob").guard(["src/cart.py"]) == {"checked": 1}


@pytest.mark.parametrize(
    ("theirs", "mine"),
    [
        ("src/**", "src/cart.py"),
        ("src/cart.py", "src/**"),
        ("a*.py", "*b.py"),
        ("src", "**/login.py"),
        (".", "x.md"),
    ],
)
def test_overlapping_exclusive_claims_are_refused_whichever_side_is_the_glob(world, theirs, mine):
    first, second = world.add(2)
    world.client("ann").claim(first, touches=[theirs], exclusive=True)
    before = world.snapshot()
    with refused("paths_reserved") as caught:
        world.client("bob").claim(
            second, touches=[mine], exclusive=True, force=True, reason="not even so"
        )
    assert (caught.value.details["holder"], caught.value.details["task"]) == ("ann", first)
    assert world.snapshot() == before
    (warning,) = world.client("bob").claim(second, touches=[mine])["related"]
    assert (warning["kind"], warning["agent"], warning["task"]) == ("paths", "ann", first)


def test_paths_that_cannot_meet_cause_no_warning(world):
    first, second = world.add(2)
    world.client("ann").claim(first, touches=["**/*.py"], exclusive=True)
    assert (
        world.client("bob").claim(second, touches=["README.md", "**/*.md"], exclusive=True)[
            "related"
        ]
        == []
    )


def test_the_same_path_in_another_repository_is_another_file(world):
    first, second = world.add(2)
    bob = world.client("bob", world.make_repo("api"))
    bob.init("shop")
    world.client("ann").claim(first, touches=["src"], exclusive=True)
    assert bob.claim(second, touches=["src"], exclusive=True)["related"] == []


def test_related_work_names_the_same_row_and_linked_tasks(world):
    world.write("TODO.md", "- B-1 first\n")
    operator, ann = world.client(), world.client("ann")
    same_row = operator.task_add("Same row", source="shop:TODO.md#B-1")["id"]
    parent, unrelated = world.add(2)
    mine = operator.task_add("Mine", parent=parent, source="SHOP:./TODO.md#B-1")["id"]
    later = operator.task_add("Later", after=[mine])["id"]
    for task in (same_row, parent, unrelated, later):
        operator.task_update(task, assignee="bob")
    found = [(warning["kind"], warning["task"]) for warning in ann.claim(mine)["related"]]
    assert found == [("source", same_row), ("linked", parent), ("linked", later)]


def test_a_plain_handle_has_no_lease_unless_it_asks(world):
    forever, leased = world.add(2)
    ann, bob = world.client("ann"), world.client("bob")
    ann.claim(forever)
    ann.claim(leased, minutes=5)
    world.idle("ann", 4)
    ann.task_list()
    world.idle("ann", 4)
    assert bob.task_list(ready=True)["total"] == 0
    world.idle("ann", 600)
    (ready,) = bob.task_list(ready=True)["items"]
    assert (ready["id"], ready["assignee"], ready["claim"]["life"]) == (leased, "ann", "lapsed")
    assert bob.claim(next=True)["task"]["id"] == leased
    assert bob.task_show(leased)["history"][-1]["why"] == "the claim had lapsed"


@pytest.mark.parametrize("exclusive", [True, False])
def test_a_lapsed_reservation_gives_way_for_good(world, exclusive):
    first, second = world.add(2)
    ann, bob = world.client("ann"), world.client("bob")
    ann.claim(first, touches=["src"], exclusive=True, minutes=1)
    world.idle("ann", 2)
    bob.claim(second, touches=["src/cart.py"], exclusive=exclusive)
    assert waiting(ann) == [("unreserved", first)]
    assert ann.task_show(first)["claim"]["life"] == "live"
    assert bob.guard(["src/cart.py"]) == {"checked": 1}


@pytest.mark.parametrize(
    "arguments",
    [
        {},
        {"task": "1", "next": True},
        {"task": "1", "exclusive": True},
        {"task": "1", "minutes": 241},
        {"task": "1", "minutes": 0},
        {"task": "1", "force": True, "reason": "two\nlines"},
    ],
)
def test_a_claim_that_makes_no_sense_changes_nothing(local, arguments):
    local.add()
    before = local.snapshot()
    with refused("invalid_argument"):
        local.client("ann").claim(**arguments)
    assert local.snapshot() == before


def test_who_shows_claims_and_what_each_says_it_is_doing(world):
    (task,), ann = world.add(), world.client("ann")
    ann.claim(task)
    ann.report("testing", note="3 of 5")
    world.client("bob").task_note(task, "passing by")
    world.idle("bob", 31)
    (agent,) = world.client().who()["items"]
    assert (agent["handle"], agent["life"], agent["worktree"], agent["branch"]) == (
        "ann",
        "live",
        "shop",
        "main",
    )
    assert (agent["claims"][0]["id"], agent["report"]["stage"]) == (task, "testing")


@pytest.mark.parametrize("how", [{"done": True}, {"to": "kim"}])
def test_an_asker_also_hears_when_the_task_is_finished_or_passed_on(world, how):
    (task,), ann, bob = world.add(), world.client("ann"), world.client("bob")
    ann.claim(task)
    with refused("held"):
        bob.claim(task, ask=True)
    ann.release(task, **how)
    assert waiting(bob) == [("gone", task)]


def test_following_the_hint_frees_anothers_claim(local):
    (task,) = local.add()
    local.client("ann").claim(task)
    for arguments in (["board", "release", task], ["release", task, "--let-go"]):
        assert f"treadle release {task} --let-go --force --reason" in local.cli(*arguments).err
    assert local.ok("release", task, "--let-go", "--force", "--reason", "stuck")["task"]["ready"]
    assert waiting(local.client("ann")) == [("lost", task)]


def test_status_points_out_work_that_has_lost_its_holder(local):
    (task,), ann = local.add(), local.client("ann")
    ann.claim(task)
    ann.task_update(task, assignee="")
    assert f"treadle claim {task}" in local.client().status()["next"]


def test_a_typo_in_a_sessions_handle_does_not_invent_a_holder(local):
    (task,), ann = local.add(), local.client("ann")
    local.session()
    ann.claim(task)
    with refused("unknown_agent") as caught:
        ann.release(task, to="cluade-1")
    assert "claude-1" in caught.value.message


def test_guard_sees_folders_and_links(local):
    local.client("ann").claim(*local.add(), touches=["src/auth/login.py"], exclusive=True)
    (local.repo / "link.py").symlink_to("src/auth/login.py")
    for path in (".", "src", "link.py"):
        with refused("paths_reserved"):
            local.client().guard([path])
    assert local.client().guard(["src/cart.py"]) == {"checked": 1}


def test_paths_cannot_be_claimed_from_another_projects_folder(local):
    other = local.make_repo("other")
    local.client(folder=other).init()
    outsider, (task,) = local.client("ann", other, project="shop"), local.add()
    with refused("invalid_path"):
        outsider.claim(task, touches=["src"], exclusive=True)
    assert outsider.claim(task)["task"]["assignee"] == "ann"
