"""Heuristics that distinguish a secret's value from a placeholder or a name."""

import re

# fmt: off
_PLACEHOLDER_WORDS = frozenset({
    "changeme", "dummy", "example", "fake", "here", "insert", "masked", "placeholder", "redacted",
    "removed", "replace", "sample", "todo", "withheld", "your",
})
_GENERIC_WORDS = frozenset({
    "a", "access", "an", "api", "auth", "bad", "bar", "change", "client", "db", "foo",
    "invalid", "jwt", "key", "me", "mock", "my", "name", "new", "oauth", "old", "pass", "passwd",
    "password", "pw", "pwd", "refresh", "secret", "some", "test", "the", "token", "user", "valid",
    "value", "wrong",
})
# fmt: on


def is_placeholder(value: str) -> bool:
    """Return whether the value only shows where a secret would go."""
    if value[:1] in "<{[(" or value.endswith(("...", "…")) or "***" in value or "•••" in value:
        return True
    if re.match(r"\$[A-Z_\d]+$|\$[a-z_]+$|\$env:|%\w+%$|%[s(]\b|.*?(?:\$[{(]|\{\w*\}|<\w)", value):
        return True
    lower = value.lower()
    if "xxxxxx" in lower or not lower.strip("x0*#._- "):
        return True
    if looks_random(value):
        return False
    if value.isupper() and "_" in value and value.isidentifier():  # the name of a variable
        return True
    words = re.findall(r"[a-z\d]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", value).lower())
    if any(word in _PLACEHOLDER_WORDS or word.startswith(("xxx", "your")) for word in words):
        return True
    return _GENERIC_WORDS.issuperset(words) and value[-1].isalpha()


def looks_like_words(value: str) -> bool:
    """Return whether a value is only words and small numbers, however they are joined."""
    return not looks_random(value) and all(
        len(piece) <= 6 or re.fullmatch(r"(?>(?:[A-Z]?[a-z]{2,15}+(?![a-z]))+)|[A-Z]{2,15}", piece)
        for piece in re.findall(r"[A-Za-z\d]+", value)
    )


def looks_random(value: str) -> bool:
    """Return whether capitals, small letters and digits alternate more than in any name."""
    changes = re.findall(r"\d[a-z]|[a-z]\d|[a-z][A-Z](?![a-z]{2})|[A-Z]\d(?![A-Z][a-z]{2})", value)
    return len(changes) >= max(3, len(value) // 10)
