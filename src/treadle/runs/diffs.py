"""What a run's branch changes, fit to be shown."""

from dataclasses import dataclass

from treadle.git import patches
from treadle.git.repository import Repository
from treadle.processes.masking import Masker
from treadle.runs import bases, target
from treadle.runs.model import Run
from treadle.runs.secrets import Secrets
from treadle.text import storable

_MOST_BYTES = 5_000_000


@dataclass(frozen=True)
class Diff:
    base: str
    head: str
    files: list[str]
    text: str
    is_cut: bool = False


def paths(repository: Repository, run: Run, head: str) -> list[str]:
    return [storable(path) for path in repository.changed(run.base, head)]


def _base(repository: Repository, run: Run, head: str) -> str:
    """Someone may have rebased its branch, or merged the target in, since a worker last had it."""
    name, deliver = run.plan.target, run.plan.deliver
    tip = None if head == run.head else target.known_tip(repository, name, deliver)
    return bases.of_branch(repository, run.base, head, name, tip) if tip else run.base


def read(repository: Repository, run: Run, head: str, *, stat: bool) -> Diff:
    base, form = _base(repository, run, head), "--stat=100" if stat else "--patch"
    text, is_cut = patches.start_of(repository, base, head, form, _MOST_BYTES)
    known = Secrets(repository.root, run.plan.bench, run.plan.lanes())
    # Of a copied file that was committed whole, even the plain settings are masked.
    secrets = known.masked if known.within(text.replace("\n+", "\n"), repository, base) else ()
    files = [storable(path) for path in repository.changed(base, head)]
    return Diff(base, head, files, Masker(secrets).mask(text), is_cut)
