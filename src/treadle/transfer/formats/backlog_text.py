"""The body of a Backlog.md task: prose and checklists between markers, and comments."""

import re
from typing import NamedTuple

from treadle.transfer import pages

_MARKER = re.compile(
    r"^[ \t]*+<!-- *+(SECTION:\w++|AC|DOD|COMMENTS?):(BEGIN|END) *+-->[ \t]*+(?:\n|\Z)",
    re.MULTILINE | re.IGNORECASE,
)
_RULE = re.compile(r"^---[ \t]*$", re.MULTILINE)
_FACT = re.compile(r"\s*+(author|created|index):(.*)", re.IGNORECASE)


class Comment(NamedTuple):
    author: str
    created: str
    text: str


def _facts(text: str) -> tuple[dict[str, str], str]:
    """The `author:` and `created:` lines that a text starts with, and what follows them."""
    facts: dict[str, str] = {}
    at = 0
    while (fact := _FACT.match(text, at)) and fact[1].lower() not in facts:
        facts[fact[1].lower()], at = fact[2].strip(), fact.end()
    return facts, text[at:]


def _comment(facts: dict[str, str], text: str) -> Comment:
    return Comment(facts.get("author", ""), facts.get("created", ""), pages.trimmed(text))


def _ruled(text: str) -> list[Comment]:
    """Facts, then the text between two rules. A rule that no facts follow is part of the text."""
    found: list[tuple[dict[str, str], list[str]]] = []
    parts = iter(_RULE.split(text))
    for part in parts:
        facts, rest = _facts(part)
        if not rest.strip():
            found.append((facts, [next(parts, "")]))
        elif found:
            found[-1][1].append(part)
        else:
            found.append((facts, [rest]))
    return [_comment(facts, "---".join(texts)) for facts, texts in found]


def _comments(text: str) -> list[Comment]:
    """Of both forms, which a block may mix."""
    found, at, is_open = [], 0, False
    for marker in _MARKER.finditer(text):
        if marker[1].upper() == "COMMENT":
            part = text[at : marker.start()]
            found += [_comment(*_facts(part))] if is_open else _ruled(part)
            at, is_open = marker.end(), marker[2].upper() == "BEGIN"
    return [comment for comment in found + _ruled(text[at:]) if comment.text]


def _without_heading(before: str, heading: str) -> str:
    rest, _, last = before.rstrip().rpartition("\n")
    return f"{rest}\n" if last.strip().lower() == heading else before


def split(page: pages.Page) -> tuple[str, list[Comment]]:
    """The text without its markers, and the comments. Within a section, others' are only text."""
    body, kept, comments = page.body, [], []
    markers = list(_MARKER.finditer(body))
    if markers and markers[-1][2].upper() == "BEGIN":
        line = page.line + body.count("\n", 0, markers[-1].start())
        raise pages.cut_short(f"{page.path}:{line}", f"{markers[-1][1][:64]} begins and never ends")
    last_end = {m[1].upper(): m.start() for m in markers if m[2].upper() == "END"}
    inside, at = None, 0
    for marker in markers:
        name, begins = marker[1].upper(), marker[2].upper() == "BEGIN"
        if inside not in (None, name):
            continue
        text, at = body[at : marker.start()], marker.end()
        if inside == "COMMENTS":
            comments += _comments(text)
        elif inside == "COMMENT":
            comments.append(_comment(*_facts(text)))
        elif name.startswith("COMMENT"):
            kept.append(_without_heading(text, "## comments"))
        else:
            kept.append(text)
        inside = name if begins and last_end.get(name, 0) > marker.start() else None
    text = pages.trimmed("".join([*kept, body[at:]]))
    first, _, rest = text.partition("\n")
    return pages.trimmed(rest) if first.strip().lower() == "## description" else text, comments
