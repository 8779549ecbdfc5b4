"""The detector as a whole: on generated, extreme and public graphs."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import detectors
from benchmarks.synthetic_tables import generate_tables, measure_detection
from detectors.base import DECISION_THRESHOLD, Context
from detectors.graph.term_validation import is_valid_replacement
from detectors.graph.terms import XSD, get_lexical_form, make_literal
from detectors.rules import from_json
from detectors.values import DETECTOR


def test_planted_errors_are_found_and_replacements_restore_the_original(tmp_path):
    path = tmp_path / "tables.nt"
    result = measure_detection(
        path, generate_tables(path, row_count=1000, error_rate=0.02, seed=11)
    )
    assert result.found.keys() == result.planted.keys()
    assert result.found.total() >= 0.95 * (result.planted.total() + result.false_positive_count)
    assert result.restored >= 0.98 * result.replacements > 200


def test_clean_tables_have_no_likely_error(tmp_path):
    path = tmp_path / "tables.nt"
    errors = generate_tables(path, row_count=500, error_rate=0, seed=12)
    assert measure_detection(path, errors).false_positive_count == 0


@pytest.mark.parametrize("turtle", [":a a :Thing .", ":a :knows :b .", ':a :name "A" .'])
def test_a_graph_with_one_triple_has_no_reasons(load_graph, turtle):
    assert DETECTOR.run(load_graph(turtle), Context()).reasons.empty


EXTREME_LITERALS = st.builds(
    make_literal,
    st.text("019.,-/ :%$a'\"\\{(\0\nÃ©²٣", max_size=10)
    | st.sampled_from(["INF", "NaN", "4.6E113", "-1e308", "-0044-03-15", "9" * 400]),
    st.sampled_from([None, None, *(f"<{XSD}{name}>" for name in ("double", "date", "integer"))]),
)


@settings(max_examples=6)
@given(st.lists(EXTREME_LITERALS, min_size=12, max_size=12))
def test_extreme_literals_give_valid_reasons(detect_table, literals):
    columns = {
        "count": [3 + i * i for i in range(150)],
        "double": [6 + 2 * i * i for i in range(150)],
        "weight": [f"{i} kg" for i in range(150)],
        "day": [f"13/06/{1850 + i}" for i in range(150)],
        "code": [f"A-{i:03}" for i in range(150)],
    }
    reasons = detect_table(
        **{name: [*values, *literals] for name, values in columns.items()}
    ).reasons
    assert reasons["score"].between(0, 1).all()
    assert not reasons.duplicated(["kind", "s", "p", "o", "check"]).any()
    assert not any(from_json(rule).get_validation_error() for rule in reasons["rule"].dropna())
    assert all(map(is_valid_replacement, reasons["replacement"].dropna()))


def detect_likely_errors(path):
    graph = detectors.load(path)
    reasons = DETECTOR.run(graph, Context()).reasons.query(f"score >= {DECISION_THRESHOLD}")
    return reasons.assign(**{part: graph.get_terms(reasons[part]) for part in "spo"})


def test_of_the_museums_invalid_dates_only_plain_swaps_get_a_replacement(data):
    reasons = detect_likely_errors(data / "graphs/museum.n3.gz")
    dates = reasons[reasons["o"].map(get_lexical_form).str.endswith("-31-12")]
    repaired = dates.dropna(subset="replacement")
    assert [len(rows.drop_duplicates(list("spo"))) for rows in (dates, repaired)] == [6324, 3334]
    assert (repaired["o"].str.replace("-31-12", "-12-31") == repaired["replacement"]).all()


def test_the_regions_stones_rods_and_contradictory_density_are_found(data):
    reasons = detect_likely_errors(data / "graphs/dbpedia-regions-small.nt.gz")
    districts = reasons[reasons["p"].str.endswith("/district>") & (reasons["kind"] == "wrong")]
    assert districts["o"].str.endswith(("/stone>", "/rod>")).sum() == 112
    gama = reasons[reasons["s"].str.contains("/Gama,")]["p"]
    assert gama.str.contains("Density").any()
    assert not gama.str.contains("populationTotal").any()
