"""Delivery as a pull request. The local target never moves, and GitHub's rules all apply."""

from treadle.runs.pulls.following import sync_runs
from treadle.runs.pulls.landing import merge
from treadle.runs.pulls.publishing import publish
from treadle.runs.pulls.queueing import try_to_withdraw, withdraw

__all__ = ["merge", "publish", "sync_runs", "try_to_withdraw", "withdraw"]
