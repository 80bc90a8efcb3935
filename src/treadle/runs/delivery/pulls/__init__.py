"""Delivery as a pull request. The local target never moves, and GitHub's rules all apply."""

from treadle.runs.delivery.pulls.github_queue import try_to_withdraw, withdraw
from treadle.runs.delivery.pulls.merge_step import merge
from treadle.runs.delivery.pulls.publish_step import publish
from treadle.runs.delivery.pulls.state_sync import sync_runs

__all__ = ["merge", "publish", "sync_runs", "try_to_withdraw", "withdraw"]
