"""Administration: the store, health, hubs, moves, import and export."""
