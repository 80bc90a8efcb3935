"""Parse a Backlog.md task's body: prose and checklists between markers, and comments."""

import re
from typing import NamedTuple

from treadle.import_export.parsing import markdown_files
from treadle.import_export.parsing.markdown_files import trim_blank_lines, truncated_file_error

_MARKER = re.compile(
    r"^[ \t]*+<!-- *+(SECTION:\w++|AC|DOD|COMMENTS?):(BEGIN|END) *+-->[ \t]*+(?:\n|\Z)",
    re.MULTILINE | re.IGNORECASE,
)
_HORIZONTAL_RULE = re.compile(r"^---[ \t]*$", re.MULTILINE)
_METADATA_LINE = re.compile(r"\s*+(author|created|index):(.*)", re.IGNORECASE)


class Comment(NamedTuple):
    """A comment on a task, with its date as written."""

    author: str
    created: str
    text: str


def _split_metadata(text: str) -> tuple[dict[str, str], str]:
    """Return the `author:` and `created:` lines that start a text, and what follows them."""
    metadata: dict[str, str] = {}
    at = 0
    while (line := _METADATA_LINE.match(text, at)) and line[1].lower() not in metadata:
        metadata[line[1].lower()], at = line[2].strip(), line.end()
    return metadata, text[at:]


def _build_comment(metadata: dict[str, str], text: str) -> Comment:
    return Comment(metadata.get("author", ""), metadata.get("created", ""), trim_blank_lines(text))


def _parse_ruled_comments(text: str) -> list[Comment]:
    """Parse comments written as metadata and then text between two horizontal rules.

    A rule that no metadata follows is part of the text.
    """
    comments: list[tuple[dict[str, str], list[str]]] = []
    parts = iter(_HORIZONTAL_RULE.split(text))
    for part in parts:
        metadata, rest = _split_metadata(part)
        if not rest.strip():
            comments.append((metadata, [next(parts, "")]))
        elif comments:
            comments[-1][1].append(part)
        else:
            comments.append((metadata, [rest]))
    return [_build_comment(metadata, "---".join(texts)) for metadata, texts in comments]


def _parse_comments(text: str) -> list[Comment]:
    """Parse comments of both forms, which a block may mix."""
    comments, at, is_open = [], 0, False
    for marker in _MARKER.finditer(text):
        if marker[1].upper() == "COMMENT":
            part = text[at : marker.start()]
            comments += (
                [_build_comment(*_split_metadata(part))] if is_open else _parse_ruled_comments(part)
            )
            at, is_open = marker.end(), marker[2].upper() == "BEGIN"
    return [comment for comment in comments + _parse_ruled_comments(text[at:]) if comment.text]


def _without_heading(before: str, heading: str) -> str:
    rest, _, last = before.rstrip().rpartition("\n")
    return f"{rest}\n" if last.strip().lower() == heading else before


def split_comments(document: markdown_files.MarkdownFile) -> tuple[str, list[Comment]]:
    """Return the body without its markers, and the comments.

    Within a section, other sections' markers are only text.
    """
    body, kept, comments = document.body, [], []
    markers = list(_MARKER.finditer(body))
    if markers and markers[-1][2].upper() == "BEGIN":
        line = document.body_line + body.count("\n", 0, markers[-1].start())
        raise truncated_file_error(
            f"{document.path}:{line}", f"{markers[-1][1][:64]} begins and never ends"
        )
    last_end = {m[1].upper(): m.start() for m in markers if m[2].upper() == "END"}
    open_section, at = None, 0
    for marker in markers:
        name, begins = marker[1].upper(), marker[2].upper() == "BEGIN"
        if open_section not in (None, name):
            continue
        text, at = body[at : marker.start()], marker.end()
        if open_section == "COMMENTS":
            comments += _parse_comments(text)
        elif open_section == "COMMENT":
            comments.append(_build_comment(*_split_metadata(text)))
        elif name.startswith("COMMENT"):
            kept.append(_without_heading(text, "## comments"))
        else:
            kept.append(text)
        open_section = name if begins and last_end.get(name, 0) > marker.start() else None
    text = trim_blank_lines("".join([*kept, body[at:]]))
    first, _, rest = text.partition("\n")
    has_heading = first.strip().lower() == "## description"
    return trim_blank_lines(rest) if has_heading else text, comments
