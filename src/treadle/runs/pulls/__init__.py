"""Delivery as a pull request. The local target never moves, and GitHub's rules all hold."""

from treadle.runs.pulls.following import follow
from treadle.runs.pulls.landing import merge
from treadle.runs.pulls.publishing import publish
from treadle.runs.pulls.queueing import try_to_withdraw, withdraw

__all__ = ["follow", "merge", "publish", "try_to_withdraw", "withdraw"]
