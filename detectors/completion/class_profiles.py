"""The properties that a class's instances should have, and the classes of their values.

This is the second question of Alam et al.
"""

from dataclasses import dataclass

from detectors.graph.store import Graph
from detectors.graph.terms import TYPE
from detectors.rules import Count, InstancesOf, Rule, ValueClass
from detectors.thresholds import HIGH_CONFIDENCE, MIN_AGREEMENT


@dataclass(frozen=True)
class Expectation:
    """A rule that holds for `agree` of the `total` instances or values that it targets."""

    rule: Rule
    agree: int
    total: int


def find_class_expectations(graph: Graph, cls: str) -> list[Expectation]:
    """Return rules for `cls` such as: every automobile has a manufacturer, which is a company.

    Of the classes that the values share, only the narrowest is used.
    """
    rows = graph.fetch_rows(
        f"""
        WITH members AS (SELECT s FROM instances_of([$cls])),
        facts AS (SELECT s, p, o FROM triples SEMI JOIN members USING (s) WHERE p <> $type_id),
        usage AS (
            SELECT p, count(DISTINCT s) AS subject_count, count(*) AS n FROM facts GROUP BY p
        ),
        sizes AS (SELECT class, count(*) AS size FROM instances GROUP BY class),
        statements AS (
            SELECT p, NULL AS class, subject_count AS agree, (SELECT count(*) FROM members)
                AS total,
                0 AS size
            FROM usage
            UNION ALL
            SELECT p, class, count(*), n, size FROM facts JOIN instances ON o = instances.s
            JOIN usage USING (p) JOIN sizes USING (class)
            WHERE class IN (SELECT id FROM terms WHERE kind = 'iri') GROUP BY p, class, n, size
        )
        SELECT property.term, kind.term, agree, total
        FROM statements JOIN terms property ON p = property.id
            LEFT JOIN terms kind ON class = kind.id
        WHERE agree >= greatest({MIN_AGREEMENT}, {HIGH_CONFIDENCE} * total)
        QUALIFY row_number() OVER (
            PARTITION BY p, class IS NULL
            ORDER BY size, class IN (SELECT o FROM triples WHERE p = $type_id) DESC, kind.term
        ) = 1
        ORDER BY property.term, class NULLS FIRST
        """,
        {"cls": graph.id_of(cls), "type_id": graph.id_of(TYPE)},
    )
    target = InstancesOf(cls)
    return [
        Expectation(
            ValueClass(target, p, (value_class,)) if value_class else Count(target, p, 1),
            agree,
            total,
        )
        for p, value_class, agree, total in rows
    ]
