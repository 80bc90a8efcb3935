"""The operations on tracks: listing, reconciling, closing and the plan gate."""
