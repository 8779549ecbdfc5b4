"""A closed list of values (SHACL, section 4.8.3)."""

from dataclasses import dataclass

from detectors.catalog import rules as templates
from detectors.graph.term_lookup import NameLookup
from detectors.messages import Message
from detectors.rules.base import ValueRule
from detectors.rules.messages import (
    limit_alternatives,
)
from detectors.rules.records import TermIdMap, normalize_terms
from detectors.rules.shape_builder import ShapeBuilder
from detectors.rules.shape_nodes import Node


@dataclass(frozen=True)
class AllowedValues(
    ValueRule, type_name="allowed-values", rdf_class="AllowedValues", keys=("values",)
):
    title = "Allowed values"

    values: tuple[str, ...]

    def __post_init__(self) -> None:
        self._set_fields(values=normalize_terms(self.values))

    def build_statement(self, property_name: str, get_name: NameLookup) -> Message:
        values = (templates.QUOTED_VALUE(value=get_name(value)) for value in self.values)
        return templates.IS_ONE_OF(property=property_name, alternatives=limit_alternatives(values))

    def build_query(self) -> str:
        return """
            SELECT rule, s, o, 'wrong', '' FROM facts
            ANTI JOIN (SELECT rule, unnest(allowed) AS o FROM rules) USING (rule, o)
        """

    def get_query_arguments(self, ids: TermIdMap) -> dict[str, object]:
        return {"allowed": [ids[value] for value in self.values]}

    def build_value_shape(self, builder: ShapeBuilder) -> Node:
        return builder.build_enumeration(self.values)
