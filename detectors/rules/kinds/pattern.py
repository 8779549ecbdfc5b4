"""A regular expression that is found in each value, or in none (SHACL, section 4.4.3)."""

from dataclasses import dataclass

from detectors.catalog import rules as templates
from detectors.graph.term_lookup import NameLookup
from detectors.graph.terms import make_literal
from detectors.messages import Message
from detectors.rules import regexes
from detectors.rules.base import ValueRule, build_sql_constant
from detectors.rules.shape_builder import InexpressibleError, ShapeBuilder
from detectors.rules.shape_nodes import Node, build_node


@dataclass(frozen=True)
class Pattern(
    ValueRule, type_name="pattern", rdf_class="Pattern", keys=("regex", "example", "negated")
):
    title = "How it is written"

    regex: str
    example: str = ""
    negated: bool = False

    def __post_init__(self) -> None:
        self._set_fields(negated=bool(self.negated))

    def build_statement(self, property_name: str, get_name: NameLookup) -> Message:
        if not self.example.strip():
            template = templates.NEVER_MATCHES if self.negated else templates.MATCHES
            return template(property=property_name, regex=self.regex)
        is_anchored = self.regex.startswith("^") and self.regex.endswith("$")
        negation = templates.NEVER_WRITTEN_LIKE if is_anchored else templates.NEVER_CONTAINS
        template = negation if self.negated else templates.WRITTEN_LIKE
        return template(property=property_name, example=self.example)

    def get_validation_error(self) -> str | None:
        reason = regexes.get_portability_error(self.regex)
        return reason and f"This pattern cannot be used: {reason}."

    def build_sql_condition(self) -> str:
        constant = build_sql_constant(regexes.expand_shorthands(self.regex))
        condition = f"kind <> 'blank' AND regexp_matches(lex, {constant})"
        return f"NOT ({condition})" if self.negated else condition

    def build_value_shape(self, builder: ShapeBuilder) -> Node:
        if reason := regexes.get_portability_error(self.regex):
            raise InexpressibleError(reason)
        pattern_shape = build_node(pattern=make_literal(regexes.expand_shorthands(self.regex)))
        return build_node(not_=pattern_shape) if self.negated else pattern_shape
