"""Runs: from a ready task to a tested merge."""
