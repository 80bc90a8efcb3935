"""The steps of a tool call that may discard or commit uncommitted edits, by checkout."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress

from treadle.errors import Unavailable
from treadle.git import layout
from treadle.git.command_line import GitCommand
from treadle.git.layout import Checkout
from treadle.home import Home
from treadle.hooks.guard import shell_heuristics
from treadle.hosts.base import HookEvent
from treadle.projects import superprojects

TYPE_CHECKING = False
if TYPE_CHECKING:
    from treadle.hooks.guard.shell_commands import ShellCommand

ToolStep = tuple[list[str], str | None]
"""One step of a tool call.

It is either `git` and its arguments, with the folder that it runs in if that is known; or one of
the actions below and its paths, relative to the checkout, where "" is the whole checkout.
"""

WRITE, DELETE, MOVE, REMOVE_WORKTREE = "write", "delete", "move", "worktree remove"
_RESET = "git reset --hard"
_OPTIONS_WITH_VALUES = {"truncate": ("-s", "--size", "-r"), "install": ("-m", "-o", "-g")}
_HARMLESS_FLAGS = {"tee": "a", "cp": "ni", "mv": "ni", "rm": "i"}
"""The flags with which each of these appends, asks, or leaves an existing file alone."""


def _operands(program: str, arguments: list[str]) -> list[str] | None:
    """Return a program's operands, with the folder of `-t` last.

    Returns None if a flag makes the command harmless.
    """
    operands, target, words = list[str](), list[str](), iter(arguments)
    for word in words:
        if word == "--":
            operands += words
        elif word in ("-t", "--target-directory"):
            target = [next(words, "")]
        elif word in _OPTIONS_WITH_VALUES.get(program, ()):
            next(words, None)
        elif word in ("--append", "--no-clobber", "--help", "--dry-run"):
            return None
        elif not word.startswith("-"):
            operands.append(word)
        elif (
            word[1:2] != "-"
            and "f" not in word
            and set(word) & set(_HARMLESS_FLAGS.get(program, ""))
        ):
            return None
    return operands + target


def _is_forced(arguments: list[str]) -> bool:
    return any(word.startswith("-") and "f" in word for word in arguments)


def _file_actions(program: str, arguments: list[str], folder: str) -> Iterator[tuple[str, str]]:
    """Yield what a program does to the files that it names: an action and an absolute path."""
    from treadle.hooks.guard import shell_commands

    operands = _operands(program, arguments) or []
    paths = [shell_commands.join_path(folder, word) for word in operands if word]
    if program in ("rm", "unlink"):
        yield from ((DELETE, path) for path in paths)
    elif program in (shell_commands.REDIRECTION, "tee", "truncate"):
        yield from ((WRITE, path) for path in paths)
    elif program in ("mv", "cp", "install") or (program == "ln" and _is_forced(arguments)):
        for source in paths[:-1]:
            if program == "mv":
                yield MOVE, source
            is_folder = shell_commands.UNKNOWN not in paths[-1] and os.path.isdir(paths[-1])
            inside = os.path.join(paths[-1], os.path.basename(source.rstrip("/")))
            yield from _copy_actions(source, inside if is_folder else paths[-1])


def _copy_actions(source: str, target: str) -> Iterator[tuple[str, str]]:
    """Yield a copy's writes. A folder copied onto another overwrites only shared files."""
    if "\0" in source + target or not (os.path.isdir(source) and os.path.isdir(target)):
        yield WRITE, target
        return
    for name in os.listdir(source):
        yield from _copy_actions(os.path.join(source, name), os.path.join(target, name))


def _worktrees_named(name: str, folder: str) -> list[str]:
    """Return the roots of the worktrees that a name given to git may mean.

    Git also accepts the last parts of a path. An unknown name may be any other worktree's.
    """
    checkout = layout.find_checkout(folder, "")
    roots = layout.linked_worktrees(checkout.common_dir) if checkout else []
    if "\0" in name:
        return [root for root in roots if checkout and root != checkout.root]
    suffix_matches = [root for root in roots if root.replace(os.sep, "/").endswith(f"/{name}")]
    return suffix_matches if len(suffix_matches) == 1 else [os.path.join(folder, name)]


def _submodules(folder: str) -> list[str]:
    if not (checkout := layout.find_checkout(folder, "")):
        return []
    return [
        os.path.join(checkout.root, name) for name in layout.submodule_git_dirs(checkout.git_dir)
    ]


class _StepCollector:
    """A collector of one tool call's steps and removed paths, by checkout."""

    def __init__(self, event: HookEvent, home: Home) -> None:
        self._event, self._home = event, home.folder
        self._found: dict[str, tuple[Checkout, list[ToolStep]]] = {}
        self._at_risk: set[str] = set()
        self._aliases: list[str] = []
        self._makes_repository = False
        self.removed: dict[str, tuple[Checkout, list[str]]] = {}

    def _add(self, checkout: Checkout, step: ToolStep, *, is_risky: bool = True) -> None:
        _, steps = self._found.setdefault(checkout.root, (checkout, []))
        if step[0][0] != "git" and steps and steps[-1][0][0] == step[0][0]:
            steps[-1][0].extend(step[0][1:])
        else:
            steps.append(step)
        self._at_risk |= {checkout.root} if is_risky else set()

    def _record_removal(self, checkout: Checkout, real: str) -> None:
        if path := checkout.relative_path(real):
            self.removed.setdefault(checkout.root, (checkout, []))[1].append(path)

    def add_file(self, action: str, file: str) -> None:
        if "\0" in file or not (os.path.lexists(file) or self._event.type == "after_tool"):
            return
        folder, name = os.path.split(os.path.normpath(file))
        is_followed = action == WRITE or file.endswith("/") or not os.path.islink(file)
        real = (
            os.path.realpath(file) if is_followed else os.path.join(os.path.realpath(folder), name)
        )
        anchor_path = real if is_followed else os.path.dirname(real)
        if checkout := superprojects.locate_checkout(anchor_path, self._home):
            self._add(checkout, ([action, checkout.relative_path(real) or ""], None))
            if action != WRITE:
                self._record_removal(checkout, real)
        nearest = checkout or layout.find_checkout(self._event.cwd, self._home)
        is_folder = nearest and is_followed and os.path.isdir(real)
        for root in layout.linked_worktrees(nearest.common_dir) if nearest and is_folder else []:
            is_inside = root.startswith(os.path.join(real, ""))
            if is_inside and (inner := layout.find_checkout(root, "")):
                self._add(inner, ([action, ""], None))

    def add_command(self, command: ShellCommand) -> None:
        from treadle.hooks.guard import shell_commands

        program, arguments, folder = command.program, command.arguments, command.folder
        if program == "git":
            git = GitCommand(arguments)
            for change in [*git.folders, command.variables.get("GIT_WORK_TREE", "")]:
                folder = shell_commands.join_path(folder, change)
            self._add_git(git, None if folder == shell_commands.UNKNOWN else folder)
            if git.subcommand != "mv" or git.has_option("-n", "--dry-run"):
                return
            program, arguments = "mv", ["--", *git.pathspecs()]
        for action, file in _file_actions(program, arguments, folder):
            self.add_file(action, file)

    def _add_git(self, git: GitCommand, folder: str | None) -> None:
        verbs = [git.subcommand, *git.operands[:1]]
        is_new = git.subcommand in ("init", "clone") or verbs == ["worktree", "add"]
        self._makes_repository |= is_new
        while folder and not os.path.isdir(folder):
            if self._makes_repository:  # a new repository holds nobody's edits
                return
            folder = os.path.dirname(folder)
        cwd = folder or self._event.cwd
        if verbs == ["worktree", "remove"] and git.is_forced():
            for name in git.pathspecs(1):
                for root in _worktrees_named(name, cwd):
                    self.add_file(REMOVE_WORKTREE, root)
        elif git.subcommand == "submodule":
            self._add_submodule(git, cwd)
        elif git.may_be_alias():
            self._add_alias(git, cwd)
        elif git.can_affect_changes() and (
            checkout := superprojects.locate_checkout(cwd, self._home)
        ):
            step = ["git", *git.essential_args()], folder
            self._add(checkout, step, is_risky=git.may_discard())
            if git.has_option("--recurse-submodules") and git.may_discard():
                self._add_in_submodules(_submodules(cwd), _RESET)
            if git.subcommand == "rm" and not git.has_option("--cached"):
                self._add_git_rm(git, checkout, cwd)

    def _add_git_rm(self, git: GitCommand, checkout: Checkout, folder: str) -> None:
        for path in (os.path.join(folder, name) for name in git.pathspecs() if "\0" not in name):
            self._record_removal(checkout, os.path.realpath(path))
            if git.is_forced() and os.path.exists(os.path.join(path, ".git")):
                self.add_file(DELETE, path)

    def _add_in_submodules(self, roots: list[str], line: str) -> None:
        from treadle.hooks.guard import shell_parser

        for root in (root for root in roots if os.path.exists(os.path.join(root, ".git"))):
            for command in shell_parser.parse_commands(line, root):
                self.add_command(command)

    def _add_submodule(self, git: GitCommand, folder: str) -> None:
        action = "".join(git.operands[:1])
        if action == "foreach":
            words = git.subcommand_args[git.subcommand_args.index(action) + 1 :]
            line = " ".join(word for word in words if word != "--recursive")
            self._add_in_submodules(_submodules(folder), line)
        elif git.is_forced():
            paths = [os.path.join(folder, name) for name in git.pathspecs(1) if "\0" not in name]
            line = {"update": _RESET, "deinit": "rm -r ."}.get(action, "")
            self._add_in_submodules(paths or _submodules(folder), line)

    def _add_alias(self, git: GitCommand, folder: str) -> None:
        import shlex

        from treadle.git import runner
        from treadle.hooks.guard import shell_parser

        if git.subcommand in self._aliases:  # a recursive alias
            return
        self._aliases.append(git.subcommand)
        with suppress(Unavailable):
            key = f"alias.{git.subcommand}"
            text = os.fsdecode(runner.run_git(folder, "config", "--get", key, timeout=0.2)).strip()
            line = text[1:] if text.startswith("!") else f"git {text}"
            line += f" {shlex.join(git.subcommand_args)}"
            for command in shell_parser.parse_commands(line, folder):
                self.add_command(command)
        self._aliases.pop()

    def at_risk(self) -> list[tuple[Checkout, list[ToolStep]]]:
        return [entry for root, entry in self._found.items() if root in self._at_risk]


def _collect(event: HookEvent, home: Home) -> _StepCollector:
    steps = _StepCollector(event, home)
    for file in event.replaced if event.type == "before_tool" else ():
        steps.add_file(WRITE, file)
    if shell_heuristics.may_discard(event.command):
        from treadle.hooks.guard import shell_parser

        for command in shell_parser.parse_commands(
            event.command, event.cwd, is_powershell=event.is_powershell
        ):
            steps.add_command(command)
    return steps


def find_risky(event: HookEvent, home: Home) -> list[tuple[Checkout, list[ToolStep]]]:
    """Return each checkout in which the call may lose edits, with its steps.

    Those include every step that affects what is lost, such as a `git add`.
    """
    return _collect(event, home).at_risk()


def find_removals(event: HookEvent, home: Home) -> list[tuple[Checkout, list[str]]]:
    """Return the files and folders that the call deletes or moves away, by checkout."""
    return list(_collect(event, home).removed.values())
