"""Agents: who is calling, and whether they are still there."""
