"""Node: the test script of each package or workspace, run once and never in watch mode."""

import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from treadle import bounded_yaml, system
from treadle.parsing import strings, table
from treadle.runs.detection.model import Files, Suite, is_within, runs_no_tests

_SCRIPTS = ("test", "test:ci", "test:run", "test:once", "test:unit")
_CALL = r"\b(?:npm|pnpm|yarn)(?: run(?:-script)?)? ([\w:-]+)"
_WATCHES = r"(--watch(All)?|\b(mocha|ava) (.* )?-w|\bvitest (watch|dev)|\bnodemon)(=true)?(\s|$)"
_WATCHES_UNLESS = {
    r"\bvitest\b(?!.*(\brun\b|watch))": "--run",
    r"\b(react-scripts|craco) test\b(?!.*watchAll)": "--watchAll=false",
    r"\bng test\b(?!.*watch)": "--watch=false",
    r"\bkarma start\b(?!.*single-run)": "--single-run",
}
"""Runners that watch by default, and the option that stops each."""
_PATTERN = r"\b(npm|pnpm|yarn)\b.* test\b|\b(jest|vitest|mocha)\b|node --test"
_FOR_MEMBERS = r"\b(turbo|nx|lerna|moon|workspaces?)\b|\s(-ws|-r|--recursive|--filter)\b"
"""In a script that runs the tests of a workspace's members."""


class _Package:
    def __init__(self, files: Files, folder: str) -> None:
        self.folder, self.manifest = folder, files.document(folder, "package.json")
        scripts = table(self.manifest, "scripts")
        self._scripts = {name: text for name, text in scripts.items() if isinstance(text, str)}

    def script(self, name: str) -> str:
        """A script's text, with the package's other scripts that it calls filled in."""
        text = self._scripts.get(name, "")
        for _ in range(3):
            text = re.sub(_CALL, lambda call: self._scripts.get(call[1], call[0]), text[:10_000])
        return text

    def runs_once(self) -> bool:
        """Whether its `test` script runs the tests and ends, as it is and with no terminal."""
        return self.test() in (("test", ""), ("test", "--run"))

    def has(self, name: str) -> bool:
        return name in self._scripts

    def test(self) -> tuple[str, str] | None:
        """The script that runs the tests once, and the option that it needs for that, if any."""
        for name in _SCRIPTS:
            text = self.script(name)
            if runs_no_tests(text) or re.search(_WATCHES, text):
                continue
            last = re.split(r"[;&|]", self._scripts[name])[-1]  # which an added option reaches
            runner = next((each for each in _WATCHES_UNLESS if re.search(each, text)), None)
            if runner and re.search(runner, last):
                return name, _WATCHES_UNLESS[runner]
            if runner is None or "vitest" in runner:  # which watches only from a terminal
                return name, ""
        return None


def _manager(files: Files, package: _Package) -> str:
    named = str(package.manifest.get("packageManager", "")).partition("@")[0]
    if named == "pnpm" or files.has(package.folder, "pnpm-lock.yaml", "pnpm-workspace.yaml"):
        return "pnpm"
    return "yarn" if named == "yarn" or files.has(package.folder, "yarn.lock") else "npm"


def _member_globs(files: Files, root: _Package) -> list[str]:
    listed = root.manifest.get("workspaces")
    if text := files.text(root.folder, "pnpm-workspace.yaml"):
        try:
            listed = bounded_yaml.load(text)
        except bounded_yaml.Invalid:
            return []
    return strings(listed.get("packages") if isinstance(listed, dict) else listed)


def _members(files: Files, root: _Package, packages: list[_Package]) -> dict[str, _Package]:
    """The packages of a workspace, by their path from its root."""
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


def _for_members(manager: str, members: dict[str, _Package], chosen: list[str]) -> str:
    """One command for the chosen members' `test`, which names them only if others have one too."""
    is_all = all(path in chosen for path, member in members.items() if member.has("test"))
    if manager == "pnpm":
        words = ["-r"] if is_all else [f"--filter=./{path}" for path in chosen]
        return system.shell_command(["pnpm", *words, "test"])
    words = ["--workspaces", "--if-present"] if is_all else [f"--workspace={p}" for p in chosen]
    return system.shell_command(["npm", "test", *words])


def find(files: Files) -> Iterator[Suite]:
    packages = [
        _Package(files, f) for f in files.folders_with("package.json", "pnpm-workspace.yaml")
    ]
    managers: dict[str, str] = {}
    covered: set[str] = set()
    for package in packages:
        if (folder := package.folder) in covered:
            continue
        manager = managers.get(folder) or _manager(files, package)
        members = _members(files, package, packages)
        managers |= {member.folder: manager for member in members.values()}
        if test := package.test():
            commands = (_command(each, *test) for each in dict.fromkeys([manager, "npm"]))
            yield Suite(folder, "node", tuple(commands), _PATTERN, package.script(test[0]))
        if test and re.search(_FOR_MEMBERS, package.script(test[0])):
            covered |= {member.folder for member in members.values()}
        elif chosen := [path for path, member in members.items() if member.runs_once()]:
            command = _for_members(manager, members, chosen)
            yield Suite(folder, "workspaces" if test else "node", (command,), _FOR_MEMBERS)
            covered |= {members[path].folder for path in chosen}
