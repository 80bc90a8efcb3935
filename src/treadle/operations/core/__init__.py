"""The declaration and execution of operations. It imports no other sub-package of `operations`."""
