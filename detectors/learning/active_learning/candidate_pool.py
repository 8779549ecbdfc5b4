"""Sample a pool of open findings whose joint posterior is cheap to update at every answer."""

import numpy as np
import pandas as pd

from detectors.graph.store import Graph
from detectors.learning.active_learning.query_strategy import compute_predictability
from detectors.learning.ranking.candidates import FAMILY_SQL, KEY_SQL

POOL_SIZE = 1000
# This many of the highest-scored findings are always in the pool.
TOP_SCORE_COUNT = 60
# Findings below this score are asked only as part of the audit sample.
MIN_POOL_SCORE = 0.02


def sample_candidate_pool(graph: Graph, scored: str, probes: pd.DataFrame) -> pd.DataFrame:
    """Return the sampled open rows of `scored`, with `family`, `family_verdict_count` and `weight`.

    `weight` is the number of findings that a row represents. Priority sampling (Duffield, Lund and
    Thorup, 2007) keeps the weights unbiased while it oversamples small families, so that every
    property is represented. All `probes` are included, with their own weight and error rate.
    """
    rows = graph.fetch_dataframe(
        f"""
        WITH open AS NOT MATERIALIZED (
            SELECT candidates.* REPLACE (greatest(score, error_rate) AS score),
                {FAMILY_SQL} AS family, shared_variance, weight AS probe_weight
            FROM {scored} AS candidates LEFT JOIN probes USING ({KEY_SQL})
            WHERE accepted IS NULL AND (score >= {MIN_POOL_SCORE} OR weight IS NOT NULL)
        ), siblings AS (
            SELECT detector, "check", p, count(*) AS sibling_count FROM open GROUP BY ALL
        ), top_scored AS (
            SELECT {KEY_SQL}, true AS is_top_scored FROM open
            ORDER BY score DESC, {KEY_SQL} LIMIT {TOP_SCORE_COUNT}
        )
        SELECT open.*,
            if(is_top_scored OR probe_weight IS NOT NULL, 'inf',
                score * (1.3 - score) / sqrt(sibling_count)) AS importance,
            importance / ((hash(hash({KEY_SQL}) // 2) + 1.0::DOUBLE) / 2 ** 64) AS priority
        FROM open JOIN siblings USING (detector, "check", p)
        LEFT JOIN top_scored USING ({KEY_SQL})
        ORDER BY priority DESC, {KEY_SQL} LIMIT {POOL_SIZE + 1}
    """,
        probes=probes,
    )
    threshold = rows["priority"].iloc[POOL_SIZE] if len(rows) > POOL_SIZE else 0
    rows = rows.head(POOL_SIZE).sort_values(["p", "s", "o", "kind", "claim"], ignore_index=True)
    verdicts = graph.fetch_dataframe(
        f"SELECT {FAMILY_SQL} AS family, accepted, score FROM {scored} WHERE accepted IS NOT NULL"
    )
    weights = compute_predictability(
        verdicts["accepted"].to_numpy(bool), verdicts["score"].to_numpy()
    )
    verdict_counts = pd.Series(weights).groupby(verdicts["family"]).sum()
    return rows.assign(
        family_verdict_count=rows["family"].map(verdict_counts).fillna(0),
        family=rows.groupby("family").ngroup(),
        weight=rows["probe_weight"].fillna(np.maximum(threshold / rows["importance"], 1)),
    )
