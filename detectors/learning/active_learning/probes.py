"""Probe large properties for a systematic error that no detector flags.

Such an error is often the majority of a property's values, so it looks normal. The model of a
property is spike-and-slab: either only label noise makes raters accept its unflagged facts, or
their error rate has the distribution Beta(1, `SLAB_BETA`).
"""

import numpy as np
import pandas as pd
from scipy.special import betaln, expit, logit

from detectors.base import WRONG
from detectors.graph.store import Graph
from detectors.learning.ranking.candidates import sample_property_facts
from detectors.learning.ranking.expectation_propagation import LABEL_NOISE_RATE

# The prior probability of a systematic error, without and with a confirmed error in the property.
SYSTEMATIC_ERROR_PRIORS = (0.1, 0.25)
SLAB_BETA = 3
# A run probes this many properties, each with this many facts.
PROBED_PROPERTY_COUNT, PROBES_PER_PROPERTY = 4, 6
# A property is probed only if it is expected to have this many unflagged errors.
MIN_EXPECTED_ERROR_COUNT = 0.2
# Once this many of its unflagged facts are accepted, the ranker knows enough about a property.
MAX_ACCEPTED_COUNT = 8
# The variance that the unflagged facts of an unreviewed property share, on the probit scale.
PROBE_VARIANCE = 6


def select_probes(graph: Graph, flagged: str, labels: pd.DataFrame) -> pd.DataFrame:
    """Return the keys of unflagged facts of the properties with most expected unflagged errors.

    Each row also has its property's expected `error_rate`, the `shared_variance` of its probes,
    and the `weight` of facts that it represents. `flagged` is a relation of candidates.
    """
    counts = graph.fetch_dataframe(
        f"""
        WITH verdicts AS (
            SELECT p, bool_or(accepted) AS has_error,
                count(*) FILTER (accepted AND flagged IS NULL) AS accepted_count,
                count(*) FILTER (NOT accepted AND flagged IS NULL) AS rejected_count
            FROM labels LEFT JOIN {flagged} USING (kind, s, p, o, claim)
            WHERE kind = '{WRONG}' AND o >= 0 GROUP BY p
        ), flagged_counts AS (
            SELECT p, count(*) AS flagged_count FROM {flagged}
            WHERE kind = '{WRONG}' AND o >= 0 GROUP BY p
        )
        SELECT p, fact_count - coalesce(flagged_count, 0) AS unflagged_count,
            coalesce(has_error, false)::INT AS has_error,
            coalesce(accepted_count, 0) AS accepted, coalesce(rejected_count, 0) AS rejected
        FROM (SELECT p, count(*) AS fact_count FROM triples GROUP BY p HAVING min(o) < max(o))
        LEFT JOIN verdicts USING (p) LEFT JOIN flagged_counts USING (p)
        WHERE accepted < {MAX_ACCEPTED_COUNT} ORDER BY p
        """,
        labels=labels,
    )
    accepted, rejected = counts["accepted"], counts["rejected"]
    log_odds = (
        logit(np.take(SYSTEMATIC_ERROR_PRIORS, counts["has_error"]))
        + betaln(accepted + 1, rejected + SLAB_BETA)
        - betaln(1, SLAB_BETA)
        - accepted * np.log(LABEL_NOISE_RATE)
        - rejected * np.log1p(-LABEL_NOISE_RATE)
    )
    counts["error_rate"] = expit(log_odds) * (accepted + 1) / (accepted + rejected + 1 + SLAB_BETA)
    counts["error_count"] = counts["error_rate"] * counts["unflagged_count"]
    counts["shared_variance"] = PROBE_VARIANCE / (1 + accepted + rejected)
    counts["weight"] = counts["unflagged_count"] / PROBES_PER_PROPERTY
    selected = counts[counts["error_count"] >= MIN_EXPECTED_ERROR_COUNT]
    selected = selected.nlargest(PROBED_PROPERTY_COUNT, "error_count")
    facts = sample_property_facts(graph, selected["p"], PROBES_PER_PROPERTY, flagged, labels)
    return facts.merge(selected[["p", "error_rate", "shared_variance", "weight"]], on="p")
