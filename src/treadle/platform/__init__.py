"""OS differences, file locks and start-up optimisations."""
