"""Bounds on a number or a year, which an incomparable value violates (SHACL, section 4.3)."""

from dataclasses import dataclass

from detectors.catalog import rules as templates
from detectors.graph.term_lookup import NameLookup
from detectors.messages import Message
from detectors.rules.base import ValueRule, get_bounds_error
from detectors.rules.intervals import NUMBER, Bounded, build_within_sql
from detectors.rules.records import TermIdMap
from detectors.rules.shape_builder import ShapeBuilder
from detectors.rules.shape_nodes import Node


@dataclass(frozen=True)
class Range(
    Bounded, ValueRule, type_name="range", rdf_class="Range", keys=("minimum", "maximum", "scale")
):
    title = "Range"

    minimum: float | None = None
    maximum: float | None = None
    scale: str = NUMBER

    def build_statement(self, property_name: str, get_name: NameLookup) -> Message:
        return self.interval.describe(templates.RANGE, property_name)

    def get_validation_error(self) -> str | None:
        # Without bounds it still says that each value is a number, or a date.
        is_unbounded = self.minimum is None and self.maximum is None
        return None if is_unbounded else get_bounds_error(self.minimum, self.maximum)

    def build_sql_condition(self) -> str:
        return build_within_sql(self.scale)

    def get_query_arguments(self, ids: TermIdMap) -> dict[str, object]:
        return {**self.interval.get_query_arguments()}

    def build_value_shape(self, builder: ShapeBuilder) -> Node:
        return self.interval.build_value_shape(builder.get_notations(self.predicate))
