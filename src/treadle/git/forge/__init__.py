"""GitHub pull requests, their CI and the merge queue, through the `gh` program."""
