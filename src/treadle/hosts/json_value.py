"""Lenient access to hosts' JSON output and settings, whose structure may change."""

from collections.abc import Callable, Iterator

_MAX_NUMBER = 10**15
"""A bound above any real count, price or time, which still fits a database integer."""


class JsonValue:
    """A parsed value, in which anything missing or of the wrong type reads as empty."""

    def __init__(self, value: object) -> None:
        self.value = value

    def __getitem__(self, key: str) -> "JsonValue":
        return JsonValue(self.value.get(key) if isinstance(self.value, dict) else None)

    def __iter__(self) -> Iterator["JsonValue"]:
        return map(JsonValue, self.value if isinstance(self.value, list) else [])

    def __bool__(self) -> bool:
        return bool(self.value)

    @property
    def keys(self) -> list[str]:
        return list(self.value) if isinstance(self.value, dict) else []

    @property
    def text(self) -> str:
        # JSON can spell half a surrogate pair, which no file or store would take.
        return self.value.encode(errors="replace").decode() if isinstance(self.value, str) else ""

    @property
    def number(self) -> float:
        if isinstance(self.value, bool) or not isinstance(self.value, int | float):
            return 0
        return self.value if 0 < self.value < _MAX_NUMBER else 0

    @property
    def count(self) -> int:
        return int(self.number)


def load_settings(path: str, parse: Callable[[str], object]) -> JsonValue:
    """Read a settings file; empty if it is missing or broken, which the host itself reports."""
    try:
        with open(path, encoding="utf-8-sig") as file:
            return JsonValue(parse(file.read()))
    except (OSError, ValueError, RecursionError):
        return JsonValue(None)
