"""What a run's branch changes, fit to be shown."""

from dataclasses import dataclass

from treadle.git.repository import Repository
from treadle.processes.masking import Masker
from treadle.runs.model import Run
from treadle.runs.secrets import Secrets
from treadle.text import storable


@dataclass(frozen=True)
class Diff:
    base: str
    head: str
    files: list[str]
    text: str
    is_cut: bool = False


def paths(repository: Repository, run: Run, head: str) -> list[str]:
    return [storable(path) for path in repository.changed(run.base, head)]


def read(repository: Repository, run: Run, head: str, *, stat: bool) -> Diff:
    text = repository.diff(run.base, head, *(["--stat=100"] if stat else []))
    known = Secrets(repository.root, run.plan.bench, run.plan.lanes())
    # Of a copied file that was committed whole, even the plain settings are masked.
    secrets = known.masked if known.within(text.replace("\n+", "\n"), repository, run.base) else ()
    return Diff(run.base, head, paths(repository, run, head), Masker(secrets).mask(text))
