"""Reports from the real `go test`."""

import json
from functools import partial

import pytest

from support import test_runners

pytestmark = pytest.mark.slow


def go_test(package, body):
    return f'package {package}\nimport "testing"\n{body}\n'


FILES = {
    "go.mod": "module example.com/shop\ngo 1.19\n",
    "main.go": 'package main\nfunc main() { println("started") }\n',
    "broken/b_test.go": go_test("broken", "func TestB(t *testing.T) { absent() }"),
    "cart/a_test.go": go_test(
        "cart",
        """func TestTotal(t *testing.T) {
            t.Run("one item", func(t *testing.T) { t.Fatal("wrong total") })
            t.Run("none", func(t *testing.T) { t.Log("noise") })
        }""",
    ),
    "cart/b_test.go": go_test("cart_test", "func TestSkip(t *testing.T) { t.Skip() }"),
    "panics/p_test.go": go_test("panics", 'func TestPanic(t *testing.T) { panic("no stock") }'),
    "tax/t_test.go": go_test("tax", "func TestTax(t *testing.T) {}"),
    "tax/a_test.go": "//go:build extra\n\n" + go_test("tax", "func TestExtra(t *testing.T) {}"),
}
TAX = ["tax/t_test.go::TestTax passed"]


@pytest.fixture
def go(check, path_folder, missing, monkeypatch):
    for name, value in test_runners.provide_go(path_folder, missing).items():
        monkeypatch.setenv(name, value)
    return partial(check, files=FILES)


def test_every_kind_of_outcome(go):
    done = go("go test -failfast ./...", keep_going=True)
    assert done.outcomes == [
        "cart/a_test.go::TestTotal failed",
        "cart/a_test.go::TestTotal[none] passed",
        "cart/a_test.go::TestTotal[one_item] failed",
        "cart/b_test.go::TestSkip skipped",
        "panics/p_test.go::TestPanic failed",
        *TAX,
    ]
    assert (done.report.broken_files, done.report.can_select) == (("broken/b_test.go",), True)
    assert done.status != 0
    for shown in ("wrong total", "no stock", "undefined: absent", "ok  \texample.com/shop/tax"):
        assert shown in done.output
    for hidden in ("noise", "=== RUN", "--- PASS", '"Action"'):
        assert hidden not in done.output


def test_other_commands_and_the_cache_still_work(go):
    done = go("go run . && go test ./tax && go test -c ./tax && go test ./tax")
    assert (done.status, done.outcomes) == (0, TAX * 2)
    assert done.output.startswith("started\n")
    assert done.output.endswith("(cached)\n")


def test_json_and_goflags_are_kept(go):
    done = go("cd tax && go test -json -run Extra", variables={"GOFLAGS": "-tags=extra"})
    assert done.outcomes == ["tax/a_test.go::TestExtra passed"]
    assert json.loads(done.output.splitlines()[-1])["Action"] == "pass"


def test_selection_reaches_every_invocation_and_adds_no_package(go):
    command = "go test ./broken && go test -timeout 1m ./cart ./tax -v"
    done = go(command, only_files=["tax/t_test.go", "panics/p_test.go"])
    assert (done.status, done.outcomes) == (0, TAX)
    assert "--- PASS: TestTax" in done.output


def test_output_with_no_newline_and_the_lines_of_a_run_with_no_package(go):
    test = go_test("tax", 'func TestTax(t *testing.T) { print("."); Rate() }')
    files = {"tax/t_test.go": test, "tax/t.go": "package tax\nfunc Rate() int { return 2 }\n"}
    done = go("cd tax && go test -cover", files=FILES | files)
    assert done.outcomes == TAX
    assert "PASS\n" in done.output
    assert "coverage: 100.0%" in done.output
