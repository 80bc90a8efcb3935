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


class Tenancy:
    def __init__(self, home: Home, space: Workspace, epoch: int) -> None:
        self._home, self._epoch, self._all = home, epoch, space.checkout
        self._folder = os.path.join(self._all, str(epoch))
        self.space = copy.copy(space)
        """The run's workspace, with a disposable checkout and a scratch folder of our own."""
        self.space.checkout = os.path.join(self._folder, os.path.basename(self._all))
        self.space.scratch = os.path.join(self._folder, "scratch")

    def begin(self) -> None:
        self._home.create(self._folder)

    def clear_earlier(self, repository: Repository) -> None:
        """What workers before us left when they died."""
        for name in os.listdir(self._all) if os.path.isdir(self._all) else []:
            if name.isdecimal() and int(name) < self._epoch:
                worktrees.remove(repository, os.path.join(self._all, name))

    def end(self) -> None:
        with suppress(OSError):
            files.remove_tree(self._folder)
            os.rmdir(self._all)
