"""Find the repository's scripts that checks and reviewers run, by the names in commands."""

import os
import posixpath
import re
from collections.abc import Iterable
from contextlib import suppress
from fnmatch import fnmatchcase

_RECIPE_FILES = {
    "make": ("[Mm]akefile", "GNUmakefile", "*.mk"),
    "just": ("[Jj]ustfile",),
    "task": ("[Tt]askfile.y*ml",),
    "tox": ("tox.ini",),
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), ("package.json",)),
}
_INTERPRETED = r"(?:\b(?:\w*sh|source|python[\d.]*|node|ruby|perl)|(?<!\S)\.)(?: -\w+)* ([^\s;&|]+)"
_READ_ONLY_COMMAND = r"\b(?:grep|rg|diff|cmp|shellcheck|shfmt|(?:sha|md)\d*sum) [^;&|\n(`<]*"
_MAX_SCRIPT_BYTES = 1_000_000


def _read_script(file: str) -> str:
    """Read a script. A link, a binary file or a very large one reads as empty."""
    with suppress(OSError):
        if os.path.realpath(file) == file and os.path.getsize(file) <= _MAX_SCRIPT_BYTES:
            with open(file, "rb") as opened:
                return "" if b"\0" in (data := opened.read()) else os.fsdecode(data)
    return ""


def find_scripts(commands: Iterable[str], root: str, tracked: Iterable[str]) -> dict[str, str]:
    """Return the scripts that these commands run, directly or not, as texts by path."""
    by_name: dict[str, list[str]] = {}
    for path in tracked:
        by_name.setdefault(posixpath.basename(path), []).append(path)
    found: dict[str, str] = {}
    for whole in (texts := [*commands]):  # which grows meanwhile
        text = re.sub(_READ_ONLY_COMMAND, "", whole)
        words = set(re.findall(r"[\w.*@+-]+", text))
        sure = {posixpath.basename(word.strip("\"'")) for word in re.findall(_INTERPRETED, text)}
        patterns = {word for word in words if "*" in word and word.endswith(".sh")}
        patterns.update(name for word in words for name in _RECIPE_FILES.get(word, ()))
        sure.update(name for each in patterns for name in by_name if fnmatchcase(name, each))
        for name in (words | sure).intersection(by_name):
            for path in by_name[name]:
                script = "" if path in found else _read_script(os.path.join(root, path))
                if script and (name in sure or name.endswith(".sh") or script.startswith("#!")):
                    found[path] = script
                    texts.append(script)
    return found
