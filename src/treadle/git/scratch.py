"""Trial merges of a clone's commits, which leave no object in it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from treadle import files
from treadle.git.repository import Repository


class ScratchRepository(Repository):
    """A view of a clone for trial merges, whose new objects go to a temporary folder."""

    def contains_change(self, commit: str, old: str, new: str) -> bool:
        """Whether applying the change from `old` to `new` to the commit would do nothing."""
        return self.cherry_pick_tree(commit, old, new) == (self.tree(commit), [])

    def is_merge_noop(self, commit: str, other: str) -> bool:
        """Whether merging `other` into the commit would change nothing."""
        tree, conflicts = self.merge_tree(commit, other)
        return not conflicts and tree == self.tree(commit)


@contextmanager
def scratch_repository(repository: Repository) -> Iterator[ScratchRepository]:
    """Yield a view of the clone in which trial merges leave no objects behind."""
    objects = repository.run("rev-parse", "--path-format=absolute", "--git-path", "objects")
    with files.temporary_folder() as folder:
        os.mkdir(os.path.join(folder, "info"))
        with open(os.path.join(folder, "info", "alternates"), "wb") as file:
            file.write(objects)
        yield ScratchRepository(repository.root, {"GIT_OBJECT_DIRECTORY": folder})
