"""Reports from Node's own runner, Jest and Vitest."""

import json
import os

import pytest

from support import test_runners

pytestmark = pytest.mark.slow
NODE = "const { describe, test, before: beforeAll } = require('node:test')\n"
PASSES = "test('ok', () => {})\n"
FAILS = "test('bad', () => { throw new Error('wrong total') })\n"
CART = f"""
describe('cart', () => {{
  describe('total', () => {{ {PASSES} {PASSES} {FAILS} }})
  test.skip('skipped', () => {{}})
  test.todo('later')
}})
describe('setup', () => {{
  beforeAll(() => {{ throw new Error() }})
  {PASSES}
}})
"""
CART_OUTCOMES = [
    "test/cart.test.js::cart::later skipped",
    "test/cart.test.js::cart::skipped skipped",
    "test/cart.test.js::cart::total::bad failed",
    "test/cart.test.js::cart::total::ok passed",
    "test/cart.test.js::cart::total::ok passed",
    "test/cart.test.js::setup::ok failed",
]
COMMANDS = {"node": "node --test", "jest": "jest -i", "vitest": "vitest run --globals"}


@pytest.fixture(autouse=True)
def _node(path_folder, missing):
    test_runners.provide_node(path_folder, missing)


def project_files(runner, tests, **package):
    start = NODE if runner == "node" else ""
    return {name: start + text for name, text in tests.items()} | {
        "package.json": json.dumps(package)
    }


@pytest.mark.parametrize("runner", COMMANDS)
def test_every_kind_of_outcome(check, runner):
    tests = {"test/cart.test.js": CART, "test/broken.test.js": "syntax error"}
    bail = "" if runner == "node" else " --bail=1"
    done = check(COMMANDS[runner] + bail, project_files(runner, tests), keep_going=True)
    assert done.outcomes == CART_OUTCOMES
    assert (done.status, done.report.broken_files) == (1, ("test/broken.test.js",))
    assert (done.report.runners, done.report.can_select) == ((runner,), True)
    assert "wrong total" in done.output


@pytest.mark.parametrize("runner", COMMANDS)
def test_selection_reaches_every_invocation_and_adds_no_file(check, runner):
    files = {}
    for folder, tests in {
        "a": {"a.test.js": FAILS},
        "b": {"b (1).test.js": PASSES, "c.test.js": FAILS},
        "c": {"d.test.js": FAILS},
    }.items():
        files |= {f"{folder}/{name}": text for name, text in project_files(runner, tests).items()}
    command = f"cd a && {COMMANDS[runner]} && cd ../b && {COMMANDS[runner]}"
    done = check(command, files, only_files=["b/b (1).test.js", "c/d.test.js"])
    assert (done.status, done.outcomes) == (0, ["b/b (1).test.js::ok passed"])


@pytest.mark.parametrize(
    ("runner", "options", "settings"),
    [
        ("node", "--test-reporter=junit --test-reporter-destination=r.xml", {}),
        ("jest", "--json --outputFile=r.xml", {}),
        (
            "vitest",
            "",
            {
                "vitest.config.mjs": "export default {test: {reporters: ['junit'], "
                "outputFile: 'r.xml'}}"
            },
        ),
    ],
)
def test_own_reporter_still_writes_and_an_inner_runner_is_left_out(
    check, runner, options, settings
):
    outer = """test('outer', () => {
      const { NODE_TEST_CONTEXT, ...env } = process.env
      const inner = require('child_process').spawnSync('node', ['--test', 'inner.js'], { env })
      if (inner.status !== 1) throw new Error()
    }, 60000)"""
    files = project_files(runner, {"a.test.js": outer}) | settings | {"inner.js": NODE + FAILS}
    done = check(f"{COMMANDS[runner]} {options} && test -s r.xml", files, only_files=["a.test.js"])
    assert (done.status, done.outcomes) == (0, ["a.test.js::outer passed"])


@pytest.mark.parametrize("manager", ["npm", "pnpm", "yarn"])
def test_script_that_replaces_node_options(check, manager):
    test = "test('ok', () => { if (!require('vm').SourceTextModule) throw new Error() })"
    scripts = {"test": "NODE_OPTIONS=--experimental-vm-modules node --test"}
    done = check(f"{manager} test", project_files("node", {"a.test.js": test}, scripts=scripts))
    assert (done.status, done.outcomes) == (0, ["a.test.js::ok passed"])


def test_file_that_is_run_directly_keeps_its_node_options(check):
    test = """import test from 'node:test'
    test('outer', async (t) => { gc(); await t.test('inner', () => {}) })"""
    done = check("node a.mjs", {"a.mjs": test}, {"NODE_OPTIONS": "--expose-gc"})
    assert done.outcomes == ["a.mjs::outer passed", "a.mjs::outer::inner passed"]
    assert not done.report.can_select


def test_newer_node(check, runtimes):
    files = project_files("node", {"test/cart.test.js": CART})
    done = check("node --test", files, {"PATH": f"{runtimes}:{os.environ['PATH']}"})
    assert done.outcomes == CART_OUTCOMES


def test_the_preload_adds_nothing_to_the_coverage(check, runtimes):
    files = project_files("node", {"a.test.js": PASSES})
    command = "node --test --experimental-test-coverage --test-coverage-lines=100"
    done = check(command, files, {"PATH": f"{runtimes}:{os.environ['PATH']}"})
    assert (done.status, done.outcomes) == (0, ["a.test.js::ok passed"])


def test_file_that_exits_early_loses_its_tests(check):
    done = check("node --test", project_files("node", {"a.test.js": "process.exit(0)\n" + FAILS}))
    assert (done.status, done.outcomes) == (0, ["a.test.js::a.test.js passed"])


@pytest.mark.parametrize(
    ("runner", "start"), [("jest", "jest.retryTimes(1)"), ("vitest", "")], ids=["jest", "vitest"]
)
def test_retried_test_counts_once(check, runner, start):
    test = f"{start}\nlet tries = 0\ntest('flaky', () => {{ expect(tries++).toBe(1) }})"
    retry = " --retry=1" if runner == "vitest" else ""
    done = check(COMMANDS[runner] + retry, project_files(runner, {"a.test.js": test}))
    assert (done.status, done.outcomes) == (0, ["a.test.js::flaky passed"])


def test_node_without_tests_gives_no_report(check):
    assert check("node -p 1+1", {}) == (0, "2\n", None)
