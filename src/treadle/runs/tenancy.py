"""The throwaway files of one worker in a run's folder.

They are kept apart by epoch, since a worker that has been replaced may wake and clear its own away.
"""

import copy
import glob
import os
import shutil
from contextlib import suppress

from treadle import files
from treadle.board.model import Board
from treadle.git import worktrees
from treadle.git.repository import Repository
from treadle.home import Home
from treadle.runs import model, workspace
from treadle.runs.workspace import Workspace

_TICKET = "ticket-"
"""With an epoch: names the file that holds the database's URL for that worker's programs."""


def _withdraw_url(home: Home, ticket: str) -> None:
    with suppress(FileNotFoundError), open(ticket, encoding="utf-8") as file:
        os.remove(os.path.join(home.runs, os.path.basename(file.read())))
    with suppress(FileNotFoundError):
        os.remove(ticket)


def withdraw_stale_urls(board: Board, home: Home) -> None:
    """Those that dead workers left, whether or not their runs go on."""
    root = workspace.of_project(board, home)
    for ticket in glob.glob(os.path.join("R-*", f"{_TICKET}*"), root_dir=root):
        folder, name = os.path.split(ticket)
        num, epoch = folder.removeprefix("R-"), name.removeprefix(_TICKET)
        is_ticket = num.isdecimal() and epoch.isdecimal()
        if is_ticket and model.select(board, "num = ? AND epoch > ?", int(num), int(epoch)):
            _withdraw_url(home, os.path.join(root, ticket))


class Tenancy:
    def __init__(self, home: Home, space: Workspace, epoch: int) -> None:
        self._home, self._epoch, self._all = home, epoch, space.checkout
        self._folder = os.path.join(self._all, str(epoch))
        self._ticket = os.path.join(space.folder, f"{_TICKET}{epoch}")
        self.space = copy.copy(space)
        """The run's workspace, with a disposable checkout and a scratch folder of our own."""
        self.space.checkout = os.path.join(self._folder, os.path.basename(self._all))
        self.space.scratch = os.path.join(self._folder, "scratch")

    def begin(self, token: str) -> None:
        self._home.create(self._folder)
        if url := self._home.database_url:
            path = self._home.url_file(token)
            files.replace(self._ticket, os.path.basename(path).encode(), 0o600)
            files.replace(path, url.encode(), 0o600)

    def clear_earlier(self, repository: Repository) -> None:
        """What workers before us left when they died."""
        for name in os.listdir(self._all) if os.path.isdir(self._all) else []:
            if name.isdecimal() and int(name) < self._epoch:
                worktrees.remove(repository, os.path.join(self._all, name))

    def end(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)
        with suppress(OSError):
            _withdraw_url(self._home, self._ticket)
            os.rmdir(self._all)
