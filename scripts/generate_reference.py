"""Print docs/reference.md from the commands and operations themselves. See `make docs`."""

import inspect
import typing

import click

from treadle import Client
from treadle.cli.app import treadle
from treadle.mcp import compat
from treadle.operations.registry import OPERATIONS

HEADER = """\
# Reference

Generated from the code by `make docs`. [Commands](#commands) come first, then the
[operations](#operations) behind the MCP tools and `Client` methods, then the
[response types](#response-types) that they and `--json` return, then the
[compatibility tools](#compatibility-tools). A hub serves each operation at
`POST /api/v1/NAME`: see [HTTP](http.md)."""


def commands(command=treadle, path="treadle"):
    """Yield every command and group, by its full name."""
    yield path, command
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from commands(command.get_command(context, name), f"{path} {name}")


def _cell(text):
    return " ".join(text.split()).replace("|", "\\|")


def _command(path, command):
    context = click.Context(command, info_name=path)
    usage = " ".join([path, *command.collect_usage_pieces(context)]).replace(" [OPTIONS]", "")
    yield f"### `{usage}`"
    yield " ".join(inspect.cleandoc(command.help).partition("\b")[0].split())
    options = [p.get_help_record(context) for p in command.params if isinstance(p, click.Option)]
    if rows := [f"| `{_cell(name)}` | {_cell(text)} |" for name, text in filter(None, options)]:
        yield "\n".join(["| Option | Meaning |", "|---|---|", *rows])


def _type(annotation, types):
    """Return a type's short name, and add the response types in it to `types`."""
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is typing.Literal:
        return " or ".join(f'"{value}"' for value in arguments)
    if origin is None:
        if typing.is_typeddict(annotation) and annotation not in types:
            types.append(annotation)
        return "null" if annotation is type(None) else annotation.__name__
    names = [_type(argument, types) for argument in arguments]
    if type(None) in arguments:
        return " or ".join(names)
    return f"{_type(origin, types).replace('Sequence', 'list')}[{', '.join(names)}]"


def _operation(operation, types):
    interfaces = {"treadle": ["MCP"], "all": ["MCP with `--toolset all`"], None: []}[
        operation.toolset
    ]
    interfaces += ["`Client`"] if hasattr(Client, operation.name) else []
    if not interfaces:
        return
    result = _type(inspect.signature(operation.function).return_annotation, types)
    yield f"### `{operation.name}`"
    yield f"{operation.summary} Returns `{result}`. In {' and '.join(interfaces)}."
    rows = [
        f"| `{name}` | {_type(p.type, types).removesuffix(' or null')}"
        f"{', required' if p.required else ''} | "
        f"{p.description} |"
        for name, p in operation.parameters.items()
    ]
    if rows:
        yield "\n".join(["| Argument | Type | Meaning |", "|---|---|---|", *rows])


def _response_types(types):
    rows = ["| Type | Keys |", "|---|---|"]
    for each in types:  # grows as it goes
        keys = [f"`{key}` {_type(kind, types)}" for key, kind in each.__annotations__.items()]
        rows.append(f"| `{each.__name__}` | {'; '.join(keys)} |")
    return "\n".join(rows)


def _compatibility_tools():
    yield "## Compatibility tools"
    yield "Those of the [other toolsets](toolsets.md). `?` marks an optional argument."
    for name in compat.COMPAT_TOOLSETS:
        rows = ["| Tool | Arguments | Purpose |", "|---|---|---|"]
        for tool in compat.load_toolset(name).tools.values():
            names = [f"`{n}{'' if p.required else '?'}`" for n, p in tool.parameters.items()]
            rows.append(f"| `{tool.name}` | {', '.join(names)} | {_cell(tool.summary)} |")
        yield f"### `--toolset {name}`"
        yield "\n".join(rows)


def text():
    types = []
    parts = [HEADER, "## Commands"]
    parts += [part for path, command in commands() for part in _command(path, command)]
    parts += ["## Operations"]
    parts += [part for operation in OPERATIONS.values() for part in _operation(operation, types)]
    return (
        "\n\n".join([*parts, "## Response types", _response_types(types), *_compatibility_tools()])
        + "\n"
    )


if __name__ == "__main__":
    print(text(), end="")
