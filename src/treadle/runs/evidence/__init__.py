"""Evidence: what a change does to the tests, and whether its checks can be believed."""
