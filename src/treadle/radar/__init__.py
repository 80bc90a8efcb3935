"""Which agents' worktrees have changed the same files, and which would conflict if merged."""
