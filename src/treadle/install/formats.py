"""Reading and writing hosts' settings as JSON or TOML, in the layout that the file already has.

Text that cannot be handled raises ValueError, whose message quotes none of the file's values.
"""

import json
import re
import tomllib
from typing import Any

import tomlkit

Settings = dict[str, Any]


def _without_repeats(pairs: list[tuple[str, Any]]) -> Settings:
    if len(dict(pairs)) < len(pairs):
        raise ValueError("a key appears twice, and rewriting would lose one")
    return dict(pairs)


def parse(path: str, text: str) -> Settings:
    if path.endswith(".toml"):
        return tomllib.loads(text)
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


def _toml(settings: Settings, like: str, keys: list[str]) -> str:
    """Only the table at `keys` is written, so the rest of the text stays exactly as it was."""
    value: Any = settings
    for key in keys:
        value = (value or {}).get(key)
    before, after = _around_table(like, keys)
    parts = [before, _toml_block(keys, value) if value else "", after]
    text = "\n".join(part.rstrip("\n") + "\n" for part in parts if part.strip())
    try:
        written = tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        written = None
    # A bare `[mcp_servers]` line means nothing, and stays.
    if written not in (settings, {keys[0]: {}} | settings):
        raise ValueError(f"its `{keys[0]}` is not written as plain [{keys[0]}.NAME] tables")
    return text


def dump(path: str, settings: Settings, like: str, keys: list[str]) -> str:
    """`like` is the text that the file had. In TOML, only the table at `keys` may have changed."""
    if path.endswith(".toml"):
        text = _toml(settings, like.replace("\r\n", "\n"), keys)
    else:
        indent = re.search(r'\n([ \t]+)"', like)
        text = json.dumps(settings, indent=indent[1] if indent else 2, ensure_ascii=False) + "\n"
    return text.replace("\n", "\r\n") if "\r\n" in like else text
