"""Storing a parsed board in a project, and merging it with earlier imports."""
