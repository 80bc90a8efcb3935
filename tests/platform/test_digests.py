"""SHA-256 with and without OpenSSL."""

import hashlib
import subprocess
import sys

SCRIPT = """
import sys
from treadle.platform.digests import sha256
for size in (10, 1_000_000, 10):
    print(sha256(b"a" * size), "hashlib" in sys.modules)
"""


def test_openssl_is_loaded_once_there_is_much_to_hash_and_changes_no_digest():
    printed = subprocess.check_output([sys.executable, "-c", SCRIPT], text=True).splitlines()
    assert printed == [
        f"{hashlib.sha256(b'a' * size).hexdigest()} {is_loaded}"
        for size, is_loaded in ((10, False), (1_000_000, True), (10, True))
    ]
