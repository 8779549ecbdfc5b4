"""An order between the values of two properties (SHACL, sections 4.5.3 and 4.5.4).

Two numbers are compared as numbers and two times with zones as instants. Other dates are compared
up to the lesser precision, so 1950 is neither before nor after May 1950. Incomparable values
violate the rule.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from detectors.catalog import rules as templates
from detectors.graph.property_paths import is_path
from detectors.graph.term_lookup import NameLookup
from detectors.graph.terms import XSD
from detectors.messages import Message
from detectors.rules.base import Exemption, Rule, build_exemption_filters
from detectors.rules.intervals import (
    FRACTIONAL_TYPES,
    YEAR_PATTERN,
    build_double_cast_sparql,
    build_is_number_sparql,
    build_year_sql,
)
from detectors.rules.messages import (
    format_property_name,
)
from detectors.rules.path_shapes import (
    build_path,
    format_path_pattern,
)
from detectors.rules.records import TermIdMap
from detectors.rules.shape_builder import ShapeBuilder
from detectors.rules.shape_nodes import Node, build_node, build_sparql_constraint

_ZONE = "(Z|[+-][0-9][0-9]:[0-9][0-9])$"
_INSTANT = f"^[1-9][0-9]{{3}}-.*T.*{_ZONE}"
_DATE_TIME = f"<{XSD}dateTime>"


@dataclass(frozen=True)
class LessThan(Rule, type_name="less-than", rdf_class="LessThan", keys=("other", "or_equal")):
    title = "One property below another"

    other: str
    or_equal: bool = True

    def __post_init__(self) -> None:
        self._set_fields(or_equal=bool(self.or_equal))

    @property
    def _operator(self) -> str:
        return "<=" if self.or_equal else "<"

    def build_statement(self, property_name: str, get_name: NameLookup) -> Message:
        template = templates.NEVER_EXCEEDS if self.or_equal else templates.IS_BELOW
        return template(property=property_name, other=format_property_name(get_name(self.other)))

    def get_validation_error(self) -> str | None:
        return "Choose two different properties." if self.other == self.predicate else None

    def build_query(self) -> str:
        operator = self._operator
        return f"""
            WITH pairs AS MATERIALIZED (
                SELECT rule, f.s, f.o, t.o AS other_o FROM facts f JOIN rules USING (rule)
                JOIN triples t ON t.s = f.s AND t.p = other
            ), parsed AS MATERIALIZED (
                SELECT id, number, {build_year_sql("lex")} AS year,
                    regexp_replace(lex, '{_ZONE}', '') AS text,
                    if(valid AND datatype = '{_DATE_TIME}' AND regexp_matches(lex, '{_INSTANT}'),
                        try_cast(lex AS TIMESTAMPTZ), NULL) AS instant
                FROM terms WHERE id IN (SELECT o FROM pairs UNION SELECT other_o FROM pairs)
            )
            SELECT DISTINCT rule, s, o, 'wrong', ''
            FROM pairs JOIN parsed a ON a.id = o JOIN parsed b ON b.id = other_o
            WHERE NOT coalesce(
                a.number {operator} b.number,
                a.instant {operator} b.instant,
                if(a.year = b.year,
                    left(a.text, length(b.text)) {operator} left(b.text, length(a.text)),
                    a.year < b.year),
                false
            )
        """

    def get_query_arguments(self, ids: TermIdMap) -> dict[str, object]:
        return {"other": ids[self.other]}

    def build_shape(self, builder: ShapeBuilder, exemptions: Sequence[Exemption]) -> Node:
        notations = builder.get_notations(self.predicate) | builder.get_notations(self.other)
        is_comparable = any(notations <= {"integer", name} for name in FRACTIONAL_TYPES)
        path = build_path(self.predicate)
        if (
            exemptions
            or is_path(self.predicate)
            or is_path(self.other)
            or not (is_comparable or notations in ({"date"}, {"instant"}))
        ):
            return build_node(
                property=path
                + self._build_sparql_constraint(build_exemption_filters(builder, exemptions))
            )
        parameter = "lessThanOrEquals" if self.or_equal else "lessThan"
        return build_node(property=path + build_node(**{parameter: self.other}))

    def _build_sparql_constraint(self, filters: list[str]) -> Node:
        operator = self._operator
        return build_sparql_constraint(
            "$this ?value",
            f"$this {format_path_pattern(self.predicate, '?value')} ; "
            f"{format_path_pattern(self.other, '?other')} .",
            *_build_comparison_bindings("?value"),
            *_build_comparison_bindings("?other"),
            "FILTER (!COALESCE(",
            f"  ?valueNumber {operator} ?otherNumber,",
            f"  ?valueInstant {operator} ?otherInstant,",
            "  IF(?valueYear = ?otherYear,",
            f"    SUBSTR(?valueText, 1, STRLEN(?otherText)) {operator}"
            " SUBSTR(?otherText, 1, STRLEN(?valueText)),",
            "    ?valueYear < ?otherYear),",
            "  false))",
            *filters,
        )


def _build_comparison_bindings(variable: str) -> list[str]:
    """Bind `variable` as a number, instant, year and text. Inapplicable ones stay unbound."""
    is_instant = f'DATATYPE({variable}) = {_DATE_TIME} && REGEX(STR({variable}), "{_INSTANT}")'
    year = f'<{XSD}integer>(REPLACE(STR({variable}), "^(-?[0-9]+).*", "$1"))'
    return [
        f"BIND (IF({build_is_number_sparql(variable)}, "
        f"{build_double_cast_sparql(variable)}, ?none) AS {variable}Number)",
        f"BIND (IF({is_instant}, {variable}, ?none) AS {variable}Instant)",
        f'BIND (IF(REGEX(STR({variable}), "{YEAR_PATTERN}"), {year}, ?none) AS {variable}Year)',
        f'BIND (REPLACE(STR({variable}), "{_ZONE}", "") AS {variable}Text)',
    ]
