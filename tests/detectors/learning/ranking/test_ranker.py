import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from detectors.learning.ranking.features import CATEGORICAL_VARIANCES, Features
from detectors.learning.ranking.ranker import Ranker


def build_candidates(families, prior=0.7, weight=1.0, accepted=False):
    """Return candidates and their features, of which those in one family share every one."""
    feature_count = len(CATEGORICAL_VARIANCES)
    hashes = np.add.outer(np.array(families) * feature_count, np.arange(1, feature_count + 1))
    priors = np.full((len(families), 1), prior, dtype=np.float32)
    candidates = pd.DataFrame({"p": families}).assign(
        kind="wrong", flagged=True, weight=weight, accepted=accepted
    )
    return candidates, Features(hashes.astype(np.uint64), priors)


def fit_ranker(families, **columns):
    labelled, features = build_candidates(families, **columns)
    ranker = Ranker(features)
    ranker.fit(labelled, features)
    return ranker


@given(st.floats(0, 1))
def test_without_verdicts_the_score_is_the_prior(prior):
    candidates, features = build_candidates([0], prior)
    assert Ranker(features).score(candidates, features) == pytest.approx([prior], abs=0.003)


def test_rejections_lower_their_own_family_only():
    own, other = fit_ranker([0] * 4).score(*build_candidates([0, 1]))
    assert own < 0.3
    assert other == pytest.approx(0.7, abs=0.01)


def test_a_low_weight_verdict_moves_the_score_less():
    [trusted], [distrusted] = (
        fit_ranker([0], weight=weight).score(*build_candidates([0])) for weight in (1.0, 0.3)
    )
    assert trusted < distrusted < 0.7


def test_one_contrary_verdict_does_not_outweigh_eight():
    [score] = fit_ranker([0] * 9, accepted=[True] * 8 + [False]).score(*build_candidates([0]))
    assert score > 0.7


def test_verdicts_reduce_the_posterior_variance_of_their_family():
    findings, features = build_candidates([0, 0, 1, 1])
    covariance = (
        fit_ranker([0] * 4).compute_joint_posterior(findings.assign(score=0.5), features).covariance
    )
    assert 0 < covariance[0, 1] < covariance[2, 3] / 3
    assert covariance[0, 2] == pytest.approx(0)
