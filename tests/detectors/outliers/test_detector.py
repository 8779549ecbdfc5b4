"""The three metrics together."""

import pandas as pd
import pytest

import detectors
from benchmarks.synthetic_universities import write_universities
from detectors.base import NO_OBJECT, TOO_MANY, Context
from detectors.outliers import DETECTOR
from detectors.rules import Constraint, find_violations, from_json
from tests.detectors.outliers.students import (
    EX,
    describe_students,
    detect_scenarios,
    filter_likely,
)

# (property, planted value, check)
ERRORS = [
    ("age", '"240"', "number"),
    ("age", '"-25"', "number"),
    ("age", None, "too few"),
    ("phone", '"555-0001", "555-0002"', "too many"),
    ("name", f'"{"call me " * 40}"', "length"),
    ("takes", ":room3", "range count"),
    ("born", '"2995-03-04"^^xsd:date', "moment"),
    ("savings", '"90000000000"^^:euro', "number"),
]


@pytest.fixture(scope="module", params=[":Student", ":Student, :Person, :Agent", ""])
def detected(load_graph, request):
    scenarios = {
        f"error{index}": describe_students(request.param, **{name: value})
        for index, (name, value, _) in enumerate(ERRORS)
    }
    return detect_scenarios(load_graph, scenarios | {"correct": describe_students(request.param)})


def test_correct_data_with_a_heavy_tail_has_no_likely_error(detected):
    assert filter_likely(detected[1]["correct"]).empty


@pytest.mark.parametrize("index", range(len(ERRORS)), ids=[error[0] for error in ERRORS])
def test_one_planted_error_is_the_only_finding_and_violates_its_rule(detected, index):
    (graph, reasons), (name, _, check) = detected, ERRORS[index]
    [reason] = filter_likely(reasons[f"error{index}"]).itertuples()
    assert (reason.subject, *graph.get_display_names([reason.p]), reason.check) == (
        "s0",
        name,
        check,
    )
    violations = find_violations(graph, [Constraint(from_json(reason.rule))])
    assert violations["subject"].tolist() == [f"<{EX}error{index}/s0>"]


@pytest.mark.parametrize("seed", [101, 102])
def test_the_papers_errors_are_found_in_generated_universities(tmp_path, seed):
    expected = write_universities(tmp_path / "graph.nt", seed=seed).students
    findings = pd.DataFrame(detectors.detect(tmp_path / "graph.nt", only=["outliers"]))
    assert set(findings["subject"]) == expected


def test_resources_with_only_a_type_give_no_reasons(load_graph):
    graph = load_graph("".join(f":r{i} a :Thing ." for i in range(30)))
    assert DETECTOR.run(graph, Context()).reasons.empty


@pytest.mark.parametrize("claim", ["", TOO_MANY])
def test_thousands_of_rejections_make_their_values_normal(load_graph, claim):
    graph = load_graph(
        "".join(f":s{i} a :Student; :takes :c . :c a :Course ." for i in range(1200))
    )
    facts = graph.fetch_dataframe("FROM triples WHERE p = ?", [graph.id_of(f"<{EX}takes>")])
    labels = facts.assign(kind="wrong", claim=claim, accepted=False, weight=1.0)
    labels = labels.assign(o=NO_OBJECT) if claim else labels
    assert DETECTOR.run(graph, Context(labels)).reasons.empty
