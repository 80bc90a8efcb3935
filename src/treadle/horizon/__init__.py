"""Long work: tracks, what their deliverables have come to, and the gate on their plans."""
