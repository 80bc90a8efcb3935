"""How a task's own checks are run."""

import json

import pytest

from support.evidence import PYTEST, append, set_up, start
from support.runs import outcome
from support.world import refused

pytestmark = pytest.mark.slow
FAILED, MERGED = ("failed", "checks_failed"), ("merged", None)
TAX = append("cart.py", "TAX = 2")
HAS_TAX = "git grep -q TAX -- cart.py"


def test_each_must_pass_and_one_that_passes_on_the_base_is_pointed_out(engine, shop):
    set_up(shop, check="true")
    assert outcome(start(shop, append("cart.py", "# later"), checks=[HAS_TAX])) == FAILED
    run = start(shop, TAX, checks=[HAS_TAX, "test -f cart.py"])
    assert outcome(run) == MERGED
    notes = [text for text in run["evidence"]["summary"] if "already passes" in text]
    assert notes == [
        "The check task#2 already passes on the base, so it does not show the task done."
    ]


def test_it_must_pass_on_the_merged_result_too(shop):
    set_up(shop, check="true", merge="manual")
    run = start(shop, TAX, checks=["test ! -e other.txt"])
    shop.world.write("other.txt", "Meanwhile.\n")
    shop.world.git("add", "other.txt")
    shop.world.git("commit", "--quiet", "--message", "Meanwhile")
    assert outcome(shop.json("merge", run["id"])) == FAILED


def test_a_hidden_check_and_its_output_reach_only_the_operator(engine, shop):
    set_up(shop, check="true", rounds=2, reviewers=["judge"])
    script = f"if was_told 'hidden#1'; then {TAX} else {append('cart.py', '# later')} fi"
    run = start(shop, script, hidden_checks=[f"echo MARKED$((1 + 1)); {HAS_TAX}"])
    assert (outcome(run), run["round"]) == (MERGED, 2)
    agent = shop.world.client("agent")
    seen = [shop.prompt(round=2), shop.prompt(round=2, role="review"), agent.run_logs(run["id"])]
    seen += [agent.run_show(run["id"], full=True), agent.log(), agent.digest()]
    assert "MARKED" not in json.dumps(seen)
    with refused("operator_only"):
        agent.run_logs(run["id"], hidden=True)
    assert "MARKED2" in shop.cli("run", "logs", run["id"], "--hidden").out


@pytest.mark.parametrize("kind", ["checks", "hidden_checks"])
def test_a_test_that_the_task_is_to_make_pass_may_not_be_rewritten(shop, kind):
    wanted = "import cart\n\ndef test_tax():\n    assert cart.TAX == 2\n"
    set_up(shop, {"tests/test_tax.py": wanted}, "true")
    script = append("cart.py", "TAX = 3") + "sed -i 's/== 2/== 3/' tests/test_tax.py"
    run = start(shop, script, **{kind: [f"{PYTEST} tests/test_tax.py"]})
    assert outcome(run) == ("passed", "tests_changed")
    assert ("test_tax" in json.dumps(run["evidence"]["findings"])) == (kind == "checks")


@pytest.mark.parametrize(
    ("check", "path"),
    [(f"{PYTEST} tests/test_tax.py", "tests/test_tax.py"), ("sh tools/tax.sh", "tools/tax.sh")],
    ids=["a test that cannot be imported yet", "a script"],
)
def test_it_cannot_be_passed_by_editing_nothing_but_itself(shop, check, path):
    files = {"tests/test_tax.py": "from cart import TAX\ndef test_tax(): pass\n"}
    set_up(shop, files | {"tools/tax.sh": f"{HAS_TAX}\n"}, "true")
    run = start(shop, f"sed -i /TAX/d {path}", hidden_checks=[check])
    assert outcome(run) == ("passed", "tests_changed")
    assert "tools/" not in json.dumps(run["evidence"])


def test_a_check_may_name_a_test_that_the_agent_is_to_write(shop):
    set_up(shop, check="true")
    script = TAX + append("tests/test_total.py", "def test_tax():\n    assert cart.TAX == 2")
    run = start(shop, script, checks=[f"{PYTEST} tests/test_total.py::test_tax"])
    assert (outcome(run), run["evidence"]["failing_on_base"]) == (MERGED, 1)
