"""Read folders of Markdown files, each with a YAML header and one task."""

import os
import re
from collections.abc import Collection, Iterator
from contextlib import suppress

from treadle.errors import BadInput
from treadle.import_export.parsing import source_files
from treadle.import_export.parsing.json_fields import build_body, parse_priority
from treadle.import_export.parsing.source_files import invalid_import_error
from treadle.import_export.records import ImportIssue, ParsedBoard
from treadle.memory.header import Header, find_front_matter
from treadle.util import bounded_yaml

_MAX_LENIENT_HEADER_LENGTH = 100_000


class UnusableFile(Exception):
    """The error for a file that is not a task. It is skipped, and the import continues."""

    def __init__(self, where: str, cause: str, code: str = "unreadable_task") -> None:
        super().__init__(f"{where}: {cause}.")
        self.where, self.cause, self.code = where, cause, code

    def to_issue(self) -> ImportIssue:
        return ImportIssue(self.code, f"{self.cause[0].upper()}{self.cause[1:]}.", where=self.where)


def _as_text(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(filter(None, map(_as_text, value)))
    if isinstance(value, dict):  # a colon in a value that nobody quoted
        return ", ".join(f"{key}: {_as_text(item)}" for key, item in value.items())
    return "" if value is None else str(value).strip()


class HeaderFields:
    """A header's values, by keys in any letter case.

    Reading a value takes it out. What is never taken goes into the task's body.
    """

    def __init__(self, values: dict[object, object]) -> None:
        self._values: dict[object, tuple[object, object]] = {}
        for key, value in values.items():
            folded = str(key).lower()
            self._values[object() if folded in self._values else folded] = key, value

    def take(self, key: str) -> object:
        return self._values.pop(key, (key, None))[1]

    def put_back(self, key: str, value: object) -> None:
        self._values[key] = key, value

    def take_text(self, key: str) -> str:
        return _as_text(self.take(key))

    def take_list(self, key: str) -> list[str]:
        """Take a list, or a text with commas, as its distinct items."""
        value = self.take(key)
        items = value if isinstance(value, list) else _as_text(value).split(",")
        return list(dict.fromkeys(filter(None, map(_as_text, items))))

    def take_matching(self, key: str, pattern: str) -> str | None:
        """Take a value only if it matches the pattern.

        Any other value is left, since its author meant something else by the key.
        """
        value = self._values.get(key, (key, None))[1]
        matches = isinstance(value, str) and re.fullmatch(pattern, value)
        return self.take_text(key) if matches else None

    def take_matching_list(self, key: str, pattern: str) -> tuple[str, ...]:
        """Take a list whose items all match the pattern, and leave any other value."""
        value = self._values.get(key, (key, None))[1]
        if not isinstance(value, list):
            return ()
        if not all(isinstance(item, str) and re.fullmatch(pattern, item) for item in value):
            return ()
        self.take(key)
        return tuple(value)

    def take_priority(self, warnings: list[ImportIssue], id: str, where: str) -> int | None:
        written = self.take_text("priority")
        if (level := parse_priority(written, warnings, id, where)) is None:
            self.put_back("priority", written)
        return level

    def format_remaining(self) -> str:
        """Format the values that were not taken as a section of the task's body."""
        return build_body({str(key): value for key, value in self._values.values()}, {}, ())


class MarkdownFile:
    """A Markdown file, split into its header and body."""

    def __init__(self, path: str, fields: HeaderFields, text: str, line: int) -> None:
        self.path, self.fields, self.body = path, fields, text
        self.body_line = line
        """The number of the line on which the body starts."""


def child_path(folder: str, *names: str) -> str:
    """Return a path below a folder, in the letter case that it has on the disk."""
    for name in names:
        if not os.path.lexists(os.path.join(folder, name)):
            name = next((n for n in list_folder(folder) if n.lower() == name.lower()), name)
        folder = os.path.join(folder, name)
    return folder


def list_folder(folder: str) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except (FileNotFoundError, NotADirectoryError):
        return []


def list_markdown(folder: str) -> list[str]:
    names = (name for name in list_folder(folder) if name.lower().endswith(".md"))
    return [os.path.join(folder, name) for name in names if not name.startswith(".")]


def candidate_folders(path: str, inner: Collection[str]) -> Iterator[str]:
    """Yield a folder (or a file's), and then its parent for as long as its name is in `inner`."""
    folder = os.path.abspath(path if os.path.isdir(path) else os.path.dirname(path))
    yield folder
    while os.path.basename(folder).lower() in inner:
        folder = os.path.dirname(folder)
        yield folder


def require_total_size(folder: str, paths: list[str]) -> None:
    total = 0
    for path in paths:
        with suppress(OSError):  # reported when it is read
            source_files.require_size(path, size := os.path.getsize(path))
            total += size
    source_files.require_size(folder, total)


def require_a_task(parsed: ParsedBoard) -> None:
    """Refuse a folder whose task files are all unreadable: it is damaged or another tool's."""
    for issue in () if parsed.records else parsed.skipped:
        if issue.code == "unreadable_task":
            cause = f"{issue.reason} No other task of this folder can be read either"
            raise invalid_import_error(issue.where or parsed.path, cause)


def truncated_file_error(where: str, what: str) -> BadInput:
    hint = "Restore the file, or move it out of the folder."
    return invalid_import_error(where, f"{what}, so the file looks cut short", hint)


def _parse_leniently(header: str, list_keys: Collection[str]) -> dict[object, object] | None:
    lines = Header(text := f"---\n{header}---\n")
    if lines.stray_offsets or not lines.body_start:
        return None
    values: dict[object, object] = {}
    for key, at in lines.key_offsets().items():
        written = text[at : text.index(":", at)].strip("\"' \t")
        values[written] = lines.items(key) if key in list_keys else lines.text(key)
    return values


def parse_header(
    text: str, path: str, line: int = 0, list_keys: Collection[str] | None = None
) -> HeaderFields:
    """Parse a YAML header that follows `line` other lines.

    If `list_keys` is given, a header that only looks like YAML is read line by line.
    """
    try:
        values = bounded_yaml.load(text)
    except bounded_yaml.YamlLimitError as error:
        hint = "No tool writes such YAML. Check where the file came from."
        raise invalid_import_error(f"{path}:{line + error.line}", error.problem, hint) from None
    except bounded_yaml.YamlError as error:
        is_lenient = list_keys and len(text) <= _MAX_LENIENT_HEADER_LENGTH
        values = _parse_leniently(text, list_keys or ()) if is_lenient else None
        if values is None:
            cause = f"it is not valid YAML ({error.problem})"
            raise UnusableFile(f"{path}:{line + error.line}", cause) from None
    if not isinstance(values, dict | None):
        raise UnusableFile(f"{path}:{line + 1}", "its YAML is not `key: value` lines")
    return HeaderFields(values or {})


def read_file(path: str, list_keys: Collection[str] | None = None) -> MarkdownFile:
    """Read one file. Raises `UnusableFile` to skip it, and `BadInput` to stop the import."""
    try:
        text = source_files.read_text(path)
    except OSError as error:
        raise UnusableFile(path, f"it cannot be read ({error.strerror})") from None
    except source_files.UnreadableFile as error:
        raise UnusableFile(path, error.cause) from None
    if "---".startswith(text.strip()):
        raise truncated_file_error(f"{path}:1", "it is empty")
    block = find_front_matter(text)
    if block is None:
        raise UnusableFile(f"{path}:1", "it does not start with a `---` header")
    if not block.is_closed:
        last = text.rstrip().count("\n") + 1
        raise truncated_file_error(f"{path}:{last}", "its header has no closing `---`")
    lines_before = text.count("\n", 0, block.start)
    header = parse_header(text[block.start : block.stop], path, lines_before, list_keys)
    return MarkdownFile(path, header, text[block.end :], text.count("\n", 0, block.end) + 1)


def trim_blank_lines(text: str) -> str:
    """Remove the blank lines around a text. The first line keeps its indentation."""
    start = len(text) - len(text.lstrip())
    return text[text.rfind("\n", 0, start) + 1 :].rstrip()
