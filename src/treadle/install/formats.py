"""Reading and writing hosts' settings as JSON or TOML, in the layout that the file already has.

Text that cannot be handled raises ValueError, whose message quotes none of the file's values.
"""

import json
import re
import tomllib
from typing import Any

import tomlkit

from treadle.hosts import jsonc
from treadle.hosts.base import Entry

Settings = dict[str, Any]


def _without_repeats(pairs: list[tuple[str, Any]]) -> Settings:
    if len(dict(pairs)) < len(pairs):
        raise ValueError("a key appears twice, and rewriting would lose one")
    return dict(pairs)


def parse(path: str, text: str, comments: bool) -> Settings:
    if path.endswith(".toml"):
        return tomllib.loads(text)
    text = jsonc.bare(text) if comments else text
    settings = json.loads(text, object_pairs_hook=_without_repeats) if text.strip() else {}
    if not isinstance(settings, dict):
        raise ValueError("it does not hold a JSON object")
    return settings


def _toml_block(keys: list[str], value: Settings) -> str:
    """One table, and one more for each table of tables in it, with a line for each of those."""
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


def _around_table(text: str, keys: list[str]) -> tuple[str, str]:
    """The text before a table and after it. The comments inside it go with what comes after."""
    name = r"\s*\.\s*".join(rf"[\"']?{re.escape(key)}[\"']?" for key in keys)
    before, after, found, inside = "", "", False, False
    for line in re.findall(r".*\n|.+", text):
        if line.lstrip().startswith("["):
            inside = bool(re.match(rf"\s*\[\s*{name}\s*[.\]]", line))
            found = found or inside
        if not found:
            before += line
        elif not inside or line.lstrip().startswith("#"):
            after += line
    return before, after


def _at(settings: Settings, keys: list[str]) -> Any:
    value: Any = settings
    for key in keys:
        value = (value or {}).get(key)
    return value


def _joined(*parts: str) -> str:
    return "\n".join(part.rstrip("\n") + "\n" for part in parts if part.strip())


def _loaded(text: str) -> Settings | None:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return None


def _with_table(text: str, keys: list[str], value: Settings | None) -> str:
    before, after = _around_table(text, keys)
    return _joined(before, _toml_block(keys, value) if value else "", after)


def _with_tables(text: str, keys: list[str], items: list[Settings]) -> str:
    """For a list of `[[tables]]`. Those that stay are not touched, and no comment goes."""
    name, rest = ".".join(keys), list(items)
    if rest:  # an empty list that is written out would clash with the tables
        text = re.sub(rf"(?m)^{re.escape(name)} *= *\[ *\] *(#.*\n?)?\n?", r"\1", text)
    blocks = re.split(r"(?m)^(?=[ \t]*\[)", text)
    found = [_at(_loaded(block) or {}, keys) if "[[" in block else None for block in blocks]
    stays = [tables[0] for tables in found if isinstance(tables, list) and tables]

    def written(item: Settings) -> str:
        return f"[[{name}]]\n{tomlkit.dumps(item)}"

    kept = ""
    for block, tables in zip(blocks, found, strict=True):
        if not (tables and isinstance(tables, list)):
            kept += block
        elif rest[:1] == tables:
            kept += block
            del rest[0]
        else:
            if rest and rest[0] not in stays:
                kept += written(rest.pop(0)) + "\n"
            comments = re.finditer(r""""(?:\\.|[^"\\])*"|'[^']*'|(#.*)""", block)
            kept += "".join(f"{match[1]}\n" for match in comments if match[1])
    return _joined(kept, *map(written, rest))


def _toml(settings: Settings, text: str, edited: list[Entry]) -> str:
    """Only what was edited is written, so the rest of the text stays exactly as it was."""
    places = list({tuple(entry.keys): entry for entry in edited}.values())
    for entry in places:
        value = _at(settings, entry.keys)
        if entry.in_list:
            text = _with_tables(text, entry.keys, value or [])
        else:
            text = _with_table(text, entry.keys, value)
    written = _loaded(text)
    # A bare `[mcp_servers]` line means nothing, and stays.
    empty: Settings = {entry.keys[0]: {} for entry in places}
    if written is None or empty | written != empty | settings:
        names = " and ".join(f"`{entry.keys[0]}`" for entry in places)
        forms = " and ".join(
            f"[[{'.'.join(e.keys)}]]" if e.in_list else f"[{e.keys[0]}.NAME]" for e in places
        )
        raise ValueError(f"its {names} must be written as plain {forms} tables")
    return text


def dump(path: str, settings: Settings, like: str, edited: list[Entry]) -> str:
    """`like` is the text that the file had. Only the `edited` entries may have changed."""
    text = like.replace("\r\n", "\n")
    indent = found[1] if (found := re.search(r'\n([ \t]+)"', like)) else "  "
    if path.endswith(".toml"):
        text = _toml(settings, text, edited)
    elif jsonc.bare(text) != text:
        text = jsonc.dump(settings, text, indent)
    else:
        text = json.dumps(settings, indent=indent, ensure_ascii=False) + "\n"
    return text.replace("\n", "\r\n") if "\r\n" in like else text
