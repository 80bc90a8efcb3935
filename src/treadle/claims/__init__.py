"""Claims: taking and releasing tasks, the paths that come with them, and who edited what."""
