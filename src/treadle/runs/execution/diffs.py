"""The diff of a run's work, with secrets masked."""

from dataclasses import dataclass, replace

from treadle.git import patches, snapshots
from treadle.git.repository import Repository
from treadle.git.run_worktrees.worktree import Worktree
from treadle.processes.masking import Masker
from treadle.runs.execution import base_commit, commits
from treadle.runs.execution.commits import WorktreeState
from treadle.runs.execution.secrets import RunSecrets
from treadle.runs.execution.workspaces import Workspace
from treadle.runs.model import AGENT, MEASURE, WAITING, Run
from treadle.runs.planning import target
from treadle.store.journal import Event
from treadle.util.text import abbreviate_list, escape_surrogates

MAX_BYTES = 5_000_000
_MAX_UNCOMMITTED_FILES = 2_000


@dataclass(frozen=True)
class RunDiff:
    """A patch or diffstat between two commits, with the changed paths."""

    base: str
    head: str
    files: list[str]
    text: str
    is_cut: bool = False
    has_uncommitted: bool = False
    """Whether it also shows files that are not in `head` yet."""


def changed_paths(repository: Repository, run: Run, head: str) -> list[str]:
    return [escape_surrogates(path) for path in repository.changed_paths(run.base, head)]


def format_conflicts(paths: list[str]) -> str:
    """List conflicting paths for a finding."""
    return abbreviate_list([escape_surrogates(path) for path in paths], 10)


def _current_base(repository: Repository, run: Run, head: str) -> str:
    """Return the base to compare with.

    Someone may have rebased the branch, or merged the target in, since a worker last had it.
    """
    name, deliver = run.plan.target, run.plan.deliver
    tip = None if head == run.head else target.known_tip(repository, name, deliver)
    return base_commit.find_for_branch(repository, run.base, head, name, tip) if tip else run.base


def read_between(
    repository: Repository,
    secrets: RunSecrets,
    base: str,
    head: str,
    *,
    stat: bool,
    max_bytes: int = MAX_BYTES,
) -> RunDiff:
    """Read the diff between two commits or trees, masked and cut to a maximum size."""
    form = "--stat=100" if stat else "--patch"
    text, is_cut = patches.truncated_diff(repository, base, head, form, max_bytes)
    # If the diff leaks a secret, mask all of the copied files' values, not only the secret ones.
    masked = secrets.masked if secrets.find_in(text.replace("\n+", "\n"), repository, base) else ()
    files = [escape_surrogates(path) for path in repository.changed_paths(base, head)]
    return RunDiff(base, head, files, Masker(masked).mask(text), is_cut)


def _secrets(repository: Repository, run: Run) -> RunSecrets:
    return RunSecrets(repository.root, run.plan.check_settings, run.plan.lanes())


def read(repository: Repository, run: Run, head: str, *, stat: bool) -> RunDiff:
    """Read the diff of `head` against its base."""
    base = _current_base(repository, run, head)
    return read_between(repository, _secrets(repository, run), base, head, stat=stat)


def read_uncommitted(
    repository: Repository, workspace: Workspace, run: Run, *, stat: bool
) -> RunDiff | None:
    """Read the run's change as its worktree has it now, if someone is at work there.

    Nothing in the worktree is changed or locked.
    """
    is_in_use = run.step in (AGENT, MEASURE) or run.state == WAITING
    state = WorktreeState.load(workspace) if is_in_use else None
    worktree = Worktree.open_at(workspace.worktree)
    if not (state and state.run == run.created_at and worktree.is_intact()):
        return None
    start = state.merge or state.tip
    changed = dict.fromkeys([*worktree.changed_paths(start, "HEAD"), *worktree.dirty_paths()])
    paths = [path for path in changed if commits.is_agent_change(worktree, state, path)]
    if not paths:
        return None
    files = Repository(workspace.worktree)
    tree, skipped = snapshots.tree_with_files(files, start, paths[:_MAX_UNCOMMITTED_FILES])
    is_target_merged = state.merge and state.incoming and not run.pr
    base = state.incoming if is_target_merged and state.incoming else run.base
    diff = read_between(repository, _secrets(repository, run), base, tree, stat=stat)
    is_cut = diff.is_cut or bool(skipped) or len(paths) > _MAX_UNCOMMITTED_FILES
    return replace(diff, head=run.head, is_cut=is_cut, has_uncommitted=True)


def read_since_approval(
    repository: Repository, run: Run, head: str, approval: Event, *, stat: bool
) -> RunDiff:
    """Read how the run's change differs from the one that was approved.

    The approved change is first put on today's base, so the target's own changes do not show.
    Where it conflicts there, the diff shows how that was resolved.
    """
    assert run.approved is not None
    base, before = _current_base(repository, run, head), run.approved
    is_as_approved = approval.data["commit"] == before  # an approval follows a clean replay
    old_base = (is_as_approved and approval.data.get("base")) or repository.merge_base(base, before)
    if old_base and old_base != base:
        before = repository.cherry_pick_tree(base, old_base, before)[0]
    diff = read_between(repository, _secrets(repository, run), before, head, stat=stat)
    return replace(diff, base=run.approved)
