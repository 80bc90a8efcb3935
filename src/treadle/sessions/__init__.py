"""What a host's events mean, and what Treadle says back."""
