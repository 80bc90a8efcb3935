"""Add settings to a TOML file, preserving its comments, line endings and BOM."""

import codecs
import os
import stat
from collections.abc import Mapping

import tomlkit

from treadle.errors import BadInput
from treadle.projects import config
from treadle.util import files

Additions = Mapping[str, Mapping[str, str]]
"""The settings to add, by table."""


def _with_additions(text: str, additions: Additions, path: str) -> str:
    expected = config.parse_toml(text, path)
    is_crlf = 0 < text.count("\r\n") == text.count("\n")
    text = text.replace("\r\n", "\n") if is_crlf else text
    document = tomlkit.parse(text if text.endswith("\n") or not text else f"{text}\n")
    for name, settings in additions.items():
        for key, value in settings.items():
            if key not in expected.setdefault(name, {}):
                expected[name][key] = document.setdefault(name, tomlkit.table())[key] = value
    edited = tomlkit.dumps(document)
    if config.parse_toml(edited, path) != expected:
        message = f"{path} is laid out so that adding to it would change other settings."
        raise BadInput("invalid_config", message, "Add the lines above by hand.")
    return edited.replace("\n", "\r\n") if is_crlf else edited


def add_missing(path: str, additions: Additions, if_missing: str) -> None:
    """Add the settings that the file lacks. A new file starts from the text `if_missing`."""
    path, bom, mode = os.path.realpath(path), b"", 0o644
    text = files.read_settings(path)
    if text is not None:
        with open(path, "rb") as file:
            bom = codecs.BOM_UTF8 if file.read(3) == codecs.BOM_UTF8 else b""
        mode = stat.S_IMODE(os.stat(path).st_mode)
    edited = _with_additions(if_missing if text is None else text, additions, path)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    files.write_atomically(path, bom + edited.encode(), mode)
