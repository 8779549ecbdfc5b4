"""A functional dependency between two properties, which SHACL Core cannot express.

Among resources that disagree, the majority value is not flagged. After a tie, all values are.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from detectors.catalog import rules as templates
from detectors.graph.term_lookup import NameLookup
from detectors.messages import Message
from detectors.rules.base import Exemption, Rule, build_exemption_filters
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


@dataclass(frozen=True)
class Determines(Rule, type_name="determines", rdf_class="Determines", keys=("by",)):
    title = "One property determines another"

    by: str

    def build_statement(self, property_name: str, get_name: NameLookup) -> Message:
        determinant = format_property_name(get_name(self.by))
        return templates.DETERMINES(property=property_name, determinant=determinant)

    def get_validation_error(self) -> str | None:
        return "Choose two different properties." if self.by == self.predicate else None

    def build_query(self) -> str:
        return """
            WITH keyed AS MATERIALIZED (
                SELECT rule, f.s, f.o, t.o AS key FROM facts f JOIN rules USING (rule)
                JOIN triples t ON t.s = f.s AND t.p = determinant
            ), outvoted AS (
                SELECT rule, key, o, count(*) AS votes FROM keyed GROUP BY rule, key, o
                QUALIFY count(*) OVER (PARTITION BY rule, key ORDER BY votes DESC) > 1
            )
            SELECT DISTINCT rule, s, o, 'wrong', '' FROM keyed JOIN outvoted USING (rule, key, o)
        """

    def get_query_arguments(self, ids: TermIdMap) -> dict[str, object]:
        return {"determinant": ids[self.by]}

    def build_shape(self, builder: ShapeBuilder, exemptions: Sequence[Exemption]) -> Node:
        query = build_sparql_constraint(
            "$this ?value",
            *self._build_vote_subquery("?value", "?for"),
            *self._build_vote_subquery("?rival", "?against"),
            "FILTER (!sameTerm(?rival, ?value) && ?against >= ?for)",
            f"FILTER EXISTS {{ $this {format_path_pattern(self.predicate, '?value')} }}",
            *build_exemption_filters(builder, exemptions),
        )
        return build_node(property=build_path(self.predicate) + query)

    def _build_vote_subquery(self, value: str, count: str) -> list[str]:
        key_pattern = format_path_pattern(self.by, "?key")
        return [
            f"{{ SELECT $this ?key {value} (COUNT(DISTINCT ?peer) AS {count}) WHERE {{",
            f"    $this {key_pattern} .",
            f"    ?peer {key_pattern} ; {format_path_pattern(self.predicate, value)} .",
            f"    {self.target.build_sparql_pattern('?peer')}",
            f"  }} GROUP BY $this ?key {value} }}",
        ]
