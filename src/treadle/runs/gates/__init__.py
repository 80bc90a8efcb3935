"""The gates that a commit must pass: built-in ones, checks and reviews."""
