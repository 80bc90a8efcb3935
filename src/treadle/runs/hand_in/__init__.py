"""The code of hand-ins: finding it in git, keeping it, and telling whether it has landed."""
