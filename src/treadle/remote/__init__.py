"""Remote clients: their tokens, their checkouts, and how they find and reach a hub."""
