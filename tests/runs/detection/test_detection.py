"""Which test commands are proposed for a repository's committed files."""

import json

import pytest

from treadle.git.repository import Repository
from treadle.runs import detection
from treadle.runs.detection import trials

PYTEST = "def test_a():\n    assert 1\n"
UNITTEST = "import unittest\nclass A(unittest.TestCase):\n    def test_a(self): pass\n"
PLACEHOLDER = 'echo "Error: no test specified" && exit 1'
RUST = "#[test]\nfn a() {}\n"


def package(test=None, scripts=None, **fields):
    return json.dumps({"scripts": ({"test": test} if test else {}) | (scripts or {}), **fields})


def uv(pyproject):
    return {"pyproject.toml": pyproject, "uv.lock": "", "tests/test_a.py": PYTEST}


MEMBERS = {"packages/a/package.json": package("jest"), "packages/b/package.json": package()}
PNPM = {"package.json": "{}", "pnpm-workspace.yaml": "packages:\n  - 'packages/*'\n"}
NPM = {"package.json": package(PLACEHOLDER, workspaces=["packages/*"])}
CASES = {
    "nothing": ({}, []),
    "pytest": ({"tests/test_a.py": PYTEST}, ["pytest -q"]),
    "python without tests": ({"pyproject.toml": "[tool.pytest]", "tests/__init__.py": ""}, []),
    "uv": (uv('[dependency-groups]\ndev = ["pytest"]'), ["uv run pytest -q"]),
    "uv group": (uv('[dependency-groups]\nt = ["pytest"]'), ["uv run --group t pytest -q"]),
    "uv extra": (
        uv('[project.optional-dependencies]\ntest = ["pytest"]'),
        ["uv run --extra test pytest -q"],
    ),
    "uv without pytest": (uv("not toml ["), ["uv run --with pytest pytest -q"]),
    "poetry": (
        {"pyproject.toml": "\ufeff[tool.poetry]\r\n", "test_a.py": PYTEST},
        ["poetry run pytest -q"],
    ),
    "unittest package": (
        {"tests/__init__.py": "", "tests/test_a.py": UNITTEST},
        ["python3 -m unittest"],
    ),
    "unittest folder": ({"tests/test_a.py": UNITTEST}, ["python3 -m unittest discover -s tests"]),
    "unittest would miss some": (
        {"tests/test_a.py": UNITTEST, "tests/deep/test_b.py": UNITTEST},
        ["pytest -q"],
    ),
    "unittest beside pytest": ({"test_a.py": UNITTEST, "test_b.py": PYTEST}, ["pytest -q"]),
    "django": ({"manage.py": "", "shop/tests.py": UNITTEST}, ["python3 manage.py test"]),
    "npm": ({"package.json": package("node --test")}, ["npm test"]),
    "pnpm": ({"package.json": package("vitest run"), "pnpm-lock.yaml": ""}, ["pnpm test"]),
    "npm's placeholder": ({"package.json": package(PLACEHOLDER)}, []),
    "only lint": ({"package.json": package("npm run lint", {"lint": "eslint . && tsc"})}, []),
    "broken manifest": ({"package.json": '{"scripts": [1'}, []),
    "vitest": ({"package.json": package("vitest")}, ["npm test -- --run"]),
    "react": ({"package.json": package("react-scripts test")}, ["npm test -- --watchAll=false"]),
    "watching": ({"package.json": package("jest --watch")}, []),
    "watching beside a plain script": (
        {"package.json": package("jest --watchAll", {"test:ci": "jest"})},
        ["npm run test:ci"],
    ),
    "npm workspace": (NPM | MEMBERS, ["npm test --workspaces --if-present"]),
    "npm workspace with a placeholder": (
        NPM | MEMBERS | {"packages/c/package.json": package(PLACEHOLDER)},
        ["npm test --workspace=packages/a"],
    ),
    "pnpm workspace": (PNPM | MEMBERS, ["pnpm -r test"]),
    "workspace with a root script": (
        PNPM | MEMBERS | {"package.json": package("turbo test")},
        ["pnpm test"],
    ),
    "workspace whose root script leaves its members out": (
        PNPM | MEMBERS | {"package.json": package("node --test root.test.js")},
        ["pnpm test", "pnpm -r test"],
    ),
    "workspace without tests": (PNPM | {"packages/b/package.json": package()}, []),
    "cargo": ({"Cargo.toml": "[package]", "src/lib.rs": RUST}, ["cargo test"]),
    "cargo without tests": ({"Cargo.toml": "[package]", "src/lib.rs": "fn a() {}"}, []),
    "cargo workspace that is a package": (
        {"Cargo.toml": "[package]\n[workspace]", "a/Cargo.toml": "[package]", "a/lib.rs": RUST},
        ["cargo test --workspace"],
    ),
    "go modules": (
        {"go.mod": "", "a_test.go": "", "v2/go.mod": "", "v2/a_test.go": "", "tools/go.mod": ""},
        ["go test ./...", "cd v2 && go test ./..."],
    ),
    "make": ({"Makefile": "test: unit\nunit:\n\t./run\n"}, ["make test"]),
    "make check": ({"Makefile": "check:\r\n\t./run-tests\r\n"}, ["make check"]),
    "make that only prints": ({"Makefile": "test:\n\t@echo 'none; yet'\ncheck:\n\tmypy\n"}, []),
    "make variable": ({"Makefile": "test := 1\nall:\n\tcc a.c\n"}, []),
    "subprojects": (
        {"api/pyproject.toml": "", "api/test_a.py": PYTEST, "my web/package.json": package("ava")},
        ["cd api && pytest -q", "cd 'my web' && npm test"],
    ),
    "others' projects": (
        {
            "examples/a/package.json": package("jest"),
            "tests/data/package.json": package("jest"),
            "vendor/b/test_a.py": PYTEST,
        },
        [],
    ),
}


@pytest.mark.parametrize(("files", "commands"), CASES.values(), ids=CASES)
def test_the_usual_command_is_proposed_first(blank, files, commands):
    for path, text in files.items():
        blank.write(path, text)
    blank.commit()
    blank.write("uncommitted/package.json", package("jest"))
    suites = detection.find_suites(Repository(str(blank.repo)), "main")
    assert [suite.from_root(suite.commands[0]) for suite in suites] == commands


@pytest.mark.parametrize(
    ("text", "ran_none"),
    [
        ("Ran 0 tests in 0.000s\n\nOK\n", True),
        ("Ran 2 tests in 0.000s\n\nOK (skipped=2)\n", True),
        ("Ran 12 tests in 0.000s\n\nOK (skipped=1)\n", False),
        ("3 skipped in 0.01s\n", True),
        ("1 passed, 3 skipped in 0.01s\n", False),
        ("running 0 tests\n\ntest result: ok. 0 passed; 0 failed\n", True),
        ("running 0 tests\nrunning 10 tests\ntest result: ok. 10 passed; 0 failed\n", False),
        ("?   \tshop\t[no test files]\nok  \tshop/a\t0.002s [no tests to run]\n", True),
        ("?   \tshop\t[no test files]\nok  \tshop/a\t(cached)\n", False),
        ("No tests found, exiting with code 0\n", True),
        ("# tests 0\n# pass 0\n# fail 0\n", True),
        ("make: 'test' is up to date.\n", True),
        ("All good\n", False),
    ],
)
def test_a_runner_that_ran_nothing_is_noticed(text, ran_none):
    assert trials.ran_no_tests(text) == ran_none
