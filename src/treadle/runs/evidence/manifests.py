"""Restore the runner's settings in a manifest, whose other parts belong to the change.

A change may add a dependency to `pyproject.toml` or `package.json`, and its code needs that.
"""

import configparser
import io
import json
import posixpath
import re
import tomllib
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import reduce
from typing import Any

import tomlkit

Document = dict[str, Any]
Key = Sequence[str]

_KEYS = {
    "pyproject.toml": (
        "tool.pytest tool.coverage tool.tox tool.hatch.envs tool.pdm.scripts tool.poe tool.taskipy"
        " tool.pixi.tasks project.entry-points.pytest11 tool.poetry.plugins.pytest11"
    ),
    "setup.cfg": "tool:pytest tox:tox testenv coverage:run coverage:report",
    "package.json": "jest mocha ava tap c8 nyc babel",
    "Cargo.toml": "test lib.test lib.doctest lib.harness package.autotests"
    " workspace.default-members",
}


def _parse_ini(text: str) -> Document:
    parser = configparser.RawConfigParser(strict=False)
    parser.read_string(text)
    return {name: dict(parser[name]) for name in parser.sections()}


def _format_ini(document: Document) -> str:
    parser, text = configparser.RawConfigParser(), io.StringIO()
    parser.read_dict(document)
    parser.write(text)
    return text.getvalue()


_FORMATS: dict[str, tuple[Callable[[str], Document], Callable[[Document], str]]] = {
    ".toml": (tomllib.loads, tomlkit.dumps),
    ".cfg": (_parse_ini, _format_ini),
    ".json": (json.loads, lambda document: json.dumps(document, indent=2) + "\n"),
}


def is_manifest(path: str) -> bool:
    return posixpath.basename(path) in _KEYS


def _get(node: Any, key: Key) -> Any:
    for name in key:
        node = node.get(name) if isinstance(node, dict) else None
    return node


def _set(document: Document, key: Key, value: object) -> None:
    table = reduce(lambda node, name: node.setdefault(name, {}), key[:-1], document)
    if value is None:
        del table[key[-1]]
    else:
        table[key[-1]] = value


def _reached_scripts(documents: Iterable[Document], commands: str) -> Iterator[Key]:
    """Yield the keys of the package scripts that the commands may run, directly or not."""
    scripts = [pair for each in documents for pair in each.get("scripts", {}).items()]
    for text in (texts := [re.sub(r"\bnpm t\b", "test", commands)]):  # it grows during the loop
        words = set(re.findall(r"[\w.-]+", text))
        for name, script in scripts:
            family = name.partition(":")[0]
            if words & {family, re.sub("^(pre|post)", "", family)}:
                texts += [script] if script not in texts else []
                yield "scripts", name


def restore(path: str, old: bytes | None, new: bytes | None, commands: str) -> bytes | None:
    """Return the new manifest with the old one's runner settings, or None if those are the same.

    `commands` is the text of the check and its scripts.
    """
    name = posixpath.basename(path)
    if name in ("package.json", "Cargo.toml") and (old is None or new is None):
        return None  # a whole package came or went
    parse, write = _FORMATS[posixpath.splitext(name)[1]]
    try:
        before, after = (parse(each.decode("utf-8-sig")) if each else {} for each in (old, new))
        keys = [*(key.split(".") for key in _KEYS[name].split())]
        keys += map(list, set(_reached_scripts([before, after], commands)))
        changed = [key for key in keys if _get(before, key) != _get(after, key)]
        for key in changed:
            _set(after, key, _get(before, key))
        return write(after).encode() if changed else None
    except (ValueError, TypeError, AttributeError, configparser.Error):
        return old or b""  # its parts cannot be told apart
