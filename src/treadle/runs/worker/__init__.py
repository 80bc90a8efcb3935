"""Workers, which take queued runs and drive them to their end."""
