"""Linked worktrees that Treadle makes. Their HEAD is detached, so no branch moves by itself."""

import os
import shutil
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from treadle import files, system
from treadle.git import layout
from treadle.git.program import fields
from treadle.git.reading import SUBMODULE
from treadle.git.repository import PATIENCE, Repository


@contextmanager
def _registry(repository: Repository) -> Iterator[str]:
    """Git fails on meeting a worktree that is half added, so changes to their list take turns."""
    checkout = layout.locate(repository.root, "")
    assert checkout is not None
    with system.locked(os.path.join(checkout.common, "treadle-worktrees.lock"), PATIENCE):
        yield checkout.common


def _delete(folder: str) -> None:
    """Read-only folders too, such as Go's module cache leaves."""
    shutil.rmtree(folder, ignore_errors=True)
    if os.path.isdir(folder) and not os.path.islink(folder):
        for parent, folders, names in os.walk(folder):
            for path in (parent, *(os.path.join(parent, name) for name in folders + names)):
                if not os.path.islink(path):
                    os.chmod(path, stat.S_IRWXU)
        shutil.rmtree(folder)


def remove(repository: Repository, folder: str) -> None:
    """The worktrees at or below `folder`, whatever they hold and however far their making got.

    The folder goes last, so that it still shows if this is cut short.
    """
    inside = os.path.join(os.path.realpath(folder), "")
    with _registry(repository) as common:
        for root in layout.linked_worktrees(common):
            if os.path.join(root, "").startswith(inside):
                for git_dir in layout.git_dirs_of(common, root):
                    _delete(git_dir)
    _delete(folder)


def relink(repository: Repository, folder: str) -> None:
    """Give a worktree its `.git` file back, if that was deleted."""
    link = os.path.join(folder, ".git")
    if not os.path.lexists(link):
        with _registry(repository) as common:
            for git_dir in layout.git_dirs_of(common, folder):
                files.replace(link, b"gitdir: " + os.fsencode(git_dir) + b"\n", 0o644)


def _listing(paths: list[str]) -> bytes:
    return b"".join(os.fsencode(path) + b"\0" for path in paths)


def _files_below(folder: str) -> list[str]:
    return sorted(
        os.path.relpath(os.path.join(parent, name), folder)
        for parent, _, names in os.walk(folder)
        for name in names
    )


def add(repository: Repository, folder: str, commit: str) -> "Worktree":
    remove(repository, folder)
    with _registry(repository):
        repository.output("worktree", "add", "--quiet", "--detach", "--no-checkout", folder, commit)
    worktree = Worktree(folder)
    worktree.output("reset", "--quiet", "--hard", "--no-recurse-submodules")
    return worktree


class Worktree(Repository):
    def is_whole(self) -> bool:
        """Without its link, git would take the folder for part of whatever lies around it."""
        checkout = layout.locate(self.root, "")
        if checkout is None:
            return False
        known = layout.git_dirs_of(checkout.common, self.root)
        return checkout.git_dir in map(os.path.realpath, known)

    def _status(self) -> list[tuple[str, str]]:
        """Each path with git's letter for its file against the index."""
        form = ("--porcelain", "-z", "--no-renames", "--untracked-files=all")
        listed = fields(self.output("status", *form, "--ignore-submodules=dirty"))
        return [(line[3:], line[1]) for line in listed]

    def _forget(self, *names: str) -> None:
        checkout = layout.locate(self.root, "")
        assert checkout is not None
        for name in names:
            with suppress(FileNotFoundError):
                os.remove(os.path.join(checkout.git_dir, name))

    def dirty(self) -> list[str]:
        """All that differs from HEAD and is not ignored. A nested repository ends in `/`."""
        return list(dict.fromkeys(path for path, _ in self._status()))

    def _submodules(self) -> list[str]:
        if not os.path.exists(os.path.join(self.root, ".gitmodules")):
            return []
        listed = fields(self.output("ls-files", "--stage", "-z"))
        paths = (line.partition("\t")[2] for line in listed if line.startswith(SUBMODULE))
        return [path for path in dict.fromkeys(paths) if not self._is_gone(path)]

    def dirty_in_submodules(self) -> list[str]:
        """What `dirty` does not see. In one that is not checked out, that is every file."""
        found = []
        for path in self._submodules():
            inner = Worktree(os.path.join(self.root, path))
            if os.path.exists(os.path.join(inner.root, ".git")):
                names = inner.dirty() + inner.dirty_in_submodules()
            else:
                names = _files_below(inner.root)
            found += [f"{path}/{name}" for name in names]
        return found

    def _is_gone(self, path: str) -> bool:
        """So is what lies beyond a link, which git refuses even to look at."""
        full = os.path.join(os.path.realpath(self.root), os.path.normpath(path))
        folder = os.path.dirname(full)
        return not os.path.lexists(full) or os.path.realpath(folder) != folder

    def snapshot(self, is_work: Callable[[str], bool]) -> str:
        """A tree of the index and the files that count as work. Nothing else may run here now."""
        self._forget("index.lock", "HEAD.lock")
        unstaged = [path for path, letter in self._status() if letter != " "]
        paths = [path for path in unstaged if not path.endswith("/") and is_work(path)]
        if gone := [path for path in paths if self._is_gone(path)]:
            self.output("update-index", "--force-remove", "-z", "--stdin", stdin=_listing(gone))
        if there := [path for path in paths if not self._is_gone(path)]:
            options = ("--add", "--remove", "--replace", "-z", "--stdin")
            self.output("update-index", *options, stdin=_listing(there))
        return self.text("write-tree")

    def unstage(self, tree: str, paths: list[str]) -> None:
        """Make the index say of these paths what the tree says."""
        options = ("--pathspec-from-file=-", "--pathspec-file-nul")
        self.output("reset", "--quiet", tree, *options, stdin=_listing(paths))

    def return_to(self, commit: str) -> None:
        """HEAD and the index. The files stay as they are."""
        self.detach_at(commit)
        self.output("reset", "--quiet")

    def leave_branch(self) -> None:
        """While a branch is checked out here, nobody else can check it out."""
        if self.text("branch", "--show-current") and (head := self.resolve("HEAD")):
            self.detach_at(head)

    def end_merge(self) -> None:
        self._forget("MERGE_HEAD", "MERGE_MSG", "MERGE_MODE", "CHERRY_PICK_HEAD", "REVERT_HEAD")

    def detach_at(self, commit: str) -> None:
        """Move HEAD alone, whichever branch it was on."""
        self.output("update-ref", "--no-deref", "HEAD", commit)
