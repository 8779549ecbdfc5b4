"""Bounds on the length of each value, which a blank node violates (SHACL, section 4.4)."""

from dataclasses import dataclass

from detectors.catalog import rules as templates
from detectors.graph.term_lookup import NameLookup
from detectors.messages import Message
from detectors.rules.base import ValueRule, get_bounds_error
from detectors.rules.messages import (
    classify_bounds,
)
from detectors.rules.records import TermIdMap, to_optional_int
from detectors.rules.shape_builder import ShapeBuilder
from detectors.rules.shape_nodes import Node, build_node


@dataclass(frozen=True)
class Length(ValueRule, type_name="length", rdf_class="Length", keys=("minimum", "maximum")):
    title = "Length of the text"

    minimum: int | None = None
    maximum: int | None = None

    def __post_init__(self) -> None:
        self._set_fields(
            minimum=to_optional_int(self.minimum) or None, maximum=to_optional_int(self.maximum)
        )

    def build_statement(self, property_name: str, get_name: NameLookup) -> Message:
        return templates.LENGTH[classify_bounds(self.minimum, self.maximum)](
            property=property_name,
            count=self.minimum or self.maximum or 0,
            maximum=self.maximum or 0,
        )

    def get_validation_error(self) -> str | None:
        return get_bounds_error(self.minimum, self.maximum)

    def build_sql_condition(self) -> str:
        return "kind <> 'blank' AND length(lex) >= low AND (high < 0 OR length(lex) <= high)"

    def get_query_arguments(self, ids: TermIdMap) -> dict[str, object]:
        return {"low": self.minimum or 0, "high": -1 if self.maximum is None else self.maximum}

    def build_value_shape(self, builder: ShapeBuilder) -> Node:
        return build_node(minLength=self.minimum, maxLength=self.maximum)
