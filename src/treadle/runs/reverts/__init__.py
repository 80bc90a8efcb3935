"""Undo the merge of a run, with a run of its own."""
