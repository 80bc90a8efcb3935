"""Refusing credentials on the way in, and masking them on the way out."""

from treadle.errors import Refused
from treadle.privacy import findings, rules


def require_none(name: str, text: str) -> None:
    """Refuse the argument `name` if its text holds a credential.

    Call it outside a transaction: the first key-like word that a process meets loads the library.
    """
    from treadle.privacy import library  # hooks only mask

    found = findings.search(text, rules.find) or findings.search(text, library.find)
    if found:
        start, _, kind = found[0]
        line = text.count("\n", 0, start) + 1
        raise Refused(
            "credential_found",
            f"Line {line} of {name} seems to hold a credential ({kind}), so nothing was stored.",
            "Say where it is kept instead, or write a placeholder such as <key> or $API_KEY,"
            " and try again.",
            kind=kind,
            line=line,
        )


def mask(text: str) -> str:
    """The text with a marker in place of each credential, and all else as it was.

    By our own rules alone: the library saw it on the way in, and a reader cannot wait for it.
    """
    return findings.mask(text, findings.search(text, rules.find))
