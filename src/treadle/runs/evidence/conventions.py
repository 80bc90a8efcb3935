"""Recognise tests, runner settings and code by their paths, as each ecosystem names them."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from treadle.claims import globs

_JS = r"[cm]?[jt]sx?"
_TEST_MODULE = re.compile(
    r"(^|/)(test_[^/]*\.\w+|[^/]*_test\.\w+|[^/]*\.(test|spec|test-d|cy)\.\w+|tests\.(py|rs)"
    rf"|[^/]*_spec\.(rb|lua|cr|sh|{_JS})"
    rf"|(test|test-[^/]*|[^/]*-test)\.({_JS}|sh|py)|[^/]*\.(bats|t)"
    r"|[^/]*(Tests?|Spec|IT)\.(java|kt|scala|groovy|cs|swift|php))$"
)
_TEST_SUPPORT = re.compile(
    r"(^|/)(tests?|__tests__|spec|e2e|cypress|test-d|test[-_]?(data|utils?|helpers?|support)"
    r"|(unit|integration|functional|acceptance)[-_]?tests?|[^/]+\.Tests"
    r"|__snapshots__|__mocks__|__fixtures__)/"
    r"|^(testing|fixtures|snapshots)/|\.(snap|golden|ambr)$|(^|/)test([Uu]til|[Hh]elper)s?\.\w+$"
)
_RUNNER_SETTINGS = re.compile(
    r"(^|/)(conftest\.py|\.?pytest\.(ini|toml)|tox\.(ini|toml)|noxfile\.py|\.coveragerc"
    r"|(site|user)customize\.py|[^/]*\.pth"
    r"|(jest|vitest|vite|ava|karma|playwright|cypress|babel|node)[.-]([\w-]+\.)*"
    r"(config|conf|setup|workspace|projects|preset)\.[\w.-]+"
    rf"|(setup[-_.]?([Tt]ests?|[Vv]itest|[Jj]est)|tests?[-_.]?[Ss]etup)\.{_JS}"
    r"|\.(mocha|nyc|c8|tap|babel|npm|yarn)rc(\.\w+)?|bunfig\.toml|\.env\.test(ing)?"
    r"|\.rspec|phpunit\.xml(\.dist)?|nextest\.toml|\.cargo/config(\.toml)?)$"
    r"|^(pytest|unittest)(\.py$|/)"  # which `python -m` would run instead of the runner
)
_RUNNER_SCRIPT = re.compile(
    r"(?i)(^|[^a-z])(run|ci|unit|e2e|all)([^a-z]|$)"
    r"|test|spec|check|verify|validate|smoke|suite|integration|coverage"
)
_CODE = re.compile(
    rf"\.({_JS}|pyx?|go|rs|java|kt|scala|rb|php|cs|swift|c|cc|cpp|h|hpp|exs?|vue|svelte|sh|pl|pm)$"
)
_DEPENDENCIES = re.compile(
    r"(^|/)(pyproject\.toml|setup\.(py|cfg)|Pipfile|[^/]*requirements[^/]*\.(txt|in)|package\.json"
    r"|[^/]*\.lock|[^/]*-lock\.(json|yaml)|pnpm-workspace\.yaml|go\.(mod|sum)|Cargo\.toml)$"
    r"|(^|/)requirements/"
)
_LINT_COMMAND = re.compile(
    r"^(cd \S+|(\S+ run |npx |\S+ exec |python3? -m |\S*/)?"
    r"(ruff|mypy|pyright|flake8|pylint|black|isort|eslint|biome|prettier|oxlint|tsc|shellcheck"
    r"|gofmt|go vet|golangci-lint|cargo (fmt|clippy))( [^|`$]*)?"
    r"|(make|just|npm|pnpm|yarn|bun)( run)? (lint|typecheck|format|fmt)[\w:-]*)$"
)


def is_test_module(path: str) -> bool:
    """Return whether a file is named as one that defines tests."""
    return bool(_TEST_MODULE.search(path))


def _matches(pattern: str, path: str) -> bool:
    """Match as `.gitignore` does: a folder with all in it, and a bare name at any depth."""
    pattern = pattern.replace("\\", "/").rstrip("/")
    glob = pattern.removeprefix("./").lstrip("/") if "/" in pattern else f"**/{pattern}"
    return globs.matches(glob, path) or globs.matches(f"{glob}/**", path)


def look_up(path: str, configured: Sequence[str]) -> bool | None:
    """Return whether the globs of `test_files` include or exclude a path. None if none matches.

    The last glob that matches wins, and one that starts with `!` excludes.
    """
    matching = (glob for glob in reversed(configured) if _matches(glob.removeprefix("!"), path))
    return next((not glob.startswith("!") for glob in matching), None)


def is_runner_setting(path: str) -> bool:
    return bool(_RUNNER_SETTINGS.search(path))


def is_test_file(path: str) -> bool:
    """Return whether a file is named as one that holds tests, their data or runner settings."""
    return bool(_TEST_SUPPORT.search(path) or is_runner_setting(path) or is_test_module(path))


def is_named_as_runner(name: str) -> bool:
    """Return whether a script's name says that it runs tests, unlike a program under test."""
    return bool(_RUNNER_SCRIPT.search(name))


def is_code(path: str) -> bool:
    return bool(_CODE.search(path))


def declares_dependencies(path: str) -> bool:
    return bool(_DEPENDENCIES.search(path))


def split_commands(line: str) -> list[str]:
    """Split a shell line into the commands that it runs in turn."""
    return [part.strip() for part in re.split(r"&&|;|\n", line) if part.strip()]


def list_whole_commands(line: str) -> Iterator[str]:
    """Yield the paths of the scripts that a shell line may run as whole commands."""
    folder = ""
    for command in split_commands(line):
        if move := re.fullmatch(r"\(?cd (\S+)", command):
            folder = posixpath.join(folder, move[1].strip("\"'"))
        elif not re.search(r"[|<>`$]", command):
            program, *arguments = command.rstrip(")").split() or [""]
            operands = [word for word in arguments if not word.startswith("-")]
            for word in (program, *operands[:1]):
                yield posixpath.normpath(posixpath.join(folder, word))


def only_lints(line: str) -> bool:
    """Return whether a check runs nothing but linters, formatters and type checkers."""
    return all(_LINT_COMMAND.match(command) for command in split_commands(line))
