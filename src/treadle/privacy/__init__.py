"""The privacy boundary: credentials stay out of shared text, and so do this machine's paths."""

from treadle.privacy import absolute, credentials
from treadle.text import normalize_newlines


def sanitize(text: str) -> str:
    """Mask credentials and absolute paths, so that a hook may inject the text."""
    return absolute.mask_absolute(credentials.mask(normalize_newlines(text)))
