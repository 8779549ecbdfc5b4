"""Attributes of a fact itself: its text, numbers and annotations, and the facts about its ends.

Every attribute is a number, which is 1 for a token that is present. A fact that lacks an attribute
has the value `ABSENT`, so a threshold can also test for presence.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from detectors.graph.annotations import build_annotations_sql
from detectors.graph.store import Graph, format_id_list
from detectors.learning.ranking.expectation_propagation import Floats

ABSENT = -np.inf
# The family of the detectors' numeric evidence, whose `property` is a column index.
EVIDENCE = "evidence"
# Only this prefix of a text has tokens, which bounds the cost of abstracts.
MAX_TEXT_LENGTH = 300
# A hub's values of one property are no tokens, or a join with its facts would be quadratic.
MAX_VALUE_COUNT = 20


class Attribute(NamedTuple):
    """`property` is the ID of another property, or -1. `argument` is a token or a measure."""

    family: str
    property: int
    argument: str


def _build_words_sql(text: str) -> str:
    """Return an expression for the lower-case words of `text`, each between spaces."""
    split = rf"regexp_replace({text}, '(\p{{Ll}})(\p{{Lu}})', '\1 \2', 'g')"
    return rf"' ' || lower(regexp_replace({split}, '[^\pL\pN]+', ' ', 'g')) || ' '"


_MASK_SQL = r"""regexp_replace(regexp_replace(regexp_replace(
    text, '\p{Ll}+', 'a', 'g'), '\p{Lu}', 'A', 'g'), '\d', '9', 'g')"""
# Each family of tokens: a query for the `text` in which they occur, and an expression for all.
_CHARACTER_GRAMS = """flatten([[text[i:i + n] FOR i IN range(1, length(text) - n + 1)]
    FOR n IN [0, 1, 2]]) || if(length(text) <= 40, [text], [])"""
_WORDS = "[' ' || word || ' ' FOR word IN string_split(trim(text), ' ')]"
_TOKEN_FAMILIES = {
    "characters": ("SELECT row, chr(2) || text || chr(3) AS text FROM objects", _CHARACTER_GRAMS),
    "format": (
        f"SELECT row, chr(2) || {_MASK_SQL} || chr(3) AS text FROM objects",
        _CHARACTER_GRAMS,
    ),
    "words": (f"SELECT row, {_build_words_sql('text')} AS text FROM objects", _WORDS),
    "name": (f"SELECT row, {_build_words_sql('name')} AS text FROM subject_names", _WORDS),
}
_MEASURES = {
    "frequency": "use_count",
    "number": "number",
    "length": "length",
    "decimals": r"length(regexp_extract(text, '\.(\d+)', 1))",
    "words": "length(text) - length(replace(text, ' ', ''))",
    **{f"slot {index}": f"try_cast(slots[{index}] AS DOUBLE)" for index in (1, 2, 3, 4, -1)},
}
# Each other family: a query for (row, property, argument, value).
_QUERIES = {
    "measure": rf"""
        SELECT row, -1, unnest({list(_MEASURES)}), unnest([{", ".join(_MEASURES.values())}])
        FROM (SELECT *, if(datatype IS NULL, [], regexp_extract_all(text, '\d+')) AS slots
            FROM objects) LEFT JOIN (
            SELECT p, o, count(*) AS use_count FROM triples SEMI JOIN facts USING (p, o)
            GROUP BY ALL
        ) USING (p, o)""",
    "datatype": "SELECT row, -1, coalesce(lang, datatype, 'link'), 1 FROM objects",
    "count": "SELECT row, q, '', value_count FROM facts JOIN summaries ON node = s",
    "number": "SELECT row, q, '', number FROM facts JOIN summaries ON node = s",
    "ratio": """
        SELECT row, q, '', objects.number / summaries.number
        FROM objects JOIN summaries ON node = s AND q <> p WHERE objects.number IS NOT NULL""",
    "equality": """
        SELECT row, q, '', 1 FROM facts JOIN context ON (node, other) = (s, o) AND q <> p""",
    "context": "SELECT row, q, token, 1 FROM facts JOIN context_tokens ON node = s AND q <> p",
    "object count": "SELECT row, q, '', value_count FROM facts JOIN summaries ON node = o",
    "object context": "SELECT row, q, token, 1 FROM facts JOIN context_tokens ON node = o",
    "annotation": "SELECT DISTINCT row, q, token, 1 FROM facts JOIN annotations USING (s, p, o)",
    "annotation number": """
        SELECT row, q, '', max(number) FROM facts JOIN annotations USING (s, p, o) GROUP BY ALL""",
}
_RELATIONS_SQL = rf"""
    objects AS (
        SELECT row, s, p, o, left(lex, {MAX_TEXT_LENGTH}) AS text, length(lex) AS length,
            coalesce(number, moment) AS number, datatype, lang
        FROM facts JOIN terms ON o = id WHERE kind <> 'blank'
    ), subject_names AS (
        SELECT row, left(coalesce(label, regexp_extract(lex, '[^/#]*$')), {MAX_TEXT_LENGTH}) AS name
        FROM facts JOIN terms ON s = id LEFT JOIN (
            SELECT s, min(lex) AS label FROM triples JOIN terms ON o = id
            WHERE p IN {{label_properties}} AND s IN (SELECT s FROM facts) GROUP BY s
        ) USING (s) WHERE label IS NOT NULL OR kind = 'iri'
    ), context AS (
        SELECT s AS node, p AS q, o AS other FROM triples
        WHERE {{property_filter}} AND s IN (SELECT s FROM facts UNION SELECT o FROM facts)
    ), summaries AS (
        SELECT node, q, count(*) AS value_count, max(coalesce(number, moment)) AS number
        FROM context JOIN terms ON other = id GROUP BY ALL
    ), context_tokens AS (
        SELECT node, q, other::VARCHAR AS token FROM context
        QUALIFY count(*) OVER (PARTITION BY node, q) <= {MAX_VALUE_COUNT}
    ), annotations AS (FROM {{annotations}})
"""
_ANNOTATIONS_SQL = f"""
    SELECT s, p, o, property AS q, value::VARCHAR AS token, coalesce(number, moment) AS number
    FROM {build_annotations_sql()} JOIN terms ON id = value
"""


@dataclass(frozen=True)
class AttributeTable:
    """A sparse matrix: fact `rows[i]` has `values[i]` for the attribute at `columns[i]`.

    `attributes` has the fields of `Attribute` as its columns.
    """

    attributes: pd.DataFrame
    rows: NDArray[np.int64]
    columns: NDArray[np.int64]
    values: Floats

    def to_dense(self, rows: NDArray[np.int64], columns: NDArray[np.int64]) -> Floats:
        """Return the submatrix of the distinct indices `rows` and `columns`."""
        row_indices = pd.Index(rows).get_indexer(pd.Index(self.rows))
        column_indices = pd.Index(columns).get_indexer(pd.Index(self.columns))
        is_inside = (row_indices >= 0) & (column_indices >= 0)
        dense = np.full((len(rows), len(columns)), ABSENT)
        dense[row_indices[is_inside], column_indices[is_inside]] = self.values[is_inside]
        return dense


def list_attributes(
    graph: Graph, facts: pd.DataFrame, evidence: NDArray[np.float32]
) -> AttributeTable:
    """Return every attribute of a few thousand `facts`, whose numeric features are `evidence`."""
    queries = _QUERIES | {
        family: f"SELECT row, -1, unnest(list_distinct({tokens})), 1 FROM ({texts})"
        for family, (texts, tokens) in _TOKEN_FAMILIES.items()
    }
    rows, columns = np.nonzero(np.isfinite(evidence))
    queries[EVIDENCE] = "SELECT row, \"column\", '', value FROM evidence"
    entries = graph.fetch_arrow(
        f"""
        {_build_entries_sql(graph, queries, None)}
        SELECT family, property, argument, list(row) AS rows, list(value) AS "values"
        FROM entries GROUP BY ALL ORDER BY family, property, argument
        """,
        facts=_number_facts(facts),
        evidence=pa.table({"row": rows, "column": columns, "value": evidence[rows, columns]}),
    )
    row_lists = entries["rows"].combine_chunks()
    return AttributeTable(
        entries.select(Attribute._fields).to_pandas(),
        row_lists.flatten().to_numpy(),
        row_lists.value_parent_indices().to_numpy(),
        entries["values"].combine_chunks().flatten().to_numpy(),
    )


def compute_attributes(
    graph: Graph,
    facts: pd.DataFrame,
    evidence: NDArray[np.float32],
    attributes: Iterable[Attribute],
) -> dict[Attribute, Floats]:
    """Return the values of only the given `attributes`, for any number of `facts`."""
    selected = pd.DataFrame(sorted(set(attributes)), columns=Attribute._fields)
    values = np.full((len(selected), len(facts)), ABSENT)
    evidence_columns = selected.loc[selected["family"] == EVIDENCE, "property"]
    for index, column in zip(evidence_columns.index.tolist(), evidence_columns, strict=True):
        values[index] = np.nan_to_num(evidence[:, column], nan=ABSENT)
    all_queries = _QUERIES | {
        family: f"""SELECT row, -1, argument, 1 FROM ({texts})
            JOIN (FROM selected WHERE family = '{family}') ON contains(text, argument)"""
        for family, (texts, _) in _TOKEN_FAMILIES.items()
    }
    families = set(selected["family"])
    if queries := {family: sql for family, sql in all_queries.items() if family in families}:
        properties = selected.loc[selected["family"] != EVIDENCE, "property"].tolist()
        entries = graph.fetch_arrays(
            f"""
            {_build_entries_sql(graph, queries, properties)}
            SELECT "index", row, value FROM entries JOIN selected USING (family, property, argument)
            """,
            facts=_number_facts(facts),
            selected=pa.table(selected.reset_index()),
        )
        values[entries["index"], entries["row"]] = entries["value"]
    return dict(zip(map(Attribute._make, selected.to_numpy(object)), values, strict=True))


def _number_facts(facts: pd.DataFrame) -> pa.Table:
    return pa.table({"row": np.arange(len(facts)), **{name: facts[name] for name in "spo"}})


def _build_entries_sql(
    graph: Graph, queries: dict[str, str], properties: Collection[int] | None
) -> str:
    """Return a WITH clause that defines `entries`, reading the context of only `properties`."""
    relations = _RELATIONS_SQL.format(
        annotations=graph.snapshot.cache_query("annotations", _ANNOTATIONS_SQL),
        label_properties=format_id_list(graph.label_properties),
        property_filter="true" if properties is None else f"p IN {format_id_list(properties)}",
    )
    union = " UNION ALL ".join(
        f"""SELECT '{family}' AS family, row, property::INT AS property, argument,
            value::DOUBLE AS value FROM ({sql}) AS query(row, property, argument, value)"""
        for family, sql in queries.items()
    )
    return f"WITH {relations}, entries AS (FROM ({union}) WHERE isfinite(value))"
