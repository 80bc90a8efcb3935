"""`config.toml`: a project's in `.treadle/`, over personal defaults in Treadle's home."""

from __future__ import annotations

import json
import os
import re
from contextlib import suppress

from treadle import files
from treadle.errors import BadInput
from treadle.git.layout import Checkout, config_path
from treadle.home import Home
from treadle.request.context import RequestContext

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
    """Whether this can be a project id or a handle."""
    return isinstance(value, str) and bool(re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}", value))


def checked_id(project: str) -> str:
    if not is_name(project):
        message = f"A project id cannot be {project[:80]!r}."
        raise BadInput("invalid_id", message, f"Use {NAME_RULE}.")
    return project


def _between(least: int, most: int) -> Rule:
    def is_valid(value: object) -> bool:
        return type(value) is int and least <= value <= most

    return is_valid, f"a whole number from {least} to {most:,}"


def _is_line(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip()) and value.isprintable()


def _is_globs(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(glob, str) and glob for glob in value)


def _is_level(value: object) -> bool:
    return 0 < value <= 1 if isinstance(value, float) else _TOKENS[0](value)


def _is_command(value: object) -> bool:
    return isinstance(value, list) and bool(value) and all(map(_is_line, value))


_TOKENS = _between(1_000, 1_000_000_000)
_LEVEL: Rule = (_is_level, "a share of the window, such as 0.4, or 1,000 tokens or more")
_LEVELS = ("context.warn", "context.force", "context.hard")
_NAME: Rule = (is_name, f"quoted text of {NAME_RULE}")
_SWITCH: Rule = (lambda value: type(value) is bool, "true or false")
SETTINGS: dict[str, Rule] = {
    "id": _NAME,
    "claims.minutes": _between(1, MAX_LEASE_MINUTES),
    "access": (lambda value: value in ("open", "ask"), '"open" or "ask"'),
    "radar.ignore": (_is_globs, 'a list of globs, such as ["uv.lock", "docs/**"]'),
    "memory.agent": _NAME,
    "memory.dir": (_is_line, "a quoted path"),
    "memory.project": (_is_line, "a quoted name"),
    "memory.max_results": _between(1, MAX_RECALLED),
    "memory.max_tokens": _between(1, 1_000_000),
    "memory.auto": _SWITCH,
    "horizon.reconcile": _SWITCH,
    **dict.fromkeys(_LEVELS, _LEVEL),
    "context.window": _TOKENS,
    "context.successor": (
        _is_command,
        'a command as a list, such as ["claude", "--model", "opus"]',
    ),
}


_NOT_FOR_A_HUB = (
    *("id", "access", "memory.dir", "memory.project"),
    *("horizon.reconcile", "context.successor"),
)


def _invalid(path: str, cause: str) -> BadInput:
    return BadInput("invalid_config", f"{path}: {cause}.", "Correct the file, or remove it.")


def document(text: str, path: str) -> dict[str, Any]:
    import tomllib  # here, because a hook parses a file only after it has changed

    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:  # a vast number is no TOMLDecodeError
        raise _invalid(path, f"not valid TOML: {error}") from None


def flatten(text: str, path: str) -> Config:
    """Every setting in a file by its dotted name, known to us or not."""
    flat: Config = {}
    for name, value in document(text, path).items():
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
    for kind in (int, float):  # a share and a count cannot be compared without a window
        levels = [flat[name] for name in _LEVELS if type(flat.get(name)) is kind]
        if levels != sorted(levels):
            raise _invalid(path, "`warn`, `force` and `hard` in [context] must rise in that order")
    return {name: value for name, value in flat.items() if name in SETTINGS}


def load(path: str) -> Config:
    return parse(files.read_settings(path), path)


def of_checkout(checkout: Checkout | None) -> Config:
    """A project's, from its file alone, where there may be no store."""
    return load(config_path(checkout.main())) if checkout else {}


def from_files(home: Home, checkout: Checkout | None) -> Config:
    """A project's, over this machine's personal ones."""
    return load(home.config) | of_checkout(checkout)


def _parsed_once(text: str, home: Home) -> Config:
    """Loading the TOML parser would cost a hook more than all of its work."""
    path, source = os.path.join(home.cache, "config.json"), [*SETTINGS, text]
    with suppress(OSError, ValueError, TypeError), open(path, "rb") as file:
        known, kept = json.load(file)
        if known == source:
            return dict(kept)
    settings = parse(text, home.config)
    with suppress(OSError):
        home.create(home.cache)
        files.replace(path, json.dumps([source, settings]).encode(), 0o600)
    return settings


def for_hub(settings: Config) -> Config:
    """Those of a caller's settings that a hub goes by. They can harm nobody else."""
    return {
        name: value
        for name, value in settings.items()
        if name in SETTINGS and name not in _NOT_FOR_A_HUB and SETTINGS[name][0](value)
    }


def _of_caller(context: RequestContext, own: Config) -> Config:
    if (sent := context.sent_settings) is None:
        return own
    hubs = {name: own[name] for name in ("access", "memory.dir") if name in own}
    return hubs | for_hub(sent)


def defaults(context: RequestContext) -> Config:
    """The caller's personal ones."""
    return _of_caller(context, load(context.home.config))


def personal(context: RequestContext, word: str, *, forgiving: bool = True) -> Config:
    """`defaults` as a hook reads them: only if they mention `word`."""
    try:
        text = files.read_settings(context.home.config) or ""
        return _of_caller(context, _parsed_once(text, context.home) if word in text else {})
    except BadInput:
        if forgiving:  # every command reports it
            return {}
        raise
