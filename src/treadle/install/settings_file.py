"""Adding our entries to a host's JSON or TOML file, and removing them, leaving all else alone."""

import json
import re
from collections.abc import Iterator, MutableMapping
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from treadle.errors import Refused
from treadle.hosts.base import SERVER, Entry
from treadle.install import change, launch
from treadle.install.change import Change


def _unfamiliar(path: str, cause: str) -> Refused:
    return Refused(
        "unfamiliar_file",
        f"{path} was left alone, because {cause}.",
        "Correct the file or move it aside, then try again.",
    )


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(dict(pairs)) < len(pairs):
        raise ValueError("a key appears twice, and rewriting would lose one")
    return dict(pairs)


def _parse(path: str, text: str) -> MutableMapping[str, Any]:
    try:
        if path.endswith(".toml"):
            return tomlkit.parse(text)
        document = json.loads(text, object_pairs_hook=_without_repeats) if text.strip() else {}
    except (ValueError, TOMLKitError, RecursionError) as error:
        raise _unfamiliar(path, f"it cannot be parsed ({error})") from None
    if not isinstance(document, dict):
        raise _unfamiliar(path, "it does not hold a JSON object")
    return document


def _dump(path: str, document: MutableMapping[str, Any], like: str) -> str:
    """In the indentation and line endings that the file had."""
    if path.endswith(".toml"):
        text = tomlkit.dumps(document)
    else:
        indent = re.search(r'\n([ \t]+)"', like)
        text = json.dumps(document, indent=indent[1] if indent else 2, ensure_ascii=False) + "\n"
    return re.sub(r"\r?\n", "\r\n", text) if "\r\n" in like else text


def _plain(value: Any) -> Any:
    return value.unwrap() if hasattr(value, "unwrap") else value


def _toml_table(value: dict[str, Any]) -> Any:
    """One table, with those inside it written inline, so that it reads and removes as a block."""
    table = tomlkit.table()
    for key, item in value.items():
        if isinstance(item, dict):
            table[key] = tomlkit.table()
            for name, inner in item.items():
                table[key][name] = tomlkit.inline_table()
                table[key][name].update(inner)
        else:
            table[key] = item
    return table


def _parents(path: str, document: MutableMapping[str, Any], entry: Entry) -> list[Any]:
    """The mappings from the top down to the one that holds the entry, made as needed."""
    chain = [document]
    for key in entry.keys[:-1]:
        if key not in chain[-1]:
            chain[-1][key] = tomlkit.table(is_super_table=True) if path.endswith(".toml") else {}
        chain.append(chain[-1][key])
        if not isinstance(chain[-1], MutableMapping):
            raise _unfamiliar(path, f"its `{key}` is not a table of settings")
    return chain


def _is_ours(item: object, entry: Entry) -> bool:
    if isinstance(item, dict) and isinstance(entry.value, dict):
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


def _edit(
    path: str, document: MutableMapping[str, Any], entry: Entry, *, remove: bool
) -> Iterator[str]:
    """Make one entry present or absent, describing what that takes."""
    holder, key = _parents(path, document, entry)[-1], entry.keys[-1]
    name, current = ".".join(entry.keys), _plain(holder.get(key))
    wanted: Any
    if entry.in_list:
        if not isinstance(current, list | None):
            raise _unfamiliar(path, f"its `{name}` is not a list")
        wanted = _list_with(current or [], entry, remove=remove) or None
    elif current is None or launch.is_server(current):
        # What the user has added to our server's entry stays, unless the entry goes.
        assert isinstance(entry.value, dict)
        wanted = None if remove else (current or {}) | entry.value
    elif remove:
        return
    else:
        raise _unfamiliar(path, f"it has another server called `{SERVER}`")
    if (wanted or None) == (current or None):
        return
    if wanted is None:
        del holder[key]
    else:
        holder[key] = _toml_table(wanted) if path.endswith(".toml") else wanted
    yield f"- {name}" if remove else f"+ {name}: {json.dumps(entry.value, ensure_ascii=False)}"


def _prune(path: str, document: MutableMapping[str, Any], entry: Entry) -> None:
    chain = _parents(path, document, entry)
    for parent, key in reversed(list(zip(chain, entry.keys[:-1], strict=False))):
        if not parent[key]:
            del parent[key]


def _rewritten(
    path: str, content: bytes | None, entries: list[Entry], *, remove: bool
) -> tuple[bytes | None, list[str]]:
    try:
        text = (content or b"").decode()
    except UnicodeDecodeError:
        raise _unfamiliar(path, "it is not UTF-8") from None
    mark = "\ufeff" if text.startswith("\ufeff") else ""
    document = _parse(path, text.removeprefix(mark))
    lines = [line for entry in entries for line in _edit(path, document, entry, remove=remove)]
    if not lines:
        return content, []
    for entry in entries if remove else []:
        _prune(path, document, entry)
    written = _dump(path, document, text)
    if _plain(_parse(path, written)) != _plain(document):
        raise _unfamiliar(path, "its layout cannot be extended safely")
    return (mark + written).encode(errors="backslashreplace"), list(dict.fromkeys(lines))


def _led_to(path: str, original: bytes | None, entries: list[Entry], content: bytes | None) -> bool:
    """Whether `content` is exactly what connecting makes of an original that had none of ours."""
    try:
        had_ours = _rewritten(path, original, entries, remove=True)[1]
        return not had_ours and _rewritten(path, original, entries, remove=False)[0] == content
    except Refused:
        return False


def plan(path: str, entries: list[Entry], *, remove: bool) -> Change:
    before = change.read(path)
    after, lines = _rewritten(path, before, entries, remove=remove)
    if remove and lines:
        # If nothing has changed since we connected, put back the very bytes that were there.
        for original in [*map(change.read, change.backups_of(path)), None]:
            if _led_to(path, original, entries, before):
                return Change(path, before, original, lines, needs_backup=False)
    return Change(path, before, after, lines)
