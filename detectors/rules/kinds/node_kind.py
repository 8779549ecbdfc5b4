"""Whether each value is a link or a literal (SHACL, section 4.1.3)."""

from dataclasses import dataclass

from detectors.catalog import rules as templates
from detectors.graph.term_lookup import NameLookup
from detectors.messages import Message
from detectors.rules.base import ValueRule
from detectors.rules.shape_builder import ShapeBuilder
from detectors.rules.shape_nodes import Node, build_node, sh

LINK = "link"
LITERAL = "literal"


@dataclass(frozen=True)
class NodeKind(ValueRule, type_name="node-kind", rdf_class="NodeKind", keys=("kind",)):
    title = "Link or plain value"

    kind: str

    def build_statement(self, property_name: str, get_name: NameLookup) -> Message:
        template = templates.IS_LINK if self.kind == LINK else templates.IS_LITERAL
        return template(property=property_name)

    def build_sql_condition(self) -> str:
        return "kind <> 'literal'" if self.kind == LINK else "kind = 'literal'"

    def build_value_shape(self, builder: ShapeBuilder) -> Node:
        return build_node(nodeKind=sh("BlankNodeOrIRI" if self.kind == LINK else "Literal"))
