"""An entry's header, read and changed line by line.

It looks like YAML and often is not: in older files a colon breaks a YAML loader, a `#` cuts the
summary short, and an id becomes an octal number. So every value is read as text.
"""

from __future__ import annotations

import json
import re
from collections.abc import Mapping

from treadle.memory import front_matter
from treadle.text import storable

Value = str | list[str]

_USUAL_KEYS = {"id", "agent", "timestamp", "type", "summary", "title", "tags"}
_QUOTED = r""""(?>(?:[^"\\]++|\\.)*)"|'(?>(?:[^']++|'')*)'"""
_ESCAPE = r"\\(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4}|.)"
_ESCAPED = dict(
    zip('0abtnvfreN_LP "/\\', '\0\a\b\t\n\v\f\r\x1b\x85\xa0\u2028\u2029 "/\\', strict=True)
)


def _character(escape: re.Match[str]) -> str:
    code = escape[1]
    return chr(int(code[1:], 16)) if code[1:] else _ESCAPED.get(code, escape[0])


def _unquoted(text: str) -> str:
    """Quotes count only around the whole value: an unquoted summary may well start with one."""
    if text[:1] == '"' == text[-1:] and text.count('"') == 2 and "\\" not in text:
        return text[1:-1]
    match = re.fullmatch(rf"({_QUOTED})(?:\s+#.*)?", text) if text[:1] in ('"', "'") else None
    if match is None:
        return "" if text in ("~", "null") else text
    if text[0] == "'":
        return match[1][1:-1].replace("''", "'")
    halves = re.sub(_ESCAPE, _character, match[1][1:-1]).encode("utf-16", "surrogatepass")
    return storable(halves.decode("utf-16", "surrogatepass"))  # joins an emoji's two halves


def _folded(lines: list[str]) -> str:
    """A value that runs over several lines, as one."""
    text = lines[0]
    for line in filter(None, lines[1:]):
        is_escaped = text[:1] == '"' and (len(text) - len(text.rstrip("\\"))) % 2
        text = text[:-1] + line if is_escaped else f"{text} {line}".lstrip()
    return text


def _written(value: Value) -> str:
    """Both JSON and YAML. Other readers split a file at any `---`, and mangle escaped emoji."""
    if not isinstance(value, str):
        return f"[{', '.join(map(_written, value))}]"
    quoted = json.dumps(value, ensure_ascii=False).replace("---", "--\\u002d")
    return "".join(c if c.isprintable() or c > "\uffff" else f"\\u{ord(c):04x}" for c in quoted)


def write(fields: Mapping[str, Value], newline: str = "\n") -> str:
    lines = [f"{key}: {_written(value)}" for key, value in fields.items() if value]
    return newline.join(["---", *lines, "---", "", ""])


class Header:
    """The header of a file's text. A file that has none reads as if it had an empty one."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._spans: dict[str, tuple[int, int]] = {}
        self._lines: dict[str, list[str]] = {}
        self.stray: list[int] = []
        """Where each line starts that belongs to no key."""
        self._indent = ""
        self.is_unclosed = False
        self.end = 0
        """Where the body starts."""
        self._block = front_matter.find(text, lenient=True)
        if self._block is None:
            return
        if not self._block.is_closed:
            first = text[self._block.start :].lstrip().partition("\n")[0]
            self.is_unclosed = ":" in first or not first
            return
        block = text[self._block.start : self._block.stop]
        self._scan(block, self._block.start)
        opens_with_a_key = self._block.start in self.places().values()
        if opens_with_a_key or not block.strip() or not _USUAL_KEYS.isdisjoint(self._lines):
            self.end = self._block.end
        else:  # two rules, with prose between them
            self._spans, self._lines, self.stray = {}, {}, []

    def _scan(self, block: str, at: int) -> None:
        key, lines = None, re.findall(r"[^\r\n]*(?:\r\n?|\n)", block)
        first = next(filter(str.strip, lines), "")
        self._indent = first.removesuffix(first.lstrip())
        for line in lines:
            start, at, bare = at, at + len(line), line.strip()
            line = line.removeprefix(self._indent)
            if not bare or line[0] == "#":
                continue
            if line[0] in " \t-" and key is not None:
                if key:
                    self._lines[key].append(bare)
                    self._spans[key] = self._spans[key][0], at
            elif ":" in line:
                key, _, value = (part.strip() for part in bare.partition(":"))
                key = key.strip("\"'").lower()
                key = "" if key in self._lines else key  # the first one counts
                if key:
                    self._lines[key], self._spans[key] = [value], (start, at)
            else:
                self.stray.append(start)

    def __contains__(self, key: str) -> bool:
        return key in self._lines

    def places(self) -> dict[str, int]:
        """Where each key's line starts."""
        return {key: start for key, (start, _) in self._spans.items()}

    def text(self, *keys: str) -> str:
        """The value of the first of these keys that has one, on one line."""
        for lines in filter(None, map(self._lines.get, keys)):
            is_block = lines[1:] and lines[0].rstrip("+-123456789") in ("|", ">")
            text = " ".join(lines[1:]) if is_block else _unquoted(_folded(lines))
            if text := " ".join(text.split()):
                return text
        return ""

    def word(self, *keys: str) -> str:
        """A name or a keyword, after which `#` does start a comment."""
        return self.text(*keys).partition(" #")[0][:200]

    def items(self, key: str) -> list[str]:
        """A list: in brackets, with commas alone, or as Obsidian writes it."""
        first, *rest = self._lines.get(key, [""])
        if not (first or rest):
            return []
        if not first and rest[0][0] == "-":
            blocks = re.split(r"\n-(?: +|(?=\n)|$)", "".join(f"\n{line}" for line in rest))
            found = [_folded(block.split("\n")) for block in blocks]
        else:
            text = _folded([first, *rest])
            text = text[1:].rpartition("]")[0] if text[0] == "[" and "]" in text else text
            found = re.findall(rf"\s*((?:{_QUOTED})(?=\s*(?:,|$))|[^,]+)", text)
        return [item for each in found if (item := _unquoted(each.strip()))]

    def nested(self, key: str) -> Header:
        """The keys under this one, whether they are indented or in braces."""
        text = self.text(key)
        if text[:1] + text[-1:] == "{}":
            block = "\n".join(part.strip() for part in text[1:-1].split(",")) + "\n"
        else:
            block = "".join(self._text[slice(*self._spans.get(key, (0, 0)))].splitlines(True)[1:])
        return Header(f"---\n{block}---\n")

    def with_value(self, key: str, value: Value) -> str:
        """The whole text, in which only this key's line differs. There must be a header."""
        assert self._block is not None
        assert self.end
        start, end = self._spans.get(key, (self._block.stop, self._block.stop))
        line = f"{self._indent}{key}: {_written(value)}{self._block.newline}"
        return self._text[:start] + line + self._text[end:]
