"""A parser that turns a git diff into files with numbered lines."""

import re
from dataclasses import dataclass, field

_MAX_LINES, _MAX_LINE_LENGTH = 3_000, 2_000
_HUNK = re.compile(r"@@ -(\d+)(?:,\d+)? \+(\d+)")
_KINDS = {"+": "added", "-": "removed", " ": "same"}


@dataclass(frozen=True)
class DiffLine:
    """One line of a diff, with its numbers in the old and the new file."""

    kind: str
    text: str
    old: int | None = None
    new: int | None = None


@dataclass
class FileDiff:
    """One file's diff. `left_out` counts its lines beyond the limit."""

    name: str
    added: int = 0
    removed: int = 0
    lines: list[DiffLine] = field(default_factory=list)
    left_out: int = 0


def _file_name(header: str) -> str:
    """Return the name in `a/NAME b/NAME`, or both halves if the file was renamed."""
    old, new = header[: len(header) // 2], header[len(header) // 2 + 1 :]
    return new.replace("b/", "", 1) if old.replace("a/", "b/", 1) == new else header


def parse(diff: str) -> list[FileDiff]:
    """Parse a diff. Lines beyond the first `_MAX_LINES` are only counted."""
    files: list[FileDiff] = []
    remaining, old_no, new_no, in_hunk = _MAX_LINES, 0, 0, False
    for text in diff.removesuffix("\n").split("\n"):
        if text.startswith("diff --git "):
            files.append(FileDiff(_file_name(text.removeprefix("diff --git "))))
            in_hunk = False
            continue
        if not files or (not in_hunk and text.startswith(("index ", "--- ", "+++ "))):
            continue
        file, kind = files[-1], _KINDS.get(text[:1]) if in_hunk else None
        if len(text) > _MAX_LINE_LENGTH:
            excess = len(text) - _MAX_LINE_LENGTH
            text = f"{text[:_MAX_LINE_LENGTH]} [and {excess:,} characters more]"
        if hunk := _HUNK.match(text):
            old_no, new_no, in_hunk = int(hunk[1]), int(hunk[2]), True
        if kind is None:
            line = DiffLine("header", text)
        else:
            is_added, is_removed = kind == "added", kind == "removed"
            line = DiffLine(
                kind, text, None if is_added else old_no, None if is_removed else new_no
            )
            old_no, new_no = old_no + (not is_added), new_no + (not is_removed)
            file.added, file.removed = file.added + is_added, file.removed + is_removed
        if remaining:
            file.lines.append(line)
            remaining -= 1
        else:
            file.left_out += 1
    return files
