"""Series: the values of one group and property on one scale, and their normal range by DBSCAN."""

import numpy as np
import pandas as pd

from detectors.graph.terms import LANG_STRING, STRING, XSD
from detectors.outliers.dbscan import NOISE, find_clusters
from detectors.outliers.peer_context import PeerContext
from detectors.outliers.tail_model import ExponentialTail
from detectors.thresholds import MIN_SAMPLE_SIZE, MIN_SUPPORT

# MinPts as a fraction of the series.
MIN_POINTS_FRACTION = 0.02
# Values are binned this much finer than eps, so DBSCAN's work does not grow with the graph.
BINS_PER_EPS = 12
# However similar the peers' dates are, a difference of a few years is no error.
MIN_YEAR_SPREAD = 12
# Differences of larger numbers would overflow.
MAX_MAGNITUDE = 1e150
# Each verdict makes its series stricter or looser by this factor, up to this many either way.
VERDICT_STRICTNESS_FACTOR, MAX_VERDICT_BALANCE = 1.15, 4

# A value with a unit datatype is compared only with values in that unit.
_OBSERVATIONS_SQL = f"""
    CREATE OR REPLACE TABLE observations AS
    SELECT s, p, o,
        (CASE WHEN number IS NOT NULL THEN 'number' WHEN moment IS NOT NULL THEN 'moment'
            ELSE 'length' END)::ENUM('length', 'moment', 'number') AS scale,
        if(datatype = '{LANG_STRING}' OR starts_with(datatype, '<{XSD}'), 0, hash(datatype))
            AS unit,
        greatest(least(coalesce(number, moment, length(lex)), {MAX_MAGNITUDE}), -{MAX_MAGNITUDE})
            AS x, accepted
    FROM triples JOIN terms ON o = id LEFT JOIN labelled_facts USING (s, p, o)
    WHERE number IS NOT NULL OR moment IS NOT NULL OR datatype IN ('{STRING}', '{LANG_STRING}')
"""
# Each side of the median is scaled by its own spread. asinh is linear near the median and
# logarithmic far from it, so one scale serves both ages and populations.
_SERIES_SQL = f"""
    CREATE OR REPLACE TABLE series AS
    WITH quantiles AS (
        SELECT group_id, p, scale, unit, count(*) AS n,
            quantile_disc(x, [0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95]) AS q,
            count(*) / sum(count(*)) OVER (PARTITION BY group_id, p) AS fraction
        FROM observations JOIN members USING (s)
        WHERE accepted IS NOT TRUE GROUP BY group_id, p, scale, unit
        QUALIFY n >= {MIN_SAMPLE_SIZE} AND (fraction >= 1 / 2 OR unit <> 0)
    )
    SELECT row_number() OVER (ORDER BY group_id, p, scale, unit) AS series,
        group_id, p, scale, unit, n, fraction,
        q[4] AS median, q[1] AS central_low, q[7] AS central_high,
        q[2] = q[6] AS is_constant,
        scale = 'moment' OR (scale = 'number' AND q[2] >= 1000 AND q[7] <= 2100) AS is_year,
        (q[7] - q[1]) / 8 AS central_spread,
        CASE WHEN is_year THEN greatest(central_spread, {MIN_YEAR_SPREAD})
            WHEN central_spread > 0 THEN central_spread WHEN scale = 'number'
            THEN greatest(abs(q[4]), 1) ELSE 1 END AS min_spread,
        greatest(q[4] - q[2], min_spread / if(q[4] = q[2], 1, 2)) AS lower_spread,
        greatest(q[6] - q[4], min_spread / if(q[6] = q[4], 1, 2)) AS upper_spread,
        coalesce($eps, greatest(
            0.25, asinh((q[7] - q[4]) / upper_spread) - asinh((q[5] - q[4]) / upper_spread),
            asinh((q[4] - q[1]) / lower_spread) - asinh((q[4] - q[3]) / lower_spread)
        ) / 2) AS eps
    FROM quantiles
"""
SCALED_VALUES_SQL = """
    SELECT series.*, s, o, x, accepted,
        asinh((x - median) / if(x < median, lower_spread, upper_spread)) AS scaled
    FROM observations JOIN members USING (s) JOIN series USING (group_id, p, scale, unit)
"""


def find_normal_ranges(peers: PeerContext) -> pd.DataFrame:
    """Return the span of the clusters and its two tails, for each series with noise outside it.

    Creates the tables `observations` and `series`, which `SCALED_VALUES_SQL` reads.
    """
    peers.graph.execute(_OBSERVATIONS_SQL, labelled_facts=peers.labelled_facts)
    peers.graph.execute(_SERIES_SQL, {"eps": peers.context.options.get("eps")})
    bins = _cluster_bins(peers)
    has_outliers = bins.groupby("series")["is_noise"].agg(["first", "last"]).any(axis="columns")
    normal = bins[~bins["is_noise"] & bins["series"].isin(has_outliers.index[has_outliers])]
    columns = [normal[name].to_numpy() for name in ("start", "stop", "weight", "low", "high")]
    ranges = []
    for series, indices in normal.groupby("series").indices.items():
        start, stop, weight, low, high = (column[indices] for column in columns)
        tails = ExponentialTail.fit(-start[::-1], weight[::-1]), ExponentialTail.fit(stop, weight)
        ranges.append((series, low[0], high[-1], tails))
    return pd.DataFrame(ranges, columns=["series", "low", "high", "tails"])


def _cluster_bins(peers: PeerContext) -> pd.DataFrame:
    """Return the bins of every series, with the column `is_noise`."""
    bins = peers.graph.fetch_dataframe(f"""
        SELECT series, round(scaled / eps * {BINS_PER_EPS}) / {BINS_PER_EPS} AS position,
            any_value(n) AS n, min(x) AS low, max(x) AS high,
            bool_or(x BETWEEN central_low AND central_high) AS is_central,
            min(scaled) AS start, max(scaled) AS stop,
            count(*) FILTER (accepted IS NOT TRUE)::DOUBLE AS weight,
            count(*) FILTER (accepted) AS accepted_count,
            count(*) FILTER (NOT accepted) AS rejected_count
        FROM ({SCALED_VALUES_SQL}) GROUP BY series, position ORDER BY series, position
    """)
    # Confirmed errors make a series stricter, and rejections make it looser.
    balance = (bins["accepted_count"] - bins["rejected_count"]).groupby(bins["series"])
    exponents = balance.transform("sum").clip(-MAX_VERDICT_BALANCE, MAX_VERDICT_BALANCE)
    strictness = VERDICT_STRICTNESS_FACTOR**exponents
    min_points = peers.context.options.get("min_points") or np.maximum(
        MIN_POINTS_FRACTION * bins["n"], MIN_SUPPORT
    )
    bins["min_points"] = min_points * strictness
    bins["position"] *= strictness
    clusters = find_clusters(bins)
    is_normal = clusters != NOISE
    if not peers.context.options.get("min_points"):
        # Errors with one cause form a cluster of their own, outside the central 90% of the values.
        is_anchor = bins["is_central"] | (bins["rejected_count"] > 0)
        is_normal &= np.isin(clusters, clusters[is_anchor])
    bins["is_noise"] = (~is_normal & (bins["rejected_count"] == 0)) | (bins["weight"] == 0)
    return bins
