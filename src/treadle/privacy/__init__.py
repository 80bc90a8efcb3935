"""The privacy boundary: credentials stay out of shared text, and so do this machine's paths."""

from treadle.privacy import credentials, paths
from treadle.util.text import OperatorText, normalize_newlines


def sanitize(text: str) -> str:
    """Mask credentials and absolute paths, so that a hook may inject the text."""
    masked = credentials.mask(normalize_newlines(text))
    return masked if isinstance(text, OperatorText) else paths.mask_absolute(masked)
