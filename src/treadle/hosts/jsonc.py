"""Edit JSON with comments in place, so that every comment is kept."""

import json
import re
from typing import Any

# An unclosed string or comment matches to the end, or the search would restart repeatedly.
_STRING_OR_COMMENT = re.compile(r'"(?:\\.|[^"\\])*"?|(//[^\n]*|/\*.*?\*/)|/\*.*', re.DOTALL)
_DECODER = json.JSONDecoder()


def strip_comments(text: str) -> str:
    """Replace comments with spaces, giving plain JSON with every offset unchanged."""
    return _STRING_OR_COMMENT.sub(lambda m: re.sub(r".", " ", m[0]) if m[1] else m[0], text)


class _Document:
    """A JSONC text, alongside its plain JSON with the same offsets."""

    def __init__(self, text: str, indent: str) -> None:
        self.text, self.plain, self.indent = text, strip_comments(text), indent

    def skip(self, offset: int, characters: str = "") -> int:
        while self.plain[offset] in f" \t\r\n{characters}":
            offset += 1
        return offset

    def _comments_between(self, start: int, end: int, margin: str) -> str:
        found = _STRING_OR_COMMENT.finditer(self.text, start, end)
        return "".join(f"{match[1]}\n{margin}" for match in found if match[1])

    def _gap(self, start: int, end: int) -> str:
        """Return the text between two items, without the comma."""
        return "".join(
            self.text[offset] for offset in range(start, end) if self.plain[offset] != ","
        )

    def _serialize(self, value: object, margin: str) -> str:
        text = json.dumps(value, indent=self.indent, ensure_ascii=False)
        return text.replace("\n", f"\n{margin}")

    def rewrite_value(self, start: int, new: Any, margin: str) -> str:
        """Return the text of the value at `start`, minimally edited to mean `new`."""
        old, end = _DECODER.raw_decode(self.plain, start)
        if old == new:
            return self.text[start:end]
        if type(old) is not type(new) or not isinstance(new, dict | list):
            return self._comments_between(start, end, margin) + self._serialize(new, margin)

        is_object = isinstance(new, dict)
        wanted = dict(new) if is_object else dict(enumerate(new))
        inner = margin + self.indent
        items, pending_text, offset = self._rewrite_items(start, old, wanted, inner)
        pending_text += self._gap(offset, end - 1)
        for key, value in wanted.items():
            label = f"{json.dumps(key, ensure_ascii=False)}: " if is_object else ""
            items.append(f"{pending_text.rstrip()}\n{inner}{label}{self._serialize(value, inner)}")
            pending_text = f"\n{margin}"
        return self.text[start] + ",".join(items) + pending_text + self.text[end - 1]

    def _rewrite_items(
        self, start: int, old: Any, wanted: dict[Any, Any], margin: str
    ) -> tuple[list[str], str, int]:
        """Rewrite or drop each item of the object or array `old`, which is at `start`.

        The items that stay are removed from `wanted`. Returns their texts, the comments of any
        dropped after them, and the offset after the last old item.
        """
        is_object, is_resized = isinstance(old, dict), len(old) != len(wanted)
        items, pending_text, offset = [], "", start + 1
        for key in old if is_object else range(len(old)):
            item = value = self.skip(offset, ",")
            if is_object:
                value = self.skip(_DECODER.raw_decode(self.plain, item)[1], ":")
            pending_text += self._gap(offset, item)
            current, offset = _DECODER.raw_decode(self.plain, value)
            if is_resized and not is_object:  # it stays only if it is the next one wanted
                key = next(iter(wanted), None)
                key = key if wanted and wanted[key] == current else None
            if key in wanted:
                rewritten = self.rewrite_value(value, wanted.pop(key), margin)
                items.append(pending_text + self.text[item:value] + rewritten)
                pending_text = ""
            else:
                pending_text += self._comments_between(item, offset, margin)
                pending_text = pending_text.rstrip() + "\n" if pending_text.strip() else ""
        return items, pending_text, offset


def dump(settings: object, original: str, indent: str) -> str:
    """Serialize `settings` as a minimal edit of the `original` text."""
    document = _Document(
        original if strip_comments(original).strip() else original.rstrip() + "\n{}\n", indent
    )
    start, end = document.skip(0), len(document.plain.rstrip())
    return document.text[:start] + document.rewrite_value(start, settings, "") + document.text[end:]
