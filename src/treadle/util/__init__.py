"""General helpers for text, files, dates, durations, backoff and parsing."""
