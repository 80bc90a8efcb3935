"""What a change does to one check's tests and to what runs them, and the trees to measure it."""

import ast
import os
import posixpath
import re
import warnings
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cache, cached_property

from treadle.git import snapshots
from treadle.git.repository import PathChange, Repository
from treadle.git.runner import split_nul
from treadle.runs.evidence import conventions, manifests, preloads
from treadle.runs.execution import script_search

_FILE_MODE = "100644"


class Change:
    """The difference between two commits, with their files' texts."""

    def __init__(self, repository: Repository, base: str, head: str) -> None:
        self.repository, self.base, self.head = repository, base, head
        self.read = cache(self._read)
        """Return a file's text in a commit. It is empty if there is no such file."""

    def _read(self, commit: str, path: str) -> str:
        return (self.repository.read_file(commit, path) or b"").decode(errors="replace")

    @cached_property
    def base_tree(self) -> str:
        return self.repository.tree(self.base)

    @cached_property
    def head_tree(self) -> str:
        return self.repository.tree(self.head)

    @cached_property
    def paths(self) -> dict[str, PathChange]:
        return {change.path: change for change in self.repository.diff_tree(self.base, self.head)}

    @cached_property
    def base_files(self) -> list[str]:
        return split_nul(self.repository.run("ls-tree", "-r", "-z", "--name-only", self.base))

    def is_new(self, path: str) -> bool:
        return not int(self.paths[path].old_mode)

    def is_deleted(self, path: str) -> bool:
        return not int(self.paths[path].mode)

    def tree_without(self, paths: Iterable[str]) -> str:
        """Return the head's tree with these paths as the base has them."""
        changes = [self.paths[path] for path in paths]
        return snapshots.tree_without_changes(self.repository, self.head, changes)

    def commit(self, tree: str) -> str:
        """Create a commit of a tree on the base, to be checked out."""
        return snapshots.commit(self.repository, tree, self.base, "A tree to measure\n")


def _is_same_program(change: Change, path: str) -> bool:
    """Return whether a Python file differs only in its layout and comments."""
    if not path.endswith(".py") or change.is_new(path) or change.is_deleted(path):
        return False
    old, new = (
        change.repository.read_file(each, path) or b"" for each in (change.base, change.head)
    )
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.dump(ast.parse(old)) == ast.dump(ast.parse(new))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False


class SuiteChange:
    """The part of a change that is in a check's tests, or in what runs them.

    `configured` are the globs of `test_files`, and `reported` the files that its runner has named.
    """

    def __init__(
        self, change: Change, command: str, configured: Sequence[str], reported: Collection[str]
    ) -> None:
        self.change, self._command = change, command
        self._configured, self._reported = configured, reported

    @cached_property
    def scripts(self) -> dict[str, str]:
        """The base's scripts that the check runs, as texts by path."""
        change = self.change
        return script_search.search(
            [self._command], lambda path: change.read(change.base, path), change.base_files
        )

    @cached_property
    def commands(self) -> str:
        """The text of the check and of its scripts."""
        return "\n".join([self._command, *self.scripts.values()])

    @cached_property
    def _preloaded(self) -> set[str]:
        """The names of what the check and the base's runner settings have the runner load."""
        change = self.change
        settings = preloads.list_settings(change.base_files, change.paths)
        return preloads.find_names(
            [self.commands, *(change.read(change.base, p) for p in settings)]
        )

    def _runs_tests(self, path: str) -> bool:
        """Return whether the check runs a file as a runner, and not as a program under test."""
        name = posixpath.basename(path)
        if script_search.is_recipe_file(name):  # even a new one, which may win over the old
            return script_search.is_recipe_file(name, set(re.findall(r"[\w-]+", self.commands)))
        is_whole_command = path in conventions.list_whole_commands(self._command)
        return (is_whole_command or conventions.is_named_as_runner(name)) and path in self.scripts

    def _is_test_file(self, path: str) -> bool:
        if (configured := conventions.look_up(path, self._configured)) is not None:
            return configured
        if path in self._reported or conventions.is_test_file(path):
            return True
        if manifests.is_manifest(path):
            return False
        return self._runs_tests(path) or preloads.is_named(path, self._preloaded)

    @cached_property
    def _test_files(self) -> list[str]:
        return [path for path in self.change.paths if self._is_test_file(path)]

    @cached_property
    def files(self) -> list[str]:
        """The changed files that are restored whole."""
        return [path for path in self._test_files if not _is_same_program(self.change, path)]

    @cached_property
    def moved(self) -> dict[str, str]:
        """The new paths of the test files that moved along with the code beside them, by old path.

        Only a report can show that they still run there.
        """
        change, new_folders = self.change, defaultdict(list)
        code = [*filter(conventions.is_code, change.paths.keys() - set(self._test_files))]
        for folder, name in map(posixpath.split, filter(change.is_new, code)):
            new_folders[name].append(folder)
        moves = {
            (posixpath.join(old, ""), posixpath.join(new, ""))
            for old, name in map(posixpath.split, filter(change.is_deleted, code))
            for new in new_folders[name]
        }
        added = set(filter(change.is_new, self.files)) if self._reported else set()
        return {
            path: target
            for path in filter(change.is_deleted, self.files)
            for old, new in sorted(moves)
            if path.startswith(old) and (target := new + path.removeprefix(old)) in added
        }

    @cached_property
    def manifests(self) -> dict[str, bytes]:
        """The changed manifests, with the base's runner settings in them."""
        change, restored = self.change, {}
        for path in filter(manifests.is_manifest, change.paths):
            old, new = (change.repository.read_file(c, path) for c in (change.base, change.head))
            others = [
                text for name, text in self.scripts.items() if not manifests.is_manifest(name)
            ]
            content = manifests.restore(path, old, new, "\n".join([self._command, *others]))
            is_excluded = conventions.look_up(path, self._configured) is False
            if content is not None and not is_excluded and path not in self._test_files:
                restored[path] = content
        return restored

    @property
    def paths(self) -> list[str]:
        """All the changed paths that concern the check's tests."""
        return [*self.files, *self.manifests]

    def changes_code(self) -> bool:
        return any(map(conventions.is_code, self.change.paths.keys() - set(self._test_files)))

    def old_tests_tree(self) -> str:
        """Return the tree of the new code with the base's tests and runner settings."""
        change, repository = self.change, self.change.repository
        edits = {path: change.paths[path] for path in self.files}
        for old, target in self.moved.items():
            edits[target] = edits.pop(old)._replace(path=target)
        for path, content in self.manifests.items():
            blob = repository.run("hash-object", "-w", "--stdin", stdin=content)
            new = change.paths[path]
            edits[path] = new._replace(old_mode=_FILE_MODE, old=os.fsdecode(blob).strip())
        return snapshots.tree_without_changes(repository, change.head, [*edits.values()])

    def new_tests_tree(self) -> str:
        """Return the tree of the base's code with the new tests, and the dependencies for them."""
        kept = {*self._test_files, *filter(conventions.declares_dependencies, self.change.paths)}
        return self.change.tree_without(self.change.paths.keys() - kept)
