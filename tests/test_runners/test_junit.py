"""Reports from the JUnit XML files that a command names."""

import pytest

from support import test_runners
from treadle.test_runners import junit

CART = "src/test/java/shop/CartTest.java"
REPORT = """<?xml version="1.0" encoding="{}"?>
<testsuites><testsuite name="all"><testsuite name="inner">
  <testcase classname="shop.CartTest" name="café"><system-out>&lt;failure/></system-out></testcase>
  <testcase classname="shop.CartTest$Tax" name="rounds(int)[2]"><failure/></testcase>
  <testcase classname="shop.CartTest" name="starts"><error/></testcase>
  <testcase classname="shop.CartTest" name="later"><skipped/></testcase>
  <testcase classname="Unknown" name="is off" status="notrun"/>
</testsuite></testsuite></testsuites>
"""
OUTCOMES = [
    "Unknown::is off skipped",
    f"{CART}::Tax::rounds[2] failed",
    f"{CART}::café passed",
    f"{CART}::later skipped",
    f"{CART}::starts failed",
]
FILES = {CART: "", "pom.xml": "", "made": REPORT.format("UTF-8")}


@pytest.fixture(autouse=True)
def _programs(install):
    install("cp", "dd", "mkdir")


@pytest.mark.parametrize(
    ("declared", "codec"),
    [("UTF-8", "utf-8-sig"), ("UTF-16", "utf-16"), ("ISO-8859-1", "latin-1")],
)
def test_every_kind_of_outcome_as_windows_saves_it(check, project, declared, codec):
    (project / "saved").write_bytes(REPORT.format(declared).replace("\n", "\r\n").encode(codec))
    done = check("cp saved report.xml", FILES)
    assert done.outcomes == OUTCOMES
    assert (done.report.runners, done.report.can_select) == (("junit",), False)


@pytest.mark.parametrize(
    "command",
    [
        'cp made "test results.xml"',
        "mkdir out && cd out && dd if=../made of=r.xml",
        'cp made "$TMPDIR/r.xml"',
        "sh ci.sh",
        "mvn() { mkdir -p $1; cp made $1/TEST-a.x''ml; }; mvn target/surefire-reports",
    ],
)
def test_ways_to_name_it(check, command):
    assert check(command, FILES | {"ci.sh": "cp made r.xml"}).outcomes == OUTCOMES


def test_a_file_that_is_tracked_or_was_there_before_is_no_report(check, project):
    (project / "old.xml").write_text(FILES["made"])
    done = check("cat old.xml && cp made kept.xml", FILES | {"kept.xml": ""})
    assert (done.status, done.report) == (0, None)


@pytest.mark.slow
def test_it_stands_in_for_a_runner_that_cannot_be_reached(check, path_folder):
    test_runners.provide_pytest(path_folder)
    test = "import pytest\n@pytest.mark.parametrize('n', [1])\ndef test_a(n): pass\n"
    command = "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 pytest --junitxml=r.xml"
    done = check(command, {"tests/test_a.py": test})
    assert (done.report.runners, done.outcomes) == (
        ("junit",),
        ["tests/test_a.py::test_a[1] passed"],
    )


def test_a_damaged_file_gives_the_tests_before_the_damage():
    text = FILES["made"].partition("starts")[0]
    assert [case.name for case in junit.parse([text.encode()])] == ["café", "rounds(int)[2]"]


def test_entities_are_not_expanded():
    assert junit.parse([b'<!DOCTYPE a [<!ENTITY e "x">]><testcase name="&e;"/>']) == []
