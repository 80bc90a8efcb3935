"""Git access. `layout` and `reftable` read git's files; most other modules run git."""
