"""Add Treadle to hosts' settings and git's hooks, and remove it again."""
