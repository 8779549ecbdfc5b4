"""The tables that all checks share, computed once."""

from collections import defaultdict, namedtuple
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from detectors.base import DECISION_THRESHOLD, WRONG, Context
from detectors.graph.store import Graph, Params
from detectors.graph.terms import LANG_STRING, STRING
from detectors.label_filters import get_confirmed_errors
from detectors.numerics.arrays import Flags, Floats, Ints
from detectors.thresholds import MAX_FORMATTED_LENGTH
from detectors.values.candidates import BATCH_SIZE, EVERY_SUBJECT
from detectors.values.column_store import ColumnStore
from detectors.values.fields import partition_into_fields

# A final X after several digits is a check digit (ISO 7064), as in an ISBN, and counts as a digit.
_DIGITS_SQL = r"regexp_replace(lex, '([0-9][0-9][0-9]-?)X$', '\10')"
# The class of each character of `lex`, as in `AA-999`.
MASK_SQL = f"""translate(
    {_DIGITS_SQL}, '012345678BCDEFGHIJKLMNOPQRSTUVWXYZbcdefghijklmnopqrstuvwxyz',
    '999999999AAAAAAAAAAAAAAAAAAAAAAAAAaaaaaaaaaaaaaaaaaaaaaaaaa'
)"""
_LITERALS_SQL = rf"""
    SELECT id AS o, lex, datatype, lang, valid, number, moment,
        datatype IN ('{STRING}', '{LANG_STRING}') AS is_text,
        CASE WHEN NOT is_text OR strlen(lex) > {MAX_FORMATTED_LENGTH} THEN ''
            WHEN number IS NOT NULL THEN '9'
            ELSE {_DIGITS_SQL}.regexp_replace('[\pL\pM]+', 'a', 'g')
                .regexp_replace('^-?[0-9]+|[0-9]+', '9', 'g').replace(' -9', ' 9')
        END AS outline
    FROM terms WHERE kind = 'literal'
"""


class ValueProfile:
    """A graph's values by field. The queries of `fetch_arrow` and `iter_rows` can read:

    - `facts(s, p, o, field)`
    - `value_counts(field, o, n)`: each distinct value of a field. `n` excludes confirmed errors.
    - `literals`: the rows of `value_counts` that are literals, with the columns of `terms`,
      `is_text`, and `outline`, in which `9` is a number or a run of digits and `a` is a word.
    - `unflagged`: the `literals` that no earlier check found to be likely errors.
    """

    def __init__(self, graph: Graph, context: Context) -> None:
        graph.load_into_memory()
        self.graph, self.min_score = graph, context.min_score
        self._labels_by_property = dict(iter(context.labels.groupby("p")))
        self.notes: list[str] = []
        self._evidence_tables: list[pd.DataFrame] = []
        literal_terms = graph.fetch_arrow(_LITERALS_SQL)
        self.fields, self.facts = partition_into_fields(graph, literal_terms)
        value_counts = graph.fetch_arrow(
            """
            SELECT field, o, (count(*) - count(is_error))::INT AS n FROM facts
            LEFT JOIN (SELECT DISTINCT *, true AS is_error FROM errors) USING (s, p, o)
            GROUP BY ALL
            """,
            facts=self.facts,
            errors=get_confirmed_errors(context.labels),
        )
        self._tables = {"facts": self.facts, "value_counts": value_counts}
        self._tables["literals"] = self._tables["unflagged"] = self.fetch_arrow(
            "FROM value_counts JOIN literal_terms USING (o)", literal_terms=literal_terms
        )
        self._excluded_objects: defaultdict[int, list[int]] = defaultdict(list)

    def fetch_arrow(self, sql: str, params: Params = None, **frames: Any) -> pa.Table:
        return self.graph.fetch_arrow(sql, params, **self._tables, **frames)

    def iter_rows(self, sql: str, params: Params = None, **frames: Any) -> Iterator[Any]:
        """Yield the rows of `sql` as named tuples. Use it for candidates, not for all facts."""
        table = self.fetch_arrow(sql, params, **frames)
        row_type = namedtuple("row_type", table.column_names)  # type: ignore[misc]
        for batch in table.to_batches(BATCH_SIZE):
            yield from map(row_type._make, zip(*batch.to_pydict().values(), strict=True))

    @cached_property
    def columns(self) -> ColumnStore:
        return ColumnStore(self.graph, self.facts, len(self.fields))

    @cached_property
    def prose_fields(self) -> set[int]:
        """The fields in which most values are long text."""
        is_prose = f"is_text AND strlen(lex) > {MAX_FORMATTED_LENGTH} AND contains(lex, ' ')"
        sql = f"SELECT field FROM literals GROUP BY field HAVING avg(({is_prose})::INT) > 1 / 2"
        return {row.field for row in self.iter_rows(sql)}

    @cached_property
    def integer_fields(self) -> set[int]:
        """The fields in which no value has decimal digits, after either a point or a comma."""
        has_decimals = r"regexp_matches(lex, '\d(\.\d|,(\d\d?|\d{4,})\b)')"
        sql = f"SELECT field FROM literals GROUP BY field HAVING NOT bool_or({has_decimals})"
        return {row.field for row in self.iter_rows(sql)}

    def exclude_likely_errors(self, candidates: pa.Table) -> None:
        """Hide the values that are likely errors according to `candidates` from later checks."""
        errors = self.fetch_arrow(
            f"""
            SELECT field, o FROM candidates
            WHERE score >= {DECISION_THRESHOLD} AND s = {EVERY_SUBJECT}
            """,
            candidates=candidates,
        )
        for field, o in zip(*errors.to_pydict().values(), strict=True):
            self._excluded_objects[field].append(o)
        if len(errors):
            self._tables["unflagged"] = self.fetch_arrow(
                "FROM unflagged ANTI JOIN errors USING (field, o)", errors=errors
            )

    def is_excluded(self, field: int, objects: Ints) -> Flags:
        """Return a mask of the `objects` that an earlier check found to be errors in `field`."""
        return np.isin(objects, self._excluded_objects[field])

    def get_verdict_weights(self, field: int, subjects: Ints, objects: Ints) -> Floats:
        """Return a weight for each fact: up to 1 if labelled right, down to -1 if wrong, else 0."""
        labels = self._labels_by_property.get(self.fields[field].p)
        if labels is None:
            return np.zeros(len(subjects))
        signs = np.where(labels["accepted"] == (labels["kind"] == WRONG), -1, 1)
        weights = (signs * labels["weight"]).groupby([labels["s"], labels["o"]]).mean()
        index = pd.MultiIndex.from_arrays([subjects, objects])
        return np.asarray(weights.reindex(index, fill_value=0), dtype=float)

    def add_evidence(self, table: pd.DataFrame) -> None:
        """Add the numeric columns of `table`, whose key is (s, p, o), to the evidence."""
        self._evidence_tables.append(table)

    def build_evidence(self) -> pd.DataFrame:
        """Return the frequency of each literal in its field, and the columns that checks added."""
        evidence = self.fetch_arrow("""
            WITH fractions AS (
                SELECT field, o, greatest(sum(n) OVER (PARTITION BY field), 1) AS size,
                    (n / size)::FLOAT AS value_share,
                    (sum(n) OVER (PARTITION BY field, outline) / size)::FLOAT AS format_share,
                    (sum(n) OVER (PARTITION BY field, datatype) / size)::FLOAT AS datatype_share,
                    (number IS NOT NULL)::FLOAT AS is_number,
                    length(lex)::FLOAT AS text_length
                FROM literals
            )
            SELECT * EXCLUDE (field, size) FROM facts JOIN fractions USING (field, o)
        """)
        for table in self._evidence_tables:
            evidence = self.graph.fetch_arrow(
                "FROM evidence FULL JOIN added USING (s, p, o)", evidence=evidence, added=table
            )
        frame: pd.DataFrame = evidence.to_pandas()
        return frame
