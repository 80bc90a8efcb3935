"""Schemathesis against a real hub. FUZZ_EXAMPLES=50 makes it a long run, with new cases."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from support.api import Api, known_values, populate_project
from support.team import Team
from treadle.operations.registry import OPERATIONS

EXAMPLES = os.environ.get("FUZZ_EXAMPLES")
CHECKS = (
    "not_a_server_error,status_code_conformance,content_type_conformance,"
    "response_schema_conformance"
)


def _or_known(schema, value):
    return {"anyOf": [{"const": value}, schema]}


def with_real_ids(document, ids):
    """Add real ids to the schemas, since made-up ones are refused before any rule runs."""
    for name, operation in OPERATIONS.items():
        described = document["paths"][f"/api/v1/{name}"]["post"]
        described["parameters"] = []
        properties = described["requestBody"]["content"]["application/json"]["schema"]["properties"]
        del properties["project"]
        if EXAMPLES or "detach" not in properties:  # a real one would start a worker
            for argument, value in known_values(operation, ids).items():
                properties[argument] = _or_known(properties[argument], value)
    return document


def fuzz(world, role, *options):
    ids, team = populate_project(world, world.repo, "own"), Team(world)
    document = with_real_ids(team.hub.request("GET", "/openapi.json").json, ids)
    token, before = team.token("fuzzer", role), world.ok("task", "list")["total"]
    command = [
        *(Path(sys.executable).with_name("schemathesis"), "run", "--url", team.hub.url),
        *(world.write("api.json", json.dumps(document), world.root), "--checks", CHECKS),
        *("--header", f"Authorization: Bearer {token}", "--mode", "all"),
        *("--suppress-health-check", "all", "--warnings", "off", "--continue-on-failure", *options),
    ]
    done = subprocess.run(command, capture_output=True, text=True, cwd=world.root)
    assert done.returncode == 0, done.stdout[-20_000:] + done.stderr
    print(done.stdout)
    assert Api(team.hub, token).ok("task_list", all=True)["total"] > before
    assert world.ok("audit")["ok"]


@pytest.mark.slow
def test_a_few_cases_for_each_operation_cause_no_server_error(shop):
    options = ("--phases", "fuzzing", "--max-examples", "3", "--generation-deterministic")
    fuzz(shop.world, "operator", *options)


if EXAMPLES:

    @pytest.mark.timeout(0)
    @pytest.mark.parametrize("role", ["agent", "operator"])
    def test_many_cases_cause_no_server_error(engine, shop, role):
        fuzz(shop.world, role, "--phases", "coverage,fuzzing", "--max-examples", EXAMPLES)
