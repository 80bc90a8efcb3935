"""Work out in git the reverse of a run's merge, and what has been merged on top of it."""

from contextlib import suppress
from typing import NamedTuple, TypedDict

from treadle.board.completion_rules import run_id
from treadle.errors import Refused, Unavailable
from treadle.git.layout import Checkout
from treadle.git.repository import PLAIN_DIFF_OPTIONS, Repository
from treadle.git.runner import split_nul
from treadle.request.machine import other_machine_error
from treadle.runs.provenance import landings
from treadle.runs.provenance.landings import Landing, RunCommits
from treadle.util.text import escape_controls

_MAX_PATHS = 50
LaterMerge = tuple[int, str, str, str]
"""A run's number, base, head and merge commit."""


class Reversal(NamedTuple):
    """The tree of a commit without a landing's change, and the paths that conflict in it."""

    landing: Landing
    tree: str
    conflicts: list[str]


class RevertSurvey(TypedDict):
    """The result of `survey_revert`."""

    conflicts: list[str]
    is_undone: bool
    """Whether the target has none of the change left."""
    overlaps: list[tuple[int, list[str]]]
    """The later runs that changed the same paths, with those paths: the conflicting ones first."""


def reverse(repository: Repository, run: RunCommits, onto: str) -> Reversal:
    """Return the reverse of a run's merge on a commit of its target, which must have that merge."""
    if run["pr"]:
        with suppress(Unavailable):  # its own commits tell a rebase from a squash
            repository.fetch_pull(run["pr"], run["head"])
    landing = landings.find(repository, run)
    if landing and repository.reaches(onto, landing.new) and repository.has_commit(landing.old):
        return Reversal(landing, *repository.cherry_pick_tree(onto, landing.new, landing.old))
    is_shallow = repository.run_text("rev-parse", "--is-shallow-repository") == "true"
    raise Refused(
        "not_in_target",
        f"{run['target']} does not have the merge of {run_id(run['num'])} "
        f"({(run['merged'] or '')[:10]}).",
        "This clone is shallow: run `git fetch --unshallow`."
        if is_shallow
        else "If it was merged in another clone, pull it. If the history was rewritten, "
        "use `git revert` on the new commits, and reopen the task with `treadle task move`.",
    )


def _paths_by_run(repository: Repository, merges: list[LaterMerge]) -> dict[int, set[str]]:
    """Return the paths that each run changed, or its merge commit if its own commits are gone."""
    present = repository.object_sizes(each for merge in merges for each in merge[1:3])
    lines = {
        num: f"{head} {base}" if {base, head} <= present.keys() else merged
        for num, base, head, merged in merges
    }
    paths: dict[str, set[str]] = {line.split()[0]: set() for line in lines.values()}
    options = ("--stdin", "-r", "--name-only", "-z", *PLAIN_DIFF_OPTIONS)
    stdin, current = "".join(f"{line}\n" for line in lines.values()).encode(), set[str]()
    for field in split_nul(repository.run("diff-tree", *options, stdin=stdin)):
        if field in paths:
            current = paths[field]
        else:
            current.add(field)
    return {num: paths[line.split()[0]] for num, line in lines.items()}


def _names(paths: list[str]) -> list[str]:
    return [escape_controls(path) for path in paths[:_MAX_PATHS]]


def survey_revert(
    checkout: Checkout | None, run: RunCommits, *, tip: str, later: list[LaterMerge]
) -> RevertSurvey:
    """Try a revert on the target's tip, on the client's machine. It changes no ref."""
    if checkout is None:
        raise other_machine_error()
    repository = Repository(checkout.main_root())
    landing, tree, conflicts = reverse(repository, run, tip)
    changed = {*repository.changed_paths(landing.old, landing.new), *conflicts}
    since = {*repository.run_text("rev-list", tip, f"^{landing.new}", "--").split()}
    paths = _paths_by_run(repository, [merge for merge in later if merge[3] in since])
    return {
        "conflicts": _names(conflicts),
        "is_undone": not conflicts and tree == repository.tree(tip),
        "overlaps": [
            (num, _names(sorted(shared, key=lambda path: (path not in conflicts, path))))
            for num in paths
            if (shared := paths[num] & changed)
        ],
    }
