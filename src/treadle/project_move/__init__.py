"""`hub move`: dump a project from this store, then validate and load it on a hub."""
