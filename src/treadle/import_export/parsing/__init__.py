"""Helpers that the format readers share, to open files and normalise records."""
