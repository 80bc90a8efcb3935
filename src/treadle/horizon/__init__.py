"""Tracks for long work: the progress of their deliverables, and their plan reviews."""
