"""`config.toml`: a project's in `.treadle/`, over personal defaults in Treadle's home."""

from __future__ import annotations

import re

from treadle import files
from treadle.errors import BadInput
from treadle.home import Home

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeAlias

    Config: TypeAlias = dict[str, Any]  # dotted names, such as "claims.minutes"

MAX_LEASE_MINUTES = 240
NAME_RULE = (
    "up to 64 letters, digits, dots, hyphens and underscores, starting with a letter or digit"
)


def is_name(value: object) -> bool:
    """Whether this can be a project id or a handle."""
    return isinstance(value, str) and bool(re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}", value))


def _is_lease(value: object) -> bool:
    return type(value) is int and 1 <= value <= MAX_LEASE_MINUTES


def _is_globs(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(glob, str) and glob for glob in value)


SETTINGS = {
    "id": (is_name, f"quoted text of {NAME_RULE}"),
    "claims.minutes": (_is_lease, f"a whole number from 1 to {MAX_LEASE_MINUTES}"),
    "access": (lambda value: value in ("open", "ask"), '"open" or "ask"'),
    "radar.ignore": (_is_globs, 'a list of globs, such as ["uv.lock", "docs/**"]'),
}


def _invalid(path: str, cause: str) -> BadInput:
    return BadInput("invalid_config", f"{path}: {cause}.", "Correct the file, or remove it.")


def flatten(text: str, path: str) -> Config:
    """Every setting in a file by its dotted name, known to us or not."""
    import tomllib  # here, because a hook parses a file only after it has changed

    try:
        table = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise _invalid(path, f"not valid TOML: {error}") from None
    flat: Config = {}
    for name, value in table.items():
        if isinstance(value, dict) and name not in SETTINGS:
            flat |= {f"{name}.{inner}": item for inner, item in value.items()}
        else:
            flat[name] = value
    return flat


def parse(text: str | None, path: str) -> Config:
    """The settings that we know, checked. Others may belong to a newer Treadle, and are left."""
    flat = flatten(text, path) if text else {}
    for name, (is_valid, rule) in SETTINGS.items():
        if name in flat and not is_valid(flat[name]):
            raise _invalid(path, f"`{name}` must be {rule}")
    return {name: value for name, value in flat.items() if name in SETTINGS}


def load(path: str) -> Config:
    return parse(files.read_settings(path), path)


def personal(home: Home, word: str) -> Config:
    """The personal defaults as a hook reads them: only if they mention `word`, and are valid."""
    try:
        text = files.read_settings(home.config) or ""
        return parse(text, home.config) if word in text else {}
    except BadInput:  # every command reports it
        return {}
