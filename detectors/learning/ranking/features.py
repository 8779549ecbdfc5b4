"""The features that findings can share, through which a verdict on one informs the others."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from detectors.base import MISSING
from detectors.graph.store import Graph
from detectors.graph.terms import TYPE
from detectors.learning.ranking.candidates import FAMILY_SQL

# Each feature, with the prior variance of its effect on the probit scale: how much findings that
# share it tend to share their verdict. A feature whose expression is null does not apply.
CATEGORICAL_FEATURES = {
    "if(flagged, 1, NULL)": 0.1,
    "if(flagged, hash(detector), NULL)": 0.2,
    'if(flagged, hash(detector, "check"), NULL)': 0.35,
    'if(flagged, hash(detector, "check", p), NULL)': 0.9,
    f"if(flagged, {FAMILY_SQL}, NULL)": 1.6,
    "hash(kind, p)": 0.3,
    "if(shape IS NULL, NULL, hash(kind, shape))": 0.2,
    "if(shape IS NULL, NULL, hash(kind, p, shape))": 0.7,
    "if(masked_text IS NULL, NULL, hash(kind, p, masked_text))": 0.3,
    "if(o < 0, NULL, hash(kind, p, o))": 0.5,
    "if(is_link, hash(kind, o), NULL)": 0.15,
    "hash(s)": 0.2,
    "hash(kind, s, p)": 0.15,
    "if(flagged AND missing_property IS NOT NULL, hash(missing_property), NULL)": 0.15,
    "if(flagged, hash(kind, p, missing_property), NULL)": 0.5,
    "if(class IS NULL, NULL, hash(kind, p, class))": 0.1,
    "if(origin IS NULL, NULL, hash(origin))": 0.15,
    "if(origin IS NULL, NULL, hash(kind, p, origin))": 0.3,
}
CATEGORICAL_VARIANCES = np.array(list(CATEGORICAL_FEATURES.values()))
# A property with no more values than this can sort resources into batches, such as by source.
MAX_ORIGIN_COUNT = 64

# Stored with the snapshot, because every run after the first verdict reads it.
_TERM_FEATURES_SQL = r"""
    WITH classes AS (
        SELECT s AS id, arg_min(o, (size, o)) AS class FROM (
            SELECT s, o, count(*) OVER (PARTITION BY o) AS size FROM triples WHERE p = $type
        ) GROUP BY s
    ), batch_properties AS (
        SELECT p, count(DISTINCT o) AS value_count, count(*) AS use_count
        FROM triples WHERE p <> $type GROUP BY p HAVING value_count BETWEEN 2 AND $max_origin_count
            AND use_count >= 10 * value_count AND use_count = count(DISTINCT s)
    ), origins AS (
        SELECT s AS id, arg_max(hash(p, o), (use_count, value_count, p)) AS origin
        FROM triples JOIN batch_properties USING (p) GROUP BY s
    ), texts AS (
        SELECT id, kind, datatype, regexp_replace(left(lex, 24), '[0-9]+', '9', 'g') AS digitless
        FROM terms
    )
    SELECT id, class, origin, kind <> 'literal' AS is_link,
        if(is_link, hash(class),
            hash(datatype, regexp_replace(digitless, '\pL+( \pL+)*', 'a', 'g'))) AS shape,
        if(NOT is_link AND contains(digitless, '9'), hash(digitless), NULL) AS masked_text
    FROM texts LEFT JOIN classes USING (id) LEFT JOIN origins USING (id) ORDER BY id
"""


@dataclass(frozen=True)
class Features:
    """`categorical` holds hashes, 0 where a feature does not apply. `numeric` is the evidence."""

    categorical: NDArray[np.uint64]
    numeric: NDArray[np.float32]


class FeatureExtractor:
    """Computes the features of candidates from the graph and the stored evidence."""

    def __init__(self, graph: Graph, evidence: Mapping[str, str], flagged: str) -> None:
        self.graph, self.evidence = graph, evidence
        # Resources that one faulty template or import made tend to lack the same property.
        self.missing_properties = graph.fetch_arrow(
            f"""
            SELECT s, arg_max(p, (prior, p)) AS missing_property FROM {flagged}
            WHERE kind = '{MISSING}' AND NOT is_category GROUP BY s
            """
        )
        self.term_features = graph.cache_query(
            "term_features",
            _TERM_FEATURES_SQL,
            {"type": graph.id_of(TYPE), "max_origin_count": MAX_ORIGIN_COUNT},
        )

    def __call__(self, candidates: pd.DataFrame) -> Features:
        # DuckDB reads Arrow's text in place, but makes Python objects of pandas's.
        rows = pa.table(candidates.assign(row=np.arange(len(candidates))))
        categorical = ", ".join(
            f"if(({feature}) IS NULL, 0, hash({i}, {feature}))::UBIGINT AS feature{i}"
            for i, feature in enumerate(CATEGORICAL_FEATURES)
        )
        table = self.graph.fetch_arrays(
            f"""
            SELECT row, {categorical} FROM rows LEFT JOIN missing_properties USING (s)
            LEFT JOIN (SELECT id AS s, class, origin FROM {self.term_features}) USING (s)
            LEFT JOIN (SELECT id AS o, is_link, shape, masked_text FROM {self.term_features})
                USING (o)
            """,
            rows=rows,
            missing_properties=self.missing_properties,
        )
        order = np.argsort(table.pop("row"))
        hashes = np.column_stack([column[order] for column in table.values()])
        return Features(hashes, self.fetch_numeric(candidates))

    def fetch_numeric(self, candidates: pd.DataFrame) -> NDArray[np.float32]:
        """Return the prior of each of `candidates`, then every detector's evidence on it."""
        facts = pa.table(candidates[["s", "p", "o"]].assign(row=np.arange(len(candidates))))
        numeric = [self._fetch_evidence(facts, source) for source in self.evidence.values()]
        return np.hstack([candidates[["prior"]].to_numpy(np.float32), *numeric])

    def _fetch_evidence(self, facts: pa.Table, evidence: str) -> NDArray[np.float32]:
        matches = self.graph.fetch_dataframe(
            f"""
            SELECT row, COLUMNS(evidence.* EXCLUDE (s, p, o))::FLOAT FROM facts
            JOIN {evidence} AS evidence USING (s, p, o)
            """,
            facts=facts,
        ).to_numpy(np.float64)
        numeric = np.full((len(facts), matches.shape[1] - 1), np.nan, dtype=np.float32)
        numeric[matches[:, 0].astype(np.int64)] = matches[:, 1:]
        numeric[np.isinf(numeric)] = np.nan
        return numeric
