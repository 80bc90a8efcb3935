"""Keeping a reply small, and saying how to get what was left out."""

from collections.abc import Callable
from typing import Any

import msgspec

MAX_BYTES = 16_000
UNCUT = "treadle/uncut"
"""In a call's `_meta`: a hub passes on the whole result, which is yet to be translated."""
_ROOM_FOR_NOTICE = 600
_NEWEST_LAST = ("notes", "comments", "history")

Rest = Callable[[dict[str, Any], dict[str, Any], dict[str, int]], str]
"""(what is left, arguments, omitted): the way to the rest. It may correct a count or a cursor."""


def _size(value: object) -> int:
    return len(msgspec.json.encode(value))


def _largest(result: dict[str, Any]) -> tuple[Any, Any, str]:
    """The container, key and name of the biggest list or text that can be made shorter."""
    holder: Any = result
    path = []
    while True:
        keys = holder.keys() if isinstance(holder, dict) else range(len(holder))
        key = max(keys, key=lambda key: _size(holder[key]))
        value = holder[key]
        path.append(str(key))
        is_table = isinstance(value, dict) and len(value) > 50
        is_long = isinstance(value, list) and len(value) > 1 and key != "columns"
        if isinstance(value, str) or is_long or is_table:
            return holder, key, ".".join(path)
        holder = value


def _rest_of_mail(
    result: dict[str, Any], arguments: dict[str, Any], omitted: dict[str, int]
) -> str:
    offset, is_list = arguments.get("offset") or 0, "items" in result
    first = result["items"][0] if is_list else result
    steps = []
    if "items.0.body" in omitted or "body" in omitted:
        read = len(first["body"]) + (offset if is_list and arguments.get("message") else 0)
        steps.append(f'Read on with mail_inbox(message="{first["id"]}", offset={read}).')
    if "items" in omitted:
        steps.append(f"The next item is at offset={offset + len(result['items'])}.")
        if not any(map(arguments.get, ("all", "sent", "thread"))):
            steps.append("Each one that you ack leaves this list, and lowers that by one.")
    if not is_list:
        steps.append(f'mail_inbox(thread="{first["id"]}") lists its thread.')
    return " ".join(steps) or "Run the same command in a shell with --json."


def _way_to_the_rest(
    result: dict[str, Any], arguments: dict[str, Any], omitted: dict[str, int]
) -> str:
    offset, part = arguments.get("offset") or 0, arguments.get("part")
    if "thread" in (result["items"][0] if result.get("items") else result):
        return _rest_of_mail(result, arguments, omitted)
    if "items" in result and ("items" in omitted or "radar" not in result):
        return f"Call again with offset={offset + len(result['items'])}."
    task = result.get("id") or (result.get("task") or {}).get("id")
    if task is None or not task.startswith("T-"):
        return "Ask for less, or run the same command in a shell with --json."
    if part:
        step = f"Call again with offset={offset + len(result[part])}"
    else:
        step = f'Call task_show(task="{task}", part=..., offset=...)'
    return f"{step}; only `treadle task show {task}` prints the longest notes whole."


def fit(
    result: dict[str, Any], arguments: dict[str, Any], rest: Rest = _way_to_the_rest
) -> dict[str, Any]:
    """At most MAX_BYTES as compact JSON, with `omitted` and `rest` if anything was cut."""
    encoded = msgspec.json.encode(result)
    if len(encoded) <= MAX_BYTES:
        return result
    result = msgspec.json.decode(encoded)
    omitted: dict[str, int] = {}
    while (excess := _size([result, omitted]) - (MAX_BYTES - _ROOM_FOR_NOTICE)) > 0:
        holder, key, name = _largest(result)
        value = holder[key]
        share = max(1 - excess / _size(value), 0.5)
        keep = min(int(len(value) * share), len(value) - 1)
        if isinstance(value, dict):
            holder[key] = dict(list(value.items())[:keep])
        elif key in _NEWEST_LAST and not arguments.get("part"):
            holder[key] = value[len(value) - keep :]
        else:
            holder[key] = value[:keep]
        omitted[name] = omitted.get(name, 0) + len(value) - keep
    notice = {"omitted": omitted, "rest": rest(result, arguments, omitted)}
    return {**result, **notice}
