"""What a memory file says, in the format that icarus reads and writes."""

from __future__ import annotations

import re

from treadle import dates
from treadle.agents.actors import OPERATOR
from treadle.errors import BadInput
from treadle.memory.header import Header
from treadle.text import storable

OPEN, COMPLETED, SUPERSEDED = "open", "completed", "superseded"
REVIEW, TRAP = "review", "trap"

_OBSIDIAN = "<!-- ICARUS_OBSIDIAN_LINKS_{} -->"
_LONGEST_SUMMARY = 500
_CLAUDES_INDEX = b"MEMORY.md"
_POINTER = r"(?m)^[ \t]*[-*+] +\**\[[^\n]{0,500}?\]\([^():\n]{1,300}\.md\).*"
ONLY_AN_INDEX = "only_an_index"
_UTF16 = {b"\xff\xfe": "utf-16-le", b"\xfe\xff": "utf-16-be"}


def broken(cause: str) -> BadInput:
    return BadInput("unreadable_entry", cause, "Correct the file, or remove it.")


def _decoded(data: bytes) -> tuple[str, str]:
    """The text with any byte order mark, so that encoding it again gives the same bytes."""
    codec = _UTF16.get(data[:2], "utf-8")
    try:
        text = data.decode(codec)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise broken(f"line {line} is not UTF-8 text. Save the file as UTF-8.") from None
    if "\0" in text:
        raise broken("it is not text.")
    return text, codec


def _blanked(body: str) -> str:
    """Obsidian mode's block of links gives way to as many empty lines."""
    before, start, rest = body.partition(_OBSIDIAN.format("START"))
    block, end, after = rest.partition(_OBSIDIAN.format("END"))
    return before + "\n" * block.count("\n") + after if start and end else body


def _without_pointers(body: str) -> str:
    """Claude Code's index has a line for each of its files, and sometimes notes as well."""
    notes = re.sub(_POINTER, "", body)
    if all(line.startswith("#") for line in map(str.strip, notes.split("\n")) if line):
        raise BadInput(ONLY_AN_INDEX, "it only lists other files.", "Read those instead.")
    return notes


def _id_from(name: bytes) -> str:
    import zlib

    return f"{zlib.crc32(name.rpartition(b'/')[2]):08x}"


def _unix(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


class Entry:
    """Raises `BadInput` for a file that cannot be one. `flaw` tells of what was read around."""

    def __init__(self, name: bytes, data: bytes, modified: int) -> None:
        self.name = name
        """The file, within the folder."""
        self.text, self.codec = _decoded(data)
        self.header = header = Header(self.text)
        if header.is_unclosed:
            raise broken("its header has no closing --- line.")
        self._whole_body = _blanked(_unix(self.text[header.end :].removeprefix("\ufeff")))
        if name.rpartition(b"/")[2] == _CLAUDES_INDEX:
            self._whole_body = _without_pointers(self._whole_body)
        self.body = self._whole_body.rstrip().lstrip("\n")
        self.summary = self._summary()
        if not self.summary:
            raise broken("it holds no text.")
        self.id = header.word("id")[:64] or _id_from(name)
        self.agent = header.word("agent")[:64] or "agent"
        self.ref = f"{self.agent}:{self.id}"
        metadata = header.nested("metadata") if "metadata" in header else None
        self.type = (header.word("type") or (metadata and metadata.word("type")) or "note").lower()
        self.status = header.word("status").lower()
        self.filed_under = header.word("project_id", "project")
        self.project = "" if self.filed_under == "unknown" else self.filed_under
        self.is_for_all = header.word("all_projects").lower() in ("true", "yes")
        # What names no author was written by hand.
        self.by_operator = OPERATOR in (
            header.word("agent").lower() or OPERATOR,
            header.word("role"),
        )
        self.flaw = ""
        if header.stray:
            self.flaw = f"line {self._number(header.stray[0])} is not `key: value`, and is ignored."
        when = header.word("timestamp", "date", "created") or (
            metadata and metadata.word("modified")
        )
        at = dates.parse_handwritten(when) if when else None
        self.at, self.is_dated = at or modified, bool(at)
        if when and not at:
            self.flaw = (
                f"{when!r} is no clear date, so the file's own time is used. Write it year first."
            )

    def _summary(self) -> str:
        """Claude Code's is its `description`. One that is too long for a summary opens the body."""
        if summary := self.header.text("summary", "title"):
            return summary[:_LONGEST_SUMMARY]
        description = self.header.text("description")
        if len(description) > _LONGEST_SUMMARY:
            self.body = f"{description}\n\n{self.body}".rstrip()
        return (description or self._first_line() or self.header.text("name"))[:_LONGEST_SUMMARY]

    def _first_line(self) -> str:
        """A heading moves to the summary; any other first line stays in the body as well."""
        first, _, rest = self.body.lstrip("-\n ").partition("\n")
        if re.match("#+ ", first) and len(first) <= _LONGEST_SUMMARY:
            self.body, first = rest.lstrip("\n"), first.lstrip("#")
        return " ".join(first.split())[:_LONGEST_SUMMARY]

    def _number(self, place: int) -> int:
        return _unix(self.text[:place]).count("\n") + 1

    @property
    def file(self) -> str:
        return shown(self.name)

    @property
    def tags(self) -> list[str]:
        return self.header.items("tags")

    @property
    def paths(self) -> list[str]:
        return [path.replace("\\", "/") for path in self.header.items("artifact_paths")]

    def lines(self) -> list[tuple[int, str]]:
        """The file's numbered lines as they read: with no escapes, and no generated links."""
        header, keys = self.header, []
        number, last = 1, 0
        for key, place in header.places().items():
            number, last = number + _unix(self.text[last:place]).count("\n"), place
            keys.append((number, f"{key}: {header.text(key)}"))
        return keys + list(enumerate(self._whole_body.split("\n"), self._number(header.end)))


def shown(name: bytes) -> str:
    return storable(name.decode(errors="surrogateescape"))
