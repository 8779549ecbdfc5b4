"""Annotate an exported shape with its rule and exemptions, in the `ts:` vocabulary.

The annotation lets the shape be read back as a rule. A digest reveals whether the shape has been
edited since, in which case the shape is enforced and the annotation is ignored.
"""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

from detectors.graph.terms import TYPE, XSD, get_lexical_form, is_blank, make_literal, split_literal
from detectors.rules.base import TS_NAMESPACE, Exemption
from detectors.rules.deserialization import RECORD_TYPES
from detectors.rules.records import TERM_FIELDS, Record
from detectors.rules.shape_builder import Anchor, ShapeBuilder
from detectors.rules.shape_nodes import SH, Node, Value, sh, to_literal

STATES = f"<{TS_NAMESPACE}states>"
EXCEPTION = f"<{TS_NAMESPACE}exception>"
DIGEST = f"<{TS_NAMESPACE}digest>"
_ROOT = f"<{TS_NAMESPACE}root>"
_PATH = f"<{TS_NAMESPACE}path>"

_ANNOTATED_TYPES: list[type[Record]] = [*RECORD_TYPES.values(), Exemption]
_CLASSES = {f"<{TS_NAMESPACE}{record.rdf_class}>": record for record in _ANNOTATED_TYPES}
# These predicates do not affect what a shape flags.
_DIGEST_EXCLUDED_PREDICATES = frozenset(
    sh(name) for name in ("name", "description", "message", "severity")
)


def build_annotation(record: Record, builder: ShapeBuilder) -> Node:
    pairs = [
        (f"<{TS_NAMESPACE}{name}>", _encode_field(value, name in TERM_FIELDS, builder))
        for name, value in record.get_fields().items()
        if value not in (None, "")
    ]
    return Node(((TYPE, f"<{TS_NAMESPACE}{record.rdf_class}>"), *pairs))


def _encode_field(value: Any, is_term: bool, builder: ShapeBuilder) -> Value:
    if isinstance(value, Record):
        return build_annotation(value, builder)
    if isinstance(value, tuple):
        return [_encode_field(item, is_term, builder) for item in value]
    if is_term and is_blank(value):
        root, steps = builder.get_anchor(value)
        return Node(((_ROOT, root), (_PATH, list(steps))))
    if isinstance(value, str):
        return value if is_term else make_literal(value)
    # RDF tools may round a double when they rewrite a file, but not a string.
    return (
        make_literal(repr(value).removesuffix(".0"))
        if isinstance(value, float)
        else to_literal(value)
    )


def parse_annotation(value: Any, blank_nodes: Mapping[Anchor, str], field: str = "") -> Any:
    """Invert `build_annotation`. Raises LookupError, TypeError or ValueError on other input."""
    if isinstance(value, list):
        return tuple(parse_annotation(item, blank_nodes, field) for item in value)
    if isinstance(value, str):
        return value if field in TERM_FIELDS else _parse_literal(value, field)
    values_by_predicate = dict(value.pairs)
    if _ROOT in values_by_predicate:
        return blank_nodes[values_by_predicate[_ROOT], tuple(values_by_predicate[_PATH])]
    record = _CLASSES[values_by_predicate.pop(TYPE)]
    fields = {
        get_lexical_form(predicate).removeprefix(TS_NAMESPACE): field_value
        for predicate, field_value in values_by_predicate.items()
    }
    return record.from_fields(
        {
            name: parse_annotation(field_value, blank_nodes, name)
            for name, field_value in fields.items()
        }
    )


def _parse_literal(term: str, field: str) -> object:
    lex, datatype, _ = split_literal(term)
    if datatype == f"<{XSD}boolean>":
        return lex == "true"
    return float(lex) if field in ("minimum", "maximum") else lex


def compute_digest(node: Node) -> str:
    """Hash the constraints and annotations of `node`, independently of their order."""
    return make_literal(hashlib.sha256(_canonicalize_value(node).encode()).hexdigest()[:16])


def _canonicalize_value(value: Value) -> str:
    if isinstance(value, str):
        # A checkout on Windows changes the line ends within a SPARQL query.
        return value.replace("\\r\\n", "\\n")
    if isinstance(value, list):
        return json.dumps([_canonicalize_value(item) for item in value])
    pairs = {
        f"{predicate} {hashlib.sha256(_canonicalize_value(item).encode()).hexdigest()}"
        for predicate, item in value.pairs
        if predicate.startswith((f"<{SH}", f"<{TS_NAMESPACE}"))
        and predicate not in {*_DIGEST_EXCLUDED_PREDICATES, DIGEST}
    }
    return f"[{' '.join(sorted(pairs))}]"
