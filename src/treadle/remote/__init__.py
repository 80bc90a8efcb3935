"""Remote clients: their tokens, their connection to a hub, and the hub's calls to them."""
