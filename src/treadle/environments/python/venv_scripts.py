"""Rewrite console and activation scripts, which name their environment by its full path."""

import os
import re
import shlex
import sys

from treadle.environments import filesystem
from treadle.environments.layers import Layer
from treadle.environments.path_mapping import PathMap
from treadle.environments.python.installations import BIN_DIR, python_executable

_MAX_SHEBANG_BYTES = 127
_SHEBANG = re.compile(
    r"""\#!/bin/sh\n'''exec'\ (?P<quoted>.+)\ "\$0"\ "\$@"\n'\ '''.*\n
      | \#!\ ?"?(?P<python>/.*/(?:python|pypy)[\w.]*)"?(?P<options>\ -.*?)?\r?\n""",
    re.VERBOSE,
)
_ENTRY_POINT = re.compile(r"([\w.]+)\s*:\s*(\w+)([\w.]*)")


def _build_shebang(python: str, options: str = "") -> str:
    """Build a shebang. A path that is long or has a space is started through sh.

    The kernel accepts neither.
    """
    line = f"#!{python}{options}\n"
    if len(os.fsencode(line)) <= _MAX_SHEBANG_BYTES and not re.search(r"\s", python):
        return line
    return f"#!/bin/sh\n'''exec' {shlex.quote(python)}{options} \"$0\" \"$@\"\n' '''\n"


def rewrite_shebang(text: str, prefix: str) -> str | None:
    """Point a Python script at the environment at `prefix`; None for other programs."""
    shebang = _SHEBANG.match(text)
    if not shebang:
        return None
    flags = re.search(r"( -\w+)+$", shebang["quoted"] or "")
    options = shebang["options"] or (flags[0] if flags else "")
    return _build_shebang(python_executable(prefix), options) + text[shebang.end() :]


def read_script(path: str) -> str:
    """Return a script's text; "" for a binary, which may be large."""
    return "" if "\0" in filesystem.read_text(path, 256) else filesystem.read_text(path)


def write_console_script(layer: Layer, name: str, entry_point: str) -> None:
    """Add the console script for an entry point."""
    match = _ENTRY_POINT.match(entry_point)
    if not match or not re.fullmatch(r"\w[\w.+-]*", name):
        return
    code = f"import sys; from {match[1]} import {match[2]}; sys.exit({match[2]}{match[3]}())"
    python = python_executable(layer.target)
    if sys.platform == "win32":
        layer.remove(f"{BIN_DIR}/{name}.exe")
        layer.write(f"{BIN_DIR}/{name}.cmd", f'@"{python}" -c "{code}" %*\r\n')
    else:
        imports, _, call = code.rpartition("; ")
        body = f'{imports}\nif __name__ == "__main__":\n    {call}\n'
        layer.write(f"{BIN_DIR}/{name}", _build_shebang(python) + body, is_executable=True)


def _relocate_activation(text: str, path_map: PathMap, target: str) -> str:
    """Rewrite an activation script. The new path may need different quoting from the old."""
    for old in (old for old, new in path_map.mapping.items() if new == target):
        text = re.sub(rf"""(?m)(?<=[= ])(['"]?){re.escape(old)}\1(?=\)?$)""", "\0", text)
    return path_map.rewrite_text(text).replace("\0", shlex.quote(target))


def relocate(layer: Layer, path_map: PathMap) -> None:
    """Rewrite the paths in every script and symlink of an environment's bin folder."""
    for entry in layer.list_dir(BIN_DIR):
        path = f"{BIN_DIR}/{entry.name}"
        if entry.is_symlink():
            # The interpreter stays where it is, even if that is in the user's checkout.
            is_python = entry.name.startswith(("python", "pypy"))
            layer.relink(path, PathMap({layer.lower: layer.target}) if is_python else path_map)
        elif not (text := read_script(entry.path)):
            continue
        elif entry.name in ("activate", "activate.csh", "activate.fish"):
            layer.update(path, _relocate_activation(text, path_map, layer.target))
        else:
            moved = path_map.rewrite_text(text)
            layer.update(path, rewrite_shebang(moved, layer.target) or moved)
