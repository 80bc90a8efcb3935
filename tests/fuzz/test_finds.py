"""Regression tests for the bugs that fuzzing found."""

import json

import pytest

from support.world import refused
from treadle import privacy
from treadle.board import workflow_file
from treadle.git.command_line import GitCommand
from treadle.hooks.guard import shell_commands, shell_parser
from treadle.hosts import jsonc
from treadle.projects import config
from treadle.util import durations


@pytest.mark.parametrize("odd", ["\0", "\ud83d"], ids=ascii)
def test_a_name_that_no_file_can_have_does_not_switch_the_guard_off(local, odd):
    local.client("builder").claim(*local.add(), touches=["src/**"], exclusive=True)
    patch = f"*** Begin Patch\n*** Add File: {odd}\n*** Delete File: src/cart.py\n*** End Patch"
    session = local.session("codex", start=False)
    reply = session.hook("PreToolUse", tool_name="apply_patch", tool_input={"command": patch})
    assert reply["permissionDecision"] == "deny"


def test_a_variable_that_keeps_doubling_becomes_unknown():
    (command,) = shell_parser.parse_commands("a=x; " + "a=$a$a; " * 24 + "git $a", ".")
    assert set(command.arguments[0]) == {shell_commands.UNKNOWN}


def test_flags_share_a_word_up_to_one_that_takes_a_value():
    git = GitCommand(["commit", "-" + "a" * 50_000 + "qmall"])
    assert (sorted(git.options), git.options["-m"]) == (["-a", "-m", "-q"], ["all"])


def test_an_empty_duration_is_refused():
    with refused("invalid_argument"):
        durations.parse_lifetime("deadline", "", 1000)


def test_a_number_too_long_for_python_is_refused():
    with refused("invalid_config"):
        config.parse(f"[claims]\nminutes = {'1' * 5000}", "config.toml")


def test_half_an_emoji_in_a_workflow_is_refused():
    with refused("invalid_workflow"):
        workflow_file.parse(json.dumps({"name": "\ud83d", "statuses": ["a", "b"]}), "workflow.json")


def test_a_comment_that_is_never_closed_is_no_comment():
    with pytest.raises(ValueError, match="Extra data"):
        json.loads(jsonc.strip_comments("{} /* // "))


def test_a_long_list_of_paths_is_withheld_whole():
    assert privacy.sanitize(f"PATH={'/a:' * 30}/b and on") == "PATH=[path withheld] and on"


@pytest.mark.parametrize("status", ["保留", "?"])
def test_a_status_with_no_latin_letters_is_the_same_at_each_import(local, status):
    issue = {"id": "a-1", "title": "Cart", "issue_type": "bug", "status": status}
    path, operator = str(local.write("issues.jsonl", f"{json.dumps(issue)}\n")), local.client()
    meanings = [f"{status}=parked"]
    assert operator.board_import(path, statuses=meanings)["created"] == 1
    again = operator.board_import(path, statuses=meanings)
    assert (again["updated"], again["statuses"]) == (0, [])
