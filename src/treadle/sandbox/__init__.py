"""Restrict the files that a program can read and write, on Linux and macOS."""
