"""Decode other tools' JSON, with errors that name the line."""

import json
import os
import re
from collections.abc import Iterator
from typing import Any, Self

import msgspec

from treadle.errors import BadInput
from treadle.import_export.parsing.source_files import invalid_import_error

MAX_DEPTH = 100
_TOKEN = re.compile(r'"(?>(?:[^"\\]++|\\.)*)"?|[][{}\n]')
_decode = msgspec.json.Decoder().decode


class LocatedDict(dict[str, Any]):
    """An object that knows the line on which it starts."""

    line = 1


class _VerbatimFloat(float):
    """A float that prints as it was written, since the id 7.10 is not 7.1."""

    text: str

    def __new__(cls, text: str) -> Self:
        number = super().__new__(cls, text)
        number.text = text
        return number

    def __str__(self) -> str:
        return self.text


def _too_deep_error(where: str) -> BadInput:
    return invalid_import_error(where, f"its JSON is nested more than {MAX_DEPTH} levels deep")


def _object_lines(text: str, path: str, line: int) -> Iterator[int]:
    """Yield the line on which each object starts, in the order in which they end."""
    opened: list[int] = []
    for match in _TOKEN.finditer(text):
        mark = text[match.start()]
        if mark == "\n":
            line += 1
        elif mark in "[{":
            opened.append(line)
            if len(opened) > MAX_DEPTH:
                raise _too_deep_error(f"{path}:{line}")
        elif mark != '"':
            start = opened.pop()
            if mark == "}":
                yield start


def _malformed_error(error: json.JSONDecodeError, path: str, first_line: int) -> BadInput:
    end = len(error.doc.rstrip())
    where = f"{path}:{first_line + error.doc.count(chr(10), 0, min(error.pos, end))}"
    if error.doc.startswith("<<<<<<<", error.pos):
        return invalid_import_error(where, "it holds a merge conflict", "Resolve it and try again.")
    if error.pos >= end or error.msg.startswith("Unterminated"):
        return invalid_import_error(where, "its JSON is cut short")
    cause = error.msg.removesuffix(" at").lower()
    return invalid_import_error(where, f"it is not valid JSON ({cause} at column {error.colno})")


def parse_document(text: str, path: str, first_line: int = 1) -> Any:
    """Parse JSON with `LocatedDict` objects. `first_line` is the text's first line number."""
    objects: list[LocatedDict] = []

    def keep(pairs: list[tuple[str, Any]]) -> LocatedDict:
        objects.append(LocatedDict(pairs))
        return objects[-1]

    try:
        value = json.loads(text, object_pairs_hook=keep, parse_float=_VerbatimFloat)
    except json.JSONDecodeError as error:
        raise _malformed_error(error, path, first_line) from None
    except RecursionError:
        list(_object_lines(text, path, first_line))
        raise _too_deep_error(f"{path}:{first_line}") from None
    except ValueError:
        raise invalid_import_error(
            f"{path}:{first_line}", "a number has thousands of digits"
        ) from None
    for json_object, line in zip(objects, list(_object_lines(text, path, first_line)), strict=True):
        json_object.line = line
    return value


def parse_line(text: str, path: str, number: int) -> Any:
    """Parse one line of JSON Lines."""
    if text.count("{") + text.count("[") <= MAX_DEPTH:
        try:
            return _decode(text)
        except msgspec.DecodeError:
            pass  # the slower decoder gives a better error, and accepts lone surrogates
    return parse_document(text, path, number)


def read_start(path: str) -> str:
    """Read enough of a file to detect its format; nothing for a folder, pipe or device."""
    if not os.path.isfile(path):
        return ""
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        return file.read(1_000_000).lstrip()
