"""Turning what an agent left in its worktree into a commit on the run's branch."""

import hashlib
import os
import stat
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from typing import Self

from treadle.board.model import Board, task_id
from treadle.environments.paths import is_under
from treadle.errors import Refused, Unavailable
from treadle.git import branches, exporting, private, signing, submodules, worktrees
from treadle.git.reading import SUBMODULE
from treadle.git.repository import Repository
from treadle.git.worktree import Worktree
from treadle.runs import bases, door, model, workspace
from treadle.runs.model import AGENT, MEASURE, PREPARE, Run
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
    """What setup or a filter changed that git does not ignore, each with its `stamp`."""
    copied: dict[str, None]
    """A set, as JSON can hold one."""
    patched: list[str]
    """The files in submodules that setup changed or made."""
    branch: str
    merge: str | None = None
    """The provisional commit that holds `incoming`, perhaps with conflict markers."""
    made_on: str | None = None
    """The run's head when `tip` was committed. While it still is, the store has yet to hear."""
    is_replay: bool = False
    """Whether `merge` has `incoming` as its only parent, since the target was rewritten."""
    targets: list[str] = field(default_factory=list)
    """The tips of the target that the worktree has been shown."""
    base: str | None = None
    """That of `tip`, once a commit has been made."""
    variables: dict[str, str] | None = None
    """Those of its environment. A worktree without one is made anew before an agent starts."""
    created: list[str] = field(default_factory=list)
    """The folders of its environment."""
    siblings: list[str] = field(default_factory=list)
    """The copies of its path dependencies, beside it."""
    commands: dict[str, str] = field(default_factory=dict)
    """The checks that are spelled otherwise in its environment."""
    prepared_at: int = 0
    """When its setup had ended, in nanoseconds by the disk's clock."""
    ignored: str = ""
    """What a merge says of the new files that git ignores, as of the last round."""

    @property
    def start(self) -> str:
        """The commit that the next one must descend from."""
        return self.incoming if self.is_replay and self.incoming else self.tip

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
    """Neither copied in, nor a dependency, nor still as setup left it."""
    if path in notes.from_setup and notes.from_setup[path] == stamp(worktree, path):
        return False
    is_dependency = any(is_under(path, folder) for folder in notes.created)
    return not (path in notes.copied or is_dependency)


def other_repositories(repository: Repository, space: Workspace) -> list[str]:
    """Those that the agent has made, and its work in submodules. No commit can hold them."""
    notes, worktree = Notes.of(space), Worktree.at(space.worktree)
    if notes is None:
        return []
    made = [
        path for path in worktree.dirty() if path.endswith("/") and is_work(worktree, notes, path)
    ]
    made += [
        f"{path}/"
        for path, git_dir in worktree.submodule_git_dirs().items()
        # `git submodule update` leaves a commit in the reflog alone.
        if worktree.has_own_commits(
            submodules.nested(repository, path), "--reflog", git_dir=git_dir
        )
    ]
    patched = set(notes.patched)
    return made + [path for path in worktree.dirty_in_submodules() if path not in patched]


def _tree_of_work(worktree: Worktree, notes: Notes) -> str:
    tree = worktree.snapshot(lambda path: is_work(worktree, notes, path))
    if tree == notes.tree:
        return tree
    changes = worktree.changes(notes.tree, tree)
    notes.from_setup |= {path: stamp(worktree, path) for path in worktree.only_converted(changes)}
    unwanted = [change.path for change in changes if not is_work(worktree, notes, change.path)]
    if all(change.path != ".gitmodules" for change in changes):
        # `git add` makes a submodule of any nested repository.
        unwanted += [each.path for each in changes if each.old_mode != each.mode == SUBMODULE]
    if not unwanted:
        return tree
    worktree.unstage(notes.tree, unwanted)
    return worktree.text("write-tree")


def _can_keep(repository: Repository, notes: Notes, own: str) -> bool:
    """The agent's own commits are kept, unless they rewrite the branch or hold a copied file."""
    if own in (notes.start, notes.merge) or not repository.contains(own, notes.start):
        return False
    named = repository.log(notes.start, own, "--format=", "--name-only", "-z").split("\0")
    inside = tuple(f"{folder}/" for folder in notes.created)
    return not any(path in notes.copied or path.startswith(inside) for path in named)


def _parents(repository: Repository, notes: Notes, own: str, merging: str | None) -> list[str]:
    """A merge that the agent threw away is no parent: that would undo the target's changes."""
    first = notes.start
    if _can_keep(repository, notes, own):
        first = signing.sign_new(repository, own, notes.start)
    merged = [merging]
    if notes.incoming and repository.contains(own, notes.incoming):
        merged.append(notes.incoming)
    others = (each for each in dict.fromkeys(merged) if each)
    return [first, *(each for each in others if not repository.contains(first, each))]


def message(run: Run) -> str:
    return f"{run.plan.title}\n\n{task_id(run.task)}, round {run.round} of {run.id}.\n"


def new_branch(repository: Repository, run: Run, commit: str, other_than: str = "") -> str:
    # One that is at the commit already may be ours, from a try that was cut short.
    taken = [name for name, tip in repository.branches().items() if tip != commit]
    name = door.own_branch(run.num, run.plan.title, [*taken, other_than])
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


def _settle(
    repository: Repository, space: Workspace, run: Run, notes: Notes, head: str, tree: str
) -> Notes:
    """Put a commit of the worktree's work on the run's branch."""
    worktree = Worktree.at(space.worktree)
    worktree.detach_at(head)  # first, so that a repeat finds this commit and makes no other
    branch = move_branch(repository, run, notes.tip, head)
    worktree.settle_at(head, branch)
    untouched = {
        path: was for path, was in notes.from_setup.items() if stamp(worktree, path) == was
    }
    tips = [*notes.targets, *worktree.fetched(run.plan.target)]
    base = bases.newest(repository, run.base, head, tips)
    notes = replace(notes, tip=head, tree=tree, base=base, branch=branch, from_setup=untouched)
    notes.incoming, notes.merge, notes.is_replay, notes.made_on = None, None, False, run.head
    notes.save(space)
    return notes


def commit_work(repository: Repository, space: Workspace, run: Run) -> Notes | None:
    """Call it with the worktree locked. It can be repeated, wherever it was cut short."""
    if (notes := Notes.of(space)) is None:
        return None
    if notes.run != run.created_at:
        worktrees.move(repository, space.worktree, f"{space.worktree}-of-{notes.run}")
        space.note(None)
        return None
    worktrees.repair(repository, space.worktree)
    worktree = Worktree.at(space.worktree)
    if not worktree.is_whole():
        raise Unavailable(
            "worktree_damaged",
            f"{space.worktree} is no longer a git worktree.",
            "Its files are still there.",
        )
    tree, start = _tree_of_work(worktree, notes), notes.merge or notes.tip
    if tree == notes.tree:
        if worktree.head() != start:  # or it would be taken for a fix by hand
            worktree.detach_at(start)
        notes.save(space)
        return notes
    own, merging = worktree.resolve("HEAD") or notes.tip, worktree.resolve("MERGE_HEAD")
    exporting.export(worktree, repository, [tree, own, *filter(None, [merging])], start)
    parents = _parents(repository, notes, own, merging)
    is_committed = len(parents) == 1 and repository.tree(parents[0]) == tree
    is_committed &= parents[0] != notes.start
    head = parents[0] if is_committed else repository.commit(tree, parents, message(run))
    return _settle(repository, space, run, notes, head, tree)


def has_moved_by_hand(space: Workspace, run: Run) -> bool:
    """Whether someone has moved its worktree's HEAD since its last round. It runs no git."""
    notes = None if run.step in (PREPARE, AGENT, MEASURE) else Notes.of(space)
    if notes is None or notes.run != run.created_at:
        return False
    return Worktree(space.worktree, ()).head() not in (None, notes.tip, notes.merge)


def take_fix(repository: Repository, space: Workspace, run: Run) -> Notes | None:
    """As `commit_work`, for what `has_moved_by_hand`. Only what was committed there counts."""
    worktrees.repair(repository, space.worktree)
    notes, worktree = Notes.of(space), Worktree.at(space.worktree)
    own = worktree.resolve("HEAD^{commit}") if worktree.is_whole() else None
    if not (notes and own) or repository.is_on_a_ref(own) or repository.reaches(notes.tip, own):
        return None  # they are only looking at another commit
    exporting.export(worktree, repository, [own], notes.tip)
    tip = workspace.tip_of(repository, run)
    if tip != notes.tip and not repository.contains(own, tip):
        raise Refused(
            "fix_diverged",
            f"Both {run.branch} and the worktree of {run.id} have commits that the other lacks.",
            f"In {space.worktree}, run `git pull --no-rebase {private.REMOTE} {run.branch}`.",
        )
    head = signing.sign_new(repository, own, notes.tip)
    return _settle(repository, space, run, notes, head, repository.tree(head))


def show_target(space: Workspace, run: Run, tip: str | None) -> None:
    """Bring the worktree's branch of the target up to date. Call it with the worktree locked."""
    notes = Notes.of(space)
    if notes and tip and notes.targets[-1:] != [tip] and private.exists(space.worktree):
        worktree = Worktree.at(space.worktree)
        if worktree.move_branch(run.plan.target, tip, next(reversed(notes.targets), None)):
            notes.targets.append(tip)
            notes.save(space)


def adopt(board: Board, run: Run, branch: str, head: str, base: str | None = None) -> None:
    """Record a commit of the worktree's, inside a transaction."""
    run.branch, run.head, run.base, run.incoming = branch, head, base or run.base, None
    model.record(board, run, "run.commit", {"commit": head})
