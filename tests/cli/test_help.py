"""The commands' help texts and their examples."""

import inspect
import re
import shlex

import click
import pytest

import generate_reference as reference
from treadle.cli.app import treadle
from treadle.hosts import HOSTS

COMMANDS = dict(reference.commands())


def examples(command):
    """Return the words of each example in its help, up to any shell operator."""
    lines = inspect.cleandoc(command.help).partition("\b")[2]
    return [shlex.split(re.split(" && | [<>] ", n)[0]) for n in re.findall("(?m)^treadle.*", lines)]


def parse(words):
    """Return the command that these words would run."""
    command, name, rest = treadle, words[0], words[1:]
    while isinstance(command, click.Group) and rest and not rest[0].startswith("-"):
        name, command, rest = command.resolve_command(click.Context(command), rest)
    command.make_context(name, ["text" if word == "-" else word for word in rest])
    return command


def test_every_command_that_takes_an_argument_has_an_example_of_its_own():
    lacking = [
        name
        for name, command in COMMANDS.items()
        if any(isinstance(p, click.Argument) or p.required for p in command.params)
        and command not in map(parse, examples(command))
    ]
    assert lacking == []


def test_every_example_parses():
    found = [words for command in COMMANDS.values() for words in examples(command)]
    assert len([parse(words) for words in found]) > 100


@pytest.mark.parametrize("typed", ["task ad x", "task add", "claim 1 --tuch x", "horizon band 1 x"])
def test_a_wrong_example_does_not_parse(typed):
    with pytest.raises(click.UsageError):
        parse(["treadle", *typed.split()])


def test_no_summary_in_the_list_of_commands_is_cut_short(blank):
    assert "..." not in blank.cli("--help").out.partition("Options:")[2]


@pytest.mark.parametrize(
    ("typed", "help"),
    [
        ("task add Fix the login", 'For example: `treadle task add "Rate-limit the login"'),
        ("dashboard", "Did you mean `treadle hub open`?"),
        ("task close 1", "Did you mean `treadle task move TASK done`?"),
        ("run T-0001", "After 'run' comes one of: cancel, clean,"),
    ],
)
def test_a_common_mistake_gets_a_suggestion(blank, typed, help):
    ran = blank.cli(*typed.split())
    assert (ran.status, help in ran.err) == (2, True)


def test_the_help_of_connect_lists_every_host():
    assert f"HOST is {', '.join(HOSTS)} or git." in COMMANDS["treadle connect"].help


def test_every_visible_option_has_a_description():
    undescribed = [
        f"{name} {option.opts[0]}"
        for name, command in COMMANDS.items()
        for option in command.params
        if isinstance(option, click.Option)
        and not option.hidden
        and not (option.help or "").partition("[default")[0]
    ]
    assert undescribed == []
