"""Match a blamed commit with the store's runs.

Only the commit ids that the store recorded count. Trailers can be copied or forged, so they serve
only to explain a commit that matches no run.
"""

from collections.abc import Iterator
from typing import NamedTuple

from treadle.board.model import Board, task_id
from treadle.runs import model
from treadle.runs.delivery import journal_anchors
from treadle.runs.hand_in.own_commits import SHORT_ID
from treadle.runs.model import Run
from treadle.runs.planning.target import require_clone
from treadle.runs.provenance import landings
from treadle.runs.provenance.blame import BlamedCommit, NamedRun
from treadle.runs.provenance.landings import Ownership
from treadle.store.database import batched, placeholders

_MAX_CANDIDATES = 12


class Owner(NamedTuple):
    """A run that has a commit as one of its own."""

    run: Run
    facts: Ownership


def _list_candidates(board: Board, commit: BlamedCommit) -> list[Run]:
    """Return the runs that end at or after the commit and began before it, nearest first."""
    distance, found = {each: n for n, each in enumerate(commit["successors"])}, {}
    for batch in batched(commit["successors"]):
        among = placeholders(batch)
        sql = (
            "SELECT num, base, head, merged FROM runs WHERE project = ? AND fired_at IS NOT NULL"
            f" AND (head IN {among} OR (pr IS NOT NULL AND merged IN {among}))"
        )
        for row in board.db.query(sql, board.project, *batch, *batch):
            if row["base"] not in distance:
                steps = distance.get(row["head"], distance.get(row["merged"], 0))
                found[row["num"]] = steps, row["merged"] is None, -row["num"]
    return [model.get(board, num) for num in sorted(found, key=found.__getitem__)[:_MAX_CANDIDATES]]


def list_owners(board: Board, commit: BlamedCommit) -> list[Owner]:
    """Return the runs that have the commit, oldest first. One may have continued another."""
    runs = {run.num: run for run in _list_candidates(board, commit)}
    if not runs:
        return []
    checkout = require_clone(board.location).checkout
    described = [landings.describe(board, run) for _, run in sorted(runs.items())]
    found = board.context.client.call(landings.owners_of_commit, checkout, commit["id"], described)
    return [Owner(runs[facts["num"]], facts) for facts in found if facts["num"] in runs]


def choose(owners: list[Owner]) -> Owner:
    """Return the run that merged the commit, or else the latest."""
    merged = [each for each in owners if each.run.merged]
    in_target = [each for each in owners if each.facts["is_in_target"]]
    return merged[0] if merged else (in_target or owners)[-1]


def is_foreign(board: Board, named: NamedRun) -> bool:
    """Return whether trailers name another project, or a store that this one never was in."""
    stores = [board.db.id, *journal_anchors.former_stores(board.db, board.project)]
    is_ours = named["store"] in stores and named["project"] == board.project
    return named["store"] is not None and not is_ours


def explain_unowned(board: Board, commit: BlamedCommit) -> Iterator[str]:
    """Yield what else is known of a commit that belongs to no run."""
    for named in commit["named"][:1]:
        names = f"The message of {named['commit'][:10]} names {named['task']} and {named['run']}"
        if is_foreign(board, named):
            where = f"the project {named['project']} in the store {named['store']}"
            yield f"{names} of {where}. Only that store has their record."
        else:
            yield (
                f"{names}, but this project has no record of a run with that commit. It may be a "
                "copy made by a cherry-pick, a rebase or a squash, or the message may be false."
            )
    among = placeholders(merges := commit["merges"])
    for run in model.select(board, f"intent IN {among} LIMIT 1", *merges) if merges else []:
        yield f"{run.id} merged it into its branch, and so brought it to {run.plan.target}."
    sql = "SELECT task FROM hand_ins WHERE project = ? AND commits LIKE ? ORDER BY seq DESC LIMIT 1"
    if task := board.db.value(sql, board.project, f"%{commit['id'][:SHORT_ID]}%"):
        yield f"It was handed in for {task_id(task)}, and no run has merged that commit."
