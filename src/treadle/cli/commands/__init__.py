"""The click commands, in a module for each command group. `cli/app.py` loads them lazily."""
