"""Where a corrected value can come from: the value itself, or its context in the graph."""

from collections.abc import Mapping
from typing import NamedTuple

import pyarrow as pa

from detectors.graph.store import Graph, format_id_list

# A misspelt value is compared with this many of its property's most frequent values.
MAX_VOCABULARY_SIZE = 500
MAX_EDIT_DISTANCE = 2
# The edit distance is quadratic in the length.
MAX_SPELLING_LENGTH = 80


class Source(NamedTuple):
    """A kind of source, with the IDs of the properties that it follows, or -1."""

    kind: str
    first: int = -1
    second: int = -1


class SourceKind(NamedTuple):
    """`sql` gives (row, first, second, o), with the ID of a term, for the table `facts`.

    `cost` adds to that of a transformation. A source that `is_copied` allows no transformation.
    """

    sql: str
    cost: float
    is_copied: bool = True
    min_distinct_count: int = 2


OWN_VALUE = Source("value")
SOURCE_KINDS = {
    # Another property of the same resource.
    "sibling": SourceKind(
        "SELECT row, q, -1, o FROM facts JOIN siblings USING (s) WHERE q <> p", 2, is_copied=False
    ),
    "subject": SourceKind("SELECT row, -1, -1, s FROM facts", 3, is_copied=False),
    # A property of a resource that this one links to.
    "linked": SourceKind(
        """SELECT row, q, linked.p, linked.o FROM facts JOIN siblings USING (s) JOIN (
            SELECT s, p, any_value(o) AS o FROM triples
            WHERE {second} AND s IN (SELECT o FROM siblings) GROUP BY ALL HAVING count(*) = 1
        ) AS linked ON linked.s = siblings.o WHERE q <> facts.p""",
        3,
    ),
    # The majority value among the resources that agree with this one on another property.
    "peers": SourceKind(
        """SELECT row, q, -1, majority FROM facts JOIN siblings USING (s) JOIN (
            SELECT keyed.p AS q, keyed.o, valued.p, valued.o AS majority, count(*) AS vote_count
            FROM triples AS keyed SEMI JOIN siblings ON (keyed.p, keyed.o) = (q, siblings.o)
            JOIN (FROM triples WHERE p IN (SELECT p FROM facts)) AS valued ON valued.s = keyed.s
            GROUP BY keyed.p, keyed.o, valued.p, valued.o
            -- A single vote may be the example's own, once its correction has been applied.
            QUALIFY vote_count > 1 AND
                2 * vote_count > sum(vote_count) OVER (PARTITION BY keyed.p, keyed.o, valued.p)
        ) USING (q, o, p) WHERE q <> p""",
        6,
        min_distinct_count=3,
    ),
    # The one frequent value of the property that differs by a typing error, other than in digits.
    "spelling": SourceKind(
        f"""SELECT row, -1, -1, id FROM facts JOIN (
            SELECT p, text, id, damerau_levenshtein(text, lex) AS distance
            FROM (SELECT DISTINCT p, text FROM facts) JOIN (
                SELECT p, id, lex FROM triples JOIN terms ON o = id
                WHERE p IN (SELECT p FROM facts) AND kind = 'literal'
                    AND length(lex) <= {MAX_SPELLING_LENGTH}
                GROUP BY p, id, lex HAVING count(*) > 1 QUALIFY row_number()
                    OVER (PARTITION BY p ORDER BY count(*) DESC, id) <= {MAX_VOCABULARY_SIZE}
            ) USING (p)
            WHERE abs(length(text) - length(lex)) <= {MAX_EDIT_DISTANCE}
                AND regexp_extract_all(text, '[0-9]') = regexp_extract_all(lex, '[0-9]')
                AND distance BETWEEN 1 AND least({MAX_EDIT_DISTANCE}, length(lex) // 4)
            QUALIFY count(*) OVER (PARTITION BY p, text ORDER BY distance) = 1
        ) USING (p, text)""",
        2,
    ),
    # The one resource that has the value as its name.
    "namesake": SourceKind(
        """SELECT row, -1, -1, named FROM facts JOIN (
            SELECT lower(lex) AS name, min(s) AS named FROM triples JOIN terms ON o = id
            WHERE p IN {labels} AND name IN (SELECT lower(text) FROM facts)
            GROUP BY name HAVING min(s) = max(s)
        ) ON name = lower(text) AND named <> s""",
        1,
    ),
}


def fetch_source_terms(
    graph: Graph, facts: pa.Table, only: Source | None = None
) -> Mapping[Source, Mapping[int, str]]:
    """Return, for each source or for `only`, the term that it gives each row of `facts`.

    `facts` has the columns row, s, p and text, the lexical form of the value. A property with
    several values is no source, and nor is a blank node or a triple term.
    """
    filters = {
        name: "true" if only is None else f"p = {getattr(only, name)}"
        for name in ("first", "second")
    }
    labels = format_id_list(graph.label_properties)
    union = " UNION ALL ".join(
        f"SELECT '{name}', * FROM ({kind.sql.format(labels=labels, **filters)})"
        for name, kind in SOURCE_KINDS.items()
        if only is None or name == only.kind
    )
    rows = graph.fetch_rows(
        f"""
        WITH siblings AS (
            SELECT s, p AS q, any_value(o) AS o FROM triples
            WHERE {filters["first"]} AND s IN (SELECT s FROM facts) GROUP BY ALL HAVING count(*) = 1
        )
        SELECT name, "first", "second", list(row), list(term)
        FROM ({union}) AS sourced(name, row, "first", "second", id) JOIN terms USING (id)
        WHERE kind IN ('iri', 'literal') GROUP BY ALL ORDER BY 1, 2, 3
        """,
        facts=facts,
    )
    return {Source(*source): dict(zip(ids, terms, strict=True)) for *source, ids, terms in rows}
