"""SHA-256 for processes that are over in milliseconds."""

import sys

_WORTH_OPENSSL = 500_000
"""Loading it, as `hashlib` does, takes as long as Python's own code does to hash so many bytes."""
_OWN_MODULE = "_sha2" if sys.version_info >= (3, 12) else "_sha256"
_hashed = 0


def sha256(data: bytes) -> str:
    global _hashed
    _hashed += len(data)
    is_slight = _hashed < _WORTH_OPENSSL and "hashlib" not in sys.modules
    name = _OWN_MODULE if is_slight else "hashlib"
    try:
        module = __import__(name)
    except ImportError:  # some builds leave it out
        module = __import__("hashlib")
    return str(module.sha256(data).hexdigest())
