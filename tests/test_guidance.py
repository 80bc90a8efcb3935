"""The skills say only what is so, and the plugin's manifests keep up with `connect`."""

import json
import re
import shlex
import subprocess

import click
import pytest
import yaml

import generate_manifests
import generate_reference
from treadle.board import workflow_file
from treadle.install.skills import PACKAGED_SKILLS
from treadle.mcp import tools
from treadle.operations import registry
from treadle.runs import settings

SKILLS = sorted(PACKAGED_SKILLS.glob("*/SKILL.md"))
PAGES = sorted(PACKAGED_SKILLS.rglob("*.md"))
COMMANDS = dict(generate_reference.commands())
TOOLS = {
    op.name: tools.build_definition(op)["inputSchema"]["properties"]
    for op in registry.toolset("treadle")
}
ARGUMENTS = {name: schema for tool in TOOLS.values() for name, schema in tool.items()}
SOURCE = "\n".join(path.read_text() for path in PACKAGED_SKILLS.parents[1].rglob("*.py"))
TYPES = {"string": str, "integer": int, "boolean": bool, "array": list}


def is_command(typed):
    words = shlex.split(typed, comments=True)
    count = next(n for n in (4, 3, 2, 1) if " ".join(words[:n]) in COMMANDS)
    command = COMMANDS[" ".join(words[:count])]
    if isinstance(command, click.Group):
        return not words[count:]
    try:
        command.make_context(words[0], words[count:])
    except click.UsageError:
        return False
    return True


def fit(arguments, schemas):
    given = re.findall(r'(\w+)=("[^"]*"|\[[^]]*\]|\w+)', arguments)
    return ", ".join(f"{name}={value}" for name, value in given) == arguments and all(
        name in schemas
        and type(value := json.loads(text)) is TYPES[schemas[name]["type"]]
        and value in schemas[name].get("enum", [value])
        for name, text in given
    )


def exists(code):
    """Anything in backticks. A single word must be a tool, an argument or a string of ours."""
    if code.startswith("treadle "):
        return is_command(code)
    if call := re.fullmatch(r"(\w+)\((.*)\)", code):
        return call[1] in TOOLS and fit(call[2], TOOLS[call[1]])
    if re.match(r"\w+=", code):
        return fit(code, ARGUMENTS)
    if code.startswith("--"):
        return any(code in p.opts for command in COMMANDS.values() for p in command.params)
    if code.startswith(".treadle/"):
        return f'"{code}"' in SOURCE or f'"{code.partition("/")[2]}"' in SOURCE
    if word := re.fullmatch(r"\[?([a-z][a-z_]*[a-z])\]?", code):
        return word[1] in TOOLS | ARGUMENTS or f'"{word[1]}"' in SOURCE
    return True


def named(text):
    inline = re.findall(r"`([^`]+)`", re.sub(r"(?s)```.*?```", "", text))
    return [" ".join(code.split()) for code in inline] + re.findall(r"(?m)^treadle .*", text)


def example(page, language):
    (text,) = re.findall(rf"(?s)```{language}\n(.*?)```", (PACKAGED_SKILLS / page).read_text())
    return text


@pytest.mark.parametrize("path", SKILLS, ids=lambda path: path.parent.name)
def test_front_matter_suits_every_host_and_costs_little(path):
    nothing, front, body = path.read_text().split("---\n", 2)
    fields = yaml.safe_load(front)
    assert (nothing, fields.pop("name")) == ("", path.parent.name)
    assert re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", path.parent.name)
    assert re.fullmatch(r"[^<>\n]{20,250}", fields.pop("description"))
    known = {"argument-hint": str, "allowed-tools": str, "disable-model-invocation": bool}
    assert {key: type(value) for key, value in fields.items()}.items() <= known.items()
    assert len(body) < 4_500
    # Hosts would put the user's words there, or run a command before the model has read a line.
    assert not re.search(r"\$|!`|```!", body)
    linked = {path.parent / target for target in re.findall(r"\]\(([^)]+)\)", body)}
    assert linked == set(path.parent.glob("references/*"))


def test_all_that_the_skills_name_exists():
    names = [code for page in PAGES for code in named(page.read_text())]
    assert len(names) > 100
    assert [code for code in names if not exists(code)] == []


@pytest.mark.parametrize(
    "code",
    [
        "treadle stand-up",
        "treadle run restart R-0001",
        "treadle standup --everyone",
        "treadle run diff",
        "--assume",
        "task_move()",
        "horizon_list()",  # not among the default tools
        'claim(id="T-0001")',
        'claim(touches="src")',
        'claim("T-0001")',
        'mail_ack(ids=["m-1"], request="decline")',
        "give_up=true",
        "review_rejected",
        "[plan_panel]",
        ".treadle/flow.yaml",
    ],
)
def test_a_wrong_name_is_caught(code):
    assert [exists(each) for each in named(f"Use `{code}` now.")] == [False]


def test_the_examples_load():
    workflow = workflow_file.parse(example("treadle/references/workflow.md", "yaml"), "a.yaml")
    assert workflow["on_done"] == "qa"
    parsed = settings.parse(example("treadle-runs/SKILL.md", "toml"), "config.toml")
    assert (parsed.run.lane, list(parsed.checks)) == ("claude", ["test"])


def test_standup_is_allowed_the_one_command_that_it_gives():
    text = (PACKAGED_SKILLS / "standup/SKILL.md").read_text()
    (command,) = (code for code in named(text) if code.startswith("treadle "))
    assert f"\nallowed-tools: Bash({command})\n" in text
    assert not registry.OPERATIONS[command.split()[1]].writes


def test_the_manifests_are_current():
    for path, text in generate_manifests.texts().items():
        assert path.read_text() == text, "run `make docs`"


def test_the_plugins_hooks_succeed_without_treadle(tmp_path):
    commands = set(
        re.findall(r'"command": "(.* hook .*)"', "".join(generate_manifests.texts().values()))
    )
    assert len(commands) == 2
    for command in commands:
        done = subprocess.run(command, shell=True, env={"PATH": str(tmp_path)}, capture_output=True)
        assert (done.returncode, done.stdout) == (0, b"")
