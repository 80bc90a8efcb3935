"""The diff of a run's branch, with secrets masked."""

from dataclasses import dataclass

from treadle.git import patches
from treadle.git.repository import Repository
from treadle.processes.masking import Masker
from treadle.runs.execution import base_commit
from treadle.runs.execution.secrets import RunSecrets
from treadle.runs.model import Run
from treadle.runs.planning import target
from treadle.util.text import abbreviate_list, escape_surrogates

_MAX_BYTES = 5_000_000


@dataclass(frozen=True)
class RunDiff:
    """A patch or diffstat between two commits, with the changed paths."""

    base: str
    head: str
    files: list[str]
    text: str
    is_cut: bool = False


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


def read(repository: Repository, run: Run, head: str, *, stat: bool) -> RunDiff:
    """Read the diff of `head` against its base, masked and cut to a maximum size."""
    base, form = _current_base(repository, run, head), "--stat=100" if stat else "--patch"
    text, is_cut = patches.truncated_diff(repository, base, head, form, _MAX_BYTES)
    run_secrets = RunSecrets(repository.root, run.plan.check_settings, run.plan.lanes())
    # If the diff leaks a secret, mask all of the copied files' values, not only the secret ones.
    secrets = (
        run_secrets.masked
        if run_secrets.find_in(text.replace("\n+", "\n"), repository, base)
        else ()
    )
    files = [escape_surrogates(path) for path in repository.changed_paths(base, head)]
    return RunDiff(base, head, files, Masker(secrets).mask(text), is_cut)
