"""Trace a line of code to the run that merged it."""
