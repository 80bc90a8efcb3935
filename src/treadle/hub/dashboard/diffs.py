"""A diff of git's as files and numbered lines."""

import re
from dataclasses import dataclass, field

_MOST_LINES, _LONGEST_LINE = 3_000, 2_000
_HUNK = re.compile(r"@@ -(\d+)(?:,\d+)? \+(\d+)")
_KINDS = {"+": "added", "-": "removed", " ": "same"}


@dataclass(frozen=True)
class Line:
    kind: str
    text: str
    old: int | None = None
    new: int | None = None


@dataclass
class File:
    name: str
    added: int = 0
    removed: int = 0
    lines: list[Line] = field(default_factory=list)
    left_out: int = 0


def _name(header: str) -> str:
    """From `a/NAME b/NAME`. Only a file that was renamed has halves that differ."""
    one, other = header[: len(header) // 2], header[len(header) // 2 + 1 :]
    return other.replace("b/", "", 1) if one.replace("a/", "b/", 1) == other else header


def parse(diff: str) -> list[File]:
    """Beyond the first few thousand, lines are only counted."""
    files: list[File] = []
    room, old, new, in_hunk = _MOST_LINES, 0, 0, False
    for text in diff.removesuffix("\n").split("\n"):
        if text.startswith("diff --git "):
            files.append(File(_name(text.removeprefix("diff --git "))))
            in_hunk = False
            continue
        if not files or (not in_hunk and text.startswith(("index ", "--- ", "+++ "))):
            continue
        file, kind = files[-1], _KINDS.get(text[:1]) if in_hunk else None
        if len(text) > _LONGEST_LINE:
            text = f"{text[:_LONGEST_LINE]} [and {len(text) - _LONGEST_LINE:,} characters more]"
        if hunk := _HUNK.match(text):
            old, new, in_hunk = int(hunk[1]), int(hunk[2]), True
        if kind is None:
            line = Line("about", text)
        else:
            is_added, is_removed = kind == "added", kind == "removed"
            line = Line(kind, text, None if is_added else old, None if is_removed else new)
            old, new = old + (not is_added), new + (not is_removed)
            file.added, file.removed = file.added + is_added, file.removed + is_removed
        if room:
            file.lines.append(line)
            room -= 1
        else:
            file.left_out += 1
    return files
