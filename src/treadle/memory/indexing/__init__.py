"""The SQLite search index of a memory folder, and keeping it up to date."""
