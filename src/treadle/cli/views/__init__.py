"""Functions that print operations' results for people, in a module for each feature."""
