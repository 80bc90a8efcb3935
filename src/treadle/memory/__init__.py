"""Shared memory: a folder of markdown entries, and the index that finds them.

The format is that of icarus, a memory plugin for agents, whose folder is `~/fabric`.
"""
