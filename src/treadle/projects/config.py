"""Settings in `config.toml`: a project's in `.treadle/`, which override personal ones."""

from __future__ import annotations

import json
import os
import re
from contextlib import suppress

from treadle.errors import BadInput
from treadle.git.layout import Checkout, config_path
from treadle.home import Home
from treadle.request.context import RequestContext
from treadle.util import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeAlias

    Rule: TypeAlias = tuple[Callable[[object], bool], str]
    Config: TypeAlias = dict[str, Any]  # dotted names, such as "claims.minutes"

MAX_LEASE_MINUTES = 240
MAX_RECALLED = 1_000
NAME_RULE = (
    "up to 64 letters, digits, dots, hyphens and underscores, starting with a letter or digit"
)


def is_name(value: object) -> bool:
    """Return whether this can be a project id or a handle."""
    return isinstance(value, str) and bool(re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}", value))


def validate_id(project: str) -> str:
    if not is_name(project):
        message = f"A project id cannot be {project[:80]!r}."
        raise BadInput("invalid_id", message, f"Use {NAME_RULE}.")
    return project


def _int_range(minimum: int, maximum: int) -> Rule:
    def is_valid(value: object) -> bool:
        return type(value) is int and minimum <= value <= maximum

    return is_valid, f"a whole number from {minimum} to {maximum:,}"


def _is_line(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip()) and value.isprintable()


def _is_globs(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(glob, str) and glob for glob in value)


def _is_level(value: object) -> bool:
    return 0 < value <= 1 if isinstance(value, float) else _TOKENS[0](value)


def _is_command(value: object) -> bool:
    return isinstance(value, list) and bool(value) and all(map(_is_line, value))


_TOKENS = _int_range(1_000, 1_000_000_000)
_LEVEL: Rule = (_is_level, "a share of the window, such as 0.4, or 1,000 tokens or more")
_LEVELS = ("context.warn", "context.force", "context.hard")
_NAME: Rule = (is_name, f"quoted text of {NAME_RULE}")
_BOOLEAN: Rule = (lambda value: type(value) is bool, "true or false")
SETTINGS: dict[str, Rule] = {
    "id": _NAME,
    "claims.minutes": _int_range(1, MAX_LEASE_MINUTES),
    "access": (lambda value: value in ("open", "ask"), '"open" or "ask"'),
    "radar.ignore": (_is_globs, 'a list of globs, such as ["uv.lock", "docs/**"]'),
    "memory.agent": _NAME,
    "memory.dir": (_is_line, "a quoted path"),
    "memory.project": (_is_line, "a quoted name"),
    "memory.max_results": _int_range(1, MAX_RECALLED),
    "memory.max_tokens": _int_range(1, 1_000_000),
    "memory.auto": _BOOLEAN,
    "horizon.reconcile": _BOOLEAN,
    **dict.fromkeys(_LEVELS, _LEVEL),
    "context.window": _TOKENS,
    "context.successor": (
        _is_command,
        'a command as a list, such as ["claude", "--model", "opus"]',
    ),
}


_LOCAL_ONLY = (
    *("id", "access", "memory.dir", "memory.project"),
    *("horizon.reconcile", "context.successor"),
)


def _invalid_config_error(path: str, cause: str) -> BadInput:
    return BadInput("invalid_config", f"{path}: {cause}.", "Correct the file, or remove it.")


def parse_toml(text: str, path: str) -> dict[str, Any]:
    import tomllib  # here, because a hook parses a file only after it has changed

    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:  # a huge number raises ValueError
        raise _invalid_config_error(path, f"not valid TOML: {error}") from None


def flatten(text: str, path: str) -> Config:
    """Return every setting in a file by its dotted name, whether known or not."""
    flat: Config = {}
    for name, value in parse_toml(text, path).items():
        if isinstance(value, dict) and name not in SETTINGS:
            flat |= {f"{name}.{inner}": item for inner, item in value.items()}
        else:
            flat[name] = value
    return flat


def parse(text: str | None, path: str) -> Config:
    """Return the known settings, checked. Others may be a newer Treadle's, and are ignored."""
    flat = flatten(text, path) if text else {}
    for name, (is_valid, rule) in SETTINGS.items():
        if name in flat and not is_valid(flat[name]):
            raise _invalid_config_error(path, f"`{name}` must be {rule}")
    for kind in (int, float):  # a share and a count cannot be compared without a window
        levels = [flat[name] for name in _LEVELS if type(flat.get(name)) is kind]
        if levels != sorted(levels):
            raise _invalid_config_error(
                path, "`warn`, `force` and `hard` in [context] must rise in that order"
            )
    return {name: value for name, value in flat.items() if name in SETTINGS}


def load(path: str) -> Config:
    return parse(files.read_settings(path), path)


def load_project(checkout: Checkout | None) -> Config:
    """Load a project's settings from its file alone, for when there may be no store."""
    return load(config_path(checkout.main_root())) if checkout else {}


def load_merged(home: Home, checkout: Checkout | None) -> Config:
    """Load this machine's personal settings, overridden by the project's."""
    return load(home.config) | load_project(checkout)


def _parse_cached(text: str, home: Home) -> Config:
    """Parse the personal settings through a JSON cache.

    Importing the TOML parser would cost a hook more than all of its work.
    """
    path, source = os.path.join(home.cache, "config.json"), [*SETTINGS, text]
    with suppress(OSError, ValueError, TypeError), open(path, "rb") as file:
        cached_source, cached = json.load(file)
        if cached_source == source:
            return dict(cached)
    settings = parse(text, home.config)
    with suppress(OSError):
        home.create(home.cache)
        files.write_atomically(path, json.dumps([source, settings]).encode(), 0o600)
    return settings


def for_hub(settings: Config) -> Config:
    """Return the caller's settings that a hub accepts: those that affect nobody else."""
    return {
        name: value
        for name, value in settings.items()
        if name in SETTINGS and name not in _LOCAL_ONLY and SETTINGS[name][0](value)
    }


def _for_caller(context: RequestContext, home_settings: Config) -> Config:
    if (sent := context.sent_settings) is None:
        return home_settings
    hubs = {name: home_settings[name] for name in ("access", "memory.dir") if name in home_settings}
    return hubs | for_hub(sent)


def load_personal(context: RequestContext) -> Config:
    """Load the caller's personal settings."""
    return _for_caller(context, load(context.home.config))


def load_personal_if_mentioned(
    context: RequestContext, word: str, *, forgiving: bool = True
) -> Config:
    """Load the personal settings as a hook does: only if the file mentions `word`."""
    try:
        text = files.read_settings(context.home.config) or ""
        return _for_caller(context, _parse_cached(text, context.home) if word in text else {})
    except BadInput:
        if forgiving:  # every command reports it
            return {}
        raise
