"""The executor applies an operation's declared options, whatever the operation's own code does."""

from contextlib import closing

import pytest

from treadle.errors import Refused
from treadle.operations.core import arguments as a
from treadle.operations.core.declare import operation
from treadle.operations.core.executor import Executor
from treadle.operations.registry import OPERATIONS

MODES = [
    {"mode": "read"},
    {"mode": "write"},
    {"mode": "custom"},
    {"mode": "custom", "needs_project": False},
    {"mode": "custom", "needs_project": False, "reach": "machine"},
]


def unchecked_operation(calls, **declared):
    """An operation that checks nothing itself."""

    @operation(**declared)
    def op(subject, *, loudly: bool = False, key: a.Key = None) -> dict:
        calls.append(loudly)
        return {}

    return op


def run(folder, op, handle=None, home=None, **given):
    with closing(Executor(str(folder), handle=handle, home=home)) as executor:
        return executor.run(op, given)


def refusal(*arguments, **options):
    with pytest.raises(Refused) as refused:
        run(*arguments, **options)
    return refused.value.code


@pytest.mark.parametrize("declared", MODES, ids=str)
def test_an_operators_operation_never_starts_for_an_agent(local, declared):
    op = unchecked_operation(calls := [], who="operator", **declared)
    assert refusal(local.repo, op, "ann") == "operator_only"
    assert calls == []
    run(local.repo, op)
    assert calls == [False]


@pytest.mark.parametrize("declared", MODES, ids=str)
def test_an_operators_argument_is_refused_to_an_agent(local, declared):
    op = unchecked_operation(calls := [], operator_arguments=("loudly",), **declared)
    assert refusal(local.repo, op, "ann", loudly=True) == "operator_only"
    run(local.repo, op, "ann")
    run(local.repo, op, loudly=True)
    assert calls == [False, True]


@pytest.mark.parametrize("declared", MODES, ids=str)
def test_a_denied_host_starts_only_what_is_for_anyone(local, declared, monkeypatch):
    local.ok("access", "deny", "claude")
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "one")
    calls = []
    assert refusal(local.repo, unchecked_operation(calls, **declared)) == "access_denied"
    assert calls == []
    run(local.repo, unchecked_operation(calls, who="anyone", **declared))
    assert calls == [False]


def test_who_is_enforced_where_there_is_no_store(blank, monkeypatch):
    op = unchecked_operation(calls := [], mode="custom", who="operator", needs_project=False)
    run(blank.repo, op)
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "one")
    assert refusal(blank.repo, op) == "operator_only"
    assert calls == [False]


@pytest.mark.parametrize("reach", ["machine", "both"])
def test_who_is_enforced_in_a_clone_that_is_logged_in_to_a_hub(team, reach):
    ana = team.machine("ana")
    op = unchecked_operation(calls := [], mode="custom", who="operator", reach=reach)
    assert refusal(ana.repo, op, "ann", home=str(ana.home)) == "operator_only"
    assert calls == []


def test_exactly_the_operations_that_write_take_an_idempotency_key():
    assert [name for name, o in OPERATIONS.items() if o.writes != ("key" in o.parameters)] == []


def test_the_operator_is_known_where_a_hub_is_named_without_a_token(local):
    env = {"TREADLE_URL": "http://127.0.0.1:1"}
    assert local.ok("hub", "stop", env=env)["stopped"] is False
