"""Refuse credentials in input, and mask them in output."""

import re
from collections.abc import Callable, Collection, Iterator
from functools import lru_cache

from treadle.errors import Refused
from treadle.privacy import findings, rules, value_heuristics

_MAX_CACHED_LENGTH = 200
_PLACEHOLDER_HOST = (
    r"@(?:[\w-]+|127\.0\.0\.1|[\w.-]*\b(?:example(?:\.\w+)?|test|invalid))(?![\w.-])"
)


def _is_fixture(text: str, start: int, end: int) -> bool:
    """Return whether a finding is a weak password for no real host, as tests use."""
    is_weak = end - start < 10 or value_heuristics.looks_like_words(text[start:end])
    return is_weak and (
        text[end : end + 1] != "@" or bool(re.match(_PLACEHOLDER_HOST, text[end : end + 300]))
    )


def find_in_code(text: str) -> Iterator[tuple[str, str]]:
    """Yield the kind and value of each credential in source code, ignoring test fixtures.

    It may load Kingfisher, which is slow.
    """
    from treadle.privacy import kingfisher  # imported late, since hooks only call `mask`

    for start, end, kind in findings.search(text, rules.find, kingfisher.find):
        has_body = re.search(r"[A-Za-z\d+/]{32}", text[start:end])
        if has_body if kind == "private key" else not _is_fixture(text, start, end):
            yield kind, text[start:end]


def require_none(name: str, text: str) -> None:
    """Refuse the argument `name` if its text holds a credential.

    Call it outside a transaction: the first key-like word that a process meets loads Kingfisher.
    """
    from treadle.privacy import kingfisher  # imported late, since hooks only call `mask`

    found = findings.search(text, rules.find) or findings.search(text, kingfisher.find)
    if found:
        start, _, kind = found[0]
        line = text.count("\n", 0, start) + 1
        advice = (
            "Say where it is kept instead, or write a placeholder such as <key> or $API_KEY,"
            " and try again. If it is no credential, "
        )
        raise Refused(
            "credential_found",
            f"Line {line} of {name} seems to hold a credential ({kind}), so nothing was stored.",
            f"{advice}the operator can add --allow-secrets (allow_secrets in Python and HTTP).",
            f"{advice}reword it, or ask the operator to store it.",
            kind=kind,
            line=line,
        )


@lru_cache(4096)
def _is_clean(text: str) -> bool:
    """Return whether a short text has no credential.

    It is cached, since a server lists the same titles and labels again and again.
    """
    return not findings.search(text, rules.find)


def find_values(text: str) -> list[str]:
    """Return the parts of a text that `mask` would withhold."""
    return [text[start:end] for start, end, _ in findings.search(text, rules.find)]


def mask(text: str, allowed: Callable[[], Collection[str]] = tuple) -> str:
    """Replace each credential with a marker, and leave all else as it was.

    `allowed` gives the false alarms, which stay. It is called only if something is found.

    Only our own rules are used: Kingfisher saw the text on input, and a reader cannot wait for it.
    """
    if len(text) <= _MAX_CACHED_LENGTH and _is_clean(text):
        return text
    if (found := findings.search(text, rules.find)) and (allowed_values := allowed()):
        found = [
            finding for finding in found if text[finding[0] : finding[1]] not in allowed_values
        ]
    return findings.mask(text, found)
