"""Reports from the real pytest."""

import pytest

from support import test_runners, toolchains

pytestmark = pytest.mark.slow
PASSES = "def test_ok(): pass\n"
FAILS = "def test_bad(): assert False\n"
SUITE = {
    "tests/test_cart.py": """
import pytest

@pytest.fixture
def bad_setup(): raise ValueError
@pytest.fixture
def bad_teardown():
    yield
    raise ValueError

class TestCart:
    @pytest.mark.parametrize("n", [1, "a::b[0]", __file__], ids=str)
    def test_total(self, n): assert n != 1
def test_setup(bad_setup): pass
def test_teardown(bad_teardown): pass
@pytest.mark.skip
def test_skip(): pass
@pytest.mark.xfail
def test_xfail(): assert False
def test_subtests(subtests):
    with subtests.test(): assert False
""",
    "tests/test_optional.py": "import pytest\npytest.importorskip('absent')\n" + PASSES,
    "tests/test_broken.py": "import absent\n",
    "shop.py": 'def total():\n    """\n    >>> 1\n    1\n    """\n',
}


@pytest.fixture(autouse=True)
def _pytest(path_folder):
    test_runners.provide_pytest(path_folder)


@pytest.mark.parametrize("options", ["", "-n1"])
def test_every_kind_of_outcome(check, options):
    done = check(f"pytest -x -W error --doctest-modules {options}", SUITE, keep_going=True)
    assert done.outcomes == [
        "shop.total passed",
        "tests/test_cart.py::TestCart::test_total[./tests/test_cart.py] passed",
        "tests/test_cart.py::TestCart::test_total[1] failed",
        "tests/test_cart.py::TestCart::test_total[a::b[0]] passed",
        "tests/test_cart.py::test_setup failed",
        "tests/test_cart.py::test_skip skipped",
        "tests/test_cart.py::test_subtests failed",
        "tests/test_cart.py::test_teardown failed",
        "tests/test_cart.py::test_xfail skipped",
        "tests/test_optional.py skipped",
    ]
    assert (done.status, done.report.broken_files) == (1, ("tests/test_broken.py",))
    assert (done.report.runners, done.report.can_select) == (("pytest",), True)


@pytest.mark.parametrize(
    "command",
    [
        "cd backend && python -m pytest -p no:junitxml",
        "PYTHONPATH=backend pytest",
        "pytest backend --junitxml=out/r.xml && test -s out/r.xml",
    ],
)
def test_ways_to_start_it(check, command):
    done = check(command, {"backend/test_a.py": PASSES, "backend/pytest.ini": ""})
    assert (done.status, done.outcomes) == (0, ["backend/test_a.py::test_ok passed"])


@pytest.mark.parametrize("value", ["lib:.", "lib:$PYTHONPATH"])
def test_command_that_sets_pythonpath_gets_what_it_would_without_a_report(check, value):
    test = f"import os, top, used\nassert os.environ['PYTHONPATH'] in ('lib:.', 'lib:')\n{PASSES}"
    files = {"tests/test_a.py": test, "top.py": "", "lib/used.py": ""}
    done = check(f"PYTHONPATH={value} pytest", files)
    assert (done.status, done.outcomes) == (0, ["tests/test_a.py::test_ok passed"])


def test_tox_passes_the_plugin_on(check, missing):
    settings = "[testenv]\nskip_install = true\nallowlist_externals = pytest\ncommands = pytest"
    command = f"{toolchains.find_pinned('bin/tox', missing)} -e py"
    done = check(command, {"test_a.py": PASSES, "tox.ini": settings})
    assert (done.status, done.outcomes) == (0, ["test_a.py::test_ok passed"])


def test_selection_reaches_every_invocation_and_adds_no_file(check):
    files = {
        "a/test_a.py": "import absent",
        "b/test_b.py": PASSES,
        "b/test_c.py": FAILS,
        "test_d.py": FAILS,
    }
    command = "pytest a && pytest b/test_c.py::test_bad && pytest b"
    done = check(command, files, only_files=["b/test_b.py", "test_d.py"])
    assert (done.status, done.outcomes) == (0, ["b/test_b.py::test_ok passed"])


def test_the_plugin_adds_nothing_to_the_coverage(check):
    command = (
        "python -m coverage run --omit '*/site-packages/*' -m pytest && python -m coverage report"
    )
    done = check(command, {"test_a.py": PASSES})
    assert (done.status, done.outcomes) == (0, ["test_a.py::test_ok passed"])
    assert done.output.split()[-4:] == ["TOTAL", "1", "0", "100%"]
