"""The secrets that a run is given, in copied files and in its environment."""

import base64
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from urllib.parse import quote

from treadle.board.model import Board
from treadle.errors import Refused
from treadle.git.repository import Repository
from treadle.privacy.value_heuristics import is_placeholder, looks_like_words
from treadle.runs import model
from treadle.runs.execution import copied_files, env_vars, workspaces
from treadle.runs.settings import CheckSettings, Lane
from treadle.util.text import escape_surrogates

_MAX_FILES, _MAX_BYTES = 200, 200_000
"""Limits for the copied files that are not named like settings or keys: mostly data."""
_SETTINGS_FILE = (
    r"(?i)(^|[/.])env(rc)?($|\.)|(secret|credential|token|passw(or)?d)s?([/_-]|$|\.(?!py|js$))"
    r"|(^|/)(\.\w+rc|id_\w+|\.dev\.vars)$"
    r"|(config|settings)[^/]*\.(json|ya?ml|toml|py)$|\.(pem|key|ini|cfg|conf|properties|tfvars)$"
)
_DEPENDENCY = r"(^|/)(node_modules|site-packages|vendor)/"
_MIN_MASKED_LENGTH, _MIN_SECRET_LENGTH = 6, 8
_SECRET_NAME = r"(?i)key|token|secret|pass|pwd|credential|auth(?!or)|dsn|private|salt"
_ASSIGNMENT = r"""([\w.-]{0,80})["']?\s*[=:]\s*(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|([^\s"'{\[].*))"""
_HARMLESS_VALUE = r"[a-z]{1,12}|[\d.:]{1,15}|(\w+://|\.{0,2}/)[^@?]*"
"""A word such as `postgres`, a number, a path, or a URL with no login."""


def _assignments(text: str) -> Iterator[tuple[str, str]]:
    """Yield the names and values in a `.env`, JSON, YAML, INI or key file."""
    for line in map(str.strip, text.splitlines()):
        if line.startswith(("#", "-----")):
            continue
        for name, double, single, bare in re.findall(_ASSIGNMENT, line):
            yield name, double or single or re.split(r"\s+#", bare)[0].strip(" ,;")
        if re.fullmatch(r"[^\s=:]{12,}=*", line):
            yield "", line


def _read(path: str, max_bytes: int) -> str:
    with suppress(OSError), open(path, "rb") as file:
        data = file.read(max_bytes)
        encoding = "utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
        text = data.decode(encoding, errors="replace")
        return "" if "\0" in text else text.strip()
    return ""


def _read_copied_files(root: str, copy: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Yield the path and text of each copied file."""
    others = 0
    for path in copied_files.list_files(root, copy):
        if re.search(_SETTINGS_FILE, path) and not re.search(_DEPENDENCY, path):
            yield path, _read(os.path.join(root, path), 25 * _MAX_BYTES)
        elif (others := others + 1) <= _MAX_FILES or path in copy:
            yield path, _read(os.path.join(root, path), _MAX_BYTES)


@lru_cache(4096)
def _encodings(value: str) -> set[str]:
    """Return a value as it is, URL-encoded, in hex, and in base64 at each alignment."""
    data = value.encode(errors="replace")
    aligned = (data[start:][: (len(data) - start) // 3 * 3] for start in range(3))
    encoded = {base64.b64encode(part).decode() for part in aligned if len(part) >= 9}
    return {value, quote(data, safe=""), data.hex(), *encoded}


def _is_secret(name: str, value: str) -> bool:
    """Return whether a value looks like a secret.

    A copied file also holds plain settings, such as a region, which code may well repeat.
    """
    if (
        len(value) < _MIN_SECRET_LENGTH
        or re.fullmatch(_HARMLESS_VALUE, value)
        or is_placeholder(value)
    ):
        return False
    return bool(re.search(_SECRET_NAME, name)) or (len(value) >= 12 and not looks_like_words(value))


class RunSecrets:
    """The values that a run's logs must mask, and that its commits must not hold."""

    def __init__(self, root: str, settings: CheckSettings, lanes: Iterable[Lane] = ()) -> None:
        self.masked: set[str] = set()
        """The values that a log must not show."""
        self.guarded: dict[str, str] = {}
        """The values that no commit or shared text may hold, each with its origin."""
        for path, text in _read_copied_files(root, settings.copy):
            origin = escape_surrogates(path)
            for name, value in _assignments(text):
                self.add(name, value, f"{name or 'a line'} in {origin}")
            if len(text) >= 2 * _MIN_SECRET_LENGTH:
                self.guarded.setdefault(text, f"all of {origin}")
        for variables in (
            env_vars.configured_variables(settings.env),
            *map(env_vars.lane_variables, lanes),
        ):
            for name, value in variables.items():
                if re.search(_SECRET_NAME, name) or "@" in value:
                    self.add(name, value, f"the variable {name}")

    def add(self, name: str, value: str, origin: str) -> None:
        """Add a value, and any password in it if it is a URL."""
        passwords = re.findall(r"://[^/\s:@]*:([^/\s@]+)@", value)
        for label, text in ((name, value), *(("password", word) for word in passwords)):
            if len(text) >= _MIN_MASKED_LENGTH:
                self.masked.add(text)
            if _is_secret(label, text):
                self.guarded.setdefault(text, origin)
                self.masked |= _encodings(text)

    def find_in(self, text: str, repository: Repository, base: str) -> dict[str, str]:
        """Return the guarded values in a text, with their origins.

        A value that the base commit already holds is ignored.
        """

        def is_in_base(value: str) -> bool:
            return all(
                repository.contains_text(base, line) for line in value.splitlines() if line.strip()
            )

        return {
            value: origin
            for value, origin in self.guarded.items()
            if any(encoded in text and not is_in_base(encoded) for encoded in _encodings(value))
            and not is_in_base(value)
        }


def require_no_leak(board: Board, arguments: Mapping[str, object]) -> None:
    """Refuse a run's write whose arguments hold one of its secrets."""
    for run in model.list_open(board, "actor = ?", board.actor.id):
        repository = workspaces.repository_of(board, run)
        lists = (value if isinstance(value, tuple) else [value] for value in arguments.values())
        text = "\n".join(item for items in lists for item in items if isinstance(item, str))
        run_secrets = RunSecrets(repository.root, run.plan.check_settings, run.plan.lanes())
        for origin in run_secrets.find_in(text, repository, run.base).values():
            raise Refused(
                "credential_found",
                f"The text holds the value of {origin}, so nothing was stored.",
                "Give its name instead, and try again.",
            )
