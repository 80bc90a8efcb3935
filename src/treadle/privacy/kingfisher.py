"""Kingfisher's maintained rules, for the hundreds of vendors that ours do not know.

Loading them is slow, so they run only on text with a word that looks like a key. Only the scanner
is used, which is offline; the validators, which call vendors, never are.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache

from treadle.privacy import value_heuristics, vendor_keys
from treadle.privacy.findings import Finding

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kingfisher_sdk import Scanner

_PREFIXED_KEY = (
    r"(?<![\w./+-])(?!sha\d|md5|commit)"
    r"(?:(?:[A-Za-z][A-Za-z\d]{1,11}[_.-]){1,3}[A-Za-z\d][\w-]{29,199}|[A-Za-z]{2,6}[\da-f]{32})"
    r"(?![\w/+=-]|\.\w)"
)
_MIN_KEY_LENGTH = 24
# Random, and known to be harmless: data, digests, public keys, and the ids in agents' transcripts.
_HARMLESS_PREFIXES = ("sha1-", "sha256-", "sha384-", "sha512-", "AAAA")
_HARMLESS_ID_PREFIXES = ("toolu_", "msg_", "call_", "req_", "ses_", "prt_")


@cache
def is_installed() -> bool:
    """Return whether Kingfisher is installed. It has no build for some systems, like Alpine."""
    from importlib.util import find_spec

    return find_spec("kingfisher_sdk") is not None


def find(text: str) -> Iterator[Finding]:
    """Yield Kingfisher's findings, or the fallback's if it is not installed."""
    if not holds_key_like_word(text):
        return
    if not is_installed():
        yield from _find_prefixed_keys(text)
        return
    # One byte a character keeps the offsets right, and a NUL would be taken for UTF-16.
    plain = text.replace("\0", " ").encode("ascii", "replace")
    # Its rules are written for code, where no key is followed by a sentence's punctuation.
    for finding in _scanner().scan(re.sub(rb"[.,:!?*)\]}>](?![\w/])", b" ", plain)):
        rule, secret = re.split(r"[./]", finding.rule_id)[-1], finding.secret
        # Its generic rules overlap ours, and know less about placeholders.
        if not finding.visible or "generic" in rule or value_heuristics.is_placeholder(secret):
            continue
        start, end = finding.location["start_offset"], finding.location["end_offset"]
        if start < end and not value_heuristics.looks_like_words(secret):
            yield start, end, rule.replace("-", " ")


def _find_prefixed_keys(text: str) -> Iterator[Finding]:
    """Yield words made of any prefix and a random part: the fallback for Kingfisher."""
    for match in re.finditer(_PREFIXED_KEY, text, re.ASCII):
        word = match[0]
        is_random = re.search(r"[A-Za-z\d]{24}", word) and holds_key_like_word(word)
        if is_random and not value_heuristics.is_placeholder(word):
            yield *match.span(), "key of an unknown vendor"


def holds_key_like_word(text: str) -> bool:
    for word in text.split() if vendor_keys.has_long_word(text) else ():
        if len(word) >= _MIN_KEY_LENGTH and ";base64," not in word:
            runs = re.findall(rf"[\w+/-]{{{_MIN_KEY_LENGTH},}}", word, re.ASCII)
            harmless = _HARMLESS_PREFIXES + _HARMLESS_ID_PREFIXES
            if any(_is_key_like(run) for run in runs if not run.startswith(harmless)):
                return True
    return False


def _is_key_like(run: str) -> bool:
    for part in run.split("/"):
        if re.match(r"[A-Za-z][\w-]{1,30}?[_-][\da-f]{32}", part):
            return True
    # Bare hexadecimal is a hash or an id far more often than a key.
    pieces = re.findall(r"[A-Za-z\d]{12,}", run)
    return any(
        piece.strip("0123456789abcdefABCDEF") and value_heuristics.looks_random(piece)
        for piece in pieces
    )


@cache
def _scanner() -> Scanner:
    from kingfisher_sdk import Rules, Scanner

    # Rules() keeps what it compiles in the user's cache folder.
    return Scanner(Rules(), base64=False)
