"""The digest: how each task's recent work ended, and what looks odd about it."""
