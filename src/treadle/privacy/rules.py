"""The built-in rules for finding credentials, which are cheap enough for hooks.

Compiling a pattern costs far more than running it, so each is guarded by a test for a keyword.
"""

import re
from collections.abc import Iterator

from treadle.privacy import assignments, value_heuristics, vendor_keys
from treadle.privacy.findings import Finding

# Python 3.11.2, as in Debian 12, gets `(?:...)*+` wrong. Write `(?>(?:...)*)` for a group.
_PRIVATE_KEY = (
    r"-----BEGIN [A-Z\d ]{0,20}PRIVATE KEY(?: BLOCK)?-*+"
    r"(?:(?>(?:[^-]++|-(?!----))*)-----END [A-Z\d ]{1,40}-*"
    # A block that was cut short ends with its last line of base64.
    r"|(?:(?>(?:[\s>]|\\[nr])+)"
    r"(?:[A-Za-z\d+/=]{16,}|[A-Za-z\d+/=]++$|(?:Proc-Type|DEK-Info):.*))*)"
)
_URL_PASSWORD = r"""://[^\s/:"'<>]{0,200}+:(?!\d+[,;?#])([^\s/"'`]{1,500})@[\w\[$<{/]"""
_USER_OPTION = r"""\s(?:-u|--user)[ =]["']?[\w.@-]{1,100}+:(?!\d+\b|/)([^\s"'`]+)"""
_AUTHORIZATION_HEADER = (
    r"""(?ai)(authorization["'\]]{0,2} ?[:=,] {0,9}["'`]?(?:bearer|basic|token|bot)|\bbearer)"""
    r"\s{1,9}([\w.~+/-]{5,}[\w~+/-]=*)"
)
_KEYWORDS = (*assignments.KEYWORDS, "://", "curl ", "bearer")
"""Each rule in `find` needs one of these, or a long word."""


def is_surely_clean(text: str) -> bool:
    """Test quickly that no rule here or in Kingfisher could match, for scans of many texts."""
    return (
        text.isascii()
        and not any(map(text.lower().__contains__, _KEYWORDS))
        and not vendor_keys.has_long_word(text)
    )


def find(text: str) -> Iterator[Finding]:
    """Yield the credentials in a text, the more specific kinds first."""
    lower = text.lower()
    if "PRIVATE KEY" in text:
        for match in re.finditer(_PRIVATE_KEY, text, re.MULTILINE):
            yield match.start(), match.end(), "private key"
    yield from vendor_keys.find(text)
    if "@" in text and "://" in text:
        yield from _find_passwords(_URL_PASSWORD, text, "password in a URL")
    if "curl " in text:
        yield from _find_passwords(_USER_OPTION, text, "password")
    if "bearer" in lower or "authorization" in lower:
        yield from _find_in_headers(text)
    yield from assignments.find(text, lower)


def _find_passwords(pattern: str, text: str, kind: str) -> Iterator[Finding]:
    for match in re.finditer(pattern, text):
        if not value_heuristics.is_placeholder(match[1]):
            yield match.start(1), match.end(1), kind


def _find_in_headers(text: str) -> Iterator[Finding]:
    for match in re.finditer(_AUTHORIZATION_HEADER, text):
        value, in_header = match[2], match[1].lower() != "bearer"
        if value_heuristics.is_placeholder(value) or text.startswith(
            ("...", "…", "("), match.end()
        ):
            continue
        if value_heuristics.looks_like_words(value):
            is_credential = in_header and any(map(str.isdigit, value))
        else:
            is_credential = in_header or len(value) >= 12
        if is_credential:
            yield match.start(2), match.end(2), "authorization header"
