"""A check that both fails and passes on one tree."""

import pytest

from support.evidence import append, count_check_runs, list_findings, set_up, start
from support.runs import outcome

pytestmark = pytest.mark.slow
FLAKY, MERGED = ("passed", "flaky"), ("merged", None)
TAX = append("cart.py", "TAX = 2")
RACE = "tests/test_race.py::test_race"


def race(shop, *failing):
    """Return a test module that fails on these of its runs, counted from 1."""
    path = str(shop.folder / "races")
    return (
        f"def test_race():\n    open({path!r}, 'a').write('x')\n"
        f"    assert len(open({path!r}).read()) not in {list(failing)}\n"
    )


def fails_on(*numbers):
    """Return a check that gives no report, and fails on these of its runs."""
    patterns = "|".join(map(str, numbers))
    return f'case $(sed -n "\\$=" "$SHOP/count") in {patterns}) exit 1;; esac'


def list_flakes(shop):
    return [(f["test"], f["count"], f["on_target"]) for f in shop.operator.run_flakes()["items"]]


def test_a_second_try_that_passes_is_held_if_the_base_never_flakes(engine, shop):
    set_up(
        shop,
        {"tests/test_race.py": race(shop, 1)},
        rounds=2,
        reviewers=["judge"],
        test_changes="reviewer",
    )
    run = start(shop, TAX)
    assert (outcome(run), run["round"]) == (FLAKY, 1)
    ((kind, text),) = list_findings(run)
    assert (kind, RACE in text) == ("flaky", True)
    assert list_flakes(shop) == [(RACE, 1, 0)]
    assert outcome(shop.json("run", "recheck", run["id"])) == FLAKY
    assert outcome(shop.json("merge", run["id"])) == MERGED


def test_it_merges_if_a_try_on_the_base_flakes_too_and_then_the_flake_is_known(shop):
    set_up(shop, {"tests/test_race.py": race(shop, 1, 4, 5)})
    assert outcome(start(shop, TAX)) == MERGED
    assert count_check_runs(shop) == 4
    assert outcome(start(shop, append("cart.py", "RATE = 3"))) == MERGED
    assert count_check_runs(shop) == 2
    assert list_flakes(shop) == [(RACE, 3, 1)]
    assert f"{RACE}\n  3 flakes, 1 on the target" in shop.cli("run", "flakes").out


def test_a_further_round_does_not_clear_the_hold_and_an_unmerged_flake_excuses_none(shop):
    set_up(shop, check=fails_on(1, 10))
    run = start(shop, TAX)
    assert outcome(shop.json("run", "revise", run["id"], "Add another")) == FLAKY
    assert outcome(start(shop, append("cart.py", "RATE = 3"))) == FLAKY


def test_the_flake_of_a_merged_run_does_not_hold_its_revert(shop):
    set_up(shop, check=fails_on(1))
    run = start(shop, TAX)
    assert outcome(shop.json("merge", run["id"])) == MERGED
    assert outcome(shop.json("revert", run["id"])["run"]) == MERGED


def test_a_known_flake_gets_a_second_try_among_the_bases_tests(shop):
    set_up(shop, {"tests/test_race.py": race(shop, 1, 4)})
    shop.task(f"{TAX} {append('conftest.py', 'RATE = 3')} echo done")
    shop.work("--all-ready")
    assert (outcome(shop.show()), count_check_runs(shop)) == (MERGED, 5)


def test_one_tests_flake_does_not_excuse_anothers(shop):
    other = race(shop, 3).replace("races", "others")
    set_up(shop, {"tests/test_race.py": race(shop, 1), "tests/test_race2.py": other})
    shop.task(f"{TAX} echo done")
    shop.work("--all-ready")
    assert outcome(shop.show()) == FLAKY
    assert sorted(list_flakes(shop)) == [(RACE, 1, 1), ("tests/test_race2.py::test_race", 1, 0)]


def test_a_test_that_the_change_added_gets_no_second_try_and_a_recheck_does_not_hide_it(shop):
    set_up(shop)
    run = start(shop, append("tests/test_race.py", race(shop, 1)))
    assert (outcome(run), count_check_runs(shop)) == (("failed", "checks_failed"), 1)
    assert outcome(shop.json("run", "recheck", run["id"])) == FLAKY


def test_a_flake_on_the_base_does_not_end_the_night_and_excuses_the_same_check(shop):
    set_up(shop, check=fails_on(1, 3))
    task = shop.task(f"{TAX} echo done")
    shop.work("--all-ready")
    assert (shop.status_of(task), count_check_runs(shop)) == ("done", 4)
    assert list_flakes(shop) == [(None, 2, 1)]


def test_a_flake_in_the_merge_queue_is_held_and_not_sent_back(shop):
    set_up(shop, check=fails_on(2), rounds=2)
    worker = shop.background("run", "start", shop.task(f"{TAX} hold agent; echo done"))
    shop.reached("agent")
    shop.world.write("README.md", "Meanwhile.\n")
    shop.world.git("add", "README.md")
    shop.world.git("commit", "--quiet", "--message", "Meanwhile")
    shop.release("agent")
    worker.wait(60)
    run = shop.show()
    assert (outcome(run), run["round"]) == (FLAKY, 1)
    assert run["detail"].startswith("Merged with main: The check test failed and then passed")
    assert outcome(shop.json("merge", run["id"])) == MERGED


def test_what_the_operator_repaired_is_no_flake(shop):
    set_up(shop, check=fails_on(1, 2))
    run = start(shop, TAX)
    assert outcome(run) == ("failed", "checks_failed")
    assert outcome(shop.json("run", "recheck", run["id"])) == MERGED
    assert list_flakes(shop) == []
