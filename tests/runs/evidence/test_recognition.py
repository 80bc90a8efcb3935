"""Which files count as tests or as what runs them, and which tests count as the same."""

import json
import tomllib

import pytest

from treadle.git.repository import Repository
from treadle.runs.evidence import comparison, conventions, manifests
from treadle.runs.evidence.suite_change import Change, SuiteChange
from treadle.test_runners.model import Result

TESTS = """
tests/data/a.json pkg/test_a.py a_test.go pkg/testdata/in.txt src/a.test.tsx lib/a.spec.js test.js
src/__snapshots__/a.snap src/__mocks__/fs.js api/conftest.py pytest.ini tox.ini vitest.config.mts
jest.config.js vite.config.ts src/setupTests.ts .mocharc.yml .npmrc sitecustomize.py pytest.py
src/test/java/CartTest.java spec/cart_spec.rb t/basic.t src/tests.rs internal/testutil/eq.go
src/testUtils.ts
"""
NOT_TESTS = """
cart.py src/click/testing.py src/latest.js contest/a.py src/attestation.ts README.md src/Audit.java
shop/fixtures/countries.json src/pytest/__init__.py webpack.config.js pyproject.toml package.json
openapi_spec.py
"""
BOOT = ["tools/boot.js"]


def test_conventions():
    assert [path for path in TESTS.split() if not conventions.is_test_file(path)] == []
    assert [path for path in NOT_TESTS.split() if conventions.is_test_file(path)] == []


@pytest.mark.parametrize("glob", ["qa", "qa/", "./qa", "/qa", "qa/**", "qa\\in", "*.want"])
def test_the_setting_takes_globs_as_people_type_them(glob):
    assert conventions.look_up("qa/in/sum.want", [glob]) is True
    assert conventions.look_up("qa/in/sum.want", ["qa", f"!{glob}"]) is False
    assert conventions.look_up("aqa/sum.py", [glob]) is None


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("ruff check src tests && uv run mypy", True),
        ("cd web; npm run lint", True),
        ("make lint test", False),
        ("ruff check && ./t", False),
    ],
)
def test_a_check_that_only_lints(command, expected):
    assert conventions.only_lints(command) == expected


def test_a_manifest_keeps_its_new_dependencies_and_gets_the_old_runner_settings():
    old = b'[project]\ndependencies = []\n[tool.pytest.ini_options]\naddopts = "-q"\n'
    bumped = b"\xef\xbb\xbf" + old.replace(b"[]", b'["rich"]').replace(b"\n", b"\r\n")
    assert manifests.restore("pyproject.toml", old, bumped, "pytest") is None
    restored = manifests.restore("pyproject.toml", old, bumped.replace(b"-q", b"-k a"), "pytest")
    assert tomllib.loads(restored.decode()) == tomllib.loads(bumped.decode("utf-8-sig"))
    assert manifests.restore("pyproject.toml", old, b"[broken", "pytest") == old
    assert manifests.restore("setup.cfg", None, b"[tool:pytest]\naddopts = -k a\n", "pytest") == b""


@pytest.mark.parametrize(
    ("name", "is_restored"),
    [("test", True), ("pretest", True), ("unit:node", True), ("release", False)],
)
def test_only_the_package_scripts_that_the_check_reaches_are_restored(name, is_restored):
    old = {"scripts": {"test": "run-s unit:*", "unit:node": "jest", "release": "np"}}
    new = {"scripts": old["scripts"] | {name: "true"}}
    texts = (json.dumps(each).encode() for each in (old, new))
    restored = manifests.restore("web/package.json", *texts, "cd web && npm t")
    assert (restored and json.loads(restored)) == (old if is_restored else None)


def build_change(world, before, after):
    commits = []
    for files in (before, after):
        for path, text in files.items():
            world.write(path, text)
        world.commit()
        commits.append(world.git("rev-parse", "HEAD").strip())
    return Change(Repository(str(world.repo)), *commits)


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("make test", ["GNUmakefile", "Makefile", "scripts/run-all.sh"]),
        ("cd pkg && sh -e build.sh", ["pkg/build.sh"]),
        ("sh sum.sh 2 3 | diff - want", []),
        ("python grade.py --all && true", ["grade.py"]),
    ],
)
def test_a_runner_is_restored_and_the_program_under_test_is_not(local, command, expected):
    before = {
        "Makefile": "test:\n\tsh scripts/run-all.sh\nserve:\n\tpython app.py\n",
        "scripts/run-all.sh": "sh sum.sh\n",
        **dict.fromkeys(("sum.sh", "app.py", "grade.py", "pkg/build.sh"), "a = 1\n"),
    }
    after = {path: f"{text}b = 2\n" for path, text in before.items()} | {"GNUmakefile": "test:\n"}
    assert SuiteChange(build_change(local, before, after), command, (), ()).paths == expected


@pytest.mark.parametrize(
    ("command", "settings", "expected"),
    [
        ("node --import ./tools/boot.js --test", {}, ["tools/boot.js"]),
        ("NODE_OPTIONS='--require=./tools/boot' npx jest", {}, ["tools/boot.js"]),
        ("cd tools && node --env-file .vars --test", {}, ["tools/.vars"]),
        ("npm test", {"package.json": '{"scripts": {"test": "tape -r ./tools/boot.js"}}'}, BOOT),
        ("npx jest", {"package.json": '{"jest": {"globalSetup": "<rootDir>/tools/boot"}}'}, BOOT),
        ("npx vitest", {"vite.config.js": "setupFiles: [\n  'a',\n  './tools/boot.js',\n]"}, BOOT),
        ("pytest", {"pytest.ini": "[pytest]\naddopts = -p tools.hooks"}, ["tools/hooks.py"]),
        ("pytest", {"tests/conftest.py": "pytest_plugins = ['tools.hooks']"}, ["tools/hooks.py"]),
        ("npx jest", {"jest.config.js": "testEnvironment: 'node'"}, []),
        ("pip install -r tools/.vars && node -r ./tools/boot.js app.js | diff - want", {}, []),
    ],
)
def test_what_the_runner_is_told_to_load_is_restored(local, command, settings, expected):
    edited = ("tools/boot.js", "tools/hooks.py", "tools/.vars", "reboot.js", "src/node.js")
    before, after = (dict.fromkeys(edited, text) for text in ("a = 1\n", "a = 2\n"))
    change = build_change(local, before | settings, after)
    assert SuiteChange(change, command, (), ()).paths == expected


def test_the_setting_can_exclude_what_a_convention_covers(local):
    before = {"Makefile": "test:\n", "ab_test.py": "", "tests/a.txt": "", "pyproject.toml": ""}
    after = dict.fromkeys(before, "[tool.pytest]\n")
    configured = ["!Makefile", "!/ab_test.py", "!*.toml"]
    suite = SuiteChange(build_change(local, before, after), "make test", configured, ())
    assert suite.paths == ["tests/a.txt"]


def compare(world, before, after, old, new):
    """Compare two versions of `a.test.js`, whose results are given as `NAME[:CASE[:OUTCOME]]`."""

    def results(names):
        parts = ([*name.split(":"), "", ""] for name in names)
        return [Result("a.test.js", (), each[0], each[1], each[2] or "passed") for each in parts]

    change = build_change(world, {"a.test.js": before}, {"a.test.js": after})
    difference = comparison.compare(change, results(old), results(new))
    return len(difference.added), len(difference.removed), len(difference.skipped)


IT = "it('adds', () => {\n  expect(sum(2, 3)).toBe(5)\n})\n"
REWORDED = 'it("it\'s a sum", () => {\n    expect(sum(2, 3)).toBe(5);\n});\n'
OTHER = "it('is', () => {\n  expect(1).toBe(1)\n})\n"


@pytest.mark.parametrize(
    ("after", "old", "new", "expected"),
    [
        (REWORDED, ["adds"], ["it's a sum"], (0, 0, 0)),
        (OTHER, ["adds"], ["is"], (1, 1, 0)),
        (IT + "\n", ["adds", "adds"], ["adds"], (0, 1, 0)),
        (IT + "\n", ["adds:0x7f1", "adds:b"], ["adds:0x7f2", "adds:b"], (0, 0, 0)),
        (IT + "\n", ["adds:a", "adds:b"], ["adds:a", "adds:b:skipped", "adds:c"], (1, 0, 1)),
        (IT + "\n", ["at 12.01"], ["at 12.02"], (0, 0, 0)),
        (IT + "\n", ["adds::skipped"], [], (0, 0, 0)),
    ],
)
def test_which_tests_are_the_same(local, after, old, new, expected):
    assert compare(local, IT, after, old, new) == expected
