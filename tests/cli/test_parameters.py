"""Each command's parameters agree with those of the operations that it runs.

The commands declare their own, since flags, metavars and help are written for people.
"""

import ast
import importlib
import inspect
import re
import textwrap
from collections import defaultdict
from collections.abc import Sequence
from types import NoneType, UnionType
from typing import Annotated, Literal, Union, get_args, get_origin

import click
import pytest

import generate_reference as reference
from treadle.cli.shared import TEXT
from treadle.operations.core.allow_secrets import ALLOW_SECRETS
from treadle.operations.core.declare import Operation

COMMAND_ONLY = {
    "board validate": {"source"},
    "guard": {"pre_commit"},
    "hub move": {"yes", "undo"},
    "hub open": {"only_print"},
    "memory recall": {"words"},
    "redact": {"yes"},
    "run lanes": {"resume"},
    "run logs": {"follow"},
    "setup": {"yes", "guard"},
    "task assign": {"handle", "none"},
    "uninstall": {"yes"},
}
"""The parameters that a command handles itself, or passes on under another name."""
OPERATION_ONLY = {
    "access_set": {"decision"},
    "ask": {"effect", "target"},
    "board_validate_folder": {"folder"},
    "horizon_plan_gate": {"text"},
    "lane_resume": {"lane"},
    "mail_ack": {"request"},
    "mail_inbox": {"message"},
    "mail_send": {"reply_to"},
    "memory_list": {"query"},
    "memory_recall": {"query"},
    "redact": {"value"},
    "run_logs": {"offset"},
    "task_show": {"part", "offset"},
    "task_update": {"assignee"},
}
"""The parameters that a command fills in itself, or that are only for other interfaces."""
CHECKED_BY_COMMAND = {
    ("ask", "text"),
    ("hub login", "token"),
    ("hub move", "token"),
    ("hub move", "url"),
}
"""The required parameters that click may leave out, since the command prompts or checks."""
CLICK_TYPES = {
    str: (click.types.StringParamType, click.Path, type(TEXT)),
    int: click.types.IntParamType,
    float: click.types.FloatParamType,
    bool: click.types.BoolParamType,
}


def operations_of(function):
    """Return the operations that a function names, itself or in its module's private helpers."""
    function, found = inspect.unwrap(function), set()
    for node in ast.walk(ast.parse(textwrap.dedent(inspect.getsource(function)))):
        match node:
            case ast.Attribute(ast.Name(module), name):
                value = getattr(function.__globals__.get(module), name, None)
            case ast.ImportFrom(module, [ast.alias(name)]):
                value = getattr(importlib.import_module(module), name, None)
            case ast.Call(ast.Name(name)) if name.startswith("_"):
                found |= operations_of(function.__globals__[name])
                continue
            case _:
                continue
        if isinstance(value, Operation):
            found.add(value)
    return found


COMMANDS = {
    name.removeprefix("treadle "): (command, operations)
    for name, command in reference.commands()
    if (operations := operations_of(command.callback))
}


def own_parameters(command):
    """Return a command's parameters without the global options."""
    return [parameter for parameter in command.params if parameter.expose_value]


def value_types(annotation):
    """Return the types or literal values that an annotation allows, or allows for each item."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Literal:
        return set(arguments)
    if origin in (Annotated, Sequence, list):
        return value_types(arguments[0])
    if origin in (Union, UnionType):
        return set().union(*map(value_types, arguments)) - {NoneType}
    return {annotation}


def differences(option, declared):
    """Yield each way in which a click parameter differs from an operation's."""
    allowed = value_types(declared.type)
    if isinstance(option.type, click.Choice):
        if allowed != set(option.type.choices):
            yield "choices"
    elif not any(isinstance(option.type, CLICK_TYPES.get(each, ())) for each in allowed):
        yield "type"
    takes_many = bool(re.search("Sequence|list", str(declared.type)))
    if (option.multiple or option.nargs == -1) != takes_many:
        yield "multiplicity"
    if declared.required and not option.required:
        yield "required"
    default = None if declared.required else declared.default
    written = re.search(r"\[default: ([^\]]+)\]", getattr(option, "help", None) or "")
    if written and default is not None and written[1] != str(default):
        yield "default in the help"
    passed = option.to_info_dict()["default"]
    if passed is not None and passed != default:
        yield "default"


def test_every_shared_parameter_has_the_same_type_choices_and_default():
    compared = {
        (name, operation.name, option.name): list(differences(option, declared))
        for name, (command, operations) in COMMANDS.items()
        for operation in operations
        for option in own_parameters(command)
        if (declared := operation.parameters.get(option.name))
    }
    drifted = {(name, option): found for (name, _, option), found in compared.items() if found}
    assert drifted == {key: ["required"] for key in CHECKED_BY_COMMAND}
    assert len(compared) > 250


def test_every_parameter_of_a_command_is_one_of_its_operations():
    unknown = {}
    for name, (command, operations) in COMMANDS.items():
        declared = {parameter for operation in operations for parameter in operation.parameters}
        if extra := {option.name for option in own_parameters(command)} - declared:
            unknown[name] = extra
    assert unknown == COMMAND_ONLY


def test_every_parameter_of_an_operation_is_offered_by_a_command():
    offered = defaultdict(lambda: {"key", ALLOW_SECRETS})  # global options
    for command, operations in COMMANDS.values():
        for operation in operations:
            offered[operation] |= {option.name for option in own_parameters(command)}
    missing = {
        operation.name: extra
        for operation, names in offered.items()
        if (extra := set(operation.parameters) - names)
    }
    assert missing == OPERATION_ONLY


@pytest.mark.parametrize(
    ("flag", "settings", "difference"),
    [
        ("--limit", {}, "type"),
        ("--limit", {"type": int, "multiple": True}, "multiplicity"),
        ("--limit", {"type": int, "default": 7}, "default"),
        ("--limit", {"type": int, "help": "[default: 7]"}, "default in the help"),
        ("--band", {"type": click.Choice(["now"])}, "choices"),
        ("--band", {}, "type"),
    ],
)
def test_a_parameter_that_has_drifted_is_noticed(flag, settings, difference):
    _, (operation,) = COMMANDS["horizon list"]
    option = click.Option([flag], **settings)
    assert list(differences(option, operation.parameters[option.name])) == [difference]
