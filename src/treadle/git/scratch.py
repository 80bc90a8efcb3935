"""Trial merges of a clone's commits, which leave no object in it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from treadle import files
from treadle.git.repository import Repository


class Scratch(Repository):
    def holds_change(self, commit: str, old: str, new: str) -> bool:
        """Whether making the change from `old` to `new` in that commit would do nothing."""
        return self.replay(commit, old, new) == (self.tree(commit), [])

    def absorbs(self, commit: str, other: str) -> bool:
        """Whether merging the other into it would change nothing."""
        tree, conflicts = self.merge(commit, other)
        return not conflicts and tree == self.tree(commit)


@contextmanager
def beside(repository: Repository) -> Iterator[Scratch]:
    objects = repository.output("rev-parse", "--path-format=absolute", "--git-path", "objects")
    with files.temporary_folder() as folder:
        os.mkdir(os.path.join(folder, "info"))
        with open(os.path.join(folder, "info", "alternates"), "wb") as file:
            file.write(objects)
        yield Scratch(repository.root, {"GIT_OBJECT_DIRECTORY": folder})
