"""Run other programs so that none outlives its deadline, its log or its caller."""
