"""Decisions that only the operator can make: questions, effects and access."""
