"""Boards on their way in from other tools, and projects on their way out."""
