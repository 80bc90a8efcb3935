"""What all format readers share: opening files, and cleaning up their records."""
