"""Moving one project from a store to a hub's: packed here, and checked and landed there."""
