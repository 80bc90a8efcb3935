"""Putting Treadle into hosts' settings and git's hooks, and taking it out again."""
