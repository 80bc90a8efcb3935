"""Plan to add Treadle's entries and files to a host's settings, or to remove them.

Everything else in a JSON or TOML file is left as it is.
"""

import json
import os
from contextlib import suppress
from typing import Any

from treadle.errors import Refused
from treadle.hosts import treadle_commands
from treadle.hosts.base import MANAGED_FILE_MARKER, MCP_SERVER_NAME, ManagedFile, SettingsEntry
from treadle.install import file_change, settings_formats
from treadle.install.file_change import FileChange
from treadle.install.settings_formats import HostSettings


def _unfamiliar_file_error(path: str, cause: str) -> Refused:
    return Refused(
        "unfamiliar_file",
        f"{path} was left alone, because {cause}.",
        "Correct the file or move it aside, then try again.",
    )


def _ensure_parents(path: str, settings: HostSettings, entry: SettingsEntry) -> list[HostSettings]:
    """Return the mappings from the top down to the entry's parent, creating any missing."""
    chain = [settings]
    for key in entry.keys[:-1]:
        chain.append(chain[-1].setdefault(key, {}))
        if not isinstance(chain[-1], dict):
            raise _unfamiliar_file_error(path, f"its `{key}` is not a table of settings")
    return chain


def _runs_treadle(handler: dict[str, Any]) -> bool:
    return treadle_commands.is_hook_command(handler.get("command"))


def _is_treadle_item(item: object, entry: SettingsEntry) -> bool:
    if not (isinstance(item, dict) and isinstance(entry.value, dict)):
        return item == entry.value
    if "event" in entry.value:  # one list holds the hooks of all events
        return item.get("event") == entry.value["event"] and _runs_treadle(item)
    if "hooks" in entry.value:
        return any(map(_runs_treadle, _handlers(item)))
    return item == entry.value


def _handlers(group: dict[str, Any]) -> list[dict[str, Any]]:
    handlers = group.get("hooks")
    return [h for h in handlers if isinstance(h, dict)] if isinstance(handlers, list) else []


def _user_handlers_of(item: object) -> list[object]:
    """Return what is left of a hook group without Treadle's handlers, if the user added any."""
    if not isinstance(item, dict):
        return []
    rest = [handler for handler in _handlers(item) if not _runs_treadle(handler)]
    return [item | {"hooks": rest}] if rest else []


def _update_list(items: list[Any], entry: SettingsEntry, *, remove: bool) -> list[Any]:
    """Add or remove Treadle's item in a list.

    It keeps its position, or else goes last, since Codex trusts hooks by their position.
    """
    treadle_items = [item for item in items if _is_treadle_item(item, entry)]
    if not remove and treadle_items == [entry.value]:
        return items
    result: list[Any] = []
    wanted = [] if remove else [entry.value]
    for item in items:
        if item not in treadle_items:
            result.append(item)
        elif user_part := _user_handlers_of(item):
            result += user_part
        else:
            result, wanted = result + wanted, []
    return result + wanted


def _deep_merge(current: object, wanted: object) -> object:
    """Merge Treadle's server definition over the current one, keeping the user's additions."""
    if not (isinstance(current, dict) and isinstance(wanted, dict)):
        return wanted
    return current | {key: _deep_merge(current.get(key), value) for key, value in wanted.items()}


def _apply_entry(path: str, settings: HostSettings, entry: SettingsEntry, *, remove: bool) -> bool:
    """Make one entry present or absent. Return whether that changed anything."""
    parent, key = _ensure_parents(path, settings, entry)[-1], entry.keys[-1]
    current = parent.get(key)
    wanted: object
    if entry.in_list:
        if not isinstance(current, list | None):
            raise _unfamiliar_file_error(path, f"its `{'.'.join(entry.keys)}` is not a list")
        wanted = _update_list(current or [], entry, remove=remove) or None
    elif current is None or treadle_commands.is_server_definition(current):
        wanted = None if remove else _deep_merge(current, entry.value)
    elif remove:
        return False
    else:
        raise _unfamiliar_file_error(path, f"it has another server called `{MCP_SERVER_NAME}`")
    if wanted == (current or None):
        return False
    if wanted is None:
        del parent[key]
    else:
        parent[key] = wanted
    return True


def _prune_empty_parents(path: str, settings: HostSettings, entry: SettingsEntry) -> None:
    chain = _ensure_parents(path, settings, entry)
    for parent, key in reversed(list(zip(chain, entry.keys[:-1], strict=False))):
        if not parent[key]:
            del parent[key]


def _rewrite(
    path: str, content: bytes | None, entries: list[SettingsEntry], comments: bool, *, remove: bool
) -> tuple[bytes | None, list[SettingsEntry]]:
    """Return the new content, and the entries that had to be written or removed."""
    try:
        text = (content or b"").decode()
        bom = "\ufeff" if text.startswith("\ufeff") else ""
        settings = settings_formats.parse(path, text.removeprefix(bom), comments)
    except UnicodeDecodeError:
        raise _unfamiliar_file_error(path, "it is not UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise _unfamiliar_file_error(path, f"it cannot be parsed ({error})") from None
    edited = [entry for entry in entries if _apply_entry(path, settings, entry, remove=remove)]
    if not edited:
        return content, []
    for entry in entries if remove else []:
        _prune_empty_parents(path, settings, entry)
    try:
        written = settings_formats.dump(path, settings, text.removeprefix(bom), edited)
    except ValueError as error:
        raise _unfamiliar_file_error(path, str(error)) from None
    return (bom + written).encode(errors="backslashreplace"), edited


def _is_result_of_connecting(
    path: str,
    original: bytes | None,
    entries: list[SettingsEntry],
    comments: bool,
    content: bytes | None,
) -> bool:
    """Return whether connecting turns `original`, with no Treadle entry, into `content`."""
    try:
        had_ours = _rewrite(path, original, entries, comments, remove=True)[1]
        return (
            not had_ours and _rewrite(path, original, entries, comments, remove=False)[0] == content
        )
    except Refused:
        return False


def _preview_line(entry: SettingsEntry, *, remove: bool) -> str:
    name, value = ".".join(entry.keys), json.dumps(entry.value, ensure_ascii=False)
    if not remove:
        return f"+ {name}: {value}"
    return f"- {name}: {value}" if isinstance(entry.value, str) else f"- {name}: Treadle's entry"


def plan_entries(
    path: str, entries: list[SettingsEntry], *, comments: bool, remove: bool
) -> FileChange:
    """Plan the change to one settings file. `comments` is whether its JSON may have any."""
    before = file_change.read_file(path)
    after, edited = _rewrite(path, before, entries, comments, remove=remove)
    lines = [_preview_line(entry, remove=remove) for entry in edited]
    if not remove:
        summary = file_change.format_summary([pair for entry in edited for pair in entry.summary])
        return FileChange(path, before, after, lines, summary=summary)
    # If nothing has changed since we connected, restore the exact original bytes.
    if edited:
        for original in [*map(file_change.read_file, file_change.find_backups(path)), None]:
            if _is_result_of_connecting(path, original, entries, comments, before):
                return FileChange(path, before, original, lines, needs_backup=False)
    return FileChange(path, before, after, lines)


class _ManagedFileRemoval(FileChange):
    """The deletion of a managed file, and of its folder if that is then empty."""

    def apply(self) -> None:
        super().apply()
        with suppress(OSError):  # it is not empty, or is the user's symlink
            os.rmdir(os.path.dirname(self.path))


def plan_managed_file(file: ManagedFile, *, remove: bool) -> FileChange:
    """Plan to write or delete a file that Treadle owns entirely, such as a plugin."""
    before, wanted = file_change.read_file(file.path), file.text.encode()
    if before is not None and MANAGED_FILE_MARKER.encode() not in before.partition(b"\n")[0]:
        if remove:
            return FileChange(file.path, before, before)
        raise Refused(
            "unfamiliar_file",
            f"{file.path} was left alone, because Treadle did not write it.",
            "Rename it or move it aside, then try again.",
        )
    if remove:
        return _ManagedFileRemoval(
            file.path, before, None, ["- the whole file"], needs_backup=before != wanted
        )
    lines = [f"+ {line}".rstrip() for line in file.text.splitlines()]
    return FileChange(
        file.path, before, wanted, lines, summary=file_change.format_summary(file.summary)
    )
