"""A value that must not occur. An accepted wrong fact becomes this rule."""

from dataclasses import dataclass

from detectors.catalog import rules as templates
from detectors.graph.term_lookup import NameLookup
from detectors.messages import Message
from detectors.rules.base import ValueRule
from detectors.rules.records import TermIdMap
from detectors.rules.shape_builder import ShapeBuilder
from detectors.rules.shape_nodes import Node, build_node


@dataclass(frozen=True)
class BannedValue(ValueRule, type_name="banned-value", rdf_class="BannedValue", keys=("value",)):
    title = "Banned value"

    value: str

    def build_statement(self, property_name: str, get_name: NameLookup) -> Message:
        value = get_name(self.value)
        template = templates.NEVER_VALUE if value.strip() else templates.NEVER_BLANK
        return template(property=property_name, value=value)

    def build_query(self) -> str:
        return "SELECT rule, s, o, 'wrong', '' FROM facts JOIN rules USING (rule, o)"

    def get_query_arguments(self, ids: TermIdMap) -> dict[str, object]:
        return {"o": ids[self.value]}

    def build_value_shape(self, builder: ShapeBuilder) -> Node:
        return build_node(not_=builder.build_enumeration([self.value]))
