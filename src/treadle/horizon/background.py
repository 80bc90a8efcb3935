"""The program for work that its caller cannot wait for: a hook's reconciling, a tool's panel."""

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
from treadle.runs.target import Target
from treadle.runs.track_plans import Standing
from treadle.store import open_store

_HANDLE = "reconcile"


def _reconcile(board: Board) -> None:
    tracks, evidence = reconciling.gather(board, (), follow=True)
    with board.db.write(board.project), changes.collect(board.db) as saved:
        board.actor = actors.ensure(board.db, _HANDLE)
        reconciling.apply(board, reconciling.decide(board, tracks, evidence))
        task_changes.react(saved)


def _sit(board: Board, actor: str, reference: str, again: str) -> None:
    board, track = board.as_actor(actor), board.get(reference)
    target = Target.of(board)
    with plan_gate.alone(board, track):
        if document := Standing(board, track).handed_in():
            sitting = plan_gate.Sitting(board, target, track, document, again=bool(again))
            sitting.open()
            sitting.sit(lambda words: None)
            with board.db.write(board.project):
                sitting.conclude()


def main(folder: str, project: str, job: str, *arguments: str) -> None:
    """`folder` is Treadle's home. It runs in a checkout of the project."""
    home = Home(folder)
    errors.set_crash_log(home.prepare_crash_log)
    errors.report_uncaught_exceptions()
    try:
        if db := open_store(home, upgrade=False):
            with closing(db):
                if place := resolve.find(db, layout.locate(os.getcwd(), home.folder), project):
                    board = Board(db, RequestContext.local(home), place, actors.unsaved(_HANDLE))
                    (_reconcile if job == "reconcile" else _sit)(board, *arguments)
    except Exception as error:
        failure = TreadleError.caught(error)
        home.log(job, failure.code, failure.format_for_log())


if __name__ == "__main__":
    main(*sys.argv[1:])
