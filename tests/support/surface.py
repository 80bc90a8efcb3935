"""The public surface: commands, flags, arguments, JSON keys, routes and settings."""

import inspect
import typing
from contextlib import closing

import click
from starlette.applications import Starlette

import generate_reference
from treadle import Client
from treadle.home import Home
from treadle.hub import app
from treadle.hub.state import Hub
from treadle.mcp import compat, tools
from treadle.operations.core.json_schema import arguments_schema
from treadle.operations.registry import OPERATIONS
from treadle.projects import config

NEEDS = "needs "
"""The prefix of a required argument. A later release may require fewer, but never more."""


def _command_words(command):
    positional = [p for p in command.params if isinstance(p, click.Argument)]
    for p in command.params:
        names = [f"#{positional.index(p) + 1}"] if p in positional else p.opts + p.secondary_opts
        yield from names
        yield from (f"{names[0]}={choice}" for choice in getattr(p.type, "choices", ()))
        yield from [NEEDS + names[0]] * p.required


def _schema_words(schema):
    for name, rule in schema["properties"].items():
        yield name
        yield from (f"{name}={choice}" for choice in rule.get("enum", ()))
    yield from (NEEDS + name for name in schema.get("required", ()))


def _keys(kind, enclosing=()):
    if not typing.is_typeddict(kind):
        for argument in typing.get_args(kind):
            yield from _keys(argument, enclosing)
    elif kind not in enclosing:
        for key, inner in typing.get_type_hints(kind).items():
            yield key
            yield from (f"{key}.{rest}" for rest in _keys(inner, (*enclosing, kind)))


def _routes(monkeypatch):
    built = []
    with monkeypatch.context() as patch, closing(Hub(Home(), "unused")) as hub:
        patch.setattr(app, "Starlette", lambda **given: built.append(given) or Starlette(**given))
        app.build(hub)
    return [(route.path, route.methods or ()) for route in built[0]["routes"]]


def _parts(monkeypatch):
    for path, command in generate_reference.commands():
        yield path, _command_words(command)
    for name, operation in OPERATIONS.items():
        yield f"operation {name}", _schema_words(arguments_schema(operation.parameters.values()))
        yield f"result of {name}", _keys(inspect.signature(operation.function).return_annotation)
        for toolset in {"treadle": ["treadle", "all"], "all": ["all"]}.get(operation.toolset, ()):
            yield (
                f"tool {name} in {toolset}",
                _schema_words(tools.build_definition(operation)["inputSchema"]),
            )
    for toolset in compat.COMPAT_TOOLSETS:
        for name, tool in compat.load_toolset(toolset).tools.items():
            yield (
                f"tool {name} in {toolset}",
                _schema_words(tools.build_definition(tool)["inputSchema"]),
            )
    for name, method in inspect.getmembers(Client, inspect.isfunction):
        if name == "__init__" or not name.startswith("_"):
            given = list(inspect.signature(method).parameters.values())[1:]
            positional = [
                f"#{n} {p.name}" for n, p in enumerate(given, 1) if p.kind != p.KEYWORD_ONLY
            ]
            yield f"Client.{name}", [*positional, *(p.name for p in given)]
    for path, methods in _routes(monkeypatch):
        yield f"route {path}", methods
    yield "config.toml", config.SETTINGS


def current(monkeypatch):
    found = {}
    for name, words in _parts(monkeypatch):
        found[name] = sorted({*found.get(name, ()), *words})
    return found


def breaking_changes(earlier, later):
    """Yield each way in which a caller of the earlier surface would fail on the later one."""
    for name, words in earlier.items():
        if name not in later:
            yield f"{name} has gone"
            continue
        for word in sorted(set(words) ^ set(later[name])):
            if word.startswith(NEEDS) != (word in words):
                yield f"{name} has lost {word}" if word in words else f"{name} now {word}"
