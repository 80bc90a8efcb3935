import pytest


class Workspace:
    """A worktree with a plain handle at work in it."""

    def __init__(self, world, handle, folder):
        self.world, self.folder = world, folder
        world.client(handle, folder).report("working")

    def git(self, *arguments):
        return self.world.git(*arguments, cwd=self.folder)

    def write(self, path, content):
        return self.world.write(path, content, self.folder)

    def commit(self):
        self.world.commit(self.folder)

    def change(self, path, line, text):
        lines = (self.folder / path).read_text().splitlines()
        lines[line] = text
        self.write(path, "\n".join(lines) + "\n")


@pytest.fixture
def workspace(local):
    """A factory of workspaces, in a folder or a new worktree. It commits two longer files."""
    for path in ("long.txt", "lib/util.txt"):
        local.write(path, "".join(f"{path} line {number}\n" for number in range(30)))
    local.commit()
    return lambda handle, folder=None: Workspace(local, handle, folder or local.worktree(handle))
