"""The privacy boundary: credentials stay out of shared text, and so do this machine's paths."""

from treadle.privacy import absolute, credentials


def outgoing(text: str) -> str:
    """Text fit for a hook to inject."""
    return absolute.withhold(credentials.mask(text))
