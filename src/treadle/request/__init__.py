"""The request context: who is calling, and from which machine."""
