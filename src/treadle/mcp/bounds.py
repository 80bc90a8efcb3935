"""Keeping a reply small."""

from collections.abc import Callable
from typing import Any

import msgspec

MAX_BYTES = 16_000
UNCUT = "treadle/uncut"
"""In a call's `_meta`: a hub passes on the whole result, which is yet to be translated."""
NEWEST_LAST = ("notes", "comments", "history")
"""These lose their beginning, unless they were asked for as a `part`."""
_ROOM_FOR_REST = (600, 3_000)
"""What is usually enough, and what always is."""
_SMALL_FIELD, _SMALL_PAGE = 100, 1_500

Rest = Callable[[dict[str, Any], dict[str, Any], dict[str, int]], str]
"""(what is left, arguments, omitted): the way to the rest. It may correct a count or a cursor."""


def _size(value: object) -> int:
    return len(msgspec.json.encode(value))


def _is_cut_whole(value: Any) -> bool:
    """Whether to drop some of its members, rather than shorten the largest of them."""
    if isinstance(value, str) or len(value) < 2:
        return isinstance(value, str)
    if isinstance(value, dict):
        return len(value) > 50 or max(map(_size, value.values())) < _SMALL_FIELD
    is_of_pages = isinstance(value[0], dict) and "items" in value[0]
    return not is_of_pages or max(map(_size, value)) < _SMALL_PAGE


def _largest(result: dict[str, Any]) -> tuple[Any, Any, str]:
    """The container, key and name of the biggest list or text that can be made shorter."""
    holder: Any = result
    path = []
    while True:
        keys = holder.keys() if isinstance(holder, dict) else range(len(holder))
        key = max(keys, key=lambda key: _size(holder[key]))
        path.append(str(key))
        if _is_cut_whole(holder[key]):
            return holder, key, ".".join(path)
        holder = holder[key]


def _shorten(result: dict[str, Any], omitted: dict[str, int], room: int, is_part: bool) -> None:
    while (excess := _size([result, omitted]) - room) > 0:
        holder, key, name = _largest(result)
        value = holder[key]
        share = max(1 - excess / _size(value), 0.5)
        keep = min(int(len(value) * share), len(value) - 1)
        if isinstance(value, dict):
            holder[key] = dict(list(value.items())[:keep])
        elif key in NEWEST_LAST and not is_part:
            holder[key] = value[len(value) - keep :]
        else:
            holder[key] = value[:keep]
        omitted[name] = omitted.get(name, 0) + len(value) - keep


def fit(result: dict[str, Any], arguments: dict[str, Any], rest: Rest) -> dict[str, Any]:
    """At most MAX_BYTES as compact JSON, with `omitted` and `rest` if anything was cut."""
    encoded = msgspec.json.encode(result)
    if len(encoded) <= MAX_BYTES:
        return result
    for room in _ROOM_FOR_REST:
        result, omitted = msgspec.json.decode(encoded), dict[str, int]()
        _shorten(result, omitted, MAX_BYTES - room, bool(arguments.get("part")))
        result |= {"omitted": omitted, "rest": rest(result, arguments, omitted)}
        if _size(result) <= MAX_BYTES:
            break
    return result
