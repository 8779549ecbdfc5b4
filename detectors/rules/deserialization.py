"""Parse and validate the JSON form of rules."""

import json
from typing import Any, get_args

from detectors.errors import InputError
from detectors.graph.property_paths import is_path
from detectors.graph.terms import is_iri
from detectors.rules.base import Rule
from detectors.rules.conditions import Condition
from detectors.rules.intervals import MOMENT, NUMBER
from detectors.rules.kinds import KINDS
from detectors.rules.kinds.node_kind import LINK, LITERAL
from detectors.rules.records import TERM_FIELDS, Record, is_valid_path, is_valid_term
from detectors.rules.targets import Target

_TARGETS, _CONDITIONS = get_args(Target.__value__), get_args(Condition.__value__)
RECORD_TYPES: dict[str, type[Record]] = {
    record.type_name: record for record in (*KINDS, *_TARGETS, *_CONDITIONS)
}
MAX_COUNT = 10**9

_LIST_FIELDS = (
    "classes",
    "datatypes",
    "premise",
    "values",
    "type_properties",
    "hierarchy_properties",
)
_FIELD_CHOICES = {"scale": (NUMBER, MOMENT), "kind": (LINK, LITERAL)}
_FIELD_TYPES: dict[str, type | tuple[type, ...]] = {
    "target": _TARGETS,
    "premise": _CONDITIONS,
    "regex": str,
    "example": str,
}


def from_json(text: str) -> Rule:
    rule: Rule = json.loads(text, object_hook=_decode_record)
    return rule


def from_definition(definition: object) -> Rule:
    """Return the rule for `definition`, which is untrusted JSON data. Raises InputError."""
    try:
        rule = from_json(json.dumps(definition))
    except (KeyError, TypeError, ValueError, OverflowError) as error:
        kinds = ", ".join(kind.type_name for kind in KINDS)
        raise InputError(
            f"That is not a rule ({'unknown or missing ' * isinstance(error, KeyError)}{error}). "
            f"It needs a type ({kinds}), a target, a predicate, "
            "and that type's own fields."
        ) from error
    return validate_rule(rule)


def validate_rule(rule: object) -> Rule:
    """Return `rule` if a user may save it. Raises InputError otherwise."""
    if not isinstance(rule, Rule):
        raise InputError("That is not a rule.")
    check_fields(rule)
    if error_message := rule.get_validation_error():
        raise InputError(error_message)
    return rule


def check_fields(record: Record) -> None:
    for name, value in record.get_fields().items():
        items = value if name in _LIST_FIELDS and isinstance(value, tuple) else (value,)
        if not (items or name == "premise") or not all(
            _is_valid_field_value(name, item) for item in items
        ):
            raise InputError(f"The rule's {name} cannot be {str(value)[:80]}.")
        for item in items:
            if isinstance(item, Record):
                check_fields(item)
            elif isinstance(item, int) and not 0 <= item <= MAX_COUNT:
                raise InputError(
                    f"The rule's {name} must be between 0 and {MAX_COUNT:,}, got {item}."
                )


def _is_valid_field_value(name: str, item: object) -> bool:
    if name in TERM_FIELDS and isinstance(item, str) and is_path(item):
        return name in ("predicate", "other", "by") and is_valid_term(item) and is_valid_path(item)
    if name in TERM_FIELDS:
        allows_literal = name in ("value", "values", "term")
        return isinstance(item, str) and (allows_literal or is_iri(item)) and is_valid_term(item)
    if name in _FIELD_CHOICES:
        return item in _FIELD_CHOICES[name]
    return isinstance(item, _FIELD_TYPES.get(name, object))


def _decode_record(fields: dict[str, Any]) -> Record:
    return RECORD_TYPES[fields.pop("type")].from_fields(fields)
