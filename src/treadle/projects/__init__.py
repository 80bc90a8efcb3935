"""Projects: which board a folder belongs to, and that project's settings."""
