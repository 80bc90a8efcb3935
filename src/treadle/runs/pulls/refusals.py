"""When to retry a merge that GitHub refused: once the pull request changes, or after a backoff."""

from treadle import system
from treadle.backoff import OutageRetries
from treadle.board.model import Board
from treadle.git.pull_request import PullRequestWithCi
from treadle.runs import model
from treadle.runs.model import Run
from treadle.runs.pulls import history
from treadle.store import journal
from treadle.text import HOUR, MINUTE

MERGE_REFUSED = "merge_refused"
_REFUSAL_KIND = "run.refusal"
_BACKOFF = OutageRetries(MINUTE, HOUR)


def _digest(pull: PullRequestWithCi) -> str:
    return journal.digest(_REFUSAL_KIND, repr(pull))[:16]


def record_refusal(board: Board, run: Run, pull: PullRequestWithCi) -> None:
    """Record that GitHub refused the merge. Call it inside a transaction."""
    model.record_event(board, run, _REFUSAL_KIND, {"commit": pull.head, "seen": _digest(pull)})


def is_retry_due(board: Board, run: Run, pull: PullRequestWithCi) -> bool:
    """Return whether to retry a refused merge: on a change, or after a backoff.

    The backoff covers causes that a pull request does not show, such as a setting.
    """
    refusals = history.events_since_request(board, run, _REFUSAL_KIND)
    if not refusals or refusals[-1].data["seen"] != _digest(pull):
        return True
    return system.now() - refusals[-1].at >= _BACKOFF.delay(len(refusals) - 1)
