"""The background program that reconciles for a hook, or reviews a plan for an MCP tool.

Hooks and MCP tools cannot wait for such slow work.
"""

import os
import sys
from contextlib import closing

from treadle import errors
from treadle.agents import actors
from treadle.board import changes
from treadle.board.model import Board
from treadle.errors import TreadleError
from treadle.git import layout
from treadle.home import Home
from treadle.horizon import plan_gate, reconciling
from treadle.projects import resolve
from treadle.request.context import RequestContext
from treadle.runs import task_changes
from treadle.runs.planning.target import Target
from treadle.runs.planning.track_requirements import PlanStatus
from treadle.store import open_store

_HANDLE = "reconcile"


def _reconcile(board: Board) -> None:
    tracks, evidence = reconciling.gather_evidence(board, (), sync_pulls=True)
    with board.db.write(board.project), changes.collect(board.db) as saved:
        board.actor = actors.get_or_create(board.db, _HANDLE)
        reconciling.apply(board, reconciling.list_findings(board, tracks, evidence))
        task_changes.propagate(saved)


def _review_plan(board: Board, actor: str, reference: str, again: str) -> None:
    board, track = board.as_actor(actor), board.get(reference)
    target = Target.load(board)
    with plan_gate.review_lock(board, track):
        if document := PlanStatus(board, track).submitted():
            review = plan_gate.PlanReview(board, target, track, document, again=bool(again))
            review.submit()
            review.run(lambda message: None)
            with board.db.write(board.project):
                review.conclude()


def main(folder: str, project: str, job: str, *arguments: str) -> None:
    """Run one job, from a checkout of the project. `folder` is Treadle's home."""
    home = Home(folder)
    errors.set_crash_log(home.prepare_crash_log)
    errors.report_uncaught_exceptions()
    try:
        if db := open_store(home, upgrade=False):
            with closing(db):
                if location := resolve.find(
                    db, layout.find_checkout(os.getcwd(), home.folder), project
                ):
                    board = Board(db, RequestContext.local(home), location, actors.unsaved(_HANDLE))
                    (_reconcile if job == "reconcile" else _review_plan)(board, *arguments)
    except Exception as error:
        failure = TreadleError.from_exception(error)
        home.log_failure(job, failure.code, failure.format_for_log())


if __name__ == "__main__":
    main(*sys.argv[1:])
