"""Build a run's query strategy from its scored candidates and its audit sample."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from detectors.learning.active_learning.candidate_pool import sample_candidate_pool
from detectors.learning.active_learning.probes import select_probes
from detectors.learning.active_learning.query_strategy import QueryStrategy
from detectors.learning.ranking.candidates import KEY_COLUMNS, sample_facts
from detectors.learning.ranking.scoring import MIN_INDIVIDUAL_WEIGHT, Scorer

# Unanswered facts of the audit sample, which are enough for the verdicts between two runs.
AUDIT_SAMPLE_SIZE = 40


def score_with_query_strategy(
    scorer: Scorer, min_score: float, compute_ids: Callable[[pd.DataFrame], NDArray[np.str_]]
) -> tuple[str, QueryStrategy]:
    """Return the relation of scored findings, with all that may be asked, and its strategy.

    `compute_ids` maps candidates to their finding IDs.
    """
    audit_sample = _draw_audit_sample(scorer)
    probes = select_probes(scorer.graph, scorer.candidates.flagged, scorer.labels)
    scored = scorer.score_findings(min_score, audit_sample, probes)
    pool = sample_candidate_pool(scorer.graph, scored, probes)
    return scored, _build_query_strategy(scorer, pool, audit_sample, compute_ids)


def _draw_audit_sample(scorer: Scorer) -> pd.DataFrame:
    """Return the start of the graph's fixed permutation, and whether each fact in it is `done`.

    A fact counts as done only up to the first one without a label. Later ones were labelled
    because they looked wrong, and counting them earlier would bias the estimate of accuracy.
    """
    sample = sample_facts(scorer.graph, len(scorer.labels) + AUDIT_SAMPLE_SIZE)
    merged = sample.merge(scorer.labels, on=KEY_COLUMNS, how="left")
    is_labelled = merged["accepted"].notna().to_numpy()
    is_done = np.logical_and.accumulate(is_labelled)
    is_pending = ~is_labelled & (np.cumsum(~is_labelled) <= AUDIT_SAMPLE_SIZE)
    return sample.assign(done=is_done)[is_done | is_pending]


def _build_query_strategy(
    scorer: Scorer,
    pool: pd.DataFrame,
    audit_sample: pd.DataFrame,
    compute_ids: Callable[[pd.DataFrame], NDArray[np.str_]],
) -> QueryStrategy:
    posterior = scorer.compute_joint_posterior(pool)
    # The probes of one property share an effect that the ranker does not model.
    predicates = pool["p"].to_numpy()
    deviations = np.sqrt(pool["shared_variance"].fillna(0).to_numpy())
    shared = np.outer(deviations, deviations) * (predicates[:, None] == predicates)
    covariance = posterior.covariance + shared
    scales = np.sqrt((1 + np.diag(covariance)) / (1 + np.diag(posterior.covariance)))
    verdict_counts = {
        column: scorer.labels[column].value_counts().reindex(pool[column], fill_value=0)
        for column in ("s", "p")
    }
    return QueryStrategy(
        pool_ids=compute_ids(pool),
        mean=posterior.mean * scales,
        covariance=covariance.astype(np.float32),
        weights=pool["weight"].to_numpy(),
        families=pool["family"].to_numpy(),
        family_verdict_counts=pool["family_verdict_count"].to_numpy(),
        predicates=predicates.astype(np.int64),
        predicate_verdict_counts=np.asarray(verdict_counts["p"], dtype=np.int64),
        resource_verdict_counts=np.asarray(verdict_counts["s"], dtype=np.int64),
        resources=pool["s"].to_numpy(np.int64),
        is_category=pool["is_category"].to_numpy(bool),
        audit_ids=compute_ids(audit_sample),
        answered_audit_count=int(audit_sample["done"].sum()),
        verdict_count=int((scorer.labels["weight"] >= MIN_INDIVIDUAL_WEIGHT).sum()),
    )
