"""Helpers for the tests of hand-ins."""


class Author:
    """An agent's session in a worktree of its own, or in the folder given."""

    def __init__(self, world, branch="feature", cwd=None, host="claude"):
        self.world, self.tree = world, cwd or world.worktree(branch)
        self.session = world.session(host, self.tree)

    def claim(self, title="A feature", *flags):
        task = self.world.ok("task", "add", title, *flags)["id"]
        self.session.ok("claim", task)
        return task

    def commit(self, path="feature.txt", text="real\n"):
        self.world.write(path, text, self.tree)
        self.world.git("add", path, cwd=self.tree)
        self.world.git("commit", "--quiet", "--message", f"Change {path}", cwd=self.tree)

    def release(self, task, *flags):
        return self.session.ok("release", task, "--done", *flags)

    def hand_in(self, path="feature.txt", text="real\n", title="A feature"):
        task = self.claim(title)
        self.commit(path, text)
        self.release(task, "--note", "It works")
        return task

    def after_tool(self):
        call = {"tool_name": "Read", "tool_input": {"file_path": "README.md"}}
        return self.session.hook_context("PostToolUse", **call)
