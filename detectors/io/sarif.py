"""Write results in SARIF 2.1.0, the OASIS format that code review tools show beside a line."""

import hashlib
import json
import os
from collections.abc import Iterable, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal, NamedTuple
from urllib.parse import quote

SCHEMA_URI = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)

type Level = Literal["error", "warning", "note"]


class SarifResult(NamedTuple):
    """`identity` is equal for the same result in another run. `record` is its JSON form."""

    rule_id: str
    rule_description: str
    level: Level
    message: str
    resource: str
    identity: str
    record: Mapping[str, Any]


def format_sarif(
    results: Iterable[SarifResult], warnings: Sequence[str], errors: Sequence[str]
) -> str:
    """Return a log with one run. With `errors`, the run is marked as unsuccessful."""
    descriptions: dict[str, str] = {}
    entries = []
    for result in results:
        descriptions.setdefault(result.rule_id, result.rule_description)
        fingerprint = hashlib.sha256(result.identity.encode()).hexdigest()[:32]
        entries.append(
            {
                "ruleId": result.rule_id,
                "level": result.level,
                "message": _build_message(result.message),
                "locations": [_build_location(result)],
                "partialFingerprints": {"triplesift/v1": fingerprint},
                "properties": result.record,
            }
        )
    rules = [
        {"id": rule_id, "shortDescription": _build_message(description)}
        for rule_id, description in descriptions.items()
    ]
    notifications = [
        {"level": level, "message": _build_message(text)}
        for level, texts in (("error", errors), ("warning", warnings))
        for text in texts
    ]
    run = {
        "tool": {
            "driver": {"name": "Triplesift", "version": version("triplesift"), "rules": rules}
        },
        "invocations": [
            {"executionSuccessful": not errors, "toolExecutionNotifications": notifications}
        ],
        "results": entries,
    }
    return json.dumps({"$schema": SCHEMA_URI, "version": "2.1.0", "runs": [run]}) + "\n"


def _build_message(text: str) -> dict[str, str]:
    """Escape brackets in `text` if a graph's values would form a link (section 3.11.6)."""
    return {
        "text": text.replace("\\", "\\\\").replace("[", "\\[").replace("]", "\\]")
        if "](" in text
        else text
    }


def _build_location(result: SarifResult) -> dict[str, Any]:
    location: dict[str, Any] = {"logicalLocations": [{"fullyQualifiedName": result.resource}]}
    if file := result.record["file"]:
        path = Path(os.path.abspath(file))  # noqa: PTH100, as `resolve` would follow links
        is_inside = path.is_relative_to(Path.cwd())
        uri = (
            quote(os.fsencode(path.relative_to(Path.cwd()).as_posix()))
            if is_inside
            else path.as_uri()
        )
        location["physicalLocation"] = {
            "artifactLocation": {"uri": uri},
            "region": {"startLine": result.record["line"]},
        }
    return location
