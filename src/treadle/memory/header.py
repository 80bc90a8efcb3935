"""Find a Markdown file's header (front matter), and read and edit it line by line.

An entry's header looks like YAML and often is not: in older files a colon breaks a YAML loader, a
`#` cuts the summary short, and an id becomes an octal number. So every value is read as text.
"""

from __future__ import annotations

import json
import re
from collections.abc import Mapping

from treadle.util.text import escape_surrogates

HeaderValue = str | list[str]

_STRICT = r"\s*+---[ \t]*(\n)", r"(?<=\n)---[ \t]*(?:\n|\Z)"
_LENIENT = r"\ufeff?\s*+---[ \t]*(\r\n?|\n)", r"(?<=[\r\n])(?:---|\.\.\.)[ \t]*(?:\r\n?|\n|\Z)"
"""Each is a pair of patterns, for the opening line and the closing one."""
_USUAL_KEYS = {"id", "agent", "timestamp", "type", "summary", "title", "tags"}
_QUOTED = r""""(?>(?:[^"\\]++|\\.)*)"|'(?>(?:[^']++|'')*)'"""
_ESCAPE = r"\\(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4}|.)"
_ESCAPED_CHARACTERS = dict(
    zip('0abtnvfreN_LP "/\\', '\0\a\b\t\n\v\f\r\x1b\x85\xa0\u2028\u2029 "/\\', strict=True)
)


class FrontMatter:
    """The position of a header in a text. Without its `---` lines, it is `text[start:stop]`."""

    def __init__(self, opening: re.Match[str], closing: re.Match[str] | None) -> None:
        self.newline = opening[1]
        self.is_closed = closing is not None
        self.start = opening.end()
        self.stop = closing.start() if closing else self.start
        self.end = closing.end() if closing else self.start
        """Where the line after the closing one starts."""


def find_front_matter(text: str, *, lenient: bool = False) -> FrontMatter | None:
    """Locate the header that a text opens with.

    `lenient` allows a byte order mark, any line ending, and `...` as the closing line.
    """
    first, last = _LENIENT if lenient else _STRICT
    opening = re.match(first, text)
    return opening and FrontMatter(opening, re.compile(last).search(text, opening.end()))


def _unescape(escape: re.Match[str]) -> str:
    code = escape[1]
    return chr(int(code[1:], 16)) if code[1:] else _ESCAPED_CHARACTERS.get(code, escape[0])


def _unquote(text: str) -> str:
    """Remove the quotes around a value, and decode its escapes.

    Quotes count only around the whole value: an unquoted summary may well start with one.
    """
    if text[:1] == '"' == text[-1:] and text.count('"') == 2 and "\\" not in text:
        return text[1:-1]
    match = re.fullmatch(rf"({_QUOTED})(?:\s+#.*)?", text) if text[:1] in ('"', "'") else None
    if match is None:
        return "" if text in ("~", "null") else text
    if text[0] == "'":
        return match[1][1:-1].replace("''", "'")
    utf16 = re.sub(_ESCAPE, _unescape, match[1][1:-1]).encode("utf-16", "surrogatepass")
    # Join surrogate pairs.
    return escape_surrogates(utf16.decode("utf-16", "surrogatepass"))


def _fold_lines(lines: list[str]) -> str:
    """Join the lines of a multi-line value into one."""
    text = lines[0]
    for line in filter(None, lines[1:]):
        is_escaped = text[:1] == '"' and (len(text) - len(text.rstrip("\\"))) % 2
        text = text[:-1] + line if is_escaped else f"{text} {line}".lstrip()
    return text


def _format_value(value: HeaderValue) -> str:
    """Format a value so that it is both JSON and YAML.

    Other readers split a file at any `---`, and mangle escaped emoji.
    """
    if not isinstance(value, str):
        return f"[{', '.join(map(_format_value, value))}]"
    quoted = json.dumps(value, ensure_ascii=False).replace("---", "--\\u002d")
    return "".join(c if c.isprintable() or c > "\uffff" else f"\\u{ord(c):04x}" for c in quoted)


def format_header(fields: Mapping[str, HeaderValue], newline: str = "\n") -> str:
    """Format a whole header, leaving out empty values."""
    lines = [f"{key}: {_format_value(value)}" for key, value in fields.items() if value]
    return newline.join(["---", *lines, "---", "", ""])


class Header:
    """The header of a file's text. A file without one reads as if it had an empty one."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._spans: dict[str, tuple[int, int]] = {}
        self._lines: dict[str, list[str]] = {}
        self.stray_offsets: list[int] = []
        """The offset of each line that belongs to no key."""
        self._indent = ""
        self.is_unclosed = False
        self.body_start = 0
        """The offset at which the body starts; 0 if there is no header."""
        self._block = find_front_matter(text, lenient=True)
        if self._block is None:
            return
        if not self._block.is_closed:
            first = text[self._block.start :].lstrip().partition("\n")[0]
            self.is_unclosed = ":" in first or not first
            return
        block = text[self._block.start : self._block.stop]
        self._scan(block, self._block.start)
        opens_with_a_key = self._block.start in self.key_offsets().values()
        if opens_with_a_key or not block.strip() or not _USUAL_KEYS.isdisjoint(self._lines):
            self.body_start = self._block.end
        else:  # two horizontal rules, with prose between them
            self._spans, self._lines, self.stray_offsets = {}, {}, []

    def _scan(self, block: str, offset: int) -> None:
        key, lines = None, re.findall(r"[^\r\n]*(?:\r\n?|\n)", block)
        first = next(filter(str.strip, lines), "")
        self._indent = first.removesuffix(first.lstrip())
        for line in lines:
            start, offset, stripped = offset, offset + len(line), line.strip()
            line = line.removeprefix(self._indent)
            if not stripped or line[0] == "#":
                continue
            if line[0] in " \t-" and key is not None:
                if key:
                    self._lines[key].append(stripped)
                    self._spans[key] = self._spans[key][0], offset
            elif ":" in line:
                key, _, value = (part.strip() for part in stripped.partition(":"))
                key = key.strip("\"'").lower()
                key = "" if key in self._lines else key  # the first one counts
                if key:
                    self._lines[key], self._spans[key] = [value], (start, offset)
            else:
                self.stray_offsets.append(start)

    def __contains__(self, key: str) -> bool:
        return key in self._lines

    def key_offsets(self) -> dict[str, int]:
        """Return the offset at which each key's line starts."""
        return {key: start for key, (start, _) in self._spans.items()}

    def text(self, *keys: str) -> str:
        """Return the value of the first of these keys that has one, on one line."""
        for lines in filter(None, map(self._lines.get, keys)):
            is_block = lines[1:] and lines[0].rstrip("+-123456789") in ("|", ">")
            text = " ".join(lines[1:]) if is_block else _unquote(_fold_lines(lines))
            if text := " ".join(text.split()):
                return text
        return ""

    def word(self, *keys: str) -> str:
        """Return a value that is a name or keyword, without any `#` comment after it."""
        return self.text(*keys).partition(" #")[0][:200]

    def items(self, key: str) -> list[str]:
        """Return a list value, written in brackets, with commas alone, or as Obsidian does."""
        first, *rest = self._lines.get(key, [""])
        if not (first or rest):
            return []
        if not first and rest[0][0] == "-":
            blocks = re.split(r"\n-(?: +|(?=\n)|$)", "".join(f"\n{line}" for line in rest))
            values = [_fold_lines(block.split("\n")) for block in blocks]
        else:
            text = _fold_lines([first, *rest])
            text = text[1:].rpartition("]")[0] if text[0] == "[" and "]" in text else text
            values = re.findall(rf"\s*((?:{_QUOTED})(?=\s*(?:,|$))|[^,]+)", text)
        return [item for value in values if (item := _unquote(value.strip()))]

    def nested(self, key: str) -> Header:
        """Return the keys under this one, whether they are indented or in braces."""
        text = self.text(key)
        if text[:1] + text[-1:] == "{}":
            block = "\n".join(part.strip() for part in text[1:-1].split(",")) + "\n"
        else:
            block = "".join(self._text[slice(*self._spans.get(key, (0, 0)))].splitlines(True)[1:])
        return Header(f"---\n{block}---\n")

    def with_value(self, key: str, value: HeaderValue) -> str:
        """Return the file's text with only this key's line changed. It must have a header.

        An empty value removes the line.
        """
        assert self._block is not None
        assert self.body_start
        start, end = self._spans.get(key, (self._block.stop, self._block.stop))
        line = f"{self._indent}{key}: {_format_value(value)}{self._block.newline}"
        return self._text[:start] + line * bool(value) + self._text[end:]
