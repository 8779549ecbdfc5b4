import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from benchmarks.constant_count import list_constants
from benchmarks.priors.evaluation import exclude_dataset
from benchmarks.priors.fitting import expand_features, fit_table, predict_scores, write_table
from detectors.priors import add_scores, load_table


def draw_examples(model, count, slope, dataset="a", family=None, intercept=-1):
    rng = np.random.default_rng(count)
    values = rng.normal(size=count)
    rows = pd.DataFrame({"is_error": rng.random(count) < expit(intercept + slope * values)})
    rows = rows.assign(dataset=dataset, family=family or np.arange(count), is_complete=True)
    return add_scores(rows, model, strength=values)


def fit_examples(*tables):
    return fit_table(expand_features(pd.concat(tables, ignore_index=True)))


def test_the_fit_recovers_coefficients_and_a_rare_model_inherits_them():
    tables = [draw_examples("x.common", 200 + i, 2, f"set{i}") for i in range(10)]
    table = fit_examples(*tables, draw_examples("x.rare", 1, 2))
    assert table["x.common", "strength"].weight == pytest.approx(2, abs=0.25)
    assert table["x.common", "intercept"].weight == pytest.approx(-1, abs=0.25)
    assert table["x.rare", "strength"].weight > 1.3


def test_a_feature_never_gets_the_opposite_sign():
    assert 0 < fit_examples(draw_examples("x", 300, -2))["x", "strength"].weight < 0.2


def test_one_large_family_does_not_outweigh_independent_findings():
    repeated = draw_examples("x", 2000, 0, "b", family="one cause", intercept=9)
    table = fit_examples(draw_examples("x", 300, 0, intercept=-2), repeated)
    assert table["x", "intercept"].weight < 0


def test_the_written_table_gives_the_fitted_scores(tmp_path):
    examples = expand_features(draw_examples("x.y", 100, 1))
    table = fit_table(examples)
    write_table(table, tmp_path / "priors.csv")
    scores = predict_scores(load_table(tmp_path / "priors.csv"), examples)
    assert scores == pytest.approx(predict_scores(table, examples), abs=0.01)


def test_holding_out_a_set_also_holds_out_the_graphs_of_its_source():
    examples = pd.DataFrame({"dataset": ["qudt", "qudt-units", "beers"]})
    assert exclude_dataset(examples, "qudt")["dataset"].tolist() == ["beers"]


def test_constants_are_counted_in_code_and_sql_but_not_in_subscripts_or_docstrings():
    source = '''"""FROM 7."""\nLIMIT = 0.5\nx = y[3] + 1\nsql = "FROM t WHERE n > 30 AND a = '9'"'''
    assert sorted(list_constants(source)) == [0.5, 30]
