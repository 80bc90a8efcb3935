"""The privacy boundary: credentials stay out of shared text, and so do this machine's paths."""

from treadle.privacy import absolute, credentials
from treadle.text import with_lf


def outgoing(text: str) -> str:
    """Text fit for a hook to inject."""
    return absolute.withhold(credentials.mask(with_lf(text)))
