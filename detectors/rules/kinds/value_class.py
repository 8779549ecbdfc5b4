"""The class of each value, subclasses included (SHACL, section 4.1.1)."""

from dataclasses import dataclass

from detectors.catalog import rules as templates
from detectors.graph.labels import to_sentence_case
from detectors.graph.term_lookup import NameLookup
from detectors.messages import Message
from detectors.rules.base import ValueRule
from detectors.rules.messages import (
    limit_alternatives,
)
from detectors.rules.records import TermIdMap, normalize_terms
from detectors.rules.shape_builder import ShapeBuilder
from detectors.rules.shape_nodes import Node, build_disjunction, build_node


@dataclass(frozen=True)
class ValueClass(ValueRule, type_name="value-class", rdf_class="ValueClass", keys=("classes",)):
    title = "Class of the value"

    classes: tuple[str, ...]

    def __post_init__(self) -> None:
        self._set_fields(classes=normalize_terms(self.classes))

    def build_statement(self, property_name: str, get_name: NameLookup) -> Message:
        names = (to_sentence_case(get_name(class_term)) for class_term in self.classes)
        alternatives = limit_alternatives(
            templates.CLASS_INSTANCE(class_name=name) for name in names
        )
        return templates.IS_ONE_OF(property=property_name, alternatives=alternatives)

    def build_query(self) -> str:
        return """
            SELECT rule, s, o, 'wrong', '' FROM facts ANTI JOIN (
                SELECT rule, s AS o
                FROM instances_of((SELECT flatten(list(classes)) FROM rules))
                JOIN (SELECT rule, unnest(classes) AS class FROM rules) USING (class)
            ) USING (rule, o)
        """

    def get_query_arguments(self, ids: TermIdMap) -> dict[str, object]:
        return {"classes": [ids[cls] for cls in self.classes]}

    def build_value_shape(self, builder: ShapeBuilder) -> Node:
        return build_disjunction(*(build_node(class_=cls) for cls in self.classes))
