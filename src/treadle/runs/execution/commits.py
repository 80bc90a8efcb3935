"""Turn what an agent left in its worktree into a commit on the run's branch."""

import hashlib
import os
import stat
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from typing import Self

from treadle.board.model import Board, task_id
from treadle.errors import Refused, Unavailable
from treadle.git import branches, submodules
from treadle.git.layout import is_under
from treadle.git.read_only import SUBMODULE_MODE
from treadle.git.repository import Repository
from treadle.git.run_worktrees import commit_export, manager, private_git_dir
from treadle.git.run_worktrees.worktree import Worktree
from treadle.runs import model
from treadle.runs.execution import base_commit, workspaces
from treadle.runs.execution.workspaces import Workspace
from treadle.runs.model import AGENT, MEASURE, PREPARE, Run
from treadle.runs.planning import submit


@dataclass
class WorktreeState:
    """The state in which Treadle last left a worktree. Any other change is the agent's.

    It is saved as `worktree.json`, with the field names as keys.
    """

    run: int
    """Its run's `created_at`. A store restored from a backup reuses run numbers."""
    tip: str
    tree: str
    incoming: str | None
    """The commit that is merged into the files, and not yet into the branch."""
    from_setup: dict[str, str | None]
    """The unignored files that setup or a filter changed, each with its `fingerprint`."""
    copied: dict[str, None]
    """The copied files: a set, in a form that JSON can hold."""
    patched: list[str]
    """The files in submodules that setup changed or made."""
    branch: str
    merge: str | None = None
    """The provisional commit that holds `incoming`, perhaps with conflict markers."""
    made_on: str | None = None
    """The run's head when `tip` was committed. Until the head moves, `tip` is unrecorded."""
    is_replay: bool = False
    """Whether `merge` has `incoming` as its only parent, since the target was rewritten."""
    targets: list[str] = field(default_factory=list)
    """The tips of the target that the worktree has been given."""
    base: str | None = None
    """The base of `tip`, once a commit has been made."""
    variables: dict[str, str] | None = None
    """Its environment's variables. If None, it is recreated before an agent starts."""
    created: list[str] = field(default_factory=list)
    """The folders of its environment."""
    siblings: list[str] = field(default_factory=list)
    """The copies of its path dependencies, beside it."""
    commands: dict[str, str] = field(default_factory=dict)
    """The check commands that are rewritten for its environment."""
    prepared_at: int = 0
    """When its setup had ended, in nanoseconds by the disk's clock."""
    ignored: str = ""
    """The note for a merge about new files that git ignores, as of the last round."""

    @property
    def start(self) -> str:
        """The commit that the next one must descend from."""
        return self.incoming if self.is_replay and self.incoming else self.tip

    @classmethod
    def load(cls, workspace: Workspace) -> Self | None:
        """Load the state of a workspace's worktree, or return None if it has no worktree."""
        values = workspace.read_state()
        return cls(**values) if values and os.path.isdir(workspace.worktree) else None

    def save(self, workspace: Workspace) -> None:
        workspace.write_state(asdict(self))


def fingerprint(worktree: Worktree, path: str) -> str | None:
    """Fingerprint a file by its content, so that running the setup again changes nothing."""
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


def is_agent_change(worktree: Worktree, state: WorktreeState, path: str) -> bool:
    """Return whether a path is neither copied, a dependency, nor as setup left it."""
    if path in state.from_setup and state.from_setup[path] == fingerprint(worktree, path):
        return False
    is_dependency = any(is_under(path, folder) for folder in state.created)
    return not (path in state.copied or is_dependency)


def find_nested_work(repository: Repository, workspace: Workspace) -> list[str]:
    """Return the repositories that the agent made, and its work in submodules.

    No commit of this repository can hold them.
    """
    state, worktree = WorktreeState.load(workspace), Worktree.open_at(workspace.worktree)
    if state is None:
        return []
    nested = [
        path
        for path in worktree.dirty_paths()
        if path.endswith("/") and is_agent_change(worktree, state, path)
    ]
    nested += [
        f"{path}/"
        for path, git_dir in worktree.submodule_git_dirs().items()
        # `git submodule update` leaves a commit in the reflog alone.
        if worktree.has_own_commits(
            submodules.find_checked_out(repository, path), "--reflog", git_dir=git_dir
        )
    ]
    patched = set(state.patched)
    return nested + [path for path in worktree.dirty_in_submodules() if path not in patched]


def _write_work_tree(worktree: Worktree, state: WorktreeState) -> str:
    """Write a tree that holds the agent's work and no other change, and return its id."""
    tree = worktree.snapshot(lambda path: is_agent_change(worktree, state, path))
    if tree == state.tree:
        return tree
    changes = worktree.diff_tree(state.tree, tree)
    state.from_setup |= {
        path: fingerprint(worktree, path) for path in worktree.changed_only_by_filters(changes)
    }
    unwanted = [
        change.path for change in changes if not is_agent_change(worktree, state, change.path)
    ]
    if all(change.path != ".gitmodules" for change in changes):
        # `git add` makes a submodule of any nested repository.
        unwanted += [each.path for each in changes if each.old_mode != each.mode == SUBMODULE_MODE]
    if not unwanted:
        return tree
    worktree.unstage(state.tree, unwanted)
    return worktree.run_text("write-tree")


def _can_keep_commits(repository: Repository, state: WorktreeState, worktree_head: str) -> bool:
    """Return whether the agent's own commits are kept.

    They are, unless they rewrite the branch or hold a copied file or a dependency.
    """
    is_unmoved = worktree_head in (state.start, state.merge)
    if is_unmoved or not repository.contains(worktree_head, state.start):
        return False
    paths = repository.log(state.start, worktree_head, "--format=", "--name-only", "-z").split("\0")
    prefixes = tuple(f"{folder}/" for folder in state.created)
    return not any(path in state.copied or path.startswith(prefixes) for path in paths)


def _parents(
    repository: Repository, state: WorktreeState, worktree_head: str, merging: str | None
) -> list[str]:
    """Return the parents of the round's commit.

    A merge that the agent discarded is not one of them: that would undo the target's changes.
    """
    first = state.start
    if _can_keep_commits(repository, state, worktree_head):
        first = commit_export.sign_new_commits(repository, worktree_head, state.start)
    merged = [merging]
    if state.incoming and repository.contains(worktree_head, state.incoming):
        merged.append(state.incoming)
    others = (commit for commit in dict.fromkeys(merged) if commit)
    return [first, *(commit for commit in others if not repository.contains(first, commit))]


def commit_message(run: Run) -> str:
    return f"{run.plan.title}\n\n{task_id(run.task)}, round {run.round} of {run.id}.\n"


def create_branch(repository: Repository, run: Run, commit: str, other_than: str = "") -> str:
    """Create a branch for the run at this commit under a free name, and return the name."""
    # A branch that is at the commit already may be ours, from an interrupted attempt.
    taken = [name for name, tip in repository.branches().items() if tip != commit]
    name = submit.new_branch_name(run.num, run.plan.title, [*taken, other_than])
    branches.advance(repository, name, None, commit)
    return name


def move_branch(repository: Repository, run: Run, old: str, new: str) -> str:
    """Move the run's branch to `new`, and return the branch that has the commit.

    That is a new branch if someone else is using the run's own.
    """
    tip = repository.tip(run.branch)
    can_follow = tip is None or tip == old or repository.contains(new, tip)
    with suppress(branches.BranchBlocked):
        if tip == new or (can_follow and branches.advance(repository, run.branch, tip, new)):
            return run.branch
    return create_branch(repository, run, new)


def _put_on_branch(
    repository: Repository,
    workspace: Workspace,
    run: Run,
    state: WorktreeState,
    head: str,
    tree: str,
) -> WorktreeState:
    """Put a commit of the worktree's work on the run's branch."""
    worktree = Worktree.open_at(workspace.worktree)
    worktree.detach_at(head)  # first, so that a repeat finds this commit and makes no other
    branch = move_branch(repository, run, state.tip, head)
    worktree.adopt_commit(head, branch)
    untouched = {
        path: old for path, old in state.from_setup.items() if fingerprint(worktree, path) == old
    }
    tips = [*state.targets, *worktree.fetched_tips(run.plan.target)]
    base = base_commit.find_newest(repository, run.base, head, tips)
    state = replace(state, tip=head, tree=tree, base=base, branch=branch, from_setup=untouched)
    state.incoming, state.merge, state.is_replay, state.made_on = None, None, False, run.head
    state.save(workspace)
    return state


def commit_work(repository: Repository, workspace: Workspace, run: Run) -> WorktreeState | None:
    """Commit the agent's work to the run's branch, and return the worktree's new state.

    Call it with the worktree locked. It can be repeated, wherever it was interrupted.
    """
    if (state := WorktreeState.load(workspace)) is None:
        return None
    if state.run != run.created_at:
        manager.move_worktrees(
            repository, workspace.worktree, f"{workspace.worktree}-of-{state.run}"
        )
        workspace.write_state(None)
        return None
    manager.repair_worktree(repository, workspace.worktree)
    worktree = Worktree.open_at(workspace.worktree)
    if not worktree.is_intact():
        raise Unavailable(
            "worktree_damaged",
            f"{workspace.worktree} is no longer a git worktree.",
            "Its files are still there.",
        )
    tree, start = _write_work_tree(worktree, state), state.merge or state.tip
    if tree == state.tree:
        if worktree.head() != start:  # or it would be taken for a manual fix
            worktree.detach_at(start)
        state.save(workspace)
        return state
    worktree_head, merging = worktree.resolve("HEAD") or state.tip, worktree.resolve("MERGE_HEAD")
    commit_export.copy_objects(
        worktree, repository, [tree, worktree_head, *filter(None, [merging])], start
    )
    parents = _parents(repository, state, worktree_head, merging)
    is_committed = len(parents) == 1 and repository.tree(parents[0]) == tree
    is_committed &= parents[0] != state.start
    head = parents[0] if is_committed else repository.commit(tree, parents, commit_message(run))
    return _put_on_branch(repository, workspace, run, state, head, tree)


def has_manual_fix(workspace: Workspace, run: Run) -> bool:
    """Return whether someone moved the worktree's HEAD since the last round.

    It runs no git command.
    """
    state = None if run.step in (PREPARE, AGENT, MEASURE) else WorktreeState.load(workspace)
    if state is None or state.run != run.created_at:
        return False
    return Worktree(workspace.worktree, ()).head() not in (None, state.tip, state.merge)


def commit_manual_fix(
    repository: Repository, workspace: Workspace, run: Run
) -> WorktreeState | None:
    """Put commits made by hand in the worktree on the run's branch.

    Unlike `commit_work`, it ignores uncommitted changes. Call it when `has_manual_fix`.
    """
    manager.repair_worktree(repository, workspace.worktree)
    state, worktree = WorktreeState.load(workspace), Worktree.open_at(workspace.worktree)
    worktree_head = worktree.resolve("HEAD^{commit}") if worktree.is_intact() else None
    if (
        not (state and worktree_head)
        or repository.is_on_a_ref(worktree_head)
        or repository.reaches(state.tip, worktree_head)
    ):
        return None  # someone has only checked out an existing commit
    commit_export.copy_objects(worktree, repository, [worktree_head], state.tip)
    tip = workspaces.branch_tip(repository, run)
    if tip != state.tip and not repository.contains(worktree_head, tip):
        raise Refused(
            "fix_diverged",
            f"Both {run.branch} and the worktree of {run.id} have commits that the other lacks.",
            f"In {workspace.worktree}, run `git pull --no-rebase {private_git_dir.CLONE_REMOTE} "
            f"{run.branch}`.",
        )
    head = commit_export.sign_new_commits(repository, worktree_head, state.tip)
    return _put_on_branch(repository, workspace, run, state, head, repository.tree(head))


def update_target_branch(workspace: Workspace, run: Run, tip: str | None) -> None:
    """Update the worktree's branch of the target. Call it with the worktree locked."""
    state = WorktreeState.load(workspace)
    if state and tip and state.targets[-1:] != [tip] and private_git_dir.exists(workspace.worktree):
        worktree = Worktree.open_at(workspace.worktree)
        if worktree.move_branch(run.plan.target, tip, next(reversed(state.targets), None)):
            state.targets.append(tip)
            state.save(workspace)


def record_commit(board: Board, run: Run, branch: str, head: str, base: str | None = None) -> None:
    """Make a commit from the worktree the run's head. Call it inside a transaction."""
    run.branch, run.head, run.base, run.incoming = branch, head, base or run.base, None
    model.record_event(board, run, model.COMMIT_KIND, {"commit": head})
