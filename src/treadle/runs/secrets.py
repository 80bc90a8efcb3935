"""The values that a run is trusted with, from copied files and from its environment."""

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
from treadle.privacy.values import is_placeholder, is_wordy
from treadle.runs import copies, environment, model, workspace
from treadle.runs.settings import Bench, Lane
from treadle.text import storable

_MOST_FILES, _MOST_BYTES = 200, 200_000
"""Of the copied files that are not named like settings or keys, and so are mostly data."""
_SETTINGS_FILE = (
    r"(?i)(^|[/.])env(rc)?($|\.)|(secret|credential|token|passw(or)?d)s?([/_-]|$|\.(?!py|js$))"
    r"|(^|/)(\.\w+rc|id_\w+|\.dev\.vars)$"
    r"|(config|settings)[^/]*\.(json|ya?ml|toml|py)$|\.(pem|key|ini|cfg|conf|properties|tfvars)$"
)
_DEPENDENCY = r"(^|/)(node_modules|site-packages|vendor)/"
_SHORTEST_MASKED, _SHORTEST_SECRET = 6, 8
_SECRET_NAME = r"(?i)key|token|secret|pass|pwd|credential|auth(?!or)|dsn|private|salt"
_ASSIGNED = r"""([\w.-]{0,80})["']?\s*[=:]\s*(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|([^\s"'{\[].*))"""
_PLAIN = r"[a-z]{1,12}|[\d.:]{1,15}|(\w+://|\.{0,2}/)[^@?]*"
"""A word such as `postgres`, a number, a path, or a URL with no login."""


def _assignments(text: str) -> Iterator[tuple[str, str]]:
    """Names and values, as `.env`, JSON, YAML, INI and key files have them."""
    for line in map(str.strip, text.splitlines()):
        if line.startswith(("#", "-----")):
            continue
        for name, double, single, bare in re.findall(_ASSIGNED, line):
            yield name, double or single or re.split(r"\s+#", bare)[0].strip(" ,;")
        if re.fullmatch(r"[^\s=:]{12,}=*", line):
            yield "", line


def _read(path: str, most: int) -> str:
    with suppress(OSError), open(path, "rb") as file:
        data = file.read(most)
        encoding = "utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
        text = data.decode(encoding, errors="replace")
        return "" if "\0" in text else text.strip()
    return ""


def _texts(root: str, copy: Iterable[str]) -> Iterator[tuple[str, str]]:
    """The copied files' paths and texts."""
    others = 0
    for path in copies.files(root, copy):
        if re.search(_SETTINGS_FILE, path) and not re.search(_DEPENDENCY, path):
            yield path, _read(os.path.join(root, path), 25 * _MOST_BYTES)
        elif (others := others + 1) <= _MOST_FILES or path in copy:
            yield path, _read(os.path.join(root, path), _MOST_BYTES)


@lru_cache(4096)
def _spellings(value: str) -> set[str]:
    """As it is, in a URL, in hexadecimal, and in base64 wherever in a longer text it begins."""
    data = value.encode(errors="replace")
    aligned = (data[start:][: (len(data) - start) // 3 * 3] for start in range(3))
    encoded = {base64.b64encode(part).decode() for part in aligned if len(part) >= 9}
    return {value, quote(data, safe=""), data.hex(), *encoded}


def _is_secret(name: str, value: str) -> bool:
    """A copied file also holds plain settings, such as a region, which code may well repeat."""
    if len(value) < _SHORTEST_SECRET or re.fullmatch(_PLAIN, value) or is_placeholder(value):
        return False
    return bool(re.search(_SECRET_NAME, name)) or (len(value) >= 12 and not is_wordy(value))


class Secrets:
    def __init__(self, root: str, bench: Bench, lanes: Iterable[Lane] = ()) -> None:
        self.masked: set[str] = set()
        """All that a log must not show."""
        self.guarded: dict[str, str] = {}
        """Those that no commit or shared text may hold, each with where it is from."""
        for path, text in _texts(root, bench.copy):
            origin = storable(path)
            for name, value in _assignments(text):
                self.add(name, value, f"{name or 'a line'} in {origin}")
            if len(text) >= 2 * _SHORTEST_SECRET:
                self.guarded.setdefault(text, f"all of {origin}")
        for variables in (environment.of_bench(bench.env), *map(environment.of_lane, lanes)):
            for name, value in variables.items():
                if re.search(_SECRET_NAME, name) or "@" in value:
                    self.add(name, value, f"the variable {name}")

    def add(self, name: str, value: str, origin: str) -> None:
        passwords = re.findall(r"://[^/\s:@]*:([^/\s@]+)@", value)
        for each_name, each in ((name, value), *(("password", word) for word in passwords)):
            if len(each) >= _SHORTEST_MASKED:
                self.masked.add(each)
            if _is_secret(each_name, each):
                self.guarded.setdefault(each, origin)
                self.masked |= _spellings(each)

    def within(self, text: str, repository: Repository, base: str) -> dict[str, str]:
        """The guarded values in a text. What the base already holds is no secret."""

        def is_known(value: str) -> bool:
            return all(repository.holds(base, line) for line in value.splitlines() if line.strip())

        return {
            value: origin
            for value, origin in self.guarded.items()
            if any(each in text and not is_known(each) for each in _spellings(value))
            and not is_known(value)
        }


def keep_in(board: Board, arguments: Mapping[str, object]) -> None:
    """Refuse a run's write that would share one of them."""
    for run in model.unfinished(board, "actor = ?", board.actor.id):
        repository = workspace.repository_of(board, run)
        lists = (value if isinstance(value, tuple) else [value] for value in arguments.values())
        text = "\n".join(item for items in lists for item in items if isinstance(item, str))
        known = Secrets(repository.root, run.plan.bench, run.plan.lanes())
        for origin in known.within(text, repository, run.base).values():
            raise Refused(
                "credential_found",
                f"The text holds the value of {origin}, so nothing was stored.",
                "Give its name instead, and try again.",
            )
