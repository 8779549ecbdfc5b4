"""The facts that are predicted, and the aspects of their values."""

from dataclasses import dataclass

import pyarrow as pa

from detectors.graph.store import Graph
from detectors.graph.terms import LANG_STRING, STRING, TYPE, XSD
from detectors.prediction.surprises import MIN_PREDICTION_COUNT

# A longer text is prose, whose form is read from its start only.
MAX_SHAPE_LENGTH = 100
# A property is on a logarithmic scale if this fraction of its numbers is positive.
MIN_POSITIVE_FRACTION = 0.9

_VALUES_SQL = rf"""
    WITH counts AS (
        SELECT p, o, count(*)::INT AS n, o IN (SELECT s FROM context_triples) AS is_described
        FROM facts GROUP BY p, o
    ), typed AS (
        SELECT p, o, n, kind, coalesce(lang, '') AS lang, number, moment, is_described,
            -- A described resource is identified by its facts, whatever its IRI looks like.
            coalesce(kind = 'iri' AND NOT is_described
                OR datatype IN ('{STRING}', '{LANG_STRING}', '<{XSD}anyURI>')
                OR NOT starts_with(datatype, '<{XSD}'), false) AS has_form,
            if(has_form OR number IS NOT NULL, lex, NULL) AS lex,
            CASE WHEN NOT has_form THEN NULL WHEN coalesce(number, moment) IS NOT NULL THEN '9'
            ELSE regexp_replace(regexp_replace(
                -- A final X after digits is a check digit (ISO 7064).
                regexp_replace(left(lex, {MAX_SHAPE_LENGTH}), '(\d)X$', '\1'),
                '[\pL\pM]+([ _][\pL\pM]+)*', 'a', 'g'
            ), '\pN+', '9', 'g') END AS shape
        FROM counts JOIN terms ON o = id
    )
    SELECT *, sum(n) OVER w::INT AS fact_count, count(*) OVER w::INT AS value_count,
        count(number) OVER w >= count(moment) OVER w AS is_numeric,
        is_numeric AND sum(n * (number > 0)::INT) OVER w
            >= {MIN_POSITIVE_FRACTION} * sum(n * (number IS NOT NULL)::INT) OVER w
            AS is_logarithmic,
        CASE WHEN NOT is_numeric THEN moment WHEN NOT is_logarithmic THEN number
            WHEN number > 0 THEN ln(number) END AS position
    FROM typed WINDOW w AS (PARTITION BY p)
"""


@dataclass(frozen=True)
class Facts:
    """`facts` has s, p, o, the subject's narrowest `class`, and whether it `is_single`-valued.

    `entries` has a row for each distinct (p, o), with its count `n`. Its `position` is its number
    or date on the property's scale, and its `shape` its text with each run of letters as `a` and
    of digits as `9`. A number or date in text has the shape `9`.
    """

    graph: Graph
    facts: pa.Table
    entries: pa.Table

    @property
    def tables(self) -> dict[str, pa.Table]:
        return {"facts": self.facts, "entries": self.entries}


def load_facts(graph: Graph) -> Facts:
    """Return the facts of each property that is frequent enough to be predicted, except types."""
    facts = graph.fetch_arrow(
        f"""
        WITH classes AS (
            SELECT s, arg_min(o, (size, o)) AS class FROM (
                SELECT s, o, count(*) OVER (PARTITION BY o) AS size FROM triples WHERE p = $type
            ) GROUP BY s
        ), frequent AS (
            SELECT p FROM triples WHERE p <> $type
            GROUP BY p HAVING count(*) >= {MIN_PREDICTION_COUNT}
        )
        SELECT s, p, o, coalesce(class, -1) AS class,
            count(*) OVER (PARTITION BY s, p) = 1 AS is_single
        FROM triples SEMI JOIN frequent USING (p) LEFT JOIN classes USING (s)
        """,
        {"type": graph.id_of(TYPE)},
    )
    return Facts(graph, facts, graph.fetch_arrow(_VALUES_SQL, facts=facts))
