"""A made-up credential, and ways to store and to look for one."""

from contextlib import closing, contextmanager
from unittest import mock

from treadle.home import Home
from treadle.store import open_store

TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
WITHHELD = "[secret withheld]"


@contextmanager
def without_credential_check():
    """Turn off the credential check, so that clients store text as an older release did."""
    with mock.patch("treadle.privacy.credentials.require_none"):
        yield


def everything_stored(world):
    """Return all rows and all of SQLite's files, in lower case like the search index."""
    files = [path.read_bytes() for path in world.home.glob("treadle.db*")]
    with closing(open_store(Home())) as db:
        rows = [dict(row) for table in db.tables() for row in db.query(f"SELECT * FROM {table}")]
    return repr(rows).encode().lower() + b"".join(files).lower()


def holds_token(world):
    return TOKEN[4:24].lower().encode() in everything_stored(world)
