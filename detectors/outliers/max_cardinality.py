"""Resources with more values of a property than their peers have."""

import numpy as np
import pandas as pd

from detectors.base import NO_OBJECT, TOO_MANY
from detectors.graph.terms import XSD
from detectors.outliers.peer_context import PeerContext
from detectors.priors import add_scores, compute_consistency
from detectors.thresholds import MIN_SUPPORT, RARE_FRACTION, ROUNDING_TOLERANCE

_ABOVE_MAXIMUM_SQL = f"""
    WITH violations AS MATERIALIZED (
        SELECT bounds.*, s, n FROM bounds JOIN members USING (group_id)
        JOIN cardinalities USING (s, p, is_incoming) WHERE n > high
    ), value_summaries AS (
        -- One value in several languages, or in several units, is no surplus.
        SELECT s, p, count(DISTINCT lang) > 1 OR count(DISTINCT datatype) FILTER (
                number IS NOT NULL AND lang IS NULL AND NOT starts_with(datatype, '<{XSD}')
            ) > 1 AS are_translations,
            if(count(number) = count(*) AND count(moment) = 0 AND bool_or(number % 1 <> 0)
                AND max(number) - min(number) <= {ROUNDING_TOLERANCE} * max(number),
                1, count(DISTINCT coalesce(number, moment, id))) AS distinct_count,
            CASE WHEN bool_or(kind <> 'literal') THEN 'link'
                WHEN count(coalesce(number, moment)) = count(*) THEN 'measure'
                ELSE 'text' END AS value_kind
        FROM triples SEMI JOIN violations USING (s, p) JOIN terms ON o = id GROUP BY s, p
    ), linked_values AS (
        -- Values that link to each other, such as a county and its state, are one answer.
        SELECT DISTINCT a.s, a.p, true AS are_linked
        FROM (FROM triples SEMI JOIN violations USING (s, p)) AS a
        JOIN context_triples AS link ON link.s = a.o
        JOIN triples AS b ON (b.s, b.p, b.o) = (a.s, a.p, link.o) AND b.o <> a.o
    )
    SELECT violations.*, {NO_OBJECT} AS o, value_kind, distinct_count <= high AS is_redundant,
        are_linked IS NOT NULL AS are_linked
    FROM violations JOIN value_summaries USING (s, p) LEFT JOIN linked_values USING (s, p)
    WHERE NOT is_incoming AND NOT are_translations
    UNION ALL BY NAME
    SELECT violations.* REPLACE (link.s AS s), violations.s AS o, 'incoming' AS value_kind,
        false AS is_redundant, false AS are_linked
    FROM violations JOIN context_triples AS link ON (link.o, link.p) = (violations.s, violations.p)
    WHERE is_incoming AND n <= 2 * high
"""


def score_surplus_values(peers: PeerContext, bounds: pd.DataFrame) -> pd.DataFrame:
    """Return a scored row for each resource with more values than the `high` of `bounds`."""
    # A higher normal count is no upper bound.
    is_strict = bounds["high"].between(1, MIN_SUPPORT) & (bounds["above_count"] > 0)
    # Nor is a count that is often exceeded.
    is_strict &= bounds["above_count"] < 2 * RARE_FRACTION * bounds["at_high_count"]
    rows = peers.graph.fetch_dataframe(_ABOVE_MAXIMUM_SQL, bounds=bounds[is_strict])
    rows["claim"] = np.where(rows["is_incoming"], "", TOO_MANY)
    tables = [_add_kind_scores(group, str(kind)) for kind, group in rows.groupby("value_kind")]
    return peers.select_one_per_fact(pd.concat(tables)) if tables else rows


def _add_kind_scores(rows: pd.DataFrame, value_kind: str) -> pd.DataFrame:
    """Score `rows` by `value_kind`: a second number contradicts, and a second link may be true."""
    count = rows["at_high_count"]
    return add_scores(
        rows,
        f"outliers.cardinality.too_many.{value_kind}",
        consistency=compute_consistency(count, count + rows["above_count"]),
        # A property that may repeat does so on many resources, and sometimes more than once.
        benign_repeats=np.log(rows["above_count"]),
        benign_long_tail=np.log(rows["far_above_count"].clip(lower=1)),
        benign_variable_count=rows["low"] < rows["high"],
        benign_redundant=rows["is_redundant"],
        benign_linked=rows["are_linked"],
        benign_optional=rows["optional_fraction"],
        benign_truncated=rows["is_truncated"],
    )
