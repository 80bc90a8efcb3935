"""The operations that start, inspect and steer runs, and `work`."""
