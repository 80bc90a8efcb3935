"""Folders of Markdown files, each with a YAML header and one task."""

import os
import re
from collections.abc import Collection, Iterator
from contextlib import suppress

from treadle import bounded_yaml
from treadle.errors import BadInput
from treadle.memory import front_matter
from treadle.memory.header import Header
from treadle.transfer import files
from treadle.transfer.fields import body, priority
from treadle.transfer.records import Reading, Remark

_MAX_BY_LINES = 100_000


class Unusable(Exception):
    """One file is no task, which says nothing about the others."""

    def __init__(self, where: str, cause: str, code: str = "unreadable_task") -> None:
        super().__init__(f"{where}: {cause}.")
        self.where, self.cause, self.code = where, cause, code

    def remark(self) -> Remark:
        return Remark(self.code, f"{self.cause[0].upper()}{self.cause[1:]}.", where=self.where)


def _text(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(filter(None, map(_text, value)))
    if isinstance(value, dict):  # a colon in a value that nobody quoted
        return ", ".join(f"{key}: {_text(item)}" for key, item in value.items())
    return "" if value is None else str(value).strip()


class Fields:
    """A header's values, by keys in any letter case. What is never taken is the `rest`."""

    def __init__(self, values: dict[object, object]) -> None:
        self._values: dict[object, tuple[object, object]] = {}
        for key, value in values.items():
            folded = str(key).lower()
            self._values[object() if folded in self._values else folded] = key, value

    def take(self, key: str) -> object:
        return self._values.pop(key, (key, None))[1]

    def keep(self, key: str, value: object) -> None:
        self._values[key] = key, value

    def text(self, key: str) -> str:
        return _text(self.take(key))

    def items(self, key: str) -> list[str]:
        value = self.take(key)
        items = value if isinstance(value, list) else _text(value).split(",")
        return list(dict.fromkeys(filter(None, map(_text, items))))

    def fitting(self, key: str, pattern: str) -> str | None:
        """Any other value means something else to whoever wrote it, and is left."""
        value = self._values.get(key, (key, None))[1]
        return self.text(key) if isinstance(value, str) and re.fullmatch(pattern, value) else None

    def take_list(self, key: str, pattern: str) -> tuple[str, ...]:
        """Take a list whose items all match the pattern, and leave any other value."""
        value = self._values.get(key, (key, None))[1]
        if not isinstance(value, list):
            return ()
        if not all(isinstance(item, str) and re.fullmatch(pattern, item) for item in value):
            return ()
        self.take(key)
        return tuple(value)

    def priority(self, warnings: list[Remark], id: str, where: str) -> int | None:
        written = self.text("priority")
        if (level := priority(written, warnings, id, where)) is None:
            self.keep("priority", written)
        return level

    def rest(self) -> str:
        """As a section of the task's body."""
        return body({str(key): value for key, value in self._values.values()}, {}, ())


class Page:
    def __init__(self, path: str, fields: Fields, text: str, line: int) -> None:
        self.path, self.fields, self.body = path, fields, text
        self.line = line
        """Where the body starts."""


def child(folder: str, *names: str) -> str:
    """A path below a folder, in the letter case that the disk has it in."""
    for name in names:
        if not os.path.lexists(os.path.join(folder, name)):
            name = next((n for n in listing(folder) if n.lower() == name.lower()), name)
        folder = os.path.join(folder, name)
    return folder


def listing(folder: str) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except (FileNotFoundError, NotADirectoryError):
        return []


def markdown_in(folder: str) -> list[str]:
    names = (name for name in listing(folder) if name.lower().endswith(".md"))
    return [os.path.join(folder, name) for name in names if not name.startswith(".")]


def upwards(path: str, inner: Collection[str]) -> Iterator[str]:
    """A folder or a file's folder, then its parents for as long as it has an `inner` name."""
    folder = os.path.abspath(path if os.path.isdir(path) else os.path.dirname(path))
    yield folder
    while os.path.basename(folder).lower() in inner:
        folder = os.path.dirname(folder)
        yield folder


def require_size(folder: str, paths: list[str]) -> None:
    total = 0
    for path in paths:
        with suppress(OSError):  # reported when it is read
            files.require_size(path, size := os.path.getsize(path))
            total += size
    files.require_size(folder, total)


def require_a_task(reading: Reading) -> None:
    """A folder in which every task file is unreadable is damaged, or another tool's."""
    for remark in () if reading.records else reading.skipped:
        if remark.code == "unreadable_task":
            cause = f"{remark.reason} No other task of this folder can be read either"
            raise files.invalid(remark.where or reading.path, cause)


def cut_short(where: str, what: str) -> BadInput:
    hint = "Restore the file, or move it out of the folder."
    return files.invalid(where, f"{what}, so the file looks cut short", hint)


def _by_lines(header: str, lists: Collection[str]) -> dict[object, object] | None:
    lines = Header(text := f"---\n{header}---\n")
    if lines.stray or not lines.end:
        return None
    values: dict[object, object] = {}
    for key, at in lines.places().items():
        written = text[at : text.index(":", at)].strip("\"' \t")
        values[written] = lines.items(key) if key in lists else lines.text(key)
    return values


def fields(text: str, path: str, line: int = 0, lists: Collection[str] | None = None) -> Fields:
    """Of YAML that follows `line` other lines.

    Given which keys hold `lists`, what only looks like YAML is read line by line.
    """
    try:
        values = bounded_yaml.load(text)
    except bounded_yaml.PastLimit as error:
        hint = "No tool writes such YAML. Check where the file came from."
        raise files.invalid(f"{path}:{line + error.line}", error.problem, hint) from None
    except bounded_yaml.Invalid as error:
        values = _by_lines(text, lists) if lists and len(text) <= _MAX_BY_LINES else None
        if values is None:
            cause = f"it is not valid YAML ({error.problem})"
            raise Unusable(f"{path}:{line + error.line}", cause) from None
    if not isinstance(values, dict | None):
        raise Unusable(f"{path}:{line + 1}", "its YAML is not `key: value` lines")
    return Fields(values or {})


def read(path: str, lists: Collection[str] | None = None) -> Page:
    """Raises `Unusable` for a file to pass over, and `BadInput` for one that spoils an import."""
    try:
        text = files.text(path)
    except OSError as error:
        raise Unusable(path, f"it cannot be read ({error.strerror})") from None
    except files.UnreadableFile as error:
        raise Unusable(path, error.cause) from None
    if "---".startswith(text.strip()):
        raise cut_short(f"{path}:1", "it is empty")
    block = front_matter.find(text)
    if block is None:
        raise Unusable(f"{path}:1", "it does not start with a `---` header")
    if not block.is_closed:
        last = text.rstrip().count("\n") + 1
        raise cut_short(f"{path}:{last}", "its header has no closing `---`")
    header = fields(text[block.start : block.stop], path, text.count("\n", 0, block.start), lists)
    return Page(path, header, text[block.end :], text.count("\n", 0, block.end) + 1)


def trimmed(text: str) -> str:
    """Without blank lines around it. The first line keeps its indentation."""
    start = len(text) - len(text.lstrip())
    return text[text.rfind("\n", 0, start) + 1 :].rstrip()
