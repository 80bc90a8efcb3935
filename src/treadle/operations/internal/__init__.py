"""Internal operations: dashboard queries, completion, metrics, hooks and the broker."""
