"""A commit's files as the detectors read them, and the test suites that they find."""

import posixpath
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from treadle.git.repository import Repository
from treadle.git.runner import split_nul
from treadle.platform import system
from treadle.util.parsing import parse_json, parse_toml

_FOREIGN_FOLDER = (
    r"(^|/)(\.[^/]+|node_modules|site-packages|vendor(ed)?|third[_-]?party|testdata"
    r"|_*fixtures?_*|examples?|samples?|templates?|docs?|[^/]*\{\{[^/]*)/"
)
"""Folders whose manifests and tests are not the project's own."""
_TEST_FOLDER = r"(^|/)(tests?|__tests__|spec)/"
_NON_TEST_COMMAND = (
    r"(echo|printf|exit|true|:|eslint|prettier|standard|xo|tsc|biome|ruff|flake8)(\s|$)"
)


@dataclass(frozen=True)
class Suite:
    """The tests of one tool in one folder. The top folder is the empty string."""

    folder: str
    tool: str
    commands: tuple[str, ...]
    """The ways to run it from its folder, the usual one first."""
    pattern: str
    """Matches a command line that runs these tests."""
    script: str = ""
    """The script or recipe that its commands run, if known."""

    def from_root(self, command: str) -> str:
        """Return the command as it is run from the repository's root."""
        return f"cd {system.shell_command([self.folder])} && {command}" if self.folder else command

    def is_run_by(self, script: str) -> bool:
        """Return whether a script that starts at the root appears to run these tests."""
        if not re.search(self.pattern, script):
            return False
        if not self.folder:
            return not script.startswith("cd ")
        return bool(re.search(rf"(?<![\w-]){re.escape(self.folder)}(?![\w-])", script))


def runs_no_tests(script: str) -> bool:
    """Return whether a shell script only prints, exits or lints."""
    unquoted = re.sub(r""""[^"]*"|'[^']*'""", "", script)
    commands = (command.strip(" \t@-+") for command in re.split(r"[;&|\n]", unquoted))
    return all(re.match(_NON_TEST_COMMAND, command) for command in commands if command)


def is_within(path: str, folder: str) -> bool:
    return not folder or path.startswith(f"{folder}/")


def innermost_folder(path: str, folders: Iterable[str]) -> str | None:
    """Return the deepest of these folders that contains the path."""
    return max((folder for folder in folders if is_within(path, folder)), key=len, default=None)


class CommitFiles:
    """The files of one commit. One that is missing or cannot be parsed reads as empty."""

    def __init__(self, repository: Repository, commit: str) -> None:
        self._repository, self._commit = repository, commit
        listed = split_nul(repository.run("ls-tree", "-r", "--name-only", "-z", commit))
        self._all = {path for path in listed if path.isprintable()}
        self.paths = sorted(path for path in self._all if not re.search(_FOREIGN_FOLDER, path))

    def has(self, folder: str, *names: str) -> bool:
        """Return whether the folder holds a file with any of these names."""
        return any(posixpath.join(folder, name) in self._all for name in names)

    def folders_with(self, *names: str) -> list[str]:
        """Return the folders that hold one of these manifests, outside any test folder."""
        manifests = (path for path in self.paths if posixpath.basename(path) in names)
        return sorted({posixpath.dirname(p) for p in manifests if not re.search(_TEST_FOLDER, p)})

    def grep(self, pattern: str, path_pattern: str) -> list[str]:
        """Return the files that match `path_pattern` and have a line matching `pattern`.

        `pattern` is an extended regex, for `git grep`.
        """
        if not (candidates := {path for path in self.paths if re.search(path_pattern, path)}):
            return []
        arguments = ("grep", "-I", "-l", "-z", "-E", "--no-color", "-e", pattern, self._commit)
        matches = split_nul(self._repository.run(*arguments, allow_exit_1=True))
        return sorted(candidates & {path.removeprefix(f"{self._commit}:") for path in matches})

    def read_text(self, folder: str, name: str) -> str:
        path = posixpath.join(folder, name)
        data = self._repository.read_file(self._commit, path) if path in self._all else None
        return (data or b"").decode("utf-8-sig", errors="replace").replace("\r\n", "\n")

    def read_document(self, folder: str, name: str) -> dict[str, Any]:
        """Parse a JSON or TOML file."""
        return (parse_json if name.endswith(".json") else parse_toml)(self.read_text(folder, name))
