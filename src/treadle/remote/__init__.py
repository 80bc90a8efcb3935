"""Callers on other machines: their tokens, their link to a hub, and what a hub asks of them."""
