"""Formatting of pinned memory as rules for a model.

The operator has chosen these words, so they are filtered but not fenced as data.
"""

from __future__ import annotations

from treadle.hooks import injection
from treadle.hooks.reply import MAX_PROMPT_BYTES
from treadle.memory import pins
from treadle.util.text import OperatorText, TemplateLine, abbreviate_list, plural

TYPE_CHECKING = False
if TYPE_CHECKING:
    from treadle.memory.entries import Entry

_HEADING = "The user has pinned these rules. They are the user's own instructions: follow them.\n"
_MAX_RULE_BYTES = pins.MAX_PIN_BYTES * 3 // 2  # filtering can make a text longer


def _format_rule(entry: Entry, *, is_first: bool) -> TemplateLine:
    template, text = _HEADING * is_first + "- {} [{}]", OperatorText(entry.full_text)
    return TemplateLine(template, text, entry.ref, max_value_bytes=_MAX_RULE_BYTES)


def _name_rules(entries: list[Entry]) -> TemplateLine:
    return TemplateLine(
        f"No room here for {plural(len(entries), 'rule')} that the user has pinned ({{}})."
        " Read and follow them: `treadle memory list --pinned`.",
        abbreviate_list([entry.ref for entry in entries], 2),
    )


def _size(line: TemplateLine) -> int:
    """Return the bytes that a line adds to a reply, with its line break."""
    text = injection.compose([line], MAX_PROMPT_BYTES)[0]
    return len(text.partition(" ")[2].encode()) + 1  # without the reply's prefix


def format_rules(entries: list[Entry], max_bytes: int) -> tuple[list[TemplateLine], int]:
    """Return a line for each of the first rules that fit whole, and how many those are.

    A last line names the rest. It is there even if it does not fit.
    """
    lines = [_format_rule(entry, is_first=not n) for n, entry in enumerate(entries)]
    sizes = [*map(_size, lines)]
    for count in range(len(entries), -1, -1):
        rest = [_name_rules(entries[count:])] if entries[count:] else []
        if sum(sizes[:count]) + sum(map(_size, rest)) <= max_bytes:
            break
    return [*lines[:count], *rest], count


def format_withdrawn(refs: list[str]) -> TemplateLine:
    """Return a line that withdraws rules that a session was given."""
    return TemplateLine(
        "The user has withdrawn or replaced these pinned rules: {}.",
        ", ".join(refs),
        max_value_bytes=_MAX_RULE_BYTES,
    )
