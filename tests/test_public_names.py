"""The names in the OpenAPI document and the order of MCP tools, which no rename may change.

`public_names.json` has each operation's tag and result schemas, the schemas that each schema refers
to, and each toolset's tools. Add a release's new names to it, and never change or remove one.
"""

import importlib
import json
import pkgutil
import re
from pathlib import Path
from typing import TypedDict

import pytest

import treadle.operations
from treadle.hub import openapi
from treadle.operations import compat
from treadle.operations.core.declare import Operation
from treadle.operations.registry import OPERATIONS
from treadle.operations.schema_names import SCHEMA_TYPES

PINNED = json.loads(Path(__file__).with_name("public_names.json").read_text())


def references(schema):
    return re.findall(r"schemas/(\w+)", json.dumps(schema))


def test_each_operation_keeps_its_id_its_tag_and_the_name_of_its_result():
    routes = [each for path in openapi.build_document()["paths"].values() for each in path.values()]
    found = {r["operationId"]: [*r["tags"], *references(r["responses"]["200"])] for r in routes}
    assert {name: found.get(name) for name in PINNED["operations"]} == PINNED["operations"]


def test_each_schema_keeps_its_name():
    schemas = openapi.build_document()["components"]["schemas"]
    for name, inner in PINNED["schemas"].items():
        assert name in schemas, f"Give {name} its type in SCHEMA_TYPES."
        assert set(inner) <= set(references(schemas[name])), name
    assert [name for name in schemas if not name.isalnum()] == [], "Name these in SCHEMA_TYPES."


def test_a_schema_has_its_declared_name_whatever_its_class_is_called(monkeypatch):
    class Task(TypedDict):
        size: int

    before = openapi.build_document()["components"]["schemas"]
    monkeypatch.setitem(SCHEMA_TYPES, "Parcel", Task)
    parcel = {"title": "Parcel", "type": "object", "properties": {"size": {"type": "integer"}}}
    after = openapi.build_document()["components"]["schemas"]
    assert after == before | {"Parcel": parcel | {"required": ["size"]}}


def test_two_types_cannot_share_a_name(monkeypatch):
    monkeypatch.setitem(SCHEMA_TYPES, "Error", SCHEMA_TYPES["Note"])
    with pytest.raises(ValueError, match="one name"):
        openapi.build_document()


@pytest.mark.parametrize("toolset", PINNED["toolsets"])
def test_a_toolset_keeps_its_order(toolset, blank):
    pinned = PINNED["toolsets"][toolset]
    listed = blank.mcp("--toolset", toolset).request("tools/list")["tools"]
    assert [tool["name"] for tool in listed if tool["name"] in pinned] == pinned


def test_every_operation_that_a_toolset_names_is_in_the_registry():
    package = treadle.operations
    names = [each.name for each in pkgutil.walk_packages(package.__path__, f"{package.__name__}.")]
    values = [value for name in names for value in vars(importlib.import_module(name)).values()]
    declared = {value for value in values if isinstance(value, Operation)}
    assert {each.name for each in declared if each.toolset} <= set(OPERATIONS)


def test_the_compatibility_operations_keep_the_names_that_hubs_know():
    pinned = """
        card_assign card_list card_move card_note card_show lease_list
        mail_feed mail_mark mail_post mail_withdraw memory_digest memory_file memory_list
        memory_ranked memory_waiting question_put question_show report_phase session_list
        work_bearings
        work_claim work_release
    """
    assert set(pinned.split()) - {*compat.OPERATIONS, *OPERATIONS} == set()
