"""Parse a memory entry's file, in the format of the icarus memory plugin."""

from __future__ import annotations

import re

from treadle.agents.actors import OPERATOR
from treadle.errors import BadInput
from treadle.memory.header import Header
from treadle.util import dates
from treadle.util.text import escape_surrogates

OPEN, COMPLETED, SUPERSEDED = "open", "completed", "superseded"
REVIEW, TRAP = "review", "trap"

_OBSIDIAN_MARKER = "<!-- ICARUS_OBSIDIAN_LINKS_{} -->"
_MAX_SUMMARY_LENGTH = 500
_CLAUDE_INDEX_FILE = b"MEMORY.md"
_INDEX_LINK_LINE = r"(?m)^[ \t]*[-*+] +\**\[[^\n]{0,500}?\]\([^():\n]{1,300}\.md\).*"
ONLY_AN_INDEX = "only_an_index"
_UTF16_CODECS = {b"\xff\xfe": "utf-16-le", b"\xfe\xff": "utf-16-be"}


def unreadable_entry_error(cause: str) -> BadInput:
    """Build the error for a file that cannot be read as an entry."""
    return BadInput("unreadable_entry", cause, "Correct the file, or remove it.")


def _decode(data: bytes) -> tuple[str, str]:
    """Return the text and its codec.

    Any byte order mark is kept, so that encoding the text again gives the same bytes.
    """
    codec = _UTF16_CODECS.get(data[:2], "utf-8")
    try:
        text = data.decode(codec)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise unreadable_entry_error(
            f"line {line} is not UTF-8 text. Save the file as UTF-8."
        ) from None
    if "\0" in text:
        raise unreadable_entry_error("it is not text.")
    return text, codec


def _blank_obsidian_links(body: str) -> str:
    """Replace Obsidian mode's block of links with as many empty lines."""
    before, start, rest = body.partition(_OBSIDIAN_MARKER.format("START"))
    block, end, after = rest.partition(_OBSIDIAN_MARKER.format("END"))
    return before + "\n" * block.count("\n") + after if start and end else body


def _strip_index_links(body: str) -> str:
    """Remove the links from Claude Code's index file, keeping any notes.

    The index has a line for each of Claude Code's files. Raises `BadInput` if it has no notes.
    """
    notes = re.sub(_INDEX_LINK_LINE, "", body)
    if all(line.startswith("#") for line in map(str.strip, notes.split("\n")) if line):
        raise BadInput(ONLY_AN_INDEX, "it only lists other files.", "Read those instead.")
    return notes


def _id_from_name(name: bytes) -> str:
    import zlib

    return f"{zlib.crc32(name.rpartition(b'/')[2]):08x}"


def _normalize_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


class Entry:
    """One memory file, parsed.

    The constructor raises `BadInput` for a file that cannot be an entry. `parse_warning` describes
    a problem that parsing worked around.
    """

    def __init__(self, name: bytes, data: bytes, modified: int) -> None:
        self.name = name
        """The file's name within the folder."""
        self.text, self.codec = _decode(data)
        self.header = header = Header(self.text)
        if header.is_unclosed:
            raise unreadable_entry_error("its header has no closing --- line.")
        self._whole_body = _blank_obsidian_links(
            _normalize_newlines(self.text[header.body_start :].removeprefix("\ufeff"))
        )
        if name.rpartition(b"/")[2] == _CLAUDE_INDEX_FILE:
            self._whole_body = _strip_index_links(self._whole_body)
        self.body = self._whole_body.rstrip().lstrip("\n")
        self.summary = self._extract_summary()
        if not self.summary:
            raise unreadable_entry_error("it holds no text.")
        self.id = header.word("id")[:64] or _id_from_name(name)
        self.agent = header.word("agent")[:64] or "agent"
        self.ref = f"{self.agent}:{self.id}"
        metadata = header.nested("metadata") if "metadata" in header else None
        self.type = (header.word("type") or (metadata and metadata.word("type")) or "note").lower()
        self.status = header.word("status").lower()
        self.project_label = header.word("project_id", "project")
        self.project = "" if self.project_label == "unknown" else self.project_label
        self.is_for_all_projects = header.word("all_projects").lower() in ("true", "yes")
        self.has_pin = header.word("pinned_by") == OPERATOR
        self.pin_proposer = "" if self.has_pin else header.word("pin_proposed_by")[:64]
        # An entry with no author was written by hand. One with a pin is protected as theirs.
        author = header.word("agent").lower() or OPERATOR
        self.by_operator = self.has_pin or OPERATOR in (author, header.word("role"))
        self.parse_warning = ""
        if header.stray_offsets:
            line = self._line_number(header.stray_offsets[0])
            self.parse_warning = f"line {line} is not `key: value`, and is ignored."
        date_text = header.word("timestamp", "date", "created") or (
            metadata and metadata.word("modified")
        )
        at = dates.parse_handwritten(date_text) if date_text else None
        self.at, self.is_dated = at or modified, bool(at)
        if date_text and not at:
            self.parse_warning = (
                f"{date_text!r} is no clear date, so the file's own time is used. "
                "Write it year first."
            )

    def _extract_summary(self) -> str:
        """Return the summary, which in Claude Code's files is the `description`.

        A description that is too long for a summary is put at the start of the body.
        """
        if summary := self.header.text("summary", "title"):
            return summary[:_MAX_SUMMARY_LENGTH]
        description = self.header.text("description")
        if len(description) > _MAX_SUMMARY_LENGTH:
            self.body = f"{description}\n\n{self.body}".rstrip()
        summary = description or self._extract_first_line() or self.header.text("name")
        return summary[:_MAX_SUMMARY_LENGTH]

    def _extract_first_line(self) -> str:
        """Return the body's first line, and remove it from the body if it is a heading."""
        first, _, rest = self.body.lstrip("-\n ").partition("\n")
        if re.match("#+ ", first) and len(first) <= _MAX_SUMMARY_LENGTH:
            self.body, first = rest.lstrip("\n"), first.lstrip("#")
        return " ".join(first.split())[:_MAX_SUMMARY_LENGTH]

    def _line_number(self, offset: int) -> int:
        return _normalize_newlines(self.text[:offset]).count("\n") + 1

    @property
    def file(self) -> str:
        """The file's name within the folder, as text."""
        return display_name(self.name)

    @property
    def full_text(self) -> str:
        """The summary and the body as one text."""
        if self.body.startswith(self.summary):
            return self.body
        return " — ".join(filter(None, [self.summary, self.body]))

    @property
    def tags(self) -> list[str]:
        return self.header.items("tags")

    @property
    def paths(self) -> list[str]:
        """The repository paths that the entry is about."""
        return [path.replace("\\", "/") for path in self.header.items("artifact_paths")]

    def numbered_lines(self) -> list[tuple[int, str]]:
        """Return the file's lines with their numbers, unescaped and without generated links."""
        header, keys = self.header, []
        number, last = 1, 0
        for key, offset in header.key_offsets().items():
            number, last = number + _normalize_newlines(self.text[last:offset]).count("\n"), offset
            keys.append((number, f"{key}: {header.text(key)}"))
        return keys + list(
            enumerate(self._whole_body.split("\n"), self._line_number(header.body_start))
        )


def display_name(name: bytes) -> str:
    """Decode a file name for display, even if it is not UTF-8."""
    return escape_surrogates(name.decode(errors="surrogateescape"))
