"""The OpenAPI document for the routes that take a token, built from the operations."""

import json
import re
import types
from functools import cache
from itertools import chain
from typing import Any, get_args, get_type_hints

import msgspec

from treadle.operations.core.declare import Operation
from treadle.operations.core.json_schema import arguments_schema, limit_keywords
from treadle.operations.internal.http_sessions import SESSION_ID
from treadle.operations.registry import OPERATIONS, TAGS
from treadle.operations.schema_names import SCHEMA_TYPES
from treadle.version import VERSION

API_PREFIX, NOTICE_CONTEXT_PATH, NOTICE_EVENT_PATH = "/api/v1", "/notice-board/context", "/event"

Json = dict[str, Any]

_STRING_SCHEMA = {"type": "string"}
_ERROR_RESPONSES = {
    400: ("BadInput", "The request is malformed."),
    401: ("NoToken", "The token is missing, wrong or revoked."),
    403: ("Forbidden", "The token, the agent's host or the request's Origin may not do this."),
    404: ("NotFound", "Something that the request names does not exist."),
    409: ("Refused", "A rule forbids it."),
    413: ("TooLarge", "The body is over 1 MB."),
    421: ("ForeignHost", "The hub does not answer to the name in the Host header."),
    424: ("FailedDependency", "Something that the operation needs, such as git or GitHub, failed."),
    500: ("Bug", "A bug in Treadle."),
    503: ("Unavailable", "The hub or its store is unavailable. A write may have been stored."),
}
_COMMON_PARAMETERS = {
    "project": ("query", "The project's id. A token for one project needs none."),
    "Treadle-Project": ("header", "The same as `project`."),
    "as": ("query", "A handle to act as, among those that the token may be."),
    "Idempotency-Key": ("header", "The same as `key` in the body."),
}
_RESTRICTION_NOTES = {
    "operator": "Only for the operator.",
    "machine": "A hub refuses it with `needs_machine`.",
}


def _ref(kind: str, name: str) -> Json:
    return {"$ref": f"#/components/{kind}/{name}"}


def _object_schema(**properties: Json) -> Json:
    return {"type": "object", "properties": properties, "required": list(properties)}


def _json_content(schema: Json) -> Json:
    return {"content": {"application/json": {"schema": schema}}}


def _request_body(operation: Operation[..., Any]) -> Json:
    schema = arguments_schema(operation.parameters.values(), detailed=True)
    properties = schema["properties"]
    if operation.writes:
        properties["key"]["description"] += ": repeating the write returns its first result"
    properties["project"] = {**_STRING_SCHEMA, "description": "the same as ?project="}
    return {
        "required": "required" in schema,
        **_json_content(schema | {"additionalProperties": False}),
    }


def _responses(result: Json) -> Json:
    errors = {
        str(status): _ref("responses", name) for status, (name, _) in _ERROR_RESPONSES.items()
    }
    return {"200": {"description": "The result.", **_json_content(result)}, **errors}


def _result_schemas() -> tuple[dict[str, Json], dict[str, Json]]:
    """Build the schema of each operation's result, and the named schemas that those refer to."""
    results = [get_type_hints(operation.function)["return"] for operation in OPERATIONS.values()]
    unions = [get_args(hint) if isinstance(hint, types.UnionType) else [hint] for hint in results]
    schemas, components = msgspec.json.schema_components(
        [*SCHEMA_TYPES.values(), *chain(*unions)], ref_template="<{name}>"
    )
    # Map msgspec's names, which come from the classes, to those declared in SCHEMA_TYPES.
    names = {name: name for name in components}
    for declared, schema in zip(SCHEMA_TYPES, schemas, strict=False):
        names[schema["$ref"].strip("<>")] = declared
    if len({*names.values(), "Error"}) <= len(names):
        raise ValueError("Two response types have one name. Name the new one in SCHEMA_TYPES.")
    renamed = re.sub(
        r'(?<="\$ref": ")<(.+?)>',
        lambda match: f"#/components/schemas/{names[match[1]]}",
        json.dumps([schemas[len(SCHEMA_TYPES) :], components]),
    )
    schemas, components = json.loads(renamed)
    remaining, by_operation = iter(schemas), {}
    for name, members in zip(OPERATIONS, unions, strict=True):
        options = [next(remaining) for _ in members]
        by_operation[name] = options[0] if len(options) == 1 else {"anyOf": options}
    named = {names[name]: {**schema, "title": names[name]} for name, schema in components.items()}
    return by_operation, dict(sorted(named.items()))


def _operation_object(operation: Operation[..., Any], result: Json) -> Json:
    notes = [
        _RESTRICTION_NOTES[restriction]
        for restriction in (operation.who, operation.reach)
        if restriction in _RESTRICTION_NOTES
    ]
    common = [name for name in _COMMON_PARAMETERS if operation.writes or name != "Idempotency-Key"]
    return {
        "operationId": operation.name,
        "summary": operation.summary,
        **({"description": " ".join(notes)} if notes else {}),
        "tags": [TAGS[operation.name]],
        "parameters": [_ref("parameters", name) for name in common],
        "requestBody": _request_body(operation),
        "responses": _responses(result),
    }


def _notice_board_paths() -> Json:
    session = {**_STRING_SCHEMA, **limit_keywords(SESSION_ID)}
    project = [_ref("parameters", "project"), _ref("parameters", "Treadle-Project")]
    lookup = {
        "operationId": "notice_board_context",
        "summary": "Get the alerts, mail and notices that a session has not yet received.",
        "tags": ["notices"],
        "parameters": [
            {"name": "sessionId", "in": "query", "required": True, "schema": session},
            *project,
        ],
        "responses": _responses(_object_schema(context=_STRING_SCHEMA)),
    }
    event = {
        "operationId": "notice_board_event",
        "summary": "Report that a session is active. Nothing else in the event is kept.",
        "tags": ["notices"],
        "parameters": project,
        "requestBody": _json_content({"type": "object", "properties": {"sessionId": session}}),
        "responses": _responses(_object_schema(ok={"type": "boolean"})),
    }
    return {NOTICE_CONTEXT_PATH: {"get": lookup}, NOTICE_EVENT_PATH: {"post": event}}


def build_document() -> Json:
    results, schemas = _result_schemas()
    error = _object_schema(
        error=_object_schema(code=_STRING_SCHEMA, message=_STRING_SCHEMA, hint=_STRING_SCHEMA)
    )
    paths = {
        f"{API_PREFIX}/{name}": {"post": _operation_object(operation, results[name])}
        for name, operation in OPERATIONS.items()
    }
    return {
        "openapi": "3.1.0",
        "info": {
            "title": "Treadle",
            "version": VERSION,
            "description": "Each operation returns what its command prints with `--json`.",
        },
        "security": [{"token": []}],
        "paths": paths | _notice_board_paths(),
        "components": {
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
            "parameters": {
                name: {
                    "name": name,
                    "in": location,
                    "description": meaning,
                    "schema": _STRING_SCHEMA,
                }
                for name, (location, meaning) in _COMMON_PARAMETERS.items()
            },
            "responses": {
                name: {"description": meaning, **_json_content(_ref("schemas", "Error"))}
                for name, meaning in _ERROR_RESPONSES.values()
            },
            "schemas": {**schemas, "Error": error},
        },
    }


@cache
def document_json() -> str:
    """Return the OpenAPI document as compact JSON, built once."""
    return json.dumps(build_document(), separators=(",", ":"))
