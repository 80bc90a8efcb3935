"""Find in git which commits a run put into its target, however it was merged."""

from typing import NamedTuple, TypedDict

from treadle.board.model import Board
from treadle.git import patches
from treadle.git.layout import Checkout
from treadle.git.repository import Repository
from treadle.git.trunk import REVERT_PHRASE
from treadle.request.machine import other_machine_error
from treadle.runs import lifecycle, model
from treadle.runs.model import Run
from treadle.runs.planning.repo_state import CommitId

_MAX_REBASED = 100
"""The most commits that GitHub merges by rebasing."""


class RunCommits(TypedDict):
    """What the store has recorded of a run's commits."""

    num: int
    target: str
    base: str
    head: str
    merged: str | None
    pr: int | None
    size: list[int]
    """Its files, added lines and removed lines. Empty if they were not measured."""


class Landing(NamedTuple):
    """The change from `old` to `new` that a run made to its target, and its own commits there."""

    old: str
    new: str
    commits: list[str]
    """Newest first."""


class Ownership(TypedDict):
    """A run to which a commit belongs."""

    num: int
    later: list[CommitId]
    """The run's commits from that one on, oldest first."""
    merge: CommitId | None
    is_in_target: bool
    reverted_in: CommitId | None
    """A commit that only the target has, and that says it reverts that one or the run's merge."""


def describe(board: Board, run: Run) -> RunCommits:
    receipt = model.latest_event(board, run, lifecycle.RECEIPT)
    facts = receipt.data if receipt else {}
    return {
        "num": run.num,
        "target": run.plan.target,
        "base": run.base,
        "head": run.head,
        "merged": run.merged,
        "pr": run.pr,
        "size": [facts[name] for name in lifecycle.SIZE_FACTS if name in facts],
    }


def list_own(repository: Repository, base: str, head: str) -> list[str]:
    """Return a branch's commits, newest first, without those that it has merged in."""
    options = ("--first-parent", "--ignore-missing", head, f"^{base}", "--")
    return repository.run_text("rev-list", *options).split()


def _read_log(repository: Repository, *options: str) -> list[tuple[list[str], bytes]]:
    """Return each commit's id and parents, and what a rebase keeps of it: its date and message."""
    form = ("--no-show-signature", "--ignore-missing", "-z", "--format=%H %P%n%at %B")
    entries = repository.run("log", *form, *options, "--").split(b"\0")[:-1]
    parts = (entry.partition(b"\n") for entry in entries)
    return [(ids.decode().split(), kept.strip()) for ids, _, kept in parts]


def _find_rewritten(repository: Repository, run: RunCommits, merged: str) -> Landing | None:
    """Find the commits of a squash or a rebase. GitHub names only the last."""
    since = f"^{run['base']}"
    log = _read_log(repository, "--first-parent", f"--max-count={_MAX_REBASED}", merged, since)
    chain = [(ids[0], ids[1], kept) for ids, kept in log if ids[1:]]
    if not chain:
        return None
    if repository.has_commit(run["head"]):
        originals = [kept for _, kept in _read_log(repository, "--no-merges", run["head"], since)]
        copies = [n for n, entry in enumerate(chain) if entry[2] in originals][: len(originals)]
        first, last = (copies[0], copies[-1]) if copies else (0, 0)
    else:  # its branch is gone, and only the size of its change is known
        sizes = (patches.change_size(repository, parent, merged) for _, parent, _ in chain)
        first, last = 0, next((n for n, size in enumerate(sizes) if [*size] == run["size"]), 0)
    return Landing(chain[last][1], chain[first][0], [each[0] for each in chain[first : last + 1]])


def find(repository: Repository, run: RunCommits) -> Landing | None:
    """Return how a run was merged, or None if it was not, or this clone lacks its merge."""
    base, head, merged = run["base"], run["head"], run["merged"]
    if not (merged and repository.has_commit(merged)):
        return None
    if not repository.reaches(merged, head):
        return _find_rewritten(repository, run, merged) if run["pr"] else None
    commits = list_own(repository, base, head)
    # After a merge by hand, `merged` is the tip that the target had when that was noticed.
    options = ("--merges", "--parents", "--ancestry-path", "--reverse", merged, f"^{head}", "--")
    for row in repository.run_text("rev-list", *options).splitlines():
        merge, before, *others = row.split()
        if others == [head] and repository.merge_base(before, head) == base:
            return Landing(before, merge, commits)
    return Landing(base, head, commits)


def _find_ownership(repository: Repository, commit: str, run: RunCommits) -> Ownership | None:
    landing = find(repository, run)
    commits = landing.commits if landing else []
    if commit not in commits:
        commits = list_own(repository, run["base"], run["head"])
    if commit not in commits:
        return None
    refs = [f"refs/{where}/{run['target']}" for where in ("heads", "remotes/origin")]
    tips = repository.run_text("for-each-ref", "--format=%(objectname)", *refs).split()
    delivered = landing.new if landing else run["head"]
    greps = [f"--grep={REVERT_PHRASE} {each}" for each in (commit, delivered)]
    options = ("--max-count=1", *greps, *tips, "^HEAD", "--")
    return {
        "num": run["num"],
        "later": commits[commits.index(commit) :: -1],
        "merge": landing.new if landing else run["merged"],
        "is_in_target": any(repository.reaches(tip, delivered) for tip in dict.fromkeys(tips)),
        "reverted_in": repository.run_text("rev-list", *options) or None,
    }


def owners_of_commit(
    checkout: Checkout | None, commit: str, runs: list[RunCommits]
) -> list[Ownership]:
    """Return those of these runs that have the commit as one of their own."""
    if checkout is None:
        raise other_machine_error()
    repository = Repository(checkout.root)
    return [found for run in runs if (found := _find_ownership(repository, commit, run))]
