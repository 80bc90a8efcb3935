"""How operations are declared and run. It imports no other sub-package of `operations`."""
