"""Turning what an agent left in its worktree into a commit on the run's branch."""

import hashlib
import os
import stat
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from typing import Self

from treadle.board.model import Board, task_id
from treadle.errors import Unavailable
from treadle.git import branches, worktrees
from treadle.git.repository import Repository
from treadle.git.worktrees import Worktree
from treadle.runs import door, model
from treadle.runs.model import Run
from treadle.runs.workspace import Workspace


@dataclass
class Notes:
    """How Treadle last left a worktree, so that all else in it is the agent's."""

    run: int
    """When its run was staged. A store restored from a backup gives the same numbers out again."""
    tip: str
    tree: str
    incoming: str | None
    """Merged into the files, and not yet on the branch."""
    from_setup: dict[str, str | None]
    """What setup changed that git does not ignore, each with its `stamp`."""
    copied: dict[str, None]
    """A set, as JSON can hold one."""
    patched: list[str]
    """The files in submodules that setup changed or made."""
    branch: str
    merge: str | None = None
    """The provisional commit that holds `incoming`, perhaps with conflict markers."""
    made_on: str | None = None
    """The run's head when `tip` was committed. While it still is, the store has yet to hear."""

    @classmethod
    def of(cls, space: Workspace) -> Self | None:
        found = space.notes()
        return cls(**found) if found and os.path.isdir(space.worktree) else None

    def save(self, space: Workspace) -> None:
        space.note(asdict(self))


def stamp(worktree: Worktree, path: str) -> str | None:
    """By content, so that running the setup again changes nothing."""
    path = os.path.join(worktree.root, path)
    try:
        mode = os.lstat(path).st_mode
        if stat.S_ISLNK(mode):
            return f"link {os.readlink(path)}"
        if not stat.S_ISREG(mode):
            return "no file"
        with open(path, "rb") as file:
            return f"{mode & stat.S_IXUSR} {hashlib.file_digest(file, 'sha256').hexdigest()}"
    except OSError:
        return None


def is_work(worktree: Worktree, notes: Notes, path: str) -> bool:
    """Neither copied in, nor still as setup left it."""
    if path in notes.from_setup and notes.from_setup[path] == stamp(worktree, path):
        return False
    return path not in notes.copied


def other_repositories(space: Workspace) -> list[str]:
    """Those that the agent has made, and its files in submodules. No commit can hold them."""
    notes, worktree = Notes.of(space), Worktree(space.worktree)
    if notes is None:
        return []
    made = [
        path for path in worktree.dirty() if path.endswith("/") and is_work(worktree, notes, path)
    ]
    patched = set(notes.patched)
    return made + [path for path in worktree.dirty_in_submodules() if path not in patched]


def _tree_of_work(worktree: Worktree, notes: Notes) -> str:
    tree = worktree.snapshot(lambda path: is_work(worktree, notes, path))
    if tree == notes.tree:
        return tree
    changed = worktree.changed(notes.tree, tree)
    unwanted = [path for path in changed if not is_work(worktree, notes, path)]
    if ".gitmodules" not in changed:  # `git add` makes a submodule of any nested repository
        unwanted += worktree.new_submodules(notes.tree, tree)
    if not unwanted:
        return tree
    worktree.unstage(notes.tree, unwanted)
    return worktree.text("write-tree")


def _can_keep(worktree: Worktree, notes: Notes, own: str) -> bool:
    """The agent's own commits are kept, unless they rewrite the branch or hold a copied file."""
    if own in (notes.tip, notes.merge) or not worktree.contains(own, notes.tip):
        return False
    named = worktree.log(notes.tip, own, "--format=", "--name-only", "-z").split("\0")
    return not any(path in notes.copied for path in named)


def _parents(worktree: Worktree, notes: Notes) -> list[str]:
    """A merge that the agent threw away is no parent: that would undo the target's changes."""
    own = worktree.resolve("HEAD") or notes.tip
    first = own if _can_keep(worktree, notes, own) else notes.tip
    merged = [worktree.resolve("MERGE_HEAD")]
    if notes.incoming and worktree.contains(own, notes.incoming):
        merged.append(notes.incoming)
    others = (each for each in dict.fromkeys(merged) if each)
    return [first, *(each for each in others if not worktree.contains(first, each))]


def new_branch(repository: Repository, run: Run, commit: str) -> str:
    # One that is at the commit already may be ours, from a try that was cut short.
    taken = [name for name, tip in repository.branches().items() if tip != commit]
    name = door.own_branch(run.num, run.plan.title, taken)
    branches.advance(repository, name, None, commit)
    return name


def move_branch(repository: Repository, run: Run, old: str, new: str) -> str:
    """Returns the branch that has the commit: a new one, if the run's own is in others' hands."""
    tip = repository.tip(run.branch)
    can_follow = tip is None or tip == old or repository.contains(new, tip)
    with suppress(branches.InTheWay):
        if tip == new or (can_follow and branches.advance(repository, run.branch, tip, new)):
            return run.branch
    return new_branch(repository, run, new)


def commit_work(repository: Repository, space: Workspace, run: Run) -> Notes | None:
    """Call it with the worktree locked. It can be repeated, wherever it was cut short."""
    notes, worktree = Notes.of(space), Worktree(space.worktree)
    if notes is None:
        return None
    if notes.run != run.created_at:
        os.rename(space.worktree, f"{space.worktree}-of-{notes.run}")
        space.note(None)
        return None
    worktrees.relink(repository, space.worktree)
    if not worktree.is_whole():
        raise Unavailable(
            "worktree_damaged",
            f"{space.worktree} is no longer a git worktree.",
            "Its files are still there.",
        )
    tree = _tree_of_work(worktree, notes)
    if tree == notes.tree:
        worktree.leave_branch()
        return notes
    parents = _parents(worktree, notes)
    is_committed = len(parents) == 1 and worktree.tree(parents[0]) == tree
    message = f"{run.plan.title}\n\n{task_id(run.task)}, round {run.round} of {run.id}.\n"
    head = parents[0] if is_committed else worktree.commit(tree, parents, message)
    worktree.detach_at(head)
    worktree.end_merge()
    branch = move_branch(repository, run, notes.tip, head)
    untouched = {
        path: was for path, was in notes.from_setup.items() if stamp(worktree, path) == was
    }
    notes = replace(notes, tip=head, tree=tree, branch=branch, from_setup=untouched)
    notes.incoming, notes.merge, notes.made_on = None, None, run.head
    notes.save(space)
    return notes


def save_work(repository: Repository, space: Workspace, run: Run) -> tuple[str, str] | None:
    """The branch and the commit that hold the worktree's work."""
    with space.locked():
        notes = commit_work(repository, space, run)
    return (notes.branch, notes.tip) if notes else None


def adopt(board: Board, run: Run, branch: str, head: str) -> None:
    """Record what `save_work` returned, inside a transaction."""
    run.branch, run.head, run.incoming = branch, head, None
    model.record(board, run, "run.commit", {"commit": head})
