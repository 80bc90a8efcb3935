"""Adding to a settings file, and keeping all that it holds: comments, line ends and any BOM."""

import codecs
import os
import stat
from collections.abc import Mapping

import tomlkit

from treadle import files
from treadle.errors import BadInput
from treadle.projects import config

Additions = Mapping[str, Mapping[str, str]]
"""Settings by their table."""


def _edited(text: str, additions: Additions, path: str) -> str:
    expected = config.document(text, path)
    is_crlf = 0 < text.count("\r\n") == text.count("\n")
    text = text.replace("\r\n", "\n") if is_crlf else text
    document = tomlkit.parse(text if text.endswith("\n") or not text else f"{text}\n")
    for name, settings in additions.items():
        for key, value in settings.items():
            if key not in expected.setdefault(name, {}):
                expected[name][key] = document.setdefault(name, tomlkit.table())[key] = value
    edited = tomlkit.dumps(document)
    if config.document(edited, path) != expected:
        message = f"{path} is laid out so that adding to it would change other settings."
        raise BadInput("invalid_config", message, "Add the lines above by hand.")
    return edited.replace("\n", "\r\n") if is_crlf else edited


def add(path: str, additions: Additions, if_missing: str) -> None:
    """Add the settings that the file lacks. A new file starts from the text `if_missing`."""
    path, mark, mode = os.path.realpath(path), b"", 0o644
    text = files.read_settings(path)
    if text is not None:
        with open(path, "rb") as file:
            mark = codecs.BOM_UTF8 if file.read(3) == codecs.BOM_UTF8 else b""
        mode = stat.S_IMODE(os.stat(path).st_mode)
    edited = _edited(if_missing if text is None else text, additions, path)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    files.replace(path, mark + edited.encode(), mode)
