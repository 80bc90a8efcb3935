"""The program for work that its caller cannot wait for: a hook's reconciling, a tool's panel."""

import os
import sys
from contextlib import closing

from treadle import errors
from treadle.agents import actors
from treadle.board.model import Board
from treadle.errors import TreadleError
from treadle.git import layout
from treadle.home import Home
from treadle.horizon import plan_gate, reconciling
from treadle.mail import requests
from treadle.projects import resolve
from treadle.runs.target import Target
from treadle.runs.track_plans import Standing
from treadle.store import open_store

_HANDLE = "reconcile"


def _reconcile(board: Board, home: Home) -> None:
    tracks, evidence = reconciling.gather(board, home, (), follow=True)
    with board.db.write(board.project):
        board.actor = actors.ensure(board.db, _HANDLE)
        reconciling.apply(board, reconciling.decide(board, tracks, evidence))
        requests.settle(board)


def _sit(board: Board, home: Home, actor: str, reference: str, again: str) -> None:
    board, track = board.as_actor(actor), board.get(reference)
    target = Target.of(board, home)
    with plan_gate.alone(board, home, track):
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
                    board = Board(db, place, actors.unsaved(_HANDLE))
                    (_reconcile if job == "reconcile" else _sit)(board, home, *arguments)
    except Exception as error:
        failure = TreadleError.caught(error)
        home.log(job, failure.code, failure.format_for_log())


if __name__ == "__main__":
    main(*sys.argv[1:])
