"""Console scripts and activation scripts, which name their environment by its full path."""

import os
import re
import shlex
import sys

from treadle.environments import folders
from treadle.environments.layers import Layer
from treadle.environments.paths import PathMap
from treadle.environments.python.installations import BIN, python_in

_LONGEST_SHEBANG = 127
_SHEBANG = re.compile(
    r"""\#!/bin/sh\n'''exec'\ (?P<quoted>.+)\ "\$0"\ "\$@"\n'\ '''.*\n
      | \#!\ ?"?(?P<python>/.*/(?:python|pypy)[\w.]*)"?(?P<options>\ -.*?)?\r?\n""",
    re.VERBOSE,
)
_ENTRY_POINT = re.compile(r"([\w.]+)\s*:\s*(\w+)([\w.]*)")


def _shebang(python: str, options: str = "") -> str:
    """The kernel takes neither a space nor a long path, so sh starts such a Python."""
    line = f"#!{python}{options}\n"
    if len(os.fsencode(line)) <= _LONGEST_SHEBANG and not re.search(r"\s", python):
        return line
    return f"#!/bin/sh\n'''exec' {shlex.quote(python)}{options} \"$0\" \"$@\"\n' '''\n"


def for_environment(text: str, prefix: str) -> str | None:
    """A Python script's text, to run in the environment at `prefix`; None for other programs."""
    found = _SHEBANG.match(text)
    if not found:
        return None
    flags = re.search(r"( -\w+)+$", found["quoted"] or "")
    options = found["options"] or (flags[0] if flags else "")
    return _shebang(python_in(prefix), options) + text[found.end() :]


def read(path: str) -> str:
    """A script's text; "" for a binary, which may be large."""
    return "" if "\0" in folders.read(path, 256) else folders.read(path)


def write(layer: Layer, name: str, entry_point: str) -> None:
    """Add the console script for an entry point."""
    found = _ENTRY_POINT.match(entry_point)
    if not found or not re.fullmatch(r"\w[\w.+-]*", name):
        return
    code = f"import sys; from {found[1]} import {found[2]}; sys.exit({found[2]}{found[3]}())"
    python = python_in(layer.target)
    if sys.platform == "win32":
        layer.remove(f"{BIN}/{name}.exe")
        layer.write(f"{BIN}/{name}.cmd", f'@"{python}" -c "{code}" %*\r\n')
    else:
        imports, _, call = code.rpartition("; ")
        body = f'{imports}\nif __name__ == "__main__":\n    {call}\n'
        layer.write(f"{BIN}/{name}", _shebang(python) + body, is_executable=True)


def _relocate_activation(text: str, moves: PathMap, target: str) -> str:
    """The new path may need other quotes than the old one had."""
    for old in (old for old, new in moves.moves.items() if new == target):
        text = re.sub(rf"""(?m)(?<=[= ])(['"]?){re.escape(old)}\1(?=\)?$)""", "\0", text)
    return moves.text(text).replace("\0", shlex.quote(target))


def relocate(layer: Layer, moves: PathMap) -> None:
    for entry in layer.entries(BIN):
        path = f"{BIN}/{entry.name}"
        if entry.is_symlink():
            # The interpreter stays where it is, even if that is in the user's checkout.
            is_python = entry.name.startswith(("python", "pypy"))
            layer.relink(path, PathMap({layer.lower: layer.target}) if is_python else moves)
        elif not (text := read(entry.path)):
            continue
        elif entry.name in ("activate", "activate.csh", "activate.fish"):
            layer.update(path, _relocate_activation(text, moves, layer.target))
        else:
            moved = moves.text(text)
            layer.update(path, for_environment(moved, layer.target) or moved)
