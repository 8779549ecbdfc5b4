"""The HTTP API may gain routes and fields, but must keep all that a release described."""

import json
from copy import deepcopy
from pathlib import Path

import pytest

RELEASED_SCHEMA = json.loads((Path(__file__).parent / "v0.1" / "openapi.json").read_text())
# Documentation, which no client depends on. A property with one of these names is still compared.
DOCUMENTATION_KEYS = {"description", "examples", "summary", "title"}


def resolve_references(node, schema, is_property_map=False):
    """Inline each `$ref`, so that the names of Python classes do not matter."""
    if isinstance(node, list):
        return [resolve_references(item, schema) for item in node]
    if not isinstance(node, dict):
        return node
    if "$ref" in node:
        definition = schema["components"]["schemas"][node["$ref"].rpartition("/")[2]]
        node = definition | {key: value for key, value in node.items() if key != "$ref"}
    return {
        key: resolve_references(value, schema, key == "properties")
        for key, value in node.items()
        if is_property_map or key not in DOCUMENTATION_KEYS
    }


def list_required_inputs(operation):
    names = {item["name"] for item in operation["parameters"] if item["required"]}
    for content in operation.get("requestBody", {}).get("content", {}).values():
        names.update(content["schema"].get("required", ()))
    return names


def iter_removals(released, current, location):
    """Yield the location of each part of `released` that `current` lacks."""
    if isinstance(released, dict) and isinstance(current, dict):
        for key, value in released.items():
            yield from iter_removals(value, current.get(key), f"{location} {key}")
    elif isinstance(released, list) and isinstance(current, list):
        for item in released:
            if all(any(iter_removals(item, candidate, location)) for candidate in current):
                yield f"{location} {item}"
    elif released != current:
        yield location


def find_breaking_changes(current_schema):
    released = resolve_references(RELEASED_SCHEMA["paths"], RELEASED_SCHEMA)
    current = resolve_references(current_schema["paths"], current_schema)
    return list(iter_removals(released, current, "removed:")) or [
        f"newly required: {path} {method} {name}"
        for path, operations in released.items()
        for method, operation in operations.items()
        for name in list_required_inputs(current[path][method]) - list_required_inputs(operation)
    ]


def test_the_api_keeps_every_released_route_field_and_operation_id(client, settings):
    settings.WHITENOISE_AUTOREFRESH = True
    assert find_breaking_changes(client.get("/api/openapi.json").json()) == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"request_key"', '"idempotency_key"'),
        ('"/api/projects/{slug}/next"', '"/api/projects/{slug}/following"'),
        ("_give_verdict", "_submit_verdict"),
        ('"name": "offset"', '"name": "start"'),
        ('"unsure"', '"unknown"'),
        ('"required": ["answer"]', '"required": ["answer", "comment"]'),
    ],
)
def test_a_rename_or_a_new_required_input_is_a_breaking_change(old, new):
    assert find_breaking_changes(json.loads(json.dumps(RELEASED_SCHEMA).replace(old, new)))


def test_an_addition_or_a_renamed_schema_class_is_not_a_breaking_change():
    schema = json.loads(json.dumps(RELEASED_SCHEMA).replace("VerdictIn", "VerdictRequest"))
    schema["paths"]["/api/other"] = deepcopy(schema["paths"]["/api/projects"])
    finding = schema["components"]["schemas"]["FindingOut"]
    finding["properties"]["owner"] = {"type": "string"}
    finding["required"].append("owner")
    assert find_breaking_changes(schema) == []
