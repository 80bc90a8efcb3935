"""The client calls, whose names and arguments a hub sends to clients of other releases."""

import importlib
import inspect
from typing import get_args, get_type_hints

import pytest

from treadle.request.machine import CLIENT_CALLS

PARAMETERS = {
    "globs_of": "typed, checkout, cwd",
    "files_of": "typed, checkout, cwd",
    "gone_edits": "checkout, edits, *, seconds",
    "ties_of": "typed, checkout, cwd",
    "fingerprints_of": "checkout, paths",
    "row_in_file": "found, path, row",
    "context_usage": "host, transcript",
    "ended_processes": "processes",
    "turn_facts": "checkout, *, known, within, seconds",
    "files_at_risk": "checkout, steps, session, known, patterns, *, seconds",
    "reserved_changes": "checkout, session, patterns, known, holders, *, seconds",
    "clones_of": "found",
    "scan_pairs": "found, *, sides, pairs, sweeps, seconds",
    "anchors_in": "checkout, stores, project",
    "grounds_for_run": "checkout, context, is_team, *, request",
    "settings_of_target": "checkout, context, is_team, fetch",
    "read_work": "checkout, context, is_team, task, *, request",
    "read_diff": "checkout, context, is_team, base, head, *, ref, branch, tip, stat, max_bytes",
    "has_landed": "checkout, context, is_team, base, head, ref",
    "proofs_of_links": "checkout, context, is_team, tasks",
    "blame_line": "checkout, cwd, typed",
    "owners_of_commit": "checkout, commit, runs",
    "survey_revert": "checkout, run, *, tip, later",
}
"""Those before a `*` are sent by position, and those after it by name."""


def load(name):
    return getattr(importlib.import_module(CLIENT_CALLS[name]), name)


def test_no_call_is_added_or_removed_unnoticed():
    assert CLIENT_CALLS.keys() == PARAMETERS.keys()


@pytest.mark.parametrize("name", PARAMETERS)
def test_a_call_keeps_its_name_and_parameters(name):
    function = load(name)
    assert (function.__name__, function.__module__) == (name, CLIENT_CALLS[name])
    spec = inspect.getfullargspec(function)
    keywords = ["*", *spec.kwonlyargs] if spec.kwonlyargs else []
    assert ", ".join(spec.args + keywords) == PARAMETERS[name]


def test_the_dictionaries_that_calls_take_and_return_keep_their_keys():
    def keys(typed_dict):
        return " ".join(typed_dict.__annotations__)

    request = get_type_hints(load("grounds_for_run"))["request"]
    assert keys(request) == "task branch pr merges is_operator hand_in must_be_pushed"
    hints = get_type_hints(load("proofs_of_links"))
    assert keys(get_args(hints["tasks"])[0]) == "id created_at pr branch run"
    by_task, _ = get_args(hints["return"])
    assert keys(get_args(by_task)[1]) == "outcome detail commit seconds authored"
