"""Readers of each tool's files. A reader knows its format's rules, and never uses the store."""
