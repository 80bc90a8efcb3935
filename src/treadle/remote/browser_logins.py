"""Browser sign-in: a link that works once, and the session that it becomes.

Both stand for a token, and stop working with it. They are in the store, so any hub accepts them.
"""

from treadle.platform import system
from treadle.remote import tokens
from treadle.remote.tokens import Token
from treadle.store.database import WHOLE_STORE, Database
from treadle.util.text import MINUTE, WEEK

LINK_LIFETIME = 5 * MINUTE
SESSION_LIFETIME = 2 * WEEK


def _add(db: Database, token: str, *, is_link: bool) -> str:
    secret, now = tokens.new_secret(), system.now()
    db.run("DELETE FROM logins WHERE expires_at <= ?", now)
    columns = {
        "is_link": int(is_link),
        "expires_at": now + (LINK_LIFETIME if is_link else SESSION_LIFETIME),
    }
    db.insert("logins", digest=tokens.digest_of(secret), token=token, **columns)
    return secret


def _find_token_digest(db: Database, secret: str, *, is_link: bool) -> str | None:
    sql = "SELECT token FROM logins WHERE digest = ? AND is_link = ? AND expires_at > ?"
    token_digest: str | None = db.value(sql, tokens.digest_of(secret), int(is_link), system.now())
    return token_digest


def create_link(db: Database, token: Token) -> str:
    """Create the secret code of a sign-in link for this token."""
    with db.write(WHOLE_STORE):
        return _add(db, token.digest, is_link=True)


def redeem(db: Database, code: str) -> str | None:
    """Exchange a link's code for a session's secret, unless it is unknown, used or too old."""
    with db.write(WHOLE_STORE):
        if token := _find_token_digest(db, code, is_link=True):
            db.run("DELETE FROM logins WHERE digest = ?", tokens.digest_of(code))
        return token and _add(db, token, is_link=False)


def session_token_digest(db: Database, secret: str) -> str | None:
    """Return the digest of the token that a browser's session stands for."""
    return _find_token_digest(db, secret, is_link=False)


def end_session(db: Database, secret: str) -> None:
    with db.write(WHOLE_STORE):
        db.run("DELETE FROM logins WHERE digest = ?", tokens.digest_of(secret))
