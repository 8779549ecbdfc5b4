"""The datatype of each value, whose lexical form must be valid (SHACL, section 4.1.2)."""

from dataclasses import dataclass

from detectors.catalog import rules as templates
from detectors.graph.term_lookup import NameLookup
from detectors.messages import Message
from detectors.rules.base import ValueRule, build_sql_constant
from detectors.rules.messages import (
    describe_datatype,
    limit_alternatives,
)
from detectors.rules.records import normalize_terms
from detectors.rules.shape_builder import ShapeBuilder
from detectors.rules.shape_nodes import Node, build_disjunction, build_node


@dataclass(frozen=True)
class Datatype(ValueRule, type_name="datatype", rdf_class="Datatype", keys=("datatypes",)):
    title = "Datatype"

    datatypes: tuple[str, ...]

    def __post_init__(self) -> None:
        self._set_fields(datatypes=normalize_terms(self.datatypes))

    def build_statement(self, property_name: str, get_name: NameLookup) -> Message:
        alternatives = limit_alternatives(map(describe_datatype, self.datatypes))
        return templates.IS_ONE_OF(property=property_name, alternatives=alternatives)

    def build_sql_condition(self) -> str:
        return f"valid AND datatype IN ({', '.join(map(build_sql_constant, self.datatypes))})"

    def build_value_shape(self, builder: ShapeBuilder) -> Node:
        return build_disjunction(*(build_node(datatype=datatype) for datatype in self.datatypes))
