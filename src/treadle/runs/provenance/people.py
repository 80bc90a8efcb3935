"""Who wrote a run's commit, and who had the run merged."""

from typing import Literal, TypedDict

from treadle.board import hand_ins
from treadle.board.model import Board
from treadle.runs import lifecycle, model, spending
from treadle.runs.model import Run
from treadle.runs.provenance.blame import BlamedCommit
from treadle.runs.provenance.tracing import Owner
from treadle.store import journal
from treadle.store.journal import Event


class LineAuthor(TypedDict):
    """A lane, the author of a hand-in, or else a commit's author as git has it."""

    kind: Literal["lane", "hand_in", "git"]
    name: str
    model: str | None


class Approver(TypedDict):
    """How a merge came about. Only the operator's approval has a name."""

    kind: Literal["operator", "automatic", "by_hand", "github"]
    name: str | None


def name_of(event: Event) -> str:
    """Return who made an event: by the name of a hub token, if one was used."""
    return event.token or event.handle


def _author_in(board: Board, owner: Owner) -> LineAuthor | None:
    """Return who wrote the commit, unless the run found it on its branch or was given it."""
    run, plan, later = owner.run, owner.run.plan, owner.facts["later"]
    events = model.list_events(board, run)
    heads = {event.data["commit"]: event for event in events if event.kind == model.COMMIT_KIND}
    first = next((each for each in later if each in heads or each == plan.head), None)
    if first in heads and heads[first].data.get("by_another"):
        return None
    launches = [row for row in spending.list_launches(board, [run.num]) if row["role"] != "review"]
    if plan.lane and launches and first != plan.head:
        name, used = plan.lane.name, launches[-1]["model"]
        return {"kind": "lane", "name": name, "model": used or plan.lane.model}
    if event := journal.get(board.db, board.project, plan.hand_in):
        handle = hand_ins.HandIn(event, [], board.workflow).handle
        return {"kind": "hand_in", "name": handle, "model": None}
    return None


def find_author(board: Board, owners: list[Owner], commit: BlamedCommit) -> LineAuthor:
    """Return who wrote a commit that these runs have."""
    authors = (author for owner in owners if (author := _author_in(board, owner)))
    return next(authors, None) or {"kind": "git", "name": commit["author"], "model": None}


def _was_merged_by_worker(board: Board, run: Run, commit: BlamedCommit) -> bool:
    """Return whether Treadle asked for the merge of a pull request, as far as can be told."""
    if any(named["store"] and named["commit"] == run.merged for named in commit["named"]):
        return True
    kinds = [event.kind for event in model.list_events(board, run)]
    return lifecycle.ENQUEUE in kinds or bool(run.in_line_since and kinds[-2] != "run.wait")


def find_approver(board: Board, run: Run, commit: BlamedCommit) -> Approver:
    """Return how a run whose work is in its target came to be merged."""
    if not (run.pr or (run.intent and run.merged in (None, run.intent))):
        return {"kind": "by_hand", "name": None}
    if run.approved == run.head and (event := model.latest_event(board, run, model.APPROVE_KIND)):
        return {"kind": "operator", "name": name_of(event)}
    is_automatic = not run.pr or (
        run.plan.merge == "auto" and _was_merged_by_worker(board, run, commit)
    )
    return {"kind": "automatic" if is_automatic else "github", "name": None}
