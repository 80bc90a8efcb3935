"""Detect Node tests: each package's or workspace's test script, never in watch mode."""

import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from treadle.platform import system
from treadle.runs.detection.model import CommitFiles, Suite, is_within, runs_no_tests
from treadle.util import bounded_yaml
from treadle.util.parsing import get_strings, get_table

_SCRIPTS = ("test", "test:ci", "test:run", "test:once", "test:unit")
_CALL = r"\b(?:npm|pnpm|yarn)(?: run(?:-script)?)? ([\w:-]+)"
_WATCH_MODE = r"(--watch(All)?|\b(mocha|ava) (.* )?-w|\bvitest (watch|dev)|\bnodemon)(=true)?(\s|$)"
_RUN_ONCE_OPTIONS = {
    r"\bvitest\b(?!.*(\brun\b|watch))": "--run",
    r"\b(react-scripts|craco) test\b(?!.*watchAll)": "--watchAll=false",
    r"\bng test\b(?!.*watch)": "--watch=false",
    r"\bkarma start\b(?!.*single-run)": "--single-run",
}
"""Runners that watch by default, and the option that stops each."""
_PATTERN = r"\b(npm|pnpm|yarn)\b.* test\b|\b(jest|vitest|mocha)\b|node --test"
_RUNS_MEMBERS = r"\b(turbo|nx|lerna|moon|workspaces?)\b|\s(-ws|-r|--recursive|--filter)\b"
"""Matches a script that runs the tests of a workspace's members."""


class _Package:
    """A folder with a `package.json`, and its scripts."""

    def __init__(self, files: CommitFiles, folder: str) -> None:
        self.folder, self.manifest = folder, files.read_document(folder, "package.json")
        scripts = get_table(self.manifest, "scripts")
        self._scripts = {name: text for name, text in scripts.items() if isinstance(text, str)}

    def script(self, name: str) -> str:
        """Return a script's text, with the other scripts that it calls expanded."""
        text = self._scripts.get(name, "")
        for _ in range(3):
            text = re.sub(_CALL, lambda call: self._scripts.get(call[1], call[0]), text[:10_000])
        return text

    def runs_once(self) -> bool:
        """Return whether `test`, unchanged and without a terminal, runs the tests and exits."""
        return self.test_script() in (("test", ""), ("test", "--run"))

    def has_script(self, name: str) -> bool:
        return name in self._scripts

    def test_script(self) -> tuple[str, str] | None:
        """Return the script that runs the tests once, and any option it needs for that."""
        for name in _SCRIPTS:
            text = self.script(name)
            if runs_no_tests(text) or re.search(_WATCH_MODE, text):
                continue
            last_command = re.split(r"[;&|]", self._scripts[name])[-1]  # an added option goes here
            runner = next((each for each in _RUN_ONCE_OPTIONS if re.search(each, text)), None)
            if runner and re.search(runner, last_command):
                return name, _RUN_ONCE_OPTIONS[runner]
            if runner is None or "vitest" in runner:  # vitest watches only in a terminal
                return name, ""
        return None


def _package_manager(files: CommitFiles, package: _Package) -> str:
    declared = str(package.manifest.get("packageManager", "")).partition("@")[0]
    if declared == "pnpm" or files.has(package.folder, "pnpm-lock.yaml", "pnpm-workspace.yaml"):
        return "pnpm"
    return "yarn" if declared == "yarn" or files.has(package.folder, "yarn.lock") else "npm"


def _member_globs(files: CommitFiles, root: _Package) -> list[str]:
    listed = root.manifest.get("workspaces")
    if text := files.read_text(root.folder, "pnpm-workspace.yaml"):
        try:
            listed = bounded_yaml.load(text)
        except bounded_yaml.YamlError:
            return []
    return get_strings(listed.get("packages") if isinstance(listed, dict) else listed)


def _members(files: CommitFiles, root: _Package, packages: list[_Package]) -> dict[str, _Package]:
    """Return the packages of a workspace, by their path from its root."""
    globs, members = _member_globs(files, root), {}
    for package in packages:
        if package is not root and is_within(package.folder, root.folder):
            path = package.folder.removeprefix(root.folder).lstrip("/")
            hits = [g for g in globs if _matches(path, posixpath.normpath(g.removeprefix("!")))]
            if hits and not any(glob.startswith("!") for glob in hits):
                members[path] = package
    return members


def _matches(path: str, glob: str) -> bool:
    return fnmatchcase(path, glob) and ("**" in glob or path.count("/") == glob.count("/"))


def _command(manager: str, name: str, option: str) -> str:
    separator = "--" if option and manager == "npm" else ""
    return " ".join(
        filter(None, [manager, "" if name == "test" else "run", name, separator, option])
    )


def _members_command(manager: str, members: dict[str, _Package], chosen: list[str]) -> str:
    """Return one command that runs `test` in the chosen members.

    It names them only if other members have a `test` script too.
    """
    is_all = all(path in chosen for path, member in members.items() if member.has_script("test"))
    if manager == "pnpm":
        words = ["-r"] if is_all else [f"--filter=./{path}" for path in chosen]
        return system.shell_command(["pnpm", *words, "test"])
    words = ["--workspaces", "--if-present"] if is_all else [f"--workspace={p}" for p in chosen]
    return system.shell_command(["npm", "test", *words])


def find(files: CommitFiles) -> Iterator[Suite]:
    packages = [
        _Package(files, f) for f in files.folders_with("package.json", "pnpm-workspace.yaml")
    ]
    managers: dict[str, str] = {}
    covered: set[str] = set()
    for package in packages:
        if (folder := package.folder) in covered:
            continue
        manager = managers.get(folder) or _package_manager(files, package)
        members = _members(files, package, packages)
        managers |= {member.folder: manager for member in members.values()}
        if test := package.test_script():
            commands = (_command(each, *test) for each in dict.fromkeys([manager, "npm"]))
            yield Suite(folder, "node", tuple(commands), _PATTERN, package.script(test[0]))
        if test and re.search(_RUNS_MEMBERS, package.script(test[0])):
            covered |= {member.folder for member in members.values()}
        elif chosen := [path for path, member in members.items() if member.runs_once()]:
            command = _members_command(manager, members, chosen)
            yield Suite(folder, "workspaces" if test else "node", (command,), _RUNS_MEMBERS)
            covered |= {members[path].folder for path in chosen}
