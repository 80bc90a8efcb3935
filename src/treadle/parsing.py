"""Reading other tools' files leniently: saying what is wrong with one is its own tool's job."""

import json
import tomllib
from typing import Any


def table(value: object, *keys: str) -> dict[str, Any]:
    """The mapping that `keys` lead to in parsed JSON, TOML or YAML; empty if there is none."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def parse_json(text: str) -> dict[str, Any]:
    """A JSON object; empty if the text is not one."""
    try:
        return table(json.loads(text.removeprefix("\ufeff")))
    except (ValueError, RecursionError):
        return {}


def parse_toml(text: str) -> dict[str, Any]:
    """A TOML document; empty if the text is not one."""
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError):
        return {}


def strings(value: object) -> list[str]:
    """The strings in a list; none if it is something else."""
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []
