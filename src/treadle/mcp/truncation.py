"""Truncation of tool replies to a size limit."""

from collections.abc import Callable
from typing import Any

import msgspec

MAX_BYTES = 16_000
NO_TRUNCATION = "treadle/uncut"
"""A key of a call's `_meta`: the hub must not truncate, as a compatibility tool does that later."""
NEWEST_LAST = ("notes", "comments", "history")
"""Lists that are truncated at the start, unless they were requested as a `part`."""
_HINT_RESERVES = (600, 3_000)
"""Bytes reserved for the continuation hint: usually enough, then always enough."""
_SMALL_FIELD_BYTES, _SMALL_PAGE_BYTES = 100, 1_500

ContinuationHint = Callable[[dict[str, Any], dict[str, Any], dict[str, int]], str]
"""A function of (truncated result, arguments, omitted) that says how to get the rest.

It may correct a count or a cursor in the result.
"""


def _json_size(value: object) -> int:
    return len(msgspec.json.encode(value))


def _should_drop_members(value: Any) -> bool:
    """Return whether to drop some of a value's members, rather than shorten the largest."""
    if isinstance(value, str) or len(value) < 2:
        return isinstance(value, str)
    if isinstance(value, dict):
        return len(value) > 50 or max(map(_json_size, value.values())) < _SMALL_FIELD_BYTES
    is_page_list = isinstance(value[0], dict) and "items" in value[0]
    return not is_page_list or max(map(_json_size, value)) < _SMALL_PAGE_BYTES


def _find_largest(result: dict[str, Any]) -> tuple[Any, Any, str]:
    """Return the container, key and path of the biggest value that can be shortened."""
    container: Any = result
    path = []
    while True:
        keys = container.keys() if isinstance(container, dict) else range(len(container))
        key = max(keys, key=lambda key: _json_size(container[key]))
        path.append(str(key))
        if _should_drop_members(container[key]):
            return container, key, ".".join(path)
        container = container[key]


def _shorten(
    result: dict[str, Any], omitted: dict[str, int], max_bytes: int, is_part: bool
) -> None:
    """Shorten the result in place until it fits, counting what is dropped in `omitted`."""
    while (excess := _json_size([result, omitted]) - max_bytes) > 0:
        container, key, name = _find_largest(result)
        value = container[key]
        fraction = max(1 - excess / _json_size(value), 0.5)
        keep = min(int(len(value) * fraction), len(value) - 1)
        if isinstance(value, dict):
            container[key] = dict(list(value.items())[:keep])
        elif key in NEWEST_LAST and not is_part:
            container[key] = value[len(value) - keep :]
        else:
            container[key] = value[:keep]
        omitted[name] = omitted.get(name, 0) + len(value) - keep


def truncate(
    result: dict[str, Any], arguments: dict[str, Any], continuation_hint: ContinuationHint
) -> dict[str, Any]:
    """Truncate a result to at most MAX_BYTES of compact JSON.

    If anything was cut, the result gains `omitted` and `rest`, the continuation hint.
    """
    encoded = msgspec.json.encode(result)
    if len(encoded) <= MAX_BYTES:
        return result
    for reserved in _HINT_RESERVES:
        result, omitted = msgspec.json.decode(encoded), dict[str, int]()
        _shorten(result, omitted, MAX_BYTES - reserved, bool(arguments.get("part")))
        result |= {"omitted": omitted, "rest": continuation_hint(result, arguments, omitted)}
        if _json_size(result) <= MAX_BYTES:
            break
    return result
