"""Store a parsed board in a project, and merge it with earlier imports."""
