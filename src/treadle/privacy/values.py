"""Telling a secret's value from a placeholder or a name."""

import re

# fmt: off
_STAND_INS = frozenset({
    "changeme", "dummy", "example", "fake", "here", "insert", "masked", "placeholder", "redacted",
    "removed", "replace", "sample", "todo", "withheld", "your",
})
_GENERIC = frozenset({
    "a", "access", "an", "api", "auth", "bad", "bar", "change", "client", "db", "foo",
    "invalid", "jwt", "key", "me", "mock", "my", "name", "new", "oauth", "old", "pass", "passwd",
    "password", "pw", "pwd", "refresh", "secret", "some", "test", "the", "token", "user", "valid",
    "value", "wrong",
})
# fmt: on


def is_placeholder(value: str) -> bool:
    """Whether the value only shows where a secret would go."""
    if value[:1] in "<{[(" or value.endswith(("...", "…")) or "***" in value or "•••" in value:
        return True
    if re.match(r"\$[A-Z_\d]+$|\$[a-z_]+$|\$env:|%\w+%$|%[s(]\b|.*?(?:\$[{(]|\{\w*\}|<\w)", value):
        return True
    lower = value.lower()
    if "xxxxxx" in lower or not lower.strip("x0*#._- "):
        return True
    if is_scrambled(value):
        return False
    if value.isupper() and "_" in value and value.isidentifier():  # the name of a variable
        return True
    words = re.findall(r"[a-z\d]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", value).lower())
    if any(word in _STAND_INS or word.startswith(("xxx", "your")) for word in words):
        return True
    return _GENERIC.issuperset(words) and value[-1].isalpha()


def is_wordy(value: str) -> bool:
    """Whether it reads as a name: words and small numbers, however they are joined."""
    return not is_scrambled(value) and all(
        len(piece) <= 6 or re.fullmatch(r"(?>(?:[A-Z]?[a-z]{2,15}+(?![a-z]))+)|[A-Z]{2,15}", piece)
        for piece in re.findall(r"[A-Za-z\d]+", value)
    )


def is_scrambled(value: str) -> bool:
    """Whether capitals, small letters and digits change places more often than in any name."""
    changes = re.findall(r"\d[a-z]|[a-z]\d|[a-z][A-Z](?![a-z]{2})|[A-Z]\d(?![A-Z][a-z]{2})", value)
    return len(changes) >= max(3, len(value) // 10)
