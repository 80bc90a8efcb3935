"""Read and write hosts' settings as JSON or TOML, keeping the file's formatting.

Text that cannot be handled raises ValueError, whose message quotes none of the file's values.
"""

import json
import re
import tomllib
from typing import Any

import tomlkit

from treadle.hosts import jsonc
from treadle.hosts.base import SettingsEntry

HostSettings = dict[str, Any]


def _reject_duplicate_keys(pairs: list[tuple[str, Any]]) -> HostSettings:
    if len(dict(pairs)) < len(pairs):
        raise ValueError("a key appears twice, and rewriting would lose one")
    return dict(pairs)


def parse(path: str, text: str, comments: bool) -> HostSettings:
    if path.endswith(".toml"):
        return tomllib.loads(text)
    text = jsonc.strip_comments(text) if comments else text
    settings = json.loads(text, object_pairs_hook=_reject_duplicate_keys) if text.strip() else {}
    if not isinstance(settings, dict):
        raise ValueError("it does not hold a JSON object")
    return settings


def _format_toml_table(keys: list[str], value: HostSettings) -> str:
    """Format a table, with a sub-table of inline tables for each table of tables in it."""
    table = tomlkit.table()
    for key, item in sorted(value.items(), key=lambda pair: isinstance(pair[1], dict)):
        table[key] = tomlkit.table(is_super_table=False) if isinstance(item, dict) else item
        for name, inner in item.items() if isinstance(item, dict) else ():
            table[key][name] = tomlkit.inline_table() if isinstance(inner, dict) else inner
            if isinstance(inner, dict):
                table[key][name].update(inner)
    nested: Any = table
    for key in reversed(keys):
        nested = {key: nested}
    return tomlkit.dumps(nested)


def _split_around_table(text: str, keys: list[str]) -> tuple[str, str]:
    """Return the text before and after a table. Comments inside it go with the text after."""
    name = r"\s*\.\s*".join(rf"[\"']?{re.escape(key)}[\"']?" for key in keys)
    before, after, has_started, is_inside = "", "", False, False
    for line in re.findall(r".*\n|.+", text):
        if line.lstrip().startswith("["):
            is_inside = bool(re.match(rf"\s*\[\s*{name}\s*[.\]]", line))
            has_started = has_started or is_inside
        if not has_started:
            before += line
        elif not is_inside or line.lstrip().startswith("#"):
            after += line
    return before, after


def _get_nested(settings: HostSettings, keys: list[str]) -> Any:
    value: Any = settings
    for key in keys:
        value = (value or {}).get(key)
    return value


def _join_blocks(*parts: str) -> str:
    return "\n".join(part.rstrip("\n") + "\n" for part in parts if part.strip())


def _try_parse_toml(text: str) -> HostSettings | None:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return None


def _replace_table(text: str, keys: list[str], value: HostSettings | None) -> str:
    before, after = _split_around_table(text, keys)
    return _join_blocks(before, _format_toml_table(keys, value) if value else "", after)


def _replace_table_array(text: str, keys: list[str], items: list[HostSettings]) -> str:
    """Rewrite an array of `[[tables]]`, keeping unchanged tables and all comments as they are."""
    name, remaining = ".".join(keys), list(items)
    if remaining:  # an empty list that is written out would clash with the tables
        text = re.sub(rf"(?m)^{re.escape(name)} *= *\[ *\] *(#.*\n?)?\n?", r"\1", text)
    blocks = re.split(r"(?m)^(?=[ \t]*\[)", text)
    parsed_blocks = [
        _get_nested(_try_parse_toml(block) or {}, keys) if "[[" in block else None
        for block in blocks
    ]
    existing = [tables[0] for tables in parsed_blocks if isinstance(tables, list) and tables]

    def format_item(item: HostSettings) -> str:
        return f"[[{name}]]\n{tomlkit.dumps(item)}"

    output = ""
    for block, tables in zip(blocks, parsed_blocks, strict=True):
        if not (tables and isinstance(tables, list)):
            output += block
        elif remaining[:1] == tables:
            output += block
            del remaining[0]
        else:
            if remaining and remaining[0] not in existing:
                output += format_item(remaining.pop(0)) + "\n"
            comments = re.finditer(r""""(?:\\.|[^"\\])*"|'[^']*'|(#.*)""", block)
            output += "".join(f"{match[1]}\n" for match in comments if match[1])
    return _join_blocks(output, *map(format_item, remaining))


def _dump_toml(settings: HostSettings, text: str, edited: list[SettingsEntry]) -> str:
    """Rewrite only the edited entries, so that the rest of the text stays exactly as it was."""
    entries = list({tuple(entry.keys): entry for entry in edited}.values())
    for entry in entries:
        value = _get_nested(settings, entry.keys)
        if entry.in_list:
            text = _replace_table_array(text, entry.keys, value or [])
        else:
            text = _replace_table(text, entry.keys, value)
    reparsed = _try_parse_toml(text)
    # A bare `[mcp_servers]` line means nothing, and stays.
    empty: HostSettings = {entry.keys[0]: {} for entry in entries}
    if reparsed is None or empty | reparsed != empty | settings:
        names = " and ".join(f"`{entry.keys[0]}`" for entry in entries)
        forms = " and ".join(
            f"[[{'.'.join(e.keys)}]]" if e.in_list else f"[{e.keys[0]}.NAME]" for e in entries
        )
        raise ValueError(f"its {names} must be written as plain {forms} tables")
    return text


def dump(path: str, settings: HostSettings, original: str, edited: list[SettingsEntry]) -> str:
    """Serialize settings in the style of the `original` text.

    Only the `edited` entries may have changed.
    """
    text = original.replace("\r\n", "\n")
    indent = match[1] if (match := re.search(r'\n([ \t]+)"', original)) else "  "
    if path.endswith(".toml"):
        text = _dump_toml(settings, text, edited)
    elif jsonc.strip_comments(text) != text:
        text = jsonc.dump(settings, text, indent)
    else:
        text = json.dumps(settings, indent=indent, ensure_ascii=False) + "\n"
    return text.replace("\n", "\r\n") if "\r\n" in original else text
