"""Build the parts of a rule's shape that depend on the graph."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from detectors.graph.property_paths import decode_path
from detectors.graph.terms import (
    INTEGER_BOUNDS,
    LANG_STRING,
    NUMERIC_TYPES,
    STRING,
    XSD,
    format_sql_list,
    is_blank,
)
from detectors.rules.path_shapes import (
    build_sequence_path,
    build_some_value_shape,
    is_qualified,
)
from detectors.rules.shape_nodes import Node, Value, build_disjunction, build_node, sh

if TYPE_CHECKING:
    from detectors.graph.store import Graph

Anchor = tuple[str, tuple[str, ...]]
_INTEGER_TYPES = tuple(f"<{XSD}{name}>" for name in INTEGER_BOUNDS)

# Validators agree on the order of two values only if both have the same one of these notations.
_NOTATION_SQL = rf"""CASE
    WHEN number IS NOT NULL AND datatype IN {format_sql_list(_INTEGER_TYPES)} THEN 'integer'
    WHEN number IS NOT NULL AND datatype IN {format_sql_list(NUMERIC_TYPES)}
        THEN regexp_extract(datatype, '#(.*)>', 1)
    WHEN number IS NULL AND (kind <> 'literal' OR datatype IN ('{STRING}', '{LANG_STRING}'))
        THEN 'text'
    WHEN valid AND datatype = '<{XSD}date>' AND regexp_full_match(lex, '[1-9]\d{{3}}-\d\d-\d\d')
        THEN 'date'
    WHEN valid AND datatype = '<{XSD}dateTime>'
        AND regexp_full_match(lex, '[1-9]\d{{3}}-.*(Z|[+-]\d\d:\d\d)') THEN 'instant'
    ELSE 'other' END"""


class InexpressibleError(Exception):
    """SHACL cannot express a rule or a term. The message gives the reason."""


class ShapeBuilder:
    """Refers to terms in shapes, blank nodes included, and caches each property's notations."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._notations: dict[str, frozenset[str]] = {}

    @cached_property
    def anchors(self) -> dict[str, Anchor]:
        """For each blank node, an IRI and a path that reach only that node."""
        rows = self._graph.fetch_rows("SELECT node, root, path FROM anchors")
        ids = list({id_ for node, root, path in rows for id_ in (node, root, *path)})
        terms_by_id = dict(zip(ids, self._graph.get_terms(ids), strict=True))
        return {
            terms_by_id[node]: (terms_by_id[root], tuple(terms_by_id[p] for p in path))
            for node, root, path in rows
        }

    def get_anchor(self, blank_node: str) -> Anchor:
        if blank_node not in self.anchors:
            raise InexpressibleError(f"no IRI and path reach the blank node {blank_node} alone")
        return self.anchors[blank_node]

    def get_notations(self, predicate: str) -> frozenset[str]:
        if predicate not in self._notations:
            rows = self._graph.fetch_rows(
                f"""SELECT DISTINCT {_NOTATION_SQL} FROM terms
                WHERE id IN (SELECT o FROM triples WHERE p = ?)""",
                [self._graph.id_of(decode_path(predicate)[-1].predicate)],
            )
            self._notations[predicate] = frozenset(notation for (notation,) in rows)
        return self._notations[predicate]

    def build_enumeration(self, terms: Iterable[str]) -> Node:
        """Return the shape to which exactly `terms` conform."""
        sorted_terms = sorted(set(terms))
        ground_terms: list[Value] = [term for term in sorted_terms if not is_blank(term)]
        blank_shapes = [
            self._build_blank_node_shape(term) for term in sorted_terms if is_blank(term)
        ]
        return build_disjunction(
            *([build_node(in_=ground_terms)] if ground_terms or not blank_shapes else []),
            *blank_shapes,
        )

    def build_has_value(self, predicate: str, value: str, parent_predicate: str = "") -> Node:
        """Return a shape that requires `value`, or a descendant of it by `parent_predicate`."""
        suffix: list[Value] = [build_node(zeroOrMorePath=parent_predicate)] * bool(parent_predicate)
        if is_qualified(predicate):
            value_shape = (
                self._build_reaches_shape(suffix, value)
                if suffix
                else self.build_enumeration([value])
            )
            return build_some_value_shape(predicate, value_shape)
        steps: list[Value] = [step.predicate for step in decode_path(predicate)]
        return self._build_reaches_shape(steps + suffix, value)

    def _build_reaches_shape(self, steps: Sequence[Value], value: str) -> Node:
        path = build_node(path=build_sequence_path(steps))
        if not is_blank(value):
            return path + build_node(hasValue=value)
        value_shape = self._build_blank_node_shape(value)
        return path + build_node(qualifiedValueShape=value_shape, qualifiedMinCount=1)

    def build_same_term_sparql(self, variable: str, term: str) -> str:
        """Return a SPARQL expression that holds if `variable` is bound to `term`."""
        if not is_blank(term):
            return f"sameTerm({variable}, {term})"
        root, steps = self.get_anchor(term)
        return f"(isBlank({variable}) && EXISTS {{ {root} {'/'.join(steps)} {variable} }})"

    def _build_blank_node_shape(self, term: str) -> Node:
        root, steps = self.get_anchor(term)
        inverse_path = build_sequence_path(
            [build_node(inversePath=step) for step in reversed(steps)]
        )
        return build_node(
            nodeKind=sh("BlankNode"), property=build_node(path=inverse_path, hasValue=root)
        )
