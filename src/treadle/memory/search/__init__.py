"""Ranked search of memory entries, by words and optionally by meaning."""
