"""The throwaway files of one worker in a run's folder.

They are kept apart by epoch, since a worker that has been replaced may wake and clear its own away.
"""

import copy
import os
from contextlib import suppress

from treadle import files
from treadle.git import worktrees
from treadle.git.repository import Repository
from treadle.home import Home
from treadle.runs.workspace import Workspace


class EpochFiles:
    """The temporary files of one epoch in a run's folder.

    Epochs are kept apart, since a worker that has been replaced may wake and remove its own files.
    """

    def __init__(self, home: Home, workspace: Workspace, epoch: int) -> None:
        self._home, self._epoch, self._parent = home, epoch, workspace.checkout
        self._folder = os.path.join(self._parent, str(epoch))
        self.workspace = copy.copy(workspace)
        """The run's workspace, with this epoch's disposable checkout and scratch folder."""
        self.workspace.checkout = os.path.join(self._folder, os.path.basename(self._parent))
        self.workspace.scratch = os.path.join(self._folder, "scratch")

    def create(self) -> None:
        self._home.create(self._folder)

    def remove_earlier(self, repository: Repository) -> None:
        """Remove what the workers of earlier epochs left when they died."""
        for name in os.listdir(self._parent) if os.path.isdir(self._parent) else []:
            if name.isdecimal() and int(name) < self._epoch:
                worktrees.remove_worktrees(repository, os.path.join(self._parent, name))

    def remove(self) -> None:
        with suppress(OSError):
            files.remove_tree(self._folder)
            os.rmdir(self._parent)
