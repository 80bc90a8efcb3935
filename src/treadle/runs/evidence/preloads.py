"""Find the files that a test runner is told to load: setup modules, plugins and its settings."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from treadle.runs.evidence import conventions, manifests

_RUNNER = re.compile(r"--test\b|\b(pytest|addopts|jest|vitest|mocha|tape?|ava)(?![\w.-])")
_OPTION = re.compile(
    r"""(?<![\w-])(?:-[cpr]|--(?:import|require|(?:experimental-)?loader|env-file|config(?:-file)?"""
    r"""|test-global-setup|test-reporter|setupFiles\w*|globalSetup|file))[=\s"',]+([^\s"',]+)"""
)
_SETTING = re.compile(
    r"""\b(?:setupFiles\w*|global(?:Setup|Teardown)|test(?:Environment|Runner|ResultsProcessor)"""
    r"""|require|pytest_plugins)["']?\s*[:=]\s*(\[[^\]]*|\([^)]*|[^\n,]*)"""
)


def list_settings(files: Iterable[str], changed: Iterable[str]) -> Iterator[str]:
    """Yield the runner settings among `files` that are above a changed file, or in `tests`."""
    above = (str(folder) for path in changed for folder in PurePosixPath(path).parents)
    folders = {"", "test", "tests", *above}
    for path in files:
        if posixpath.dirname(path) in folders and (
            conventions.is_runner_setting(path) or manifests.is_manifest(path)
        ):
            yield path


def find_names(texts: Iterable[str]) -> set[str]:
    """Return the paths and module names that commands and runner settings load."""
    names = []
    for text in texts:
        commands = conventions.split_commands(text.replace("\\\n", " "))
        names += _OPTION.findall(" ".join(filter(_RUNNER.search, commands)))
        names += re.findall(r"[\w./-]+", " ".join(_SETTING.findall(text)))
    return set(names)


def _is_name_of(name: str, path: str) -> bool:
    """Return whether a name means this path, from a folder that is not known."""
    ending = "/" + re.sub(r"^(<rootDir>)?(\.{0,2}/)*", "", name)
    stem, extension = posixpath.splitext(f"/{path}")
    if extension == ".py" and stem.endswith(ending.replace(".", "/")):
        return True
    is_relative = ending != f"/{name}"  # Node takes any other name for a package's
    return f"/{path}".endswith(ending) or (is_relative and stem.endswith(ending))


def is_named(path: str, names: Iterable[str]) -> bool:
    return any(_is_name_of(name, path) for name in names)
