"""Tracks: their bands, deliverables, critical paths, drift and closing."""

import pytest

from support.world import refused

TRACK = "T-0001"


def ids(page):
    return [item["id"] for item in page["items"]]


@pytest.fixture
def operator(local):
    operator = local.client()
    operator.horizon_add("Passkeys", band="now", goal="Sign in without a password")
    return operator


def add(operator, parent=TRACK, **fields):
    return operator.task_add("A part", parent=parent, **fields)["id"]


def test_tracks_are_listed_by_band_and_done_ones_are_hidden(engine, local, operator):
    later = local.ok("horizon", "add", "Later", "--band", "later")["id"]
    soon, done = (local.ok("horizon", "add", title)["id"] for title in ("Soon", "Done"))
    operator.horizon_close(done)
    operator.task_update(add(operator), status="done")
    operator.task_update(add(operator), status="cancelled")
    add(operator)
    listed = local.ok("horizon", "list")
    assert ids(listed) == [TRACK, soon, later]
    assert (listed["items"][0]["done"], listed["items"][0]["deliverables"]) == (1, 2)
    assert ids(local.ok("horizon", "list", "--all")) == [TRACK, soon, done, later]
    assert ids(local.ok("horizon", "list", "--band", "next")) == [soon]
    assert ids(local.ok("horizon", "list", "--status", "done")) == [done]
    lines = local.cli("horizon", "list").out.splitlines()
    assert (lines[0], lines[1].split()) == ("Now", [TRACK, "backlog", "Passkeys", "1/2"])
    assert local.cli("horizon", "list", "--status", "nonsense").status == 2


def test_a_track_is_a_task_and_a_task_can_become_one(local, operator):
    assert operator.task_show(TRACK)["band"] == "now"
    plain = operator.task_add("Plain")["id"]
    with refused("not_a_track"):
        operator.horizon_show(plain)
    assert "in the band later" in local.cli("horizon", "band", plain, "later").out
    assert ids(operator.horizon_list()) == [TRACK, plain]
    operator.horizon_band(plain, "none")
    assert ids(operator.horizon_list()) == [TRACK]


def test_show_gives_the_tree_and_the_longest_chain_that_is_left(engine, local, operator):
    outside = operator.task_add("Upgrade the library")["id"]
    store = add(operator, after=[outside])
    short, group = add(operator), add(operator)
    api = add(operator, group, after=[store])
    page = add(operator, group, after=[api, short], priority=0)
    shown = operator.horizon_show(TRACK)
    tree = [(task["id"], task["depth"]) for task in shown["tree"]]
    assert tree == [(store, 1), (short, 1), (group, 1), (api, 2), (page, 2)]
    assert shown["critical_path"] == [outside, store, api, page]
    assert [task["id"] for task in shown["outside"]] == [outside]
    assert f"{outside} -> {store} -> {api} -> {page}" in local.cli("horizon", "show", TRACK).out
    for task in (outside, store, api):
        operator.task_update(task, status="done")
    assert operator.horizon_show(TRACK)["critical_path"] == [short, page]


def test_the_critical_path_runs_through_an_earlier_track(operator):
    first = add(operator)
    second = operator.horizon_add("Recovery", after=[TRACK])["id"]
    last = add(operator, second)
    assert operator.horizon_show(second)["critical_path"] == [first, last]


def test_a_part_that_comes_after_its_own_track_ends_no_search(operator):
    part = add(operator, after=[TRACK])
    assert operator.horizon_show(TRACK)["critical_path"] == [part]


def test_the_queue_says_what_each_deliverable_waits_for(engine, shop, operator):
    ada = shop.world.client("ada")
    ready, taken = add(operator), add(operator)
    blocked, handed_in = add(operator, after=[taken]), add(operator)
    failed = shop.task("echo BROKEN > a.txt", parent=TRACK)
    behind = add(operator, operator.horizon_add("Recovery", after=[TRACK])["id"])
    ada.claim(taken)
    ada.task_update(taken, branch="keys")
    operator.task_update(handed_in, pr=12)
    operator.task_update(handed_in, status="review")
    shop.start(failed)
    queue = operator.horizon_queue()["items"]
    assert {t["id"]: (t["state"], *(w["kind"] for w in t["waits"])) for t in queue} == {
        ready: ("ready",),
        taken: ("in_progress",),
        blocked: ("blocked", "task"),
        handed_in: ("in_review", "review"),
        failed: ("ready", "failure"),
        behind: ("blocked", "track"),
    }
    text = shop.cli("horizon", "queue", TRACK).out
    for words in ("keys  @ada", "#12", f"It comes after {taken}", "R-0001 failed: checks_failed"):
        assert words in text
    assert behind not in text


def test_submitting_keeps_to_the_order_of_tracks(shop, operator):
    first = shop.task("echo x > a.txt", parent=TRACK)
    behind = shop.task("true", parent=operator.horizon_add("Recovery", after=[TRACK])["id"])
    with refused("track_blocked"):
        operator.run_stage(behind)
    with refused("deliverables_open"):
        operator.run_stage(TRACK)
    shop.work("--all-ready")
    assert (shop.status_of(first), shop.status_of(behind)) == ("done", "backlog")


def test_drift_compares_the_declared_status_with_the_derived_one(engine, local, operator):
    def drift(**options):
        return [(t["declared"], t["derived"]) for t in operator.horizon_drift(**options)["items"]]

    part = add(operator)
    assert drift() == []
    operator.task_update(TRACK, status="review")
    assert drift() == [("in_progress", "queued")]
    operator.task_update(part, status="running")
    assert drift() == []
    operator.task_update(TRACK, status="backlog")
    assert drift() == [("queued", "in_progress")]

    local.git("switch", "-qc", "keys")
    local.write("keys.txt", "one\n")
    local.commit()
    local.git("switch", "-q", "main")
    operator.task_update(part, branch="keys")
    local.git("merge", "-q", "keys")
    before = local.snapshot()
    assert "queued -> done" in local.cli("horizon", "drift").out
    assert local.snapshot() == before
    operator.task_update(TRACK, after=[first := operator.task_add("Comes first")["id"]])
    assert drift() == []
    operator.task_update(first, status="done")
    operator.horizon_reconcile(apply=True)
    local.git("revert", "--no-edit", "HEAD")
    assert (drift(), drift(all=True)) == ([], [("done", "in_progress")])


def test_a_track_that_was_closed_over_open_work_has_drifted(operator):
    add(operator)
    with refused("deliverables_open"):
        operator.horizon_close(TRACK)
    operator.horizon_close(TRACK, force=True, reason="Enough")
    (drifted,) = operator.horizon_drift()["items"]
    assert (drifted["declared"], drifted["derived"]) == ("done", "queued")


def ask_to_close(agent, track=TRACK, **options):
    with refused("approval_required") as caught:
        agent.horizon_close(track, **options)
    return caught.value.details["id"]


def test_an_agent_closes_a_track_once_with_the_operators_approval(engine, local, operator):
    ada = local.client("ada")
    grant = ask_to_close(ada)
    assert grant in ids(operator.waiting())
    with refused("approval_invalid"):
        ada.horizon_close(TRACK, approval=grant)
    operator.approve(grant)
    assert (
        local.ok("--as", "ada", "horizon", "close", TRACK, "--approval", grant)["status"] == "done"
    )
    operator.task_update(TRACK, status="backlog")
    with refused("approval_invalid"):
        ada.horizon_close(TRACK, approval=grant)
    assert local.ok("audit")["ok"]


def test_an_approval_must_be_real_and_for_this_very_closing(local, operator):
    ada, bob = local.client("ada"), local.client("bob")
    other = operator.horizon_add("Recovery")["id"]
    for_other, of_bob, denied = ask_to_close(ada, other), ask_to_close(bob), ask_to_close(ada)
    operator.approve(for_other)
    operator.approve(of_bob)
    operator.deny(denied)
    for grant in (for_other, of_bob, denied):
        with refused("approval_invalid"):
            ada.horizon_close(TRACK, approval=grant)
    for made_up in ("E-0099", "yes"):
        assert local.cli("--as", "ada", "horizon", "close", TRACK, "--approval", made_up).status
    add(operator, other)
    with refused("approval_invalid"):
        ada.horizon_close(other, approval=for_other, force=True, reason="Enough")
    assert ids(operator.horizon_list()) == [TRACK, other]


def test_an_agent_has_no_other_way_to_end_a_track(local, operator):
    ada = local.client("ada")
    for status in ("done", "cancelled"):
        with refused("track_needs_approval"):
            ada.task_update(TRACK, status=status)
    with refused("operator_only"):
        ada.horizon_band(TRACK, "none")
    assert ids(operator.horizon_list()) == [TRACK]
