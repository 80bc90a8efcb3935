"""Predict what git commands would do to uncommitted changes, without running them."""

from __future__ import annotations

import os
from collections.abc import Callable

from treadle.git.command_line import CLEAN_WITHOUT_FORCE, GitCommand
from treadle.git.read_only import UNTRACKED, ReadOnlyGit
from treadle.git.runner import split_nul

Transition = Callable[[str], str | None]
"""A map from a path's two status letters to the new ones; None if its edits are lost."""
ScopedTransition = tuple[Transition, list[str]]
"""A transition and the pathspecs that it is limited to."""

_CLEAN = ".."
_FALSE = ("false", "no", "off", "0")


def _lose_if(is_lost: Callable[[str], bool]) -> Transition:
    return lambda code: None if code != _CLEAN and is_lost(code) else code


_LOSE_TRACKED = _lose_if(lambda code: code != UNTRACKED)
_LOSE_UNSTAGED = _lose_if(lambda code: code[1] not in ".?")
_LOSE_STAGED = _lose_if(lambda code: code[0] not in ".?")
_LOSE_IN_HEAD = _lose_if(lambda code: code != UNTRACKED and "A" not in code)
_LOSE_UNTRACKED = _lose_if(lambda code: code == UNTRACKED)
_LOSE_ALL = _lose_if(lambda code: True)


def _unstage(code: str) -> str:
    return UNTRACKED if "A" in code else code if code in (UNTRACKED, _CLEAN) else ".M"


def _stage(code: str) -> str:
    return "A." if "A" in code or code == UNTRACKED else code if code == _CLEAN else "M."


def _starts_with_revision(command: GitCommand, reader: ReadOnlyGit) -> bool:
    """Return whether the first operand is a revision.

    Without `--`, git reads a name as a commit if it can, and otherwise as a path.
    """
    if not command.operands or command.paths is not None:
        return bool(command.operands)
    name = command.operands[0]
    if name == "-" or "\0" in name:
        return True
    return bool(reader.run("rev-parse", "-q", "--verify", f"{name}^{{tree}}", allow_exit_1=True))


def _stash_transition(command: GitCommand) -> ScopedTransition:
    paths = [] if command.operands[:1] == ["save"] else command.pathspecs(1)
    if command.has_option("-S", "--staged"):
        return _LOSE_STAGED, paths
    includes_untracked = command.has_option("-u", "--include-untracked", "-a", "--all")
    if command.has_option("-k", "--keep-index"):
        transition = _lose_if(lambda c: includes_untracked if c == UNTRACKED else c[1] != ".")
        return transition, paths
    return _LOSE_ALL if includes_untracked else _LOSE_TRACKED, paths


def _discarding_transition(command: GitCommand, reader: ReadOnlyGit) -> ScopedTransition | None:
    match command.subcommand:
        case "stash":
            return _stash_transition(command)
        case "commit" if command.pathspecs():
            return _LOSE_TRACKED, command.pathspecs()
        case "commit" if command.has_option("-o", "--only"):
            return None
        case "commit":
            return _LOSE_TRACKED if command.has_option("-a", "--all") else _LOSE_STAGED, []
        case "rm":
            return (_LOSE_TRACKED, command.pathspecs()) if command.pathspecs() else None
        case "apply":
            return _LOSE_TRACKED, ["\0"]
        case "am" | "rebase" | "read-tree":
            return _LOSE_TRACKED, []
        case "cherry-pick" | "merge" | "revert":
            return _LOSE_STAGED, []
        case "checkout-index":
            has_files = command.pathspecs() or command.has_option("-a", "--all")
            return (_LOSE_UNSTAGED, command.pathspecs()) if has_files else None
        case "reset":
            return _LOSE_TRACKED if command.has_option("--hard") else _LOSE_STAGED, []
        case "restore":
            has_source = command.has_option("-s", "--source", "-S", "--staged")
            transition = _LOSE_TRACKED if has_source else _LOSE_UNSTAGED
            return (transition, command.pathspecs()) if command.pathspecs() else None
        case "clean":
            setting = reader.settings.get("clean.requireforce", "").lower()
            needs_no_force = setting in _FALSE or CLEAN_WITHOUT_FORCE in command.settings
            removes = command.is_forced() or needs_no_force
            return (_LOSE_UNTRACKED, command.pathspecs()) if removes else None
        case "checkout":
            has_source = _starts_with_revision(command, reader)
            if paths := command.pathspecs(has_source):
                return _LOSE_IN_HEAD if has_source else _LOSE_UNSTAGED, paths
    return (_LOSE_TRACKED, []) if command.is_forced() else None


def _staging_transition(command: GitCommand, reader: ReadOnlyGit) -> ScopedTransition | None:
    """Return the transition of a command that only stages or unstages.

    It loses nothing, but decides what a later command on the same line would lose.
    """
    match command.subcommand:
        case "reset" if not command.has_option("--soft", "--keep"):
            return _unstage, command.pathspecs(_starts_with_revision(command, reader))
        case "restore":
            return _unstage, command.pathspecs()
        case "add" if command.has_option("-u", "--update"):
            return lambda code: code if code == UNTRACKED else _stage(code), command.pathspecs()
        case "add" if command.pathspecs() or command.has_option("-A", "--all"):
            return None if command.has_option("-n") else (_stage, command.pathspecs())
    return None


def _files_to_clean(
    command: GitCommand, reader: ReadOnlyGit, paths: list[str], options: list[str]
) -> list[str]:
    """List what `git clean` would remove.

    It starts from its folder, and skips untracked folders unless told otherwise.
    """
    excludes = [
        f"--exclude={p}" for name in ("-e", "--exclude") for p in command.options.get(name, [])
    ]
    whole = [] if paths or command.has_option("-d") else ["--directory"]
    listing = ["ls-files", "-z", "--others", "--full-name", "--exclude-standard", *excludes, *whole]
    return split_nul(reader.run(*listing, "--", *paths, options=options))


class GitSimulation:
    """A simulation of one command line's effect on some of a worktree's changed files."""

    def __init__(self, reader: ReadOnlyGit, codes: dict[str, str]) -> None:
        self._reader, self._initial_codes, self._codes = reader, codes, dict(codes)
        self._is_staging_known = True

    def lost_by_removal(self, matches: Callable[[str], bool]) -> list[str]:
        """Return the files whose edits are lost if matching paths are deleted or overwritten."""
        root = self._reader.checkout.root
        matching = (path for path, code in self._codes.items() if code != _CLEAN and matches(path))
        return sorted(path for path in matching if os.path.lexists(os.path.join(root, path)))

    def apply(self, command: GitCommand, folder: str | None) -> tuple[list[str], bool]:
        """Simulate a command. Return the files whose edits it would discard or commit.

        Also returns whether that is certain. It is not if the folder is None or an argument holds a
        NUL, which both mean "unknown".
        """
        if command.has_option("--pathspec-from-file"):
            command.paths = ["\0"]
        find_transition = _discarding_transition if command.may_discard() else _staging_transition
        scoped = find_transition(command, self._reader)
        if scoped is None or not self._codes:
            return [], True
        transition, paths = scoped
        is_certain = folder is not None and "\0" not in "".join(paths)
        affected = set(self._codes)
        if folder is not None and is_certain:
            options = ["-C", folder, *command.pathspec_options]
            if command.subcommand == "clean":
                unstaged_since = {p for p in affected if self._initial_codes[p] != UNTRACKED}
                affected &= unstaged_since.union(
                    _files_to_clean(command, self._reader, paths, options)
                )
                paths = paths or [os.curdir]
            if paths:
                affected &= set(self._reader.status(paths, options).codes)
        if command.subcommand == "commit" and command.has_option("-i", "--include"):
            affected |= {path for path, code in self._codes.items() if _LOSE_STAGED(code) is None}
        after = {path: transition(self._codes[path]) for path in affected}
        lost = sorted(path for path, code in after.items() if code is None)
        if command.subcommand == "add":
            self._is_staging_known &= is_certain
        if is_certain or lost or command.subcommand == "add":
            self._codes |= {path: code or _CLEAN for path, code in after.items()}
        return lost, is_certain and self._is_staging_known
