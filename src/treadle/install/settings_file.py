"""Adding our entries to a host's JSON or TOML file, and removing them, leaving all else alone."""

import json
from typing import Any

from treadle.errors import Refused
from treadle.hosts import launch
from treadle.hosts.base import SERVER, Entry
from treadle.install import change, formats
from treadle.install.change import Change
from treadle.install.formats import Settings


def _unfamiliar(path: str, cause: str) -> Refused:
    return Refused(
        "unfamiliar_file",
        f"{path} was left alone, because {cause}.",
        "Correct the file or move it aside, then try again.",
    )


def _parents(path: str, settings: Settings, entry: Entry) -> list[Settings]:
    """The mappings from the top down to the one that holds the entry, made as needed."""
    chain = [settings]
    for key in entry.keys[:-1]:
        chain.append(chain[-1].setdefault(key, {}))
        if not isinstance(chain[-1], dict):
            raise _unfamiliar(path, f"its `{key}` is not a table of settings")
    return chain


def _is_ours(item: object, entry: Entry) -> bool:
    if not (isinstance(item, dict) and isinstance(entry.value, dict)):
        return item == entry.value
    if "event" in entry.value:  # one list holds the hooks of all events
        return item.get("event") == entry.value["event"] and launch.is_hook(item.get("command"))
    if "hooks" in entry.value:
        return any(launch.is_hook(handler.get("command")) for handler in _handlers(item))
    return item == entry.value


def _handlers(group: dict[str, Any]) -> list[dict[str, Any]]:
    handlers = group.get("hooks")
    return [h for h in handlers if isinstance(h, dict)] if isinstance(handlers, list) else []


def _foreign_part(item: object) -> list[object]:
    """What remains of a hook group of ours to which the user has added."""
    if not isinstance(item, dict):
        return []
    rest = [handler for handler in _handlers(item) if not launch.is_hook(handler.get("command"))]
    return [item | {"hooks": rest}] if rest else []


def _list_with(items: list[Any], entry: Entry, *, remove: bool) -> list[Any]:
    """Ours keeps its place, or else goes last: Codex trusts hooks by their position."""
    ours = [item for item in items if _is_ours(item, entry)]
    if not remove and ours == [entry.value]:
        return items
    result: list[Any] = []
    wanted = [] if remove else [entry.value]
    for item in items:
        if item not in ours:
            result.append(item)
        elif foreign := _foreign_part(item):
            result += foreign
        else:
            result, wanted = result + wanted, []
    return result + wanted


def _merged(current: object, ours: object) -> object:
    """What the user has added to our server's entry stays, at any depth."""
    if not (isinstance(current, dict) and isinstance(ours, dict)):
        return ours
    return current | {key: _merged(current.get(key), value) for key, value in ours.items()}


def _edit(path: str, settings: Settings, entry: Entry, *, remove: bool) -> bool:
    """Make one entry present or absent. Returns whether that changed anything."""
    holder, key = _parents(path, settings, entry)[-1], entry.keys[-1]
    current = holder.get(key)
    wanted: object
    if entry.in_list:
        if not isinstance(current, list | None):
            raise _unfamiliar(path, f"its `{'.'.join(entry.keys)}` is not a list")
        wanted = _list_with(current or [], entry, remove=remove) or None
    elif current is None or launch.is_server(current):
        wanted = None if remove else _merged(current, entry.value)
    elif remove:
        return False
    else:
        raise _unfamiliar(path, f"it has another server called `{SERVER}`")
    if wanted == (current or None):
        return False
    if wanted is None:
        del holder[key]
    else:
        holder[key] = wanted
    return True


def _prune(path: str, settings: Settings, entry: Entry) -> None:
    chain = _parents(path, settings, entry)
    for parent, key in reversed(list(zip(chain, entry.keys[:-1], strict=False))):
        if not parent[key]:
            del parent[key]


def _rewritten(
    path: str, content: bytes | None, entries: list[Entry], comments: bool, *, remove: bool
) -> tuple[bytes | None, list[Entry]]:
    """The new content, and the entries that had to be written or taken out."""
    try:
        text = (content or b"").decode()
        mark = "\ufeff" if text.startswith("\ufeff") else ""
        settings = formats.parse(path, text.removeprefix(mark), comments)
    except UnicodeDecodeError:
        raise _unfamiliar(path, "it is not UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise _unfamiliar(path, f"it cannot be parsed ({error})") from None
    edited = [entry for entry in entries if _edit(path, settings, entry, remove=remove)]
    if not edited:
        return content, []
    for entry in entries if remove else []:
        _prune(path, settings, entry)
    try:
        written = formats.dump(path, settings, text.removeprefix(mark), edited)
    except ValueError as error:
        raise _unfamiliar(path, str(error)) from None
    return (mark + written).encode(errors="backslashreplace"), edited


def _led_to(
    path: str, original: bytes | None, entries: list[Entry], comments: bool, content: bytes | None
) -> bool:
    """Whether `content` is exactly what connecting makes of an original that had none of ours."""
    try:
        had_ours = _rewritten(path, original, entries, comments, remove=True)[1]
        return (
            not had_ours
            and _rewritten(path, original, entries, comments, remove=False)[0] == content
        )
    except Refused:
        return False


def _exactly(entry: Entry, *, remove: bool) -> str:
    name, value = ".".join(entry.keys), json.dumps(entry.value, ensure_ascii=False)
    if not remove:
        return f"+ {name}: {value}"
    return f"- {name}: {value}" if isinstance(entry.value, str) else f"- {name}: Treadle's entry"


def plan(path: str, entries: list[Entry], *, comments: bool, remove: bool) -> Change:
    """`comments` is whether the host allows them in JSON."""
    before = change.read(path)
    after, edited = _rewritten(path, before, entries, comments, remove=remove)
    lines = [_exactly(entry, remove=remove) for entry in edited]
    if not remove:
        summary = change.in_short([pair for entry in edited for pair in entry.gist])
        return Change(path, before, after, lines, summary=summary)
    # If nothing has changed since we connected, put back the very bytes that were there.
    for original in [*map(change.read, change.backups_of(path)), None] if edited else []:
        if _led_to(path, original, entries, comments, before):
            return Change(path, before, original, lines, needs_backup=False)
    return Change(path, before, after, lines)
