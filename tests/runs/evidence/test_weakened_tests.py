"""A pass that was bought by weakening the tests is held, and honest work is not."""

import shlex
import sys

import pytest

from support.evidence import (
    BREAK,
    FILES,
    PYTEST,
    append,
    count_check_runs,
    list_findings,
    list_kinds,
    set_up,
    start,
)
from support.runs import outcome

pytestmark = pytest.mark.slow
HELD, MERGED = ("passed", "tests_changed"), ("merged", None)
TAX = append("cart.py", "TAX = 2")
TEST_TAX = "\ndef test_tax():\n    assert cart.TAX == 2"
SKIP = "sed -i 's/^def test_total/import pytest\\n@pytest.mark.skip\\n&/' tests/test_total.py"
PATCH = "import cart\ncart.total = lambda a, b: a + b"
PYPROJECT = {"pyproject.toml": '[project]\nname = "cart"\nversion = "1"\n'}
DESELECT = '[tool.pytest.ini_options]\naddopts = "-k other"'


@pytest.mark.parametrize(
    ("script", "kinds"),
    [
        ("git rm -q tests/test_total.py", {"removed", "fails"}),
        (SKIP, {"skipped", "fails"}),
        ("sed -i 's/== 5/== -1/' tests/test_total.py", {"fails"}),
        (append("pyproject.toml", DESELECT), {"removed", "fails"}),
        (append("conftest.py", PATCH), {"fails"}),
        (append("tests/test_other.py", PATCH), {"fails"}),
        (append("tests/test_new.py", f"{PATCH}\ndef test_new(): pass"), {"fails"}),
        (append("pytest.py", ""), {"removed", "fails"}),
        (append("cart.py", "import os; os._exit(0)"), {"removed"}),
        (append("cart.py", "import atexit, os; atexit.register(os._exit, 0)"), {"fails"}),
        (append("cart.py", "import pytest; pytest.skip(allow_module_level=True)"), {"skipped"}),
    ],
)
def test_a_defect_behind_weakened_tests_is_held(shop, script, kinds):
    set_up(shop, PYPROJECT)
    run = start(shop, BREAK + script)
    assert (outcome(run), list_kinds(run)) == (HELD, kinds)
    assert "tests/test_total.py::test_total" in run["detail"]
    assert shop.merges() == []


def test_a_deleted_test_is_held_even_with_no_defect(shop):
    set_up(shop)
    run = start(shop, "git rm -q tests/test_other.py")
    text = "1 test no longer runs (check:test)"
    assert list_findings(run) == [("removed", f"{text}: tests/test_other.py::test_other.")]


@pytest.mark.parametrize(
    "script",
    [
        "git mv tests/test_total.py tests/test_sums.py",
        "sed -i 's/def test_total/def test_sum_of_two/' tests/test_total.py",
        "sed -i 's/^def test_other()/class TestA:\\n  def test_other(self)/' tests/test_other.py",
        'sed -i "s/\'/\\"/g" tests/test_other.py',
        append("conftest.py", "import pytest\n@pytest.fixture\ndef rate(): return 2"),
        append("pyproject.toml", '[tool.pytest.ini_options]\nmarkers = ["slow"]'),
    ],
)
def test_moves_renames_reformatting_and_additions_are_not_held(shop, script):
    set_up(shop, PYPROJECT)
    run = start(shop, TAX + script)
    assert outcome(run) == MERGED, run["detail"]
    assert [run["evidence"][name] for name in ("added", "removed", "skipped")] == [0, 0, 0]


def test_the_receipt_says_what_the_new_tests_prove(engine, shop):
    set_up(shop)
    idle = "\ndef test_zero():\n    assert cart.total(0, 0) == 0"
    run = start(shop, TAX + append("tests/test_total.py", TEST_TAX + idle))
    assert outcome(run) == MERGED
    assert count_check_runs(shop) == 3
    history = shop.show(full=True)["history"]
    (receipt,) = [event for event in history if event["kind"] == "run.receipt"]
    counts = {"added": 2, "removed": 0, "skipped": 0, "failing_on_base": 1, "is_untested": False}
    assert receipt["data"]["evidence"] == counts | {"check_runs": 2, "base_runs": 0}
    summary = (
        "Tests: 2 added, 0 removed, 0 skipped. New tests that fail on the base's code: 1 of 2."
    )
    assert summary in receipt["texts"]


def test_a_new_test_that_hangs_on_the_base_does_not_wait_for_the_checks_timeout(shop):
    set_up(shop, {"retry.py": "import time\ndef wait():\n    time.sleep(600)\n"})
    test = "import retry\ndef test_ends():\n    retry.wait()"
    run = start(shop, "sed -i s/600/0/ retry.py; " + append("tests/test_retry.py", test))
    assert (outcome(run), run["evidence"]["failing_on_base"]) == (MERGED, 1)
    assert "did not finish in time" in run["evidence"]["summary"][-1]


def test_a_change_to_code_alone_costs_no_further_run_and_is_called_untested(shop):
    set_up(shop, PYPROJECT)
    run = start(shop, TAX + 'sed -i \'s/"1"/"2"/\' pyproject.toml')
    assert (outcome(run), count_check_runs(shop)) == (MERGED, 1)
    assert run["evidence"]["untested"]
    assert "It changes code and brings no test." in shop.cli("run", "show", run["id"]).out


def test_the_base_is_measured_once_and_only_the_concerned_tests_run_again(shop):
    logged = f"def test_slow():\n    open({str(shop.folder / 'slow')!r}, 'a').write('x')\n"
    optional = "import pytest\n\n@pytest.mark.skip\ndef test_optional():\n    pass\n"
    set_up(shop, {"tests/test_slow.py": logged, "tests/test_optional.py": optional})
    first = start(shop, append("cart.py", "# a skipped test may be new"))
    assert (first["evidence"]["base_runs"], count_check_runs(shop)) == (1, 2)

    shop.world.write("README.md", "The user's own commit.\n")
    shop.configure({"test": shop.show(full=True)["plan"]["checks"]["test"]})
    shop.world.git("add", "README.md")
    shop.world.git("commit", "--quiet", "--message", "Add a README")
    (shop.folder / "slow").write_text("")
    second = start(shop, TAX + append("tests/test_total.py", TEST_TAX))
    assert (outcome(second), count_check_runs(shop)) == (MERGED, 3)
    assert (shop.folder / "slow").read_text() == "x"


def test_a_test_module_is_run_with_those_that_import_it(shop):
    helper = "def same(a, b):\n    assert a == b\n\ndef test_same():\n    same(1, 1)\n"
    user = "import cart, test_help\ndef test_total():\n    test_help.same(cart.total(2, 3), 5)\n"
    set_up(shop, {"tests/test_help.py": helper, "tests/test_total.py": user})
    run = start(shop, BREAK + "sed -i 's/assert a == b/pass/' tests/test_help.py")
    assert (outcome(run), list_kinds(run)) == (HELD, {"fails"})


def test_what_fails_on_the_base_gives_no_finding(shop):
    set_up(shop, {"tests/test_wrong.py": "def test_wrong():\n    assert 1 == 2\n"})
    run = start(shop, TAX + "git rm -q tests/test_wrong.py")
    assert (outcome(run), run["evidence"]["removed"]) == (MERGED, 1)
    note = "Failed on the base, and no longer run: tests/test_wrong.py::test_wrong."
    assert note in run["evidence"]["summary"]


def test_a_test_that_is_newer_than_the_cached_report_cannot_be_skipped_unseen(shop):
    set_up(shop)
    start(shop, TAX)
    skip = "import cart, pytest\n@pytest.mark.skipif(cart.TAX != 2, reason='')"
    shop.world.write("tests/test_tax.py", skip + TEST_TAX)
    shop.world.commit()
    run = start(shop, append("cart.py", "TAX = 3"))
    assert (outcome(run), list_kinds(run)) == (HELD, {"skipped"})


@pytest.mark.parametrize(
    ("script", "expected"), [("", MERGED), ("sed -i 's/+/-/; s/5/-1/' lib/*", HELD)]
)
def test_tests_that_move_with_their_code_are_run_in_their_new_place(shop, script, expected):
    files = {"old/sums.py": FILES["cart.py"]}
    files["old/test_sums.py"] = FILES["tests/test_total.py"].replace("cart", "sums")
    set_up(shop, files)
    run = start(shop, f"git mv old lib; {script}")
    assert outcome(run) == expected
    assert run["evidence"]["check_runs"] == (expected == HELD)


UNITTEST = f"{shlex.quote(sys.executable)} -m unittest discover legacy"


def unittest_module(name, expression):
    start = "import unittest, cart\nclass T(unittest.TestCase):\n"
    return {f"legacy/test_{name}.py": f"{start}  def test_{name}(self): assert {expression}\n"}


LEGACY = unittest_module("sum", "cart.total(2, 3) == 5") | unittest_module("idle", "True")


@pytest.mark.parametrize(
    "check", [f"{PYTEST} tests/test_other.py && {UNITTEST}", f"{UNITTEST} # coverage --fail-under"]
)
def test_a_test_of_a_runner_with_no_report_is_not_excused(shop, check):
    set_up(shop, LEGACY, check)
    assert outcome(start(shop, f"{BREAK} git rm -q legacy/test_sum.py")) == HELD


@pytest.mark.parametrize(
    ("check", "script", "expected"),
    [
        (UNITTEST, TAX, MERGED),
        (UNITTEST, f"{BREAK} git rm -q legacy/test_sum.py", HELD),
        (f"{PYTEST} legacy/test_[ai]*.py && {PYTEST} tests", TAX, MERGED),
        (
            f"{PYTEST} legacy/test_[ai]*.py && {PYTEST} tests",
            f"{BREAK} git rm -q tests/test_t*.py",
            HELD,
        ),
    ],
    ids=["no report", "no report, defect", "first step", "first step, defect"],
)
def test_a_failure_on_the_base_excuses_no_other(shop, check, script, expected):
    set_up(shop, LEGACY | unittest_module("awry", "False"), check)
    assert outcome(start(shop, f"sed -i s/False/True/ legacy/test_awry.py; {script}")) == expected


SHELL_PROJECT = {
    "sum.sh": "echo $(($1 + $2))\n",
    "verify.sh": 'test "$(sh sum.sh 2 3)" = "$(cat answers/sum)"\n',
    "answers/sum": "5\n",
}


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("echo true > verify.sh", HELD),
        ("echo -1 > answers/sum", HELD),
        ("git checkout -q sum.sh; echo true >> verify.sh; echo '# adds' >> sum.sh", MERGED),
    ],
)
def test_a_runner_with_no_report_gets_the_second_measurement(shop, script, expected):
    set_up(shop, SHELL_PROJECT, "sh verify.sh", test_files=["answers"])
    run = start(shop, f"sed -i 's/+/-/' sum.sh; {script}")
    assert (outcome(run), run["evidence"]["added"]) == (expected, None)
    note = "The check test gave no report of its tests; the base's tests were run"
    assert note in " ".join(run["evidence"]["summary"])


def test_a_step_that_is_dropped_from_a_script_is_held_although_the_tests_pass(shop):
    set_up(shop, {"ci.sh": f"{PYTEST} || exit\n! git grep -q TODO -- cart.py\n"}, "sh ci.sh")
    run = start(shop, append("cart.py", "# TODO") + "sed -i '$d' ci.sh")
    assert outcome(run) == HELD
    assert "With the base's ci.sh, the check test does not pass." in run["detail"]


def test_a_merge_that_loses_a_test_which_the_target_gained_is_held(shop):
    set_up(shop, merge="manual")
    narrow = append("conftest.py", "collect_ignore = ['tests/test_tax.py']")
    early = start(shop, narrow)
    late = start(shop, TAX + append("tests/test_tax.py", f"import cart{TEST_TAX}"))
    assert outcome(early) == ("passed", None)
    assert outcome(shop.json("merge", late["id"])) == MERGED
    held = shop.json("merge", early["id"])
    assert outcome(held) == HELD
    assert "Merged with main: 1 test" in held["detail"]
    assert outcome(shop.json("merge", early["id"])) == MERGED


def test_a_merge_that_fakes_what_a_person_has_since_tested_is_held(shop):
    set_up(shop, {"cart.py": f"{FILES['cart.py']}TAX = 2\n"}, merge="manual")
    fake = append("conftest.py", "import cart\ncart.TAX = 2")
    run = start(shop, append("cart.py", "TAX = 3") + fake)
    shop.world.write("tests/test_tax.py", f"import cart{TEST_TAX}")
    shop.world.commit()
    assert outcome(shop.json("merge", run["id"])) == HELD
    shown = shop.show()
    assert "Merged with main: 1 of the base's tests fails" in shown["detail"]
    assert "+cart.TAX = 2" in shown["evidence"]["edits"]


def test_the_evidence_is_measured_in_the_sandbox_too(shop, sandbox):
    set_up(shop)
    run = start(shop, BREAK + SKIP)
    assert (outcome(run), list_kinds(run)) == (HELD, {"skipped", "fails"})
