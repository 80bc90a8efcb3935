"""Delivery as a pull request. The local target never moves, and GitHub's rules all apply."""
