"""Agents: who is calling, and whether each is still alive."""
