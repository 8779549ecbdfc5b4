"""A resource that satisfies every condition has a value, as in a category's definition."""

from collections.abc import Sequence
from dataclasses import dataclass

from detectors.catalog import rules as templates
from detectors.graph.term_lookup import NameLookup
from detectors.graph.terms import BROADER, SUBCLASS_OF
from detectors.messages import Message
from detectors.rules.base import Exemption, Rule
from detectors.rules.conditions import Condition, HasValue
from detectors.rules.intervals import MOMENT, NUMBER, build_within_sql
from detectors.rules.records import TermIdMap
from detectors.rules.shape_builder import ShapeBuilder
from detectors.rules.shape_nodes import Node, build_node

_NO_ARGUMENTS = {"term_id": -1, "parent_predicate": "", "low": 0.0, "high": 0.0}
# The conclusion is condition 0, so one pass evaluates both the premise and the conclusion.
_QUERY = f"""
    WITH RECURSIVE conditions AS MATERIALIZED (
        SELECT rule, unnest(conditions, recursive := true) FROM rules
    ), hierarchy AS MATERIALIZED (
        SELECT term AS parent_predicate, s AS lower, o AS upper FROM triples JOIN terms ON p = id
        WHERE term IN ('{SUBCLASS_OF}', '{BROADER}')
    ), entailing(rule, position, p, o, parent_predicate) AS (
        SELECT rule, position, p, term_id, parent_predicate FROM conditions WHERE test = 'value'
        UNION
        SELECT rule, position, p, lower, parent_predicate FROM entailing
        JOIN hierarchy USING (parent_predicate) WHERE upper = o
    ), satisfied AS (
        SELECT rule, position, s FROM entailing JOIN triples USING (p, o)
        UNION
        SELECT rule, position, t.s FROM conditions JOIN triples t USING (p)
        JOIN instances_of((SELECT list(term_id) FROM conditions WHERE test = 'class')) i
            ON i.s = o AND class = term_id WHERE test = 'class'
        UNION
        SELECT rule, position, s FROM conditions JOIN triples USING (p) JOIN terms ON o = id
        WHERE test IN ('{NUMBER}', '{MOMENT}')
            AND if(test = '{NUMBER}', {build_within_sql(NUMBER)}, {build_within_sql(MOMENT)})
    )
    SELECT rule, s, o, 'missing', '' FROM focus JOIN rules USING (rule)
    LEFT JOIN (
        SELECT rule, s, count(*) AS satisfied_count, min(position) AS first
        FROM satisfied GROUP BY ALL
    ) USING (rule, s)
    WHERE coalesce(satisfied_count, 0) = size AND first IS DISTINCT FROM 0
"""


@dataclass(frozen=True)
class Implication(
    Rule, type_name="implication", rdf_class="Implication", keys=("value", "premise")
):
    title = "If … then …"
    statement_names_target = True

    value: str
    premise: tuple[Condition, ...]

    def __post_init__(self) -> None:
        self._set_fields(premise=tuple(sorted(set(self.premise), key=_get_sort_key)))

    @property
    def conclusion(self) -> HasValue:
        return HasValue(self.predicate, self.value)

    def build_statement(self, property_name: str, get_name: NameLookup) -> Message:
        target = self.target.describe(get_name)
        if conditions := [condition.describe(get_name) for condition in self.premise]:
            target = templates.RESTRICTED_TARGET(target=target, conditions=conditions)
        return self.conclusion.describe(get_name, target)

    def build_query(self) -> str:
        return _QUERY

    def get_query_arguments(self, ids: TermIdMap) -> dict[str, object]:
        conditions = [
            {
                "position": position,
                "p": ids[condition.predicate],
                **_NO_ARGUMENTS,
                **condition.get_query_arguments(ids),
            }
            for position, condition in enumerate((self.conclusion, *self.premise))
        ]
        return {"o": ids[self.value], "size": len(self.premise), "conditions": conditions}

    def build_shape(self, builder: ShapeBuilder, exemptions: Sequence[Exemption]) -> Node:
        """Return "some condition fails, or the value is present", since Core has no implication."""
        negations = [build_node(not_=condition.build_shape(builder)) for condition in self.premise]
        exempted_shapes = (
            [builder.build_enumeration(exemption.resource for exemption in exemptions)]
            if exemptions
            else []
        )
        return build_node(or_=[*negations, self.conclusion.build_shape(builder), *exempted_shapes])


def _get_sort_key(condition: Condition) -> list[str]:
    """Return the key of the premise's canonical order, on which the rule ID depends."""
    *values, last_value = map(repr, condition.get_fields().values())
    return [condition.type_name, *(f"{value}," for value in values), f"{last_value})"]
