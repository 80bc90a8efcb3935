"""Lenient parsing of other tools' files. Reporting their errors is left to those tools."""

import json
import tomllib
from typing import Any


def get_table(value: object, *keys: str) -> dict[str, Any]:
    """Return the mapping at `keys` in parsed JSON, TOML or YAML; empty if there is none."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def parse_json(text: str) -> dict[str, Any]:
    """Parse a JSON object, or return an empty one if the text is not one."""
    try:
        return get_table(json.loads(text.removeprefix("\ufeff")))
    except (ValueError, RecursionError):
        return {}


def parse_toml(text: str) -> dict[str, Any]:
    """Parse a TOML document, or return an empty one if the text is not one."""
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError):
        return {}


def get_strings(value: object) -> list[str]:
    """Return the strings in a list, or an empty list for any other value."""
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []
