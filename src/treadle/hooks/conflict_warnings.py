"""One-time warnings that an agent's work would conflict with another's, or with the trunk."""

from __future__ import annotations

import os
import time

from treadle.board.model import Board
from treadle.hooks.reply import Notification
from treadle.radar import records
from treadle.radar.survey import survey
from treadle.util.text import TemplateLine, abbreviate_list

_GIT_TIME_FACTOR = 1.4
"""The time for git, in store timeouts. A hook has two in all, and the reply needs the rest."""


def run_radar(board: Board, started_at: float) -> None:
    """Compare the actor's worktrees with the others' and the trunk, if there is time.

    `started_at` is the `time.monotonic` at which the hook began.
    """
    deadline = started_at + board.db.timeout * _GIT_TIME_FACTOR
    if time.monotonic() < deadline:
        survey(board.db, board.context, board.project, deadline, for_agent=board.actor)


def find_unreported(board: Board) -> list[Notification]:
    """Return a notification for each conflict that the actor has not been warned of."""

    def build(conflict: records.UnreportedConflict) -> Notification:
        paths, rivals = abbreviate_list(conflict.paths, 5), abbreviate_list(conflict.rivals)
        worktree = os.path.basename(conflict.other)
        if conflict.is_with_trunk:
            line = TemplateLine(
                "Your changes to «{}» in «{}» conflict with newer commits on «{}». Commit, then "
                "merge that branch or rebase onto it, and resolve them.",
                paths,
                worktree,
                rivals,
            )
        else:
            line = TemplateLine(
                "Your changes to «{}» would conflict with those of {} in «{}». Agree who keeps "
                "which before you build on them; who shows every overlap.",
                paths,
                rivals,
                worktree,
            )
        return Notification(line, lambda: conflict.mark_reported(board.db))

    return list(map(build, records.list_unreported(board.db, board.project, board.actor)))
