"""The JSON Schema of a signature's arguments, for MCP tools and the OpenAPI document."""

from collections.abc import Collection
from typing import Any

import msgspec

from treadle.operations.core.arguments import MAX_ITEMS, Between, Parameter, Text

Json = dict[str, Any]


def _inline_refs(schema: Any, definitions: Json) -> Any:
    """Replace each `$ref`, which some hosts do not follow, and give enums of strings a type."""
    if isinstance(schema, list):
        return [_inline_refs(item, definitions) for item in schema]
    if not isinstance(schema, dict):
        return schema
    if "$ref" in schema:
        target = definitions[schema["$ref"].rpartition("/")[2]]
        return _inline_refs(
            {key: value for key, value in target.items() if key != "title"}, definitions
        )
    inlined = {
        key: _inline_refs(value, definitions) for key, value in schema.items() if key != "$defs"
    }
    if all(isinstance(choice, str) for choice in inlined.get("enum", [None])):
        inlined = {"type": "string", **inlined}
    return inlined


def limit_keywords(check: object) -> Json:
    """Return the schema keywords that express an argument's check, if any do."""
    if isinstance(check, Between):
        return {"minimum": check.minimum, "maximum": check.maximum}
    if isinstance(check, Text):
        return {"maxLength": check.limit} | ({} if check.blank else {"minLength": 1})
    return {}


def _property_schema(parameter: Parameter, detailed: bool) -> Json:
    with_refs = msgspec.json.schema(parameter.type)
    schema: Json = _inline_refs(with_refs, with_refs.get("$defs", {}))
    if "anyOf" in schema and not parameter.takes_null:
        choices = [choice for choice in schema["anyOf"] if choice != {"type": "null"}]
        schema = choices[0] if len(choices) == 1 else {"anyOf": choices}
    notes = [parameter.description]
    if detailed:
        if schema.get("type") == "array":
            schema["maxItems"] = MAX_ITEMS
        for check in parameter.checks:
            schema.get("items", schema).update(limit_keywords(check))
            if isinstance(check, Text) and check.in_bytes:
                notes.append(f"at most {check.limit:,} bytes")
        if not parameter.required and parameter.default is not None:
            schema["default"] = parameter.default
    return schema | ({"description": "; ".join(filter(None, notes))} if any(notes) else {})


def arguments_schema(parameters: Collection[Parameter], *, detailed: bool = False) -> Json:
    """Build the schema of an object of arguments. `detailed` adds their limits and defaults."""
    properties = {parameter.name: _property_schema(parameter, detailed) for parameter in parameters}
    schema: Json = {"type": "object", "properties": properties}
    if required := [parameter.name for parameter in parameters if parameter.required]:
        schema["required"] = required
    return schema
