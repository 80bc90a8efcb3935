"""Delivering a run's work: the merge queue, pushes to origin and pull requests."""
