"""Bounds on the number of values of a resource (SHACL, section 4.2)."""

from collections.abc import Sequence
from dataclasses import dataclass

from detectors.catalog import rules as templates
from detectors.graph.term_lookup import NameLookup
from detectors.messages import Message
from detectors.rules.base import TOO_FEW, TOO_MANY, Exemption, Rule, get_bounds_error
from detectors.rules.messages import (
    classify_bounds,
    describe_single_value,
)
from detectors.rules.path_shapes import (
    build_all_values_shape,
    build_path,
    format_path_pattern,
    is_qualified,
)
from detectors.rules.records import TermIdMap, to_optional_int
from detectors.rules.shape_builder import ShapeBuilder
from detectors.rules.shape_nodes import Node, build_disjunction, build_node, build_sparql_constraint


@dataclass(frozen=True)
class Count(Rule, type_name="count", rdf_class="Count", keys=("minimum", "maximum")):
    title = "How many values"
    statement_names_target = True

    minimum: int | None = None
    maximum: int | None = None

    def __post_init__(self) -> None:
        self._set_fields(
            minimum=to_optional_int(self.minimum) or None, maximum=to_optional_int(self.maximum)
        )

    def build_statement(self, property_name: str, get_name: NameLookup) -> Message:
        variant = classify_bounds(self.minimum, self.maximum)
        return (templates.COUNT_NONE if self.maximum == 0 else templates.COUNT[variant])(
            target=self.target.describe(get_name),
            property=property_name,
            noun=describe_single_value(property_name),
            count=self.minimum or self.maximum or 0,
            maximum=self.maximum or 0,
        )

    def get_validation_error(self) -> str | None:
        return get_bounds_error(self.minimum, self.maximum)

    def build_query(self) -> str:
        return f"""
            WITH counted AS (
                SELECT rule, s, coalesce(value_count, 0) AS value_count FROM focus
                LEFT JOIN (SELECT p, s, count(*) AS value_count FROM asserted GROUP BY p, s)
                    USING (p, s)
            )
            SELECT rule, s, NULL, if(value_count < low, 'missing', 'wrong'),
                if(value_count < low, '{TOO_FEW}', '{TOO_MANY}')
            FROM counted JOIN rules USING (rule)
            WHERE value_count < low OR (high >= 0 AND value_count > high)
        """

    def get_query_arguments(self, ids: TermIdMap) -> dict[str, object]:
        return {"low": self.minimum or 0, "high": -1 if self.maximum is None else self.maximum}

    def build_shape(self, builder: ShapeBuilder, exemptions: Sequence[Exemption]) -> Node:
        count_shape = self._build_count_shape(self.minimum, self.maximum)
        if not exemptions:
            return build_node(property=count_shape)
        subjects_by_values: dict[tuple[str, ...], list[str]] = {}
        for exemption in exemptions:
            subjects_by_values.setdefault(exemption.values, []).append(exemption.resource)
        exempted_shapes = [
            builder.build_enumeration(subjects) + self._build_exact_values_shape(builder, values)
            for values, subjects in subjects_by_values.items()
        ]
        return build_disjunction(count_shape, *exempted_shapes)

    def _build_count_shape(self, minimum: int | None, maximum: int | None) -> Node:
        if not is_qualified(self.predicate):
            return build_path(self.predicate) + build_node(minCount=minimum, maxCount=maximum)
        pattern = f"$this {format_path_pattern(self.predicate, '?value')}"
        tests = [f"?count < {minimum or 0}", *[f"?count > {maximum}"] * (maximum is not None)]
        return build_path(self.predicate) + build_sparql_constraint(
            "$this",
            "OPTIONAL { SELECT $this (COUNT(DISTINCT ?value) AS ?matches) WHERE {",
            f"    {pattern}",
            "  } GROUP BY $this }",
            "BIND (COALESCE(?matches, 0) AS ?count)",
            f"FILTER ({' || '.join(tests)})",
        )

    def _build_exact_values_shape(self, builder: ShapeBuilder, values: tuple[str, ...]) -> Node:
        if not values:
            return build_node(property=self._build_count_shape(None, 0))
        count_shape = self._build_count_shape(len(values), None)
        allowed = build_node(node=builder.build_enumeration(values))
        if not is_qualified(self.predicate):
            return build_node(property=count_shape + allowed)
        all_values = build_all_values_shape(self.predicate, allowed)
        return build_node(property=count_shape) + build_node(property=all_values)
