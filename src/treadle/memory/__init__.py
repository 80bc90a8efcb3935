"""Shared memory: a folder of markdown entries, and the index that finds them."""
