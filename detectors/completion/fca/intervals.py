"""Interval pattern structures (Alam et al., section 3): numbers and dates as attributes.

The description of a set of resources is the convex hull of their values. Of all the intervals that
this allows, the miner gets those that describe a category.
"""

import numpy as np
import pandas as pd

from detectors.graph.store import Graph
from detectors.numerics.incidence import select_within_budget
from detectors.rules import InInterval
from detectors.thresholds import MIN_SUPPORT

# An interval describes a category if this fraction of its members have a value, and the probability
# of so narrow a hull is at most this after Bonferroni correction.
MIN_COVERAGE = 0.6
MAX_P_VALUE = 0.1
# A hull that covers more than this fraction of all values is not discriminative.
MAX_WIDTH = 0.5
# The number of incidences that intervals may add to the context.
MAX_INCIDENCE_COUNT = 1_000_000

# Dates count in whole years, as people define categories.
MEASURES_SQL = """
    SELECT s, p, if(moment IS NULL, 'number', 'moment') AS scale,
        coalesce(floor(moment), number) AS x
    FROM triples JOIN terms ON o = id WHERE moment IS NOT NULL OR number IS NOT NULL
"""


def find_discriminative_intervals(
    graph: Graph, members: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the intervals (p, scale, low, high), and each resource `s` with each `interval`."""
    measures = graph.fetch_dataframe(f"""
        SELECT *, row_number() OVER (ORDER BY p, scale, x, s) - 1 AS rank FROM ({MEASURES_SQL})
        ORDER BY rank
    """)
    intervals = graph.fetch_dataframe(
        f"""
        WITH value_ranks AS (
            SELECT p, scale, x, min(rank) AS first, max(rank) AS last,
                sum(count(*)) OVER (PARTITION BY p, scale) AS total
            FROM measures GROUP BY p, scale, x
        ), sizes AS (
            SELECT p AS property, o, count(*) AS size FROM members GROUP BY ALL
            HAVING size >= {MIN_SUPPORT}
        ), hulls AS (
            SELECT m.p, scale, min(x) AS low, max(x) AS high, min(first) AS start,
                max(last) - start + 1 AS value_count, count(*) AS n, value_count / any_value(total)
                    AS width
            FROM measures m JOIN value_ranks USING (p, scale, x) JOIN members USING (s)
            JOIN sizes ON property = members.p AND sizes.o = members.o
            GROUP BY m.p, scale, property, sizes.o, size
            HAVING n >= greatest({MIN_SUPPORT}, {MIN_COVERAGE} * size) AND low < high
        )
        SELECT p, scale, low, high, start, value_count, max(n) / value_count AS purity FROM hulls
        WHERE width <= {MAX_WIDTH}
            AND n * pow(width, n - 1) <= {MAX_P_VALUE} / (SELECT count(*) FROM hulls)
        GROUP BY p, scale, low, high, start, value_count ORDER BY ALL
        """,
        measures=measures,
        members=members,
    )
    intervals = intervals[
        select_within_budget(intervals["value_count"], intervals["purity"], MAX_INCIDENCE_COUNT)
    ]
    lengths = intervals["value_count"].to_numpy()
    interval_indices = np.repeat(np.arange(len(intervals)), lengths)
    ranks = (
        np.arange(len(interval_indices))
        + (intervals["start"].to_numpy() - np.cumsum(lengths) + lengths)[interval_indices]
    )
    memberships = pd.DataFrame({"s": measures["s"].to_numpy()[ranks], "interval": interval_indices})
    return intervals[["p", "scale", "low", "high"]], memberships


def compute_convex_hull(graph: Graph, resources: pd.DataFrame) -> list[InInterval]:
    """Return an interval for each measure that all `resources` have, with different values."""
    rows = graph.fetch_rows(
        f"""
        SELECT term, low, high, scale FROM (
            SELECT p, scale, min(x) AS low, max(x) AS high
            FROM ({MEASURES_SQL}) SEMI JOIN resources USING (s)
            GROUP BY ALL HAVING count(DISTINCT s) = {len(resources)} AND low < high
        ) JOIN terms ON p = id ORDER BY ALL
        """,
        resources=resources,
    )
    return [InInterval(*row) for row in rows]
