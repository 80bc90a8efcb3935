"""A held run's findings on its pull request."""

from support.pulls import configure, requested_merges
from support.runs import outcome


def test_a_pull_request_shows_the_findings_and_waits_for_the_operator(shop, github):
    shop.world.write("sum.txt", "5\n")
    shop.world.write("tests/sum.sh", 'test "$(cat sum.txt)" = 5\n')
    shop.world.commit()
    configure(shop, github, {"test": "sh tests/sum.sh"})
    github.protect()
    change = 'sed -i "s/[0-9]$/$TREADLE_ROUND/" sum.txt tests/sum.sh; echo Done'
    assert outcome(shop.start(shop.task(change))) == ("passed", "tests_changed")
    (pull,) = github.pulls
    assert "With the base's tests/sum.sh, the check test does not pass." in pull["body"]
    assert '+test "$(cat sum.txt)" = 1' in pull["body"]

    assert outcome(shop.json("run", "revise", "R-0001", "Again")) == ("passed", "tests_changed")
    (comment,) = github.mutations("addComment")
    assert '+test "$(cat sum.txt)" = 2' in comment["body"]
    shop.work("--all-ready")
    assert requested_merges(github) == []
    assert outcome(shop.json("merge", "R-0001")) == ("merged", None)
