"""Divide a size limit among entries, so that long ones are cut and none is dropped."""


def allocate(sizes: list[int], available: int) -> list[int]:
    """Return each size's allocation: short ones in full, the rest in equal shares."""
    allocations = [0] * len(sizes)
    for served, position in enumerate(sorted(range(len(sizes)), key=sizes.__getitem__)):
        allocations[position] = min(sizes[position], max(available, 0) // (len(sizes) - served))
        available -= allocations[position]
    return allocations
