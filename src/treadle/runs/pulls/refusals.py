"""When to retry a merge that GitHub refused: once the pull request changes, or after a backoff."""

from treadle import system
from treadle.backoff import Backoff
from treadle.board.model import Board
from treadle.git.pull_request import CheckedPullRequest
from treadle.runs import model
from treadle.runs.model import Run
from treadle.runs.pulls import history
from treadle.store import journal
from treadle.text import HOUR, MINUTE

REFUSED = "merge_refused"
_KIND = "run.refusal"
_BACKOFF = Backoff(MINUTE, HOUR)


def _digest(pull: CheckedPullRequest) -> str:
    return journal.digest(_KIND, repr(pull))[:16]


def record(board: Board, run: Run, pull: CheckedPullRequest) -> None:
    """Inside a transaction."""
    model.record(board, run, _KIND, {"commit": pull.head, "seen": _digest(pull)})


def is_retry_due(board: Board, run: Run, pull: CheckedPullRequest) -> bool:
    """The backoff covers causes that a pull request does not show, such as a setting."""
    refusals = history.since_request(board, run, _KIND)
    if not refusals or refusals[-1].data["seen"] != _digest(pull):
        return True
    return system.now() - refusals[-1].at >= _BACKOFF.delay(len(refusals) - 1)
