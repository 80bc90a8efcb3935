"""Runs' checkouts, each with a private `.git` that borrows the clone's objects."""
