"""A value that must occur (SHACL, section 4.8.2). An accepted missing fact becomes this rule."""

from collections.abc import Sequence
from dataclasses import dataclass

from detectors.graph.term_lookup import NameLookup
from detectors.messages import Message
from detectors.rules.base import Exemption, Rule
from detectors.rules.conditions import HasValue
from detectors.rules.records import TermIdMap
from detectors.rules.shape_builder import ShapeBuilder
from detectors.rules.shape_nodes import Node, build_disjunction, build_node


@dataclass(frozen=True)
class RequiredValue(Rule, type_name="required-value", rdf_class="RequiredValue", keys=("value",)):
    title = "Required value"
    statement_names_target = True

    value: str

    def build_statement(self, property_name: str, get_name: NameLookup) -> Message:
        target = self.target.describe(get_name)
        return HasValue(self.predicate, self.value).describe(get_name, target)

    def build_query(self) -> str:
        return """
            SELECT rule, s, o, 'missing', '' FROM focus JOIN rules USING (rule)
            ANTI JOIN facts USING (rule, s, o)
        """

    def get_query_arguments(self, ids: TermIdMap) -> dict[str, object]:
        return {"o": ids[self.value]}

    def build_shape(self, builder: ShapeBuilder, exemptions: Sequence[Exemption]) -> Node:
        value_shape = builder.build_has_value(self.predicate, self.value)
        if not exemptions:
            return build_node(property=value_shape)
        return build_disjunction(
            value_shape, builder.build_enumeration(exemption.resource for exemption in exemptions)
        )
