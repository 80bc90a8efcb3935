"""The radar: which agents' worktrees changed the same files, and which would conflict."""
