import pytest

from detectors import detect
from detectors.base import Label
from detectors.rules import LessThan, from_json
from tests.detectors.values.columns import detect_tables, make_iri, make_typed

EARLY_END = make_typed("1920-05-01", "date")


def build_periods(end_of_row_30=None, names=("start", "end")):
    starts, ends = (
        [make_typed(f"{first_year + row}-05-01", "date") for row in range(60)]
        for first_year in (1900, 1903)
    )
    ends[30] = end_of_row_30 or ends[30]
    return dict(zip(names, (starts, ends), strict=True))


@pytest.fixture(scope="module")
def results(load_graph):
    tables = {
        "ordered": build_periods(),
        "violation": build_periods(EARLY_END),
        "year": build_periods(make_typed(1930, "gYear")),
        "verbs": build_periods(EARLY_END, ("created", "modified")),
    }
    return detect_tables(load_graph, tables)


def test_an_end_before_its_start_is_found(results):
    assert results["ordered"].get_errors() == []
    assert results["violation"].get_cells() == {(30, "end")}
    assert isinstance(from_json(results["violation"].reasons["rule"].iloc[0]), LessThan)


def test_a_year_is_not_earlier_than_a_day_within_it(results):
    assert results["year"].get_errors() == []


def test_a_property_whose_name_is_no_noun_is_quoted(results):
    expected = "The “modified” value (1920-05-01) is earlier than the “created” value"
    assert results["verbs"].message.startswith(expected)


def test_confirming_one_value_as_wrong_closes_the_finding_on_the_other(detect_table):
    graph = detect_table(**build_periods(EARLY_END)).graph
    label = Label("wrong", make_iri("t/r30"), make_iri("t/end"), EARLY_END, True)
    open_counts = [
        sum(row["status"] == "open" and "earlier" in row["message"] for row in findings)
        for findings in (detect(graph, ["values"], labels, min_score=0) for labels in ([], [label]))
    ]
    assert open_counts == [2, 0]
