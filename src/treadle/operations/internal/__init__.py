"""What only Treadle calls: dashboard queries, completion, metrics, hooks and the broker."""
