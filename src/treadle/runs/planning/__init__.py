"""Planning a run: its target, repository state, prompts and plan, and submitting it."""
