"""What git commands would do to uncommitted changes, worked out without running them."""

from __future__ import annotations

import os
from collections.abc import Callable

from treadle.git.arguments import LAX_CLEAN, Invocation
from treadle.git.program import fields
from treadle.git.reading import UNTRACKED, Reader

Change = Callable[[str], str | None]
"""From a path's two status letters to what they become. None: its edits are taken away."""
Effect = tuple[Change, list[str]]
"""With the pathspecs that it is limited to."""

_CLEAN = ".."
_FALSE = ("false", "no", "off", "0")


def _losing(is_lost: Callable[[str], bool]) -> Change:
    return lambda code: None if code != _CLEAN and is_lost(code) else code


_TRACKED = _losing(lambda code: code != UNTRACKED)
_UNSTAGED = _losing(lambda code: code[1] not in ".?")
_STAGED = _losing(lambda code: code[0] not in ".?")
_IN_HEAD = _losing(lambda code: code != UNTRACKED and "A" not in code)
_NEW = _losing(lambda code: code == UNTRACKED)
_ALL = _losing(lambda code: True)


def _unstage(code: str) -> str:
    return UNTRACKED if "A" in code else code if code in (UNTRACKED, _CLEAN) else ".M"


def _stage(code: str) -> str:
    return "A." if "A" in code or code == UNTRACKED else code if code == _CLEAN else "M."


def _revision_first(git: Invocation, reader: Reader) -> bool:
    """Without `--`, git takes a name for a commit if it can, and otherwise for a path."""
    if not git.operands or git.paths is not None:
        return bool(git.operands)
    name = git.operands[0]
    if name == "-" or "\0" in name:
        return True
    return bool(reader.output("rev-parse", "-q", "--verify", f"{name}^{{tree}}", may_say_no=True))


def _stash(git: Invocation) -> Effect:
    paths = [] if git.operands[:1] == ["save"] else git.named(1)
    if git.has("-S", "--staged"):
        return _STAGED, paths
    with_new = git.has("-u", "--include-untracked", "-a", "--all")
    if git.has("-k", "--keep-index"):
        return _losing(lambda code: with_new if code == UNTRACKED else code[1] != "."), paths
    return _ALL if with_new else _TRACKED, paths


def _discarding(git: Invocation, reader: Reader) -> Effect | None:
    match git.verb:
        case "stash":
            return _stash(git)
        case "commit" if git.named():
            return _TRACKED, git.named()
        case "commit" if git.has("-o", "--only"):
            return None
        case "commit":
            return _TRACKED if git.has("-a", "--all") else _STAGED, []
        case "rm":
            return (_TRACKED, git.named()) if git.named() else None
        case "apply":
            return _TRACKED, ["\0"]
        case "am" | "rebase" | "read-tree":
            return _TRACKED, []
        case "cherry-pick" | "merge" | "revert":
            return _STAGED, []
        case "checkout-index":
            return (_UNSTAGED, git.named()) if git.named() or git.has("-a", "--all") else None
        case "reset":
            return _TRACKED if git.has("--hard") else _STAGED, []
        case "restore":
            change = _TRACKED if git.has("-s", "--source", "-S", "--staged") else _UNSTAGED
            return (change, git.named()) if git.named() else None
        case "clean":
            setting = reader.settings.get("clean.requireforce", "").lower()
            is_lax = setting in _FALSE or LAX_CLEAN in git.settings
            return (_NEW, git.named()) if git.is_forced() or is_lax else None
        case "checkout" if paths := git.named(has_source := _revision_first(git, reader)):
            return _IN_HEAD if has_source else _UNSTAGED, paths
    return (_TRACKED, []) if git.is_forced() else None


def _preparing(git: Invocation, reader: Reader) -> Effect | None:
    """These lose nothing, but decide what a later command of the same line would."""
    match git.verb:
        case "reset" if not git.has("--soft", "--keep"):
            return _unstage, git.named(_revision_first(git, reader))
        case "restore":
            return _unstage, git.named()
        case "add" if git.has("-u", "--update"):
            return lambda code: code if code == UNTRACKED else _stage(code), git.named()
        case "add" if (git.named() or git.has("-A", "--all")) and not git.has("-n"):
            return _stage, git.named()
    return None


def _cleaned(git: Invocation, reader: Reader, paths: list[str], options: list[str]) -> list[str]:
    """`git clean` starts from its folder, and leaves a new folder alone unless asked."""
    spared = [f"--exclude={p}" for name in ("-e", "--exclude") for p in git.options.get(name, [])]
    whole = [] if paths or git.has("-d") else ["--directory"]
    listing = ["ls-files", "-z", "--others", "--full-name", "--exclude-standard", *spared, *whole]
    return fields(reader.output(*listing, "--", *paths, options=options))


class Rehearsal:
    """Follows some of a worktree's changed files through the commands of one line."""

    def __init__(self, reader: Reader, codes: dict[str, str]) -> None:
        self._reader, self._at_first, self._codes = reader, codes, dict(codes)
        self._is_staging_known = True

    def removing(self, is_named: Callable[[str], bool]) -> list[str]:
        """The files whose edits are lost if those that `is_named` are deleted or overwritten."""
        root = self._reader.checkout.root
        named = (path for path, code in self._codes.items() if code != _CLEAN and is_named(path))
        return sorted(path for path in named if os.path.lexists(os.path.join(root, path)))

    def lost_to(self, git: Invocation, folder: str | None) -> tuple[list[str], bool]:
        """The files whose edits it would discard or commit, and whether that is certain.

        It is not if the folder is None or an argument holds a NUL, which mean "not known".
        """
        if git.has("--pathspec-from-file"):
            git.paths = ["\0"]
        effect = (_discarding if git.may_discard() else _preparing)(git, self._reader)
        if effect is None or not self._codes:
            return [], True
        change, paths = effect
        is_certain = folder is not None and "\0" not in "".join(paths)
        reached = set(self._codes)
        if folder is not None and is_certain:
            options = ["-C", folder, *git.pathspec_options]
            if git.verb == "clean":
                unstaged_since = {p for p in reached if self._at_first[p] != UNTRACKED}
                reached &= unstaged_since.union(_cleaned(git, self._reader, paths, options))
                paths = paths or [os.curdir]
            if paths:
                reached &= set(self._reader.status(paths, options).codes)
        if git.verb == "commit" and git.has("-i", "--include"):
            reached |= {path for path, code in self._codes.items() if _STAGED(code) is None}
        after = {path: change(self._codes[path]) for path in reached}
        lost = sorted(path for path, code in after.items() if code is None)
        if git.verb == "add":
            self._is_staging_known &= is_certain
        if is_certain or lost or git.verb == "add":
            self._codes |= {path: code or _CLEAN for path, code in after.items()}
        return lost, is_certain and self._is_staging_known
