"""Sharing a limited room among entries, so that a long one is cut and none is dropped."""


def shares(sizes: list[int], room: int) -> list[int]:
    """Short ones get all they need, and the others equal parts of what is left."""
    found = [0] * len(sizes)
    for served, at in enumerate(sorted(range(len(sizes)), key=sizes.__getitem__)):
        found[at] = min(sizes[at], max(room, 0) // (len(sizes) - served))
        room -= found[at]
    return found
