"""SHA-256 without the cost of importing `hashlib`, for short-lived processes."""

import sys

_OPENSSL_THRESHOLD_BYTES = 500_000
"""Loading OpenSSL, as `hashlib` does, takes as long as hashing this much without it."""
_BUILTIN_MODULE = "_sha2" if sys.version_info >= (3, 12) else "_sha256"
_bytes_hashed = 0


def sha256(data: bytes) -> str:
    """Return the hex digest, using Python's built-in SHA-256 until OpenSSL would pay off."""
    global _bytes_hashed
    _bytes_hashed += len(data)
    use_builtin = _bytes_hashed < _OPENSSL_THRESHOLD_BYTES and "hashlib" not in sys.modules
    name = _BUILTIN_MODULE if use_builtin else "hashlib"
    try:
        module = __import__(name)
    except ImportError:  # some builds leave it out
        module = __import__("hashlib")
    return str(module.sha256(data).hexdigest())
