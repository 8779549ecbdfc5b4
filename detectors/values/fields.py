"""Fields: the sets of facts within which values are compared.

A field is a property. Where classes use one property for different things, such as a `value`
that is a number on measurements and a code on identifiers, each class has a separate field: most
of its values then share a format that is less than half as frequent overall.
"""

from dataclasses import dataclass

import pyarrow as pa

from detectors.graph.store import Graph
from detectors.graph.terms import TYPE
from detectors.rules import InstancesOf, SubjectsOf, Target
from detectors.thresholds import MAJORITY_FRACTION, MIN_SAMPLE_SIZE

ANY_CLASS = -1


@dataclass(frozen=True)
class Field:
    p: int
    predicate: str
    name: str
    target: Target
    is_label: bool


def partition_into_fields(graph: Graph, literals: pa.Table) -> tuple[list[Field], pa.Table]:
    """Return the fields of `graph`, and the table (s, p, o, field) of its facts except types."""
    scoped_facts = graph.fetch_arrow(
        f"""
        WITH class_sizes AS (
            SELECT o, count(*) AS n FROM triples WHERE p = $type GROUP BY o
            HAVING n >= {MIN_SAMPLE_SIZE}
        ), primary_classes AS (
            SELECT s, arg_min(o, (n, o)) AS class FROM triples JOIN class_sizes USING (o)
            WHERE p = $type GROUP BY s
        ), classified AS MATERIALIZED (
            SELECT s, p, o, coalesce(class, {ANY_CLASS}) AS class
            FROM triples LEFT JOIN primary_classes USING (s) WHERE p <> $type
        ), formats AS (
            SELECT p, class, hash(datatype, if(contains(outline, '9'), outline, '')) AS format,
                count(*) AS n
            FROM classified LEFT JOIN literals USING (o) GROUP BY ALL
        ), fractions AS (
            SELECT p, class, n, n / sum(n) OVER (PARTITION BY p, class) AS in_class,
                sum(n) OVER (PARTITION BY p, format) / sum(n) OVER (PARTITION BY p) AS overall
            FROM formats
        ), partitioned AS (
            SELECT DISTINCT p, true AS is_partitioned FROM fractions
            WHERE n >= {MIN_SAMPLE_SIZE} AND in_class >= {MAJORITY_FRACTION}
                AND overall < in_class / 2
        )
        SELECT s, p, o, if(is_partitioned, class, {ANY_CLASS}) AS class
        FROM classified LEFT JOIN partitioned USING (p)
        """,
        {"type": graph.id_of(TYPE)},
        literals=literals,
    )
    scopes = graph.fetch_arrow(
        """
        SELECT p, class, (row_number() OVER (ORDER BY p, class) - 1)::INT AS field
        FROM (SELECT DISTINCT p, class FROM scoped_facts) ORDER BY field
        """,
        scoped_facts=scoped_facts,
    )
    facts = graph.fetch_arrow(
        "SELECT s, p, o, field FROM scoped_facts JOIN scopes USING (p, class)",
        scoped_facts=scoped_facts,
        scopes=scopes,
    )
    return _build_fields(graph, scopes["p"].to_pylist(), scopes["class"].to_pylist()), facts


def _build_fields(graph: Graph, property_ids: list[int], class_ids: list[int]) -> list[Field]:
    ids = list({*property_ids, *class_ids} - {ANY_CLASS})
    terms = dict(zip(ids, graph.get_terms(ids), strict=True))
    return [
        Field(
            p,
            terms[p],
            name,
            SubjectsOf(terms[p]) if class_id == ANY_CLASS else InstancesOf(terms[class_id]),
            p in graph.label_properties,
        )
        for p, class_id, name in zip(
            property_ids, class_ids, graph.get_property_names(property_ids), strict=True
        )
    ]
