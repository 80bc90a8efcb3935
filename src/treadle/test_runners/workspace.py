"""The temporary folder through which a command's runners are reached and answer."""

import os
import re
import shlex
from functools import cached_property
from typing import Any

from treadle.test_runners.model import ReportRequest

_INJECTED = os.path.join(os.path.dirname(__file__), "injected")
_WRAPPER_START = """#!/bin/sh
rest=$PATH
while case $rest in *{entry}*) ;; *) false ;; esac; do
  rest=${{rest%%{entry}*}}${{rest#*{entry}}}
done
"""


def read_plugin(name: str) -> bytes:
    with open(os.path.join(_INJECTED, name), "rb") as file:
        return file.read()


class Workspace:
    """A request, with the folder that holds its plugins and what they record."""

    def __init__(self, request: ReportRequest) -> None:
        self.request = request
        name = f"treadle-report-{os.urandom(6).hex()}"
        # Under this name, Node's coverage leaves the plugins out.
        self.folder = os.path.join(os.path.realpath(request.temp_dir), name, "node_modules")
        self.text = "\n".join((request.command, *request.scripts.values()))
        """The command and its scripts."""
        self.settings: dict[str, Any] = {}
        """What the plugins are told, besides the request."""

    @cached_property
    def checkout(self) -> str:
        return os.path.realpath(self.request.checkout)

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(re.findall(r"\w+", self.text))

    def write(self, name: str, data: bytes, mode: int = 0o600) -> str:
        """Create a file in the folder, and return its path."""
        path = os.path.join(self.folder, name)
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "wb", opener=lambda path, flags: os.open(path, flags, mode)) as file:
            file.write(data)
        return path

    def inject(self, name: str) -> str:
        """Copy a plugin into the folder, since a sandbox may hide Treadle's own files."""
        return self.write(name, read_plugin(name))

    def wrap_program(self, name: str, script: str) -> dict[str, str]:
        """Put a shell script ahead of an installed program, and return the new PATH.

        The script finds the PATH without itself in `$rest`.
        """
        path = self.request.variables.get("PATH", "")
        is_installed = any(os.path.isfile(os.path.join(each, name)) for each in path.split(":"))
        if os.name != "posix" or not is_installed:
            return {}
        entry = f"{self.folder}/bin:"
        start = _WRAPPER_START.format(entry=shlex.quote(entry))
        self.write(f"bin/{name}", os.fsencode(start + script), 0o700)
        return {"PATH": entry + path}

    def read_source(self, path: str) -> str:
        """Return the start of a file of the checkout, or nothing if it is no regular file."""
        path = os.path.join(self.checkout, path)
        if not os.path.isfile(path):
            return ""
        try:
            with open(path, encoding="utf-8", errors="replace") as file:
                return file.read(4_000_000)
        except OSError:
            return ""

    def git_path(self, path: str) -> str:
        """Return an absolute path relative to the checkout, or nothing if it is outside."""
        prefix = os.path.join(self.checkout, "")
        path = os.path.realpath(path) if path and "\0" not in path else ""
        return path.removeprefix(prefix).replace(os.sep, "/") if path.startswith(prefix) else ""

    def without_location(self, text: str) -> str:
        """Remove what depends on where the checkout is from the name of a test."""
        for folder in (self.request.checkout, self.checkout):
            text = text.replace(folder, ".")
        return text
