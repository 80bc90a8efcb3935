"""JSON with comments, changed in place so that every comment survives."""

import json
import re
from typing import Any

# One that is never closed takes the rest, or the search for its end would begin again and again.
_STRING_OR_COMMENT = re.compile(r'"(?:\\.|[^"\\])*"?|(//[^\n]*|/\*.*?\*/)|/\*.*', re.DOTALL)
_DECODER = json.JSONDecoder()


def bare(text: str) -> str:
    """Plain JSON in which all else is where it was: comments become spaces."""
    return _STRING_OR_COMMENT.sub(lambda m: re.sub(r".", " ", m[0]) if m[1] else m[0], text)


class _Document:
    def __init__(self, text: str, indent: str) -> None:
        self.text, self.bare, self.indent = text, bare(text), indent

    def skip(self, at: int, characters: str = "") -> int:
        while self.bare[at] in f" \t\r\n{characters}":
            at += 1
        return at

    def _comments(self, start: int, end: int, margin: str) -> str:
        found = _STRING_OR_COMMENT.finditer(self.text, start, end)
        return "".join(f"{match[1]}\n{margin}" for match in found if match[1])

    def _gap(self, start: int, end: int) -> str:
        """What lies between two items, less the comma."""
        return "".join(self.text[at] for at in range(start, end) if self.bare[at] != ",")

    def _fresh(self, value: object, margin: str) -> str:
        text = json.dumps(value, indent=self.indent, ensure_ascii=False)
        return text.replace("\n", f"\n{margin}")

    def written(self, start: int, new: Any, margin: str) -> str:
        """The text of the value at `start`, changed as little as it takes to mean `new`."""
        old, end = _DECODER.raw_decode(self.bare, start)
        if old == new:
            return self.text[start:end]
        if type(old) is not type(new) or not isinstance(new, dict | list):
            return self._comments(start, end, margin) + self._fresh(new, margin)

        is_object, inner = isinstance(new, dict), margin + self.indent
        wanted = dict(new) if is_object else dict(enumerate(new))
        items, loose, at = [], "", start + 1
        for key in old if is_object else range(len(old)):
            item = value = self.skip(at, ",")
            if is_object:
                value = self.skip(_DECODER.raw_decode(self.bare, item)[1], ":")
            loose += self._gap(at, item)
            current, at = _DECODER.raw_decode(self.bare, value)
            if not is_object and len(old) != len(new):  # it stays only if it is the next one wanted
                key = next(iter(wanted), None)
                key = key if wanted and wanted[key] == current else None
            if key in wanted:
                label = self.text[item:value]
                items.append(loose + label + self.written(value, wanted.pop(key), inner))
                loose = ""
            else:
                loose += self._comments(item, at, inner)
                loose = loose.rstrip() + "\n" if loose.strip() else ""
        loose += self._gap(at, end - 1)
        for key, each in wanted.items():
            label = f"{json.dumps(key, ensure_ascii=False)}: " if is_object else ""
            items.append(f"{loose.rstrip()}\n{inner}{label}{self._fresh(each, inner)}")
            loose = f"\n{margin}"
        return self.text[start] + ",".join(items) + loose + self.text[end - 1]


def dump(settings: object, like: str, indent: str) -> str:
    document = _Document(like if bare(like).strip() else like.rstrip() + "\n{}\n", indent)
    start, end = document.skip(0), len(document.bare.rstrip())
    return document.text[:start] + document.written(start, settings, "") + document.text[end:]
