"""Resources with fewer values of a property than their peers have, or none."""

import numpy as np
import pandas as pd

from detectors.base import NO_OBJECT, TOO_FEW
from detectors.outliers.peer_context import PeerContext
from detectors.priors import add_scores, compute_consistency
from detectors.thresholds import COMMON_FRACTION, MIN_FREQUENT_COUNT

# Gaps are systematic if several share a value, such as a source, and it mostly comes with a gap.
_BELOW_MINIMUM_SQL = f"""
    WITH gaps AS MATERIALIZED (
        SELECT bounds.*, s, coalesce(n, 0) AS n FROM bounds JOIN members USING (group_id)
        LEFT JOIN cardinalities USING (s, p, is_incoming)
        WHERE below_count > 0 AND coalesce(n, 0) < low
    ), modes AS (
        SELECT group_id, p, max(use_count) AS mode_count FROM (
            SELECT group_id, p, count(*) AS use_count FROM bounds JOIN members USING (group_id)
            JOIN triples USING (s, p) WHERE below_count > 0 GROUP BY group_id, p, o
        ) GROUP BY ALL
    ), gap_attributes AS MATERIALIZED (
        SELECT series, group_id, s, triples.p AS other_p, o,
            count(*) OVER (PARTITION BY series, other_p, o) AS gap_count
        FROM gaps JOIN triples USING (s) WHERE below_count < {COMMON_FRACTION} * member_count
        QUALIFY gap_count >= {MIN_FREQUENT_COUNT}
    ), systematic_gaps AS (
        SELECT DISTINCT series, s, true AS is_systematic FROM gap_attributes JOIN (
            SELECT group_id, p AS other_p, o, count(*) AS attribute_count
            FROM triples JOIN members USING (s)
            WHERE (p, o) IN (SELECT (other_p, o) FROM gap_attributes) GROUP BY ALL
        ) USING (group_id, other_p, o)
        WHERE gap_count >= attribute_count / 2
    ), copies AS (
        -- The property that defines the group has the same values, so this one is redundant.
        SELECT series, count(DISTINCT a.s) / any_value(present_count) AS copied_fraction
        FROM bounds JOIN triples AS a ON a.p = group_id
        JOIN triples AS b ON (b.s, b.p, b.o) = (a.s, bounds.p, a.o)
        WHERE below_count > 0 GROUP BY series
    )
    SELECT gaps.*, {NO_OBJECT} AS o, mode_count / present_count AS mode_fraction,
        false AS is_redundant,
        is_systematic IS NOT NULL OR coalesce(copied_fraction, 0) > 1 / 2 AS is_explained,
        count(*) OVER (PARTITION BY group_id, s) AS resource_gap_count
    FROM gaps JOIN modes USING (group_id, p)
    LEFT JOIN systematic_gaps USING (series, s) LEFT JOIN copies USING (series)
"""


def score_missing_values(peers: PeerContext, bounds: pd.DataFrame) -> pd.DataFrame:
    """Return a scored row for each resource with fewer values than the `low` of `bounds`."""
    required = bounds[~bounds["is_incoming"] & (bounds["low"] > 0)]
    rows = peers.graph.fetch_dataframe(_BELOW_MINIMUM_SQL, bounds=required)
    total = rows["member_count"]
    rows = add_scores(
        rows,
        "outliers.cardinality.too_few",
        consistency=compute_consistency(total - rows["below_count"], total),
        # Where the peers share one value, a gap is likely an omission.
        uniformity=rows["mode_fraction"],
        # A resource with many gaps is a stub, which nobody meant to describe.
        benign_stub=np.log(rows["resource_gap_count"]),
        benign_partial=rows["n"] > 0,
        benign_systematic=rows["is_explained"],
        benign_optional=rows["optional_fraction"],
        benign_truncated=rows["is_truncated"],
    )
    return peers.select_one_per_fact(rows.assign(claim=TOO_FEW))
