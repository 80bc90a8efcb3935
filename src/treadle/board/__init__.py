"""The board: tasks, the workflow that they move through, and who owns each."""
