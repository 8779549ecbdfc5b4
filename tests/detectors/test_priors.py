import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit

from detectors.priors import add_scores, compute_scores, get_checksum

TABLE = """model,feature,weight,minimum,maximum
values,intercept,-1,0,1
values,consistency,0.5,0,4
values.format,intercept,-2,0,1
"""


@pytest.fixture
def table_path(tmp_path, monkeypatch):
    path = tmp_path / "priors.csv"
    path.write_text(TABLE)
    monkeypatch.setenv("TRIPLESIFT_PRIORS", str(path))
    return path


def test_a_model_without_coefficients_keeps_its_own_log_odds():
    scores = [0, 0.2, 0.9, 1]
    assert compute_scores("plugin.check", log_odds=logit(scores)) == pytest.approx(scores)
    assert compute_scores("plugin.check", benign_label=True) == pytest.approx(expit(-1))


def test_a_model_inherits_each_coefficient_from_its_nearest_ancestor(table_path):
    assert compute_scores("values.format.mask", consistency=2) == pytest.approx(expit(-2 + 1))
    assert compute_scores("values.unit", consistency=2) == pytest.approx(expit(-1 + 1))


def test_features_are_clipped_to_the_fitted_range_and_nan_has_no_effect(table_path):
    scores = compute_scores("values.unit", consistency=[np.inf, -3, np.nan])
    assert scores == pytest.approx(expit([1, -1, -1]))


def test_the_stored_features_reproduce_the_score(table_path):
    rows = pd.DataFrame({"s": [4, 5]}, index=[9, 3])
    scored = add_scores(rows, "values.unit", consistency=pd.Series([1.5, np.inf]), benign_x=True)
    for score, text in zip(scored["score"], scored["features"], strict=True):
        features = json.loads(text)
        assert compute_scores(features.pop("model"), **features) == pytest.approx(score)
    assert add_scores(rows.iloc[:0], "values.unit", consistency=[], benign_x=True).empty


def test_the_checksum_changes_with_the_table(table_path):
    before = get_checksum()
    table_path.write_text(TABLE.replace("-2", "-3"))
    assert get_checksum() != before
