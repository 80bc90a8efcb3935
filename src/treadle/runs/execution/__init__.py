"""Executing a run: its checkouts, programs, agent rounds, commits and cleanup."""
