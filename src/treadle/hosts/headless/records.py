"""Reading JSON and settings whose shape nobody promised."""

from collections.abc import Callable, Iterator

_LINE_LENGTH = 500
_LARGEST = 10**15
"""Above any real count, price or time, and small enough for a database's integers."""


class Record:
    """A parsed value. Whatever is missing or of another type reads as empty."""

    def __init__(self, value: object) -> None:
        self.value = value

    def __getitem__(self, key: str) -> "Record":
        return Record(self.value.get(key) if isinstance(self.value, dict) else None)

    def __iter__(self) -> Iterator["Record"]:
        return map(Record, self.value if isinstance(self.value, list) else [])

    def __bool__(self) -> bool:
        return bool(self.value)

    @property
    def names(self) -> list[str]:
        return list(self.value) if isinstance(self.value, dict) else []

    @property
    def text(self) -> str:
        # JSON can spell half a surrogate pair, which no file or store would take.
        return self.value.encode(errors="replace").decode() if isinstance(self.value, str) else ""

    @property
    def number(self) -> float:
        if isinstance(self.value, bool) or not isinstance(self.value, int | float):
            return 0
        return self.value if 0 < self.value < _LARGEST else 0

    @property
    def count(self) -> int:
        return int(self.number)


def read_settings(path: str, parse: Callable[[str], object]) -> Record:
    """Empty if the file is missing or broken. The host itself says what is wrong with it."""
    try:
        with open(path, encoding="utf-8-sig") as file:
            return Record(parse(file.read()))
    except (OSError, ValueError, RecursionError):
        return Record(None)


def one_line(text: str) -> str:
    line = " ".join(text[: _LINE_LENGTH * 10].split())
    line = "".join(character for character in line if character.isprintable())
    return line if len(line) <= _LINE_LENGTH else f"{line[: _LINE_LENGTH - 1]}…"
