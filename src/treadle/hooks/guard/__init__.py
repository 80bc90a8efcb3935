"""The guard: checks of tool calls against other agents' claims and uncommitted edits."""
