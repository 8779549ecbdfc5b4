"""The W3C's RDF 1.1 syntax tests."""

import tarfile

import pytest
from pyoxigraph import RdfFormat, parse

from detectors.errors import InputError
from detectors.graph.store import ignore_progress
from detectors.io.reader import read_batches
from detectors.io.sources import ReadOptions

BASE = "https://w3c.github.io/rdf-tests/rdf/rdf11/"
SUITES = {
    "rdf-n-triples": 70,
    "rdf-n-quads": 87,
    "rdf-turtle": 313,
    "rdf-trig": 356,
    "rdf-xml": 166,
}


@pytest.fixture(scope="module")
def suite_directory(data, tmp_path_factory):
    directory = tmp_path_factory.mktemp("w3c")
    with tarfile.open(data / "suites" / "w3c-rdf11.tar.gz") as archive:
        archive.extractall(directory, filter="data")
    return directory / "w3c-rdf11"


def list_cases(suite_directory, suite):
    descriptions = {}
    for quad in parse(path=suite_directory / suite / "manifest.ttl", base_iri=f"{BASE}{suite}/"):
        descriptions.setdefault(quad.subject, {})[quad.predicate.value.split("#")[-1]] = (
            quad.object.value
        )
    return [case for case in descriptions.values() if "action" in case]


def is_passed(suite_directory, case, canonical):
    path, is_negative = (
        suite_directory / case["action"].removeprefix(BASE),
        "Negative" in case["type"],
    )
    try:
        batches = [
            batch
            for _, batch in read_batches([path], ReadOptions(base=case["action"]), ignore_progress)
        ]
    except InputError:
        return is_negative
    errors = [
        problem
        for batch in batches
        for problem in batch.problems
        if "no triples" not in problem.message and "is empty" not in problem.message
    ]
    if is_negative or errors:
        return is_negative and bool(errors)
    rows = [row.values() for batch in batches for row in batch.quads.to_pylist()]
    text = "".join(" ".join(filter(None, row)) + " .\n" for row in rows)
    expected = suite_directory / case.get("result", case["action"]).removeprefix(BASE)
    return canonical(parse(text, RdfFormat.N_QUADS)) == canonical(
        parse(path=expected, base_iri=case["action"])
    )


@pytest.mark.parametrize("suite", SUITES)
def test_positive_cases_give_their_graph_and_negative_ones_are_reported(
    suite_directory, canonical, suite
):
    cases = list_cases(suite_directory, suite)
    assert [case["name"] for case in cases if not is_passed(suite_directory, case, canonical)] == []
    assert len(cases) == SUITES[suite]
